-- One row per part of a call, without the log's own repeats.
create or replace temp view staged_counts as
select
    * exclude (fault, searches, input_tokens, cache_read_tokens, cache_write_tokens, cache_write_long_tokens, output_tokens),
    -- Half of a call's usage is no usage: it must not pass for the whole.
    case when input_tokens is not null and output_tokens is not null then 0 end as zero,
    zero + input_tokens as input_tokens,
    zero + coalesce(cache_read_tokens, 0) as cache_read_tokens,
    zero + coalesce(cache_write_tokens, 0) as cache_write_tokens,
    zero + coalesce(cache_write_long_tokens, 0) as cache_write_long_tokens,
    zero + output_tokens as output_tokens,
    zero + coalesce(searches, 0) as searches
from staged_calls
where fault is null;

-- A streamed reply is logged several times. The fullest copy is the call.
insert into calls by name
select * exclude (parts, zero)
from staged_counts
where call_id is not null
qualify row_number() over (
    partition by source_id, call_id, provider, run_id, conversation_id, part
    order by
        parts desc,
        input_tokens + cache_read_tokens + cache_write_tokens + cache_write_long_tokens + output_tokens desc nulls last,
        searches desc,
        line
) = 1;

-- Two calls with no id are two calls, however alike.
insert into calls by name
select * exclude (parts, zero) from staged_counts where call_id is null;

drop view staged_counts;
drop table staged_calls;
