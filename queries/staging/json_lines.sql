-- One row per line that is not blank, of the files being read. A piece is a small file or a part of a large one.
set variable json_pieces = from_json($pieces, '[{"path": "varchar", "source_id": "integer", "line": "bigint"}]');
set variable json_paths = (select list_transform(getvariable('json_pieces'), lambda piece: piece.path));

create or replace temp view json_lines as
with pieces as (
    select getvariable('json_pieces')[file_index::bigint + 1] as piece, string_split(content, chr(10)) as lines
    from read_text(getvariable('json_paths'))
),

lines as (
    select piece.source_id, piece.line - 1 + generate_subscripts(lines, 1) as line, unnest(lines) as text
    from pieces
)

select * from lines where starts_with(text, '{') or regexp_matches(text, '[^\s\x{feff}]');
