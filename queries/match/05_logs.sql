-- One row per log, with the labels that its rows inherit.
create table logs as
with labelled_conversations as (
    -- --run holds for the whole conversation: its side files and later versions too.
    select conversation_id, common(sources.run_id) as run_id
    from (
        select distinct source_id, conversation_id
        from calls semi join (from sources where run_id is not null) using (source_id)
    )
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
    -- Ties between copies are broken by content, never by the order of imports.
    source_id, row_number() over (order by sha256, reader) as log_rank, reader, is_cut_off, account as file_account,
    project as file_project,
    coalesce(sources.run_id, inherited.run_id) as file_run_id
from sources left join inherited using (source_id)
where kind = 'log';

-- One row per logged call or part of one, repeats included.
create view logged_calls as
select
    calls.* replace (
        coalesce(run_id, file_run_id, conversation_id) as run_id,
        coalesce(account, file_account) as account,
        coalesce(project, file_project) as project
    ),
    calls.rowid as call_row,
    log_rank,
    reader
from calls join logs using (source_id) anti join fork_replays using (source_id, line);
