-- One row per log just read: its calls, and how many of them an earlier source has too.
with keyed as not materialized (
    select
        source_id,
        case when call_id is not null then hash(provider, call_id)
            else hash(provider, run_id, logged_at, model, input_tokens, output_tokens) end as key,
        case when forked_from is not null
            then hash(provider, forked_from || call_id[length(conversation_id) + 1:]) end as parents_key
    from calls
    where part = 0
),

new as materialized (from keyed where source_id >= $first_id),

shared as (
    select key, min(source_id) as first_id
    from (from new union all from keyed semi join new using (key) where source_id < $first_id)
    group by key
    having first_id < max(source_id)
),

replayed as (select key from keyed where key in (select parents_key from new where parents_key is not null))

select source_id, count(*), count(*) filter (where first_id < source_id or parents_key in (from replayed))
from new left join shared using (key)
group by source_id
