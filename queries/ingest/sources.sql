-- One row per source of one reader.
select source_id, sha256, run_id, account, project from sources where reader = $reader
