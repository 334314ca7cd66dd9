-- One row per verification of the run $run_id, oldest first.
select verified_at, passed, record::varchar as record from verifications where run_id = $run_id order by sequence
