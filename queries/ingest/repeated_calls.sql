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

firsts as (
    select key, min(source_id) as first_id
    from keyed
    where key in (select key from new union all select parents_key from new where parents_key is not null)
    group by key
)

select new.source_id, count(*), count(*) filter (where own.first_id < new.source_id or parents.key is not null)
from new
join firsts as own using (key)
left join firsts as parents on parents.key = new.parents_key
group by new.source_id
