-- One row per run and reason why its cost is unknown.
select run.run_id, unnest(run.reasons, recursive := true)
from (select unnest(from_json($runs, '[{
    "run_id": "varchar",
    "reasons": [{"code": "varchar", "category": "varchar", "detail": "varchar", "next_step": "varchar"}]
}]')) as run)
