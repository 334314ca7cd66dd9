-- One row: the sighting of a receipt's private copy, which takes the receipt's own path.
update sightings set path = $place where path = $copy
