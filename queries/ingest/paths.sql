-- One row per source, with the paths under which it was imported, the last first.
select source_id, list(path order by sequence desc) as paths
from (select source_id, path, max(sequence) as sequence from sightings group by all)
group by source_id
