-- One row per run and place where it could have spent money.
create view own_cells as
select run_id, provider, account, project, api_key, first_day, last_day, service, is_live, is_settled, cell_id
from cells
where run_id is not null
union all
select shares.run_id, provider, account, project, api_key, first_day, last_day, service, is_live, is_settled, cell_id
from shares join pooled_cells using (pool_id, currency)
where taker = 'run' and rung = 'metered' and rule = rest_rule;

-- What each run logged. A contested call is in the log of each run that claims it.
create table run_logs as
select unnest(coalesce(claimants, [run_id])) as run_id, * exclude (run_id)
from (
    select
        run_id, claimants, source_id, provider, account, project, api_key, first_at, last_at, first_line,
        true as is_call, false as is_rated, false as is_open,
        if(is_decision, 'decision_calls', 'responses_tokens') as category
    from priced_calls
    union all
    select
        run_id, claimants, source_id, provider, account, project, null, first_at, last_at, first_line,
        false, is_rated, is_open, category
    from meter_groups
)
where run_id is not null or claimants is not null;

create table run_gaps as
select coalesce(run_id, file_run_id) as run_id, source_id, line, provider, logged_at, cause
from log_gaps join logs using (source_id)
where coalesce(run_id, file_run_id) is not null;

create table runs as
select run_id from receipt_versions
union select run_id from run_logs
union select run_id from run_gaps
-- A run can have logged nothing but copies.
union select run_id from call_copies where run_id is not null
union select run_id from meter_copies where run_id is not null
union select run_id from shares where run_id is not null;

create table scopes as
with places as (
    select run_id, provider, account, project, api_key, not is_rated as is_billed, category, is_call as sells_models
    from run_logs
    union
    select run_id, provider, account, project, api_key, true, plain_category(service, provider), service = 'tokens'
    from own_cells
    union all by name
    select run_id, provider, true as is_billed from run_gaps where provider is not null
    union all by name
    -- A provider is own hardware if all its resources are, or all that the run logged there.
    select *, provider not in (select provider from rules where unbilled and (resource is null or provider = 'local'))
        and (run_id, provider) not in (select (run_id, provider) from run_logs where is_rated) as is_billed
    from (select run_id, unnest(scopes, recursive := true) from receipt_versions where is_latest)
)

select
    run_id, provider, account, project, api_key,
    bool_or(is_billed) as is_billed,
    coalesce(bool_or(sells_models), false) or sells_models(provider) as sells_models,
    list_distinct(list(category) filter (where is_billed)) as categories
from places semi join runs using (run_id)
group by run_id, provider, account, project, api_key;

-- One row per run that can be placed in time. Both ends are inclusive.
create table windows as
with logged as (
    select run_id, min(first_at) as first_log, max(last_at) as last_log
    from (select run_id, first_at, last_at from run_logs union all select run_id, logged_at, logged_at from run_gaps)
    group by run_id
),

billed as (
    select
        run_id,
        min(first_day) filter (where last_day - first_day < 27)::timestamp as first_line,
        max(last_day) filter (where last_day - first_day < 27) + interval 86399 seconds as last_line,
        min(first_day)::timestamp as first_month,
        max(last_day) + interval 86399 seconds as last_month
    from own_cells
    group by run_id
),

spans as (
    select
        run_id, started_at, ended_at, first_line, last_line,
        least(started_at, first_log, ended_at) as first_known,
        greatest(ended_at, last_log, started_at) as last_known,
        coalesce(least(first_known, first_line), first_month) as active_from,
        coalesce(greatest(last_known, last_line), last_month) as active_to
    from runs
    left join (from receipt_versions where is_latest) using (run_id)
    left join logged using (run_id)
    left join billed using (run_id)
)

select
    run_id, active_from, active_to,
    -- A log says when a run was busy, not when it began or ended.
    least(active_from, if(started_at is null, first_known - interval 1 hour, null)) as window_start,
    greatest(active_to, if(ended_at is null, last_known + interval 1 hour, null)) as window_end
from spans
where active_from is not null;

create table window_days as
select run_id, unnest(days(window_start::date, window_end::date)) as day from windows;
