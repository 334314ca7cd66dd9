-- One row per line that is not blank, of the files being read. A piece is a file, or blocks of files packed together.
-- One read_text runs on one thread, so the pieces are dealt into lanes. The view json_lines is their union.
-- Each lane is a list of paths, and flat lists that go with them: looking one up in a list of structs copies it all.
set variable json_lanes = from_json($lanes, '[{
    "paths": ["varchar"], "is_packed": ["boolean"], "blocks_before": ["bigint"],
    "source_ids": ["integer"], "first_lines": ["bigint"]
}]');

create or replace temp macro json_lane(lane) as table
with pieces as (
    select
        getvariable('json_lanes')[lane].blocks_before[file_index::bigint + 1] as blocks_before,
        if(
            getvariable('json_lanes')[lane].is_packed[file_index::bigint + 1], string_split(content, chr(30)), [content]
        ) as blocks
    from read_text(getvariable('json_lanes')[lane].paths)
),

blocks as (
    select
        getvariable('json_lanes')[lane].source_ids[block] as source_id,
        getvariable('json_lanes')[lane].first_lines[block] as first_line,
        string_split(content, chr(10)) as lines
    from (select blocks_before + generate_subscripts(blocks, 1) as block, unnest(blocks) as content from pieces)
),

lines as (select source_id, first_line - 1 + generate_subscripts(lines, 1) as line, unnest(lines) as text from blocks)

select * from lines where starts_with(text, '{') or regexp_matches(text, '[^\s\x{feff}]');
