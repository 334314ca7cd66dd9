-- One row per row of a call that may be a repeat. A call with no id is its run, time and content.
create table call_copies as
with suspects as (
    select print_of(call_id, logged_at, input_tokens) as print from calls group by print having count(*) > 1
),

identified as materialized (
    select
        call_row, run_id, conversation_id, logged_at, account, project, api_key,
        coalesce(provider || ' ' || call_id, [
            provider, run_id, logged_at::varchar, model, tier, is_decision::varchar, part::varchar,
            input_tokens::varchar, cache_read_tokens::varchar, cache_write_tokens::varchar,
            cache_write_long_tokens::varchar, output_tokens::varchar, searches::varchar
        ]::json::varchar) as identity,
        -- One copy is the parts on one line or, with no id, all the equal calls of one file.
        log_rank << 36 | if(call_id is null, 0, line) as copy,
        -- Never zero, so that more equal calls are a larger copy even if their usage is unknown.
        coalesce(
            2 + input_tokens + cache_read_tokens + cache_write_tokens + cache_write_long_tokens + output_tokens
                + searches,
            1
        ) as size
    from logged_calls
    where print_of(call_id, logged_at, input_tokens) in (from suspects)
)

-- The later steps are quicker with a number than with text.
select * exclude (identity)
from identified join (select identity, min(call_row) as key from identified group by identity) using (identity);

-- One row per such call: its largest copy, and what its copies know between them.
create table repeats as
with largest as (
    select key, arg_max(copy, (size << 64) + copy) as copy
    from (select key, copy, sum(size) as size from call_copies group by key, copy)
    group by key
),

known as (
    select
        key, min(logged_at) as logged_at, min(run_id) as run_id, min(run_id) <> max(run_id) as is_claimed,
        min(account) as account, min(project) as project, min(api_key) as api_key
    from call_copies
    group by key
)

from largest join known using (key);
