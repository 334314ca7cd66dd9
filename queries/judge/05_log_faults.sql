-- One row per run and hole in its logs. categories lists what the hole leaves unknown; it is empty where a bill can
-- tell.
with log_rows as (
    select source_id, line, hash(provider, run_id, call_id, logged_at, model, input_tokens) as print
    from calls where part = 0
    union all
    select source_id, line, hash(provider, run_id, record_id, started_at, ended_at, resource, quantity) from meters
),

cuts as materialized (
    select source_id, max(line) as line, arg_max(print, line) as print
    from log_rows semi join (from logs where is_cut_off) using (source_id)
    group by source_id
),

-- A cut is mended by another copy of the log that goes on.
mended as (
    select cuts.source_id
    from cuts join log_rows as copy using (line, print)
    where copy.source_id <> cuts.source_id
        and exists (from log_rows as later where later.source_id = copy.source_id and later.line > cuts.line)
),

cut_runs as (
    select distinct source_id, line + 1 as line, run_id
    from cuts
    anti join mended using (source_id)
    join (
        select source_id, run_id from logged_calls union all select source_id, run_id from meter_copies
    ) using (source_id)
),

holes as (
    select run_id, source_id, line, 'cut_off' as kind, null as cause, true as has_provider from cut_runs
    union all
    select run_id, source_id, line, 'gap', cause, provider is not null from run_gaps
    union all
    select run_id, source_id, min(line), 'fork', forked_from, true
    from logged_calls
    where forked_from is not null
        and forked_from not in (select conversation_id from calls where conversation_id is not null)
    group by all
),

-- No bill checks a rated log, nor the logs by which a [[share]] divides money between several runs.
unchecked as (
    select run_id, provider, category, false as is_shared from run_logs where is_rated
    union
    select run_id, provider, category, true
    from members join usage using (usage_id)
    where pool_id in (
        select pool_id from pools join members using (pool_id) join usage using (usage_id)
        where outcome = 'shared' and not coalesce(abs(billed_measure - logged_measure) <= tolerance, false)
        group by pool_id
        having min(run_id) <> max(run_id)
    )
),

faults as (
    select
        run_id, source_id, line, kind, cause, has_provider,
        coalesce(list_distinct(list(category) filter (
            where is_shared
                or exists (
                    from meter_copies
                    where meter_copies.source_id = holes.source_id and meter_copies.provider = unchecked.provider
                )
        )), []) as categories
    from holes left join unchecked using (run_id)
    group by all
    union all
    select run_id, source_id, min(first_line), 'open', null, true, list(distinct category)
    from run_logs
    where is_open
    group by all
)

select faults.*, (select arg_max(path, sequence) from sightings where sightings.source_id = faults.source_id) as path
from faults
where run_id is not null
order by run_id, path, line
