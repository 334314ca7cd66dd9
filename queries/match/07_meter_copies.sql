-- One row per meter record, repeats included. A record with no id is its run and content.
create table meter_copies as
with versions as (
    select source_id, path, min((exported_at, modified_ns)) as written
    from sightings semi join meters using (source_id)
    group by all
),

-- A later version of a file corrects its records, which are known by what they metered and when they began.
corrected as (
    select old.rowid as meter_row
    from versions as earlier
    join versions as later on later.path = earlier.path and later.written > earlier.written
    join meters as old on old.source_id = earlier.source_id
    join meters as new on new.source_id = later.source_id and new.provider = old.provider
        and new.started_at = old.started_at
    where new.resource is not distinct from old.resource and new.record_id is not distinct from old.record_id
        and (new.record_id is not null or new.run_id is not distinct from old.run_id)
),

labelled as (
    select
        meters.* replace (
            coalesce(run_id, file_run_id) as run_id,
            coalesce(account, file_account) as account,
            coalesce(project, file_project) as project
        ),
        log_rank,
        ended_at is null and quantity is null as is_open,
        [meters.account, meters.project, resource_id, category, ended_at::varchar, quantity::varchar, unit] as content
    from meters join logs using (source_id)
    where meters.rowid not in (from corrected)
)

select
    * exclude (content),
    -- Negative, since owners holds the keys of calls too.
    -dense_rank() over (
        order by provider, resource, started_at, record_id, if(record_id is null, [run_id] || content, [])
    ) as key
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
