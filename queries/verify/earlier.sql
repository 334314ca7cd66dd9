-- One row per verification of a run, oldest first.
select record
from verifications
where run_id = $run_id
order by sequence
