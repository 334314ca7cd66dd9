-- One row: the highest numbers in use.
select
    (select coalesce(max(source_id), 0) from sources) as source_id,
    (select coalesce(max(sequence), 0) from sightings) as sequence
