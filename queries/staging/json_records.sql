-- One row per record of the JSON files being read. Each number in it is a string, so that it stays exact.
create or replace temp table json_records as
select source_id, line, text::json as record from json_lines;
