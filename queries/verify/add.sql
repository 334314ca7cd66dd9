-- One row: the verification that has just ended.
insert into verifications by name
select
    coalesce(max(sequence), 0) + 1 as sequence,
    $run_id as run_id,
    $subject as subject,
    $verified_at as verified_at,
    $passed as passed,
    $correct as correct,
    $observed_images as observed_images,
    $isolation as isolation,
    $cause as cause,
    $record as record
from verifications
