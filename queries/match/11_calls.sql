-- One row per row of the copy that counts: the largest or, with no id, that of the file with most equal calls.
create temp table kept_copies as
with copies as (
    select
        key, source_id, sha256, case when call_id is not null then line end as copy_line,
        coalesce(sum(
            input_tokens + cache_read_tokens + cache_write_tokens + cache_write_long_tokens + output_tokens + searches
        ), -1) as size,
        count(*) as row_count,
        min(logged_at) as logged_at,
        min(run_id) as run_id, min(account) as account, min(project) as project, min(api_key) as api_key,
        list(call_row) as call_rows
    from call_copies
    group by all
),

best as (
    select
        key,
        arg_max(call_rows, (size, row_count, -epoch_us(logged_at), sha256, copy_line)) as call_rows,
        min(logged_at) as logged_at,
        min(run_id) as run_id, min(account) as account, min(project) as project, min(api_key) as api_key
    from copies
    group by key
)

select
    unnest(call_rows) as call_row,
    case when owners.key is null then best.run_id else owners.run_id end as run_id,
    claimants, logged_at, account, project, api_key
from best left join owners using (key);

create temp view counted_calls as
select *, null::varchar[] as claimants from logged_calls anti join call_copies using (call_row)
union all by name
select call_copies.* exclude (key, call_row, run_id, logged_at, account, project, api_key), kept.*
from call_copies join kept_copies as kept using (call_row);

-- The context tier goes by each call's own prompt, so calls are summed only within a band between two thresholds.
set variable thresholds = (
    select list(distinct above_tokens)
    from (select above_tokens from list_prices union all select above_tokens from rules union all select 200000)
    where above_tokens > 0
);

create temp view banded_calls as
select
    * replace (case when provider in (select provider from all_cells where call_id is not null) then call_id end as call_id),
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
create temp table call_groups as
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
