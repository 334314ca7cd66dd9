-- Every logged call and meter record, repeats included, with its file's labels filled in.
create temp table logs as
with labelled_conversations as (
    -- --run holds for the whole conversation: its side files and later versions too.
    select conversation_id, common(sources.run_id) as run_id
    from (select distinct source_id, conversation_id from calls semi join (from sources where run_id is not null) using (source_id))
    join sources using (source_id)
    group by conversation_id
),

inherited as (
    select source_id, common(labelled_conversations.run_id) as run_id
    from (select distinct source_id, conversation_id from calls where exists (from labelled_conversations))
    left join labelled_conversations using (conversation_id)
    group by source_id
)

select
    source_id, sha256, reader, is_cut_off, account as file_account, project as file_project,
    coalesce(sources.run_id, inherited.run_id) as file_run_id
from sources left join inherited using (source_id)
where kind = 'log';

-- One row per call with which a Codex fork replays its parent, under new times.
create temp table fork_replays as
with forked as (
    select source_id, line, forked_from || call_id[length(conversation_id) + 1:] as parents_id
    from calls
    where forked_from is not null
)

select source_id, line
from forked
qualify bool_and(parents_id in (select call_id from calls where call_id is not null and exists (from forked)))
    over (partition by source_id order by line);

create temp view logged_calls as
select
    calls.* replace (
        coalesce(run_id, file_run_id, conversation_id) as run_id,
        coalesce(account, file_account) as account,
        coalesce(project, file_project) as project
    ),
    calls.rowid as call_row,
    sha256,
    reader,
    -- Equal for the copies of one call, and rarely for others: it only narrows the search for repeats.
    case when call_id is not null then hash(call_id) else hash(logged_at, input_tokens, output_tokens) end as print
from calls join logs using (source_id) anti join fork_replays using (source_id, line);

-- One row per row of a call that may be a repeat. A call with no id is its run, time and content.
create temp table call_copies as
select *, coalesce(provider || ' ' || call_id, [
    provider, run_id, logged_at::varchar, model, tier, is_decision::varchar, part::varchar, input_tokens::varchar,
    cache_read_tokens::varchar, cache_write_tokens::varchar, cache_write_long_tokens::varchar, output_tokens::varchar,
    searches::varchar
]::json::varchar) as key
from logged_calls
where print in (select print from logged_calls where part = 0 or call_id is null group by print having count(*) > 1);

create temp table meter_copies as
with labelled as (
    select
        meters.* replace (
            coalesce(run_id, file_run_id) as run_id,
            coalesce(account, file_account) as account,
            coalesce(project, file_project) as project
        ),
        sha256,
        ended_at is null and quantity is null as is_open
    from meters join logs using (source_id)
)

select *, [provider, resource, started_at::varchar, record_id]::json::varchar || case when record_id is null then [
    run_id, resource_id, category, ended_at::varchar, quantity::varchar, unit
]::json::varchar else '' end as key
from labelled
-- With no id, a record is closed by a later version of its log. In the same file it is another job.
where not (is_open and record_id is null and exists (
    from labelled as closed
    where not closed.is_open and closed.source_id <> labelled.source_id and closed.provider = labelled.provider
        and closed.started_at = labelled.started_at and closed.run_id is not distinct from labelled.run_id
        and closed.resource is not distinct from labelled.resource
        and closed.resource_id is not distinct from labelled.resource_id
        and not exists (
            from labelled as still
            where still.is_open and still.source_id = closed.source_id and still.started_at = closed.started_at
                and still.run_id is not distinct from closed.run_id and still.resource is not distinct from closed.resource
        )
));

-- One row per call or record that several runs logged.
create temp table claims as
select key, list_sort(list(distinct run_id)) as runs
from (select key, run_id from call_copies union all select key, run_id from meter_copies)
where run_id is not null
group by key
having min(run_id) <> max(run_id);

-- One row per claim, with the run that it belongs to or, if it is contested, the runs that want it.
create temp table owners (key varchar, run_id varchar, claimants varchar[]);

select exists (from claims);
