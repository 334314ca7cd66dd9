-- One row per call or record that several runs logged, with the run that it belongs to or, if it is contested, the
-- runs that want it.
insert into owners
with recursive claims as materialized (
    select key, run_id, conversation_id, logged_at
    from call_copies semi join (from repeats where is_claimed) using (key)
    where run_id is not null
    union all
    select key, run_id, null, started_at from meter_copies
    where run_id is not null and key in (select key from meter_copies group by key having min(run_id) <> max(run_id))
),

steps as materialized (select distinct run_id, unnest(previous_attempt_ids) as earlier from receipt_versions),

-- Calls that the same runs claim are decided together. Only those of a run with earlier attempts can be.
claimed as materialized (
    select key, list_sort(list(distinct run_id)) as runs
    from claims
    where key in (select key from claims semi join steps using (run_id))
    group by key
),

rivals as materialized (select runs, unnest(runs) as run_id from (select distinct runs from claimed)),

lineage as (
    select run_id, earlier from steps semi join rivals using (run_id)
    union
    select lineage.run_id, steps.earlier from lineage join steps on steps.run_id = lineage.earlier
),

first_attempts as (
    select runs, common(run_id) as run_id
    from (
        select first.runs, first.run_id
        from rivals as first
        join rivals as later on later.runs = first.runs and later.run_id <> first.run_id
        join lineage on lineage.run_id = later.run_id and lineage.earlier = first.run_id
        group by all
        having count(*) = len(first.runs) - 1
    )
    group by runs
),

-- A resumed transcript starts with a copy of the old one, and nothing marks the copy. The conversation that made a
-- call logged it first or, at equal times, is the one that went its own way first (or never did), and ended first.
conversations as (
    select conversation_id, row_number() over (
        order by min(logged_at) filter (where shared.call_row is null) nulls first, max(logged_at), conversation_id
    ) as rank
    from logged_calls
    left join (
        select call_row from call_copies semi join (from repeats where is_claimed) using (key)
    ) as shared using (call_row)
    where conversation_id is not null
    group by conversation_id
),

ranked as materialized (
    select
        key, run_id, epoch_us(logged_at)::hugeint * 4294967296 + rank as rank,
        run_id is not distinct from conversation_id as is_default
    from claims left join conversations using (conversation_id)
),

candidates as materialized (
    select key, run_id, is_default
    from ranked join (select key, min(rank) as first_rank from ranked group by key) using (key)
    where rank is null or rank = first_rank
),

-- A conversation is only a run by default. It gives way to a log that names the run of the same call.
finalists as (
    select
        key, min(run_id) as first_run, min(run_id) filter (where not is_default) as named,
        max(run_id) filter (where not is_default) as last_named
    from candidates
    group by key
),

decided as materialized (
    select
        key, coalesce(
            first_attempts.run_id, case when named is null then first_run when named = last_named then named end
        ) as run_id
    from finalists left join claimed using (key) left join first_attempts using (runs)
)

select key, run_id, null from decided where run_id is not null
union all
select key, null, list_sort(list(distinct run_id))
from candidates semi join (from decided where run_id is null) using (key)
where not is_default
group by key
