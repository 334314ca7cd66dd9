-- One row per meter record, repeats included. A record with no id is its run and content.
create temp table meter_copies as
with labelled as (
    select
        meters.* replace (
            coalesce(run_id, file_run_id) as run_id,
            coalesce(account, file_account) as account,
            coalesce(project, file_project) as project
        ),
        log_rank,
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
                and still.run_id is not distinct from closed.run_id
                and still.resource is not distinct from closed.resource
        )
));
