-- One row per version of a receipt. The last imported holds, but earlier attempts accumulate.
create table receipt_versions as
with imported as (select source_id, max(sequence) as sequence from sightings group by source_id)

select
    run_id, source_id, sequence, document,
    sequence = max(sequence) over (partition by run_id) as is_latest,
    unnest(from_json(document, '{
        "previous_attempt_ids": ["varchar"], "started_at": "timestamp", "ended_at": "timestamp",
        "scopes": [{"provider": "varchar", "account": "varchar", "project": "varchar", "api_key": "varchar"}]
    }'))
from receipts join imported using (source_id);
