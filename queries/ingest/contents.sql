-- One row per source: what it holds, and how it was last imported.
with spans as (
    select source_id, min(started_at) as started_at, max(ended_at) - interval 1 microsecond as ended_at, 0 as calls
    from bill_lines group by source_id
    union all
    select source_id, min(started_at), max(ended_at) - interval 1 microsecond, 0 from provider_usage group by source_id
    union all
    select source_id, min(logged_at), max(logged_at), count(*) filter (where part = 0) from calls group by source_id
    union all
    select source_id, min(started_at), max(coalesce(ended_at, started_at)), 0 from meters group by source_id
    union all
    select source_id, min(day), max(day), 0 from exchange_rates group by source_id
),

periods as (
    select
        source_id, min(started_at)::date as first_day, greatest(first_day, max(ended_at)::date) as last_day,
        sum(calls) as calls
    from spans
    group by source_id
),

money as (
    select source_id, map_from_entries(list((currency, amount) order by currency)) as totals
    from (select source_id, currency, sum(amount) as amount from bill_lines where amount is not null group by all)
    where currency is not null
    group by source_id
),

seen as (
    select
        source_id,
        list(path order by sequence desc) as paths,
        max(last_exported_at) as last_exported_at,
        unnest(arg_max({'exported_at': exported_at, 'covers_from': covers_from, 'covers_to': covers_to}, sequence))
    from (
        select *, max(exported_at) over (partition by source_id, path) as last_exported_at
        from sightings
        qualify sequence = max(sequence) over (partition by source_id, path)
    )
    group by source_id
)

select
    sources.*, row_count as rows, seen.* exclude (source_id), first_day, last_day, coalesce(calls, 0)::bigint as calls,
    totals, receipts.run_id as receipt_run_id
from sources
join seen using (source_id)
left join periods using (source_id)
left join money using (source_id)
left join receipts using (source_id)
order by source_id
