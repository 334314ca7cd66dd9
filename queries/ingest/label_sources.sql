-- Stores --run, --account and --project.
update sources
set run_id = given.run_id, account = given.account, project = given.project
from (
    select unnest(from_json(
        $sources, '[{"source_id": "integer", "run_id": "varchar", "account": "varchar", "project": "varchar"}]'
    ), recursive := true)
) as given
where sources.source_id = given.source_id;
