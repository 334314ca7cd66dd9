-- One row per call that counts, or part of one: each call once, under the run that it belongs to.
create view counted_calls as
with verdicts as (
    select
        call_row, call_copies.copy = repeats.copy as is_kept, claimants,
        if(owners.key is null, repeats.run_id, owners.run_id) as run_id,
        repeats.logged_at, repeats.account, repeats.project, repeats.api_key
    from call_copies join repeats using (key) left join owners using (key)
)

select
    calls.* replace (
        if(is_kept, verdicts.run_id, calls.run_id) as run_id,
        coalesce(verdicts.logged_at, calls.logged_at) as logged_at,
        coalesce(calls.account, verdicts.account) as account,
        coalesce(calls.project, verdicts.project) as project,
        coalesce(calls.api_key, verdicts.api_key) as api_key
    ),
    claimants
from logged_calls as calls left join verdicts using (call_row)
where is_kept is not false;

-- The context tier goes by each call's own prompt, so calls are summed only within a band between two thresholds.
set variable thresholds = (
    select list(distinct above_tokens)
    from (select above_tokens from list_prices union all select above_tokens from rules union all select 200000)
    where above_tokens > 0
);

create view banded_calls as
select
    * replace (
        case when provider in (select provider from all_cells where call_id is not null) then call_id end as call_id
    ),
    logged_at::date as day,
    input_tokens + cache_read_tokens + cache_write_tokens + cache_write_long_tokens as prompt,
    case
        when prompt > list_min(getvariable('thresholds'))
            then list_max(list_filter(getvariable('thresholds'), lambda tokens: tokens < prompt))
        else 0
    end as band,
    reported_usd > 0 as is_reported
from counted_calls;

-- One row per group of counted calls that are alike in run, file, day and price.
create table call_groups as
select
    run_id, claimants, source_id, reader, provider, account, project, api_key, model, tier, is_decision, day, call_id,
    band, is_reported,
    min(logged_at) as first_at,
    max(logged_at) as last_at,
    min(line) as first_line,
    max(line) as last_line,
    count(*) filter (where part = 0) as records,
    bool_and(input_tokens is not null) as has_usage,
    sum(input_tokens) as input,
    sum(cache_read_tokens) as cache_read,
    sum(cache_write_tokens) as cache_write,
    sum(cache_write_long_tokens) as cache_write_long,
    sum(output_tokens) as output,
    sum(searches) as search,
    sum(reported_usd) as reported_usd
from banded_calls
group by all;
