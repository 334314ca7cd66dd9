-- One row per line that is not blank, of the files being read. A piece is a file, or blocks of files packed together.
-- One read_text runs on one thread, so the pieces are dealt into lanes. The view json_lines is their union.
set variable json_lanes = from_json($lanes, '[[{"path": "varchar", "starts": [["bigint"]], "is_packed": "boolean"}]]');
set variable json_paths = (
    select list_transform(getvariable('json_lanes'), lambda lane: list_transform(lane, lambda piece: piece.path))
);

create or replace temp macro json_lane(lane) as table
with pieces as (
    select getvariable('json_lanes')[lane][file_index::bigint + 1] as piece, content
    from read_text(getvariable('json_paths')[lane])
),

blocks as (
    select unnest(piece.starts) as start, string_split(unnest(
        if(piece.is_packed, string_split(content, chr(30)), [content])
    ), chr(10)) as lines
    from pieces
),

lines as (
    select start[1]::integer as source_id, start[2] - 1 + generate_subscripts(lines, 1) as line, unnest(lines) as text
    from blocks
)

select * from lines where starts_with(text, '{') or regexp_matches(text, '[^\s\x{feff}]');
