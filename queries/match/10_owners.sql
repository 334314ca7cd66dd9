-- Decides whose call it is, where several runs logged it.
insert into owners
with recursive groups as (select distinct runs from claims),

members as (select runs, unnest(runs) as run_id from groups),

steps as (select distinct run_id, unnest(previous_attempt_ids) as earlier from receipt_versions),

lineage as (
    select run_id, earlier from steps semi join members using (run_id)
    union
    select lineage.run_id, steps.earlier from lineage join steps on steps.run_id = lineage.earlier
),

first_attempts as (
    select runs, common(run_id) as run_id
    from (
        select first.runs, first.run_id
        from members as first
        join members as later on later.runs = first.runs and later.run_id <> first.run_id
        join lineage on lineage.run_id = later.run_id and lineage.earlier = first.run_id
        group by all
        having count(*) = len(first.runs) - 1
    )
    group by runs
),

-- A resumed transcript starts with a copy of the old one, and nothing marks the copy. The conversation that made a
-- call logged it first or, at equal times, is the one that went its own way first (or never did), and ended first.
conversations as (
    select
        conversation_id,
        min(logged_at) filter (where claims.key is null) as first_own_call,
        max(logged_at) as last_call
    from logged_calls
    left join (select call_row, key from call_copies) as copies using (call_row)
    left join claims using (key)
    where conversation_id is not null
    group by conversation_id
),

candidates as (
    select key, run_id, run_id is not distinct from conversation_id as is_unnamed
    from call_copies
    semi join claims using (key)
    left join conversations using (conversation_id)
    where run_id is not null
    qualify conversation_id is null or conversation_id = arg_min(
        conversation_id, (logged_at, coalesce(first_own_call, '-infinity'), last_call, conversation_id)
    ) over (partition by key)
    union all
    select key, run_id, false from meter_copies semi join claims using (key) where run_id is not null
),

-- A conversation is only a run by default. It gives way to a log that names the run of the same call.
finalists as (
    select key, common(run_id) as run_id, list_sort(list(distinct run_id)) as runs
    from (from candidates qualify is_unnamed = min(is_unnamed) over (partition by key))
    group by key
)

select
    key,
    coalesce(first_attempts.run_id, finalists.run_id) as owner,
    case when owner is null then finalists.runs end
from claims left join first_attempts using (runs) join finalists using (key)
