-- One row per place and days for which a bill is missing or not yet settled, with the runs that wait for it.
with needs as materialized (select scopes.*, day from scopes left join window_days using (run_id) where is_billed),

places as (
    select *, row_number() over () as place_id from (select distinct provider, account, project, day from needs)
),

bill_days as (
    select place_id, bill_id, day <= last_settled_day as is_settled
    from places join coverage
        on coverage.provider = places.provider and day between first_day and last_day
        and fits(coverage.account, places.account) and fits(coverage.project, places.project)
    where not exists (
        from withdrawn
        where withdrawn.bill_id = coverage.bill_id and withdrawn.provider = places.provider
            and places.day between withdrawn.first_day and withdrawn.last_day
            and fits(withdrawn.account, places.account) and fits(withdrawn.project, places.project)
    )
),

covered as (
    select place_id, coalesce(bool_or(is_settled), false) as is_settled, min(bill_id) as bill_id
    from bill_days group by place_id
),

-- One settled bill doesn't settle the lines that count from another.
unsettled as (
    select place_id, min(bill_id) as bill_id
    from places join (
        select distinct bill_id, provider, account, project, first_day, last_day from cells
        where is_live and rung = 'metered' and not is_settled
    ) as lines
        on lines.provider = places.provider and day between first_day and last_day
        and fits(lines.account, places.account) and fits(lines.project, places.project)
    group by place_id
),

gaps as materialized (
    select
        places.*,
        if(covered.place_id is null, 'bill_missing', 'bill_provisional') as code,
        case when code = 'bill_provisional' then coalesce(unsettled.bill_id, covered.bill_id) end as bill_id
    from places left join covered using (place_id) left join unsettled using (place_id)
    where covered.place_id is null or not is_settled or unsettled.place_id is not null
),

found as (
    select run_id, needs.provider, needs.account, needs.project, needs.day, code, bill_id
    from needs join gaps
        on gaps.provider = needs.provider and gaps.day is not distinct from needs.day
        and gaps.account is not distinct from needs.account and gaps.project is not distinct from needs.project
    union
    select own.run_id, own.provider, own.account, own.project, own.last_day, 'bill_provisional', bill_id
    from own_cells as own join cells using (cell_id)
    where own.is_live and not own.is_settled
),

evidence as (
    select
        run_id, provider, bool_or(sells_models) as sells_models, list_distinct(flatten(list(categories))) as categories
    from scopes
    group by all
),

bills as (
    select bill_id, min(path) as path, any_value(kind) = 'charges' as is_typed, bool_or(lacks_parts) as lacks_parts,
        bill_id in (select bill_id from all_cells where is_estimate) as is_estimate
    from bill_files
    group by bill_id
),

named as (
    select provider, list_sort(list_distinct(list(project)))[:5] as billed_projects from coverage group by provider
),

per_run as (
    select
        run_id, code, provider, account, project, sells_models, list_sort(categories) as categories, path, is_typed,
        lacks_parts, is_estimate,
        strftime(day, '%Y-%m') as month,
        min(day) as first_day,
        max(day) as last_day
    from found join evidence using (run_id, provider) left join bills using (bill_id)
    group by all
)

select per_run.* exclude (run_id), billed_projects, list(run_id) as run_ids
from per_run left join named using (provider)
group by all
order by code, provider, month, account, project, path
