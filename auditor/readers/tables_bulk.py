"""Lets DuckDB read the text of each field, in parallel: from Parquet, and from a large CSV with one row a line."""

import csv
import glob
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from auditor import limits
from auditor.errors import AuditorError
from auditor.readers.base import Sample
from auditor.readers.tables_format import Table
from auditor.readers.tables_header import Header
from auditor.store.sql import Connection


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "") + "'"


def file_literal(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


def scratch_table(
    db: Connection, name: str, columns: Mapping[str, str], rows: Iterable[Sequence[object]], scratch: Path
) -> None:
    """A temporary table of rows made in Python, by bulk load. Empty text is null."""
    path = scratch / f"{name}.csv"
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    longest = min(path.stat().st_size + 1024, 2 * limits.LINE_BYTES)
    db.execute(
        f"create or replace temp table {name} as from read_csv({file_literal(path)}, auto_detect = false, "
        f"""header = false, quote = '"', escape = '"', new_line = '\\n', hive_partitioning = false, """
        f"parallel = false, max_line_size = {longest}, buffer_size = {2 * longest}, columns = {dict(columns)})"
    )


def _parquet(path: Path) -> str:
    return f"read_parquet({file_literal(path)}, hive_partitioning = false)"


def _leaves(columns: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each column's name and its text in SQL. A struct's members are columns too."""
    for name, type_ in columns:
        column = ".".join('"' + part.replace('"', '""') + '"' for part in (*path, name))
        is_nested = type_.id in ("struct", "map", "list")
        yield ".".join((*path, name)), f"to_json({column})::varchar" if is_nested else f"{column}::varchar"
        if type_.id == "struct":
            yield from _leaves(type_.children, (*path, name))


def parquet_columns(sample: Sample) -> dict[str, str]:
    try:
        with duckdb.connect() as db:
            relation = db.sql(f"from {_parquet(sample.path)}")
            return dict(_leaves(zip(relation.columns, relation.types, strict=True)))
    except duckdb.Error:
        raise AuditorError("is a damaged Parquet file", path=sample.name, remedy="Download it again.") from None


def _fields(table: Table, sample: Sample, header: Header, columns: Sequence[str]) -> str:
    def text(place: int) -> str:
        cell, nulls = f"trim({columns[place]})", ", ".join(map(literal, ("", *table.nulls)))
        return f"case when {cell} not in ({nulls}) then {cell} end"

    texts = {name: text(place) for name, place in table.places(header, sample).items()}
    for name, keys in table.gathered(header).items():
        if keys:
            pairs = ", ".join(f"{literal(key)}, {text(place)}" for key, place in keys.items())
            texts[name] = f"json_merge_patch('{{}}', json_object({pairs}))::varchar"  # Merging drops the nulls.
    for name, constant in header.constants.items():
        texts[name] = f"coalesce({texts.get(name, 'null')}, {literal(constant)})"
    return ", ".join(f'{texts.get(name, "null::varchar")} as "{name}"' for name in table.fields)


def from_parquet(table: Table, sample: Sample, header: Header) -> str:
    """A query of line and fields. A row's number stands for its line."""
    fields = _fields(table, sample, header, list(parquet_columns(sample).values()))
    return f"select file_row_number + 1 as line, {fields} from {_parquet(sample.path)}"


def from_csv(db: Connection, table: Table, sample: Sample, header: Header, scratch: Path) -> str | None:
    """A query of line and fields, or None unless each line below the header is one row of data.

    DuckDB numbers the rows of a CSV on one thread only, so the fields go through a Parquet file, which keeps order.
    """
    columns = [f"c{place}" for place in range(len(header.headings))]
    quote = literal("" if header.separator == table.unquoted_separator else '"')
    source = (
        f"read_csv({file_literal(sample.path)}, auto_detect = false, header = false, skip = {header.line}, "
        f"delim = {literal(header.separator)}, quote = {quote}, escape = {quote}, compression = 'none', "
        f"hive_partitioning = false, columns = {dict.fromkeys(columns, 'varchar')})"
    )
    places = {*table.places(header, sample).values()}.union(
        *(keys.values() for keys in table.gathered(header).values())
    )
    used = ", ".join(columns[place] for place in sorted(places))
    fields = _fields(table, sample, header, columns)
    day = columns[table.places(header, sample)[table.dated_by]]
    with db.cursor() as aside:  # A refusal must not end the caller's transaction.
        try:
            aside.execute(f"copy (select {used} from {source}) to {literal(scratch)} (format parquet)")
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return None
        counts = aside.execute(f"select count(*), count_if({day} between '0' and ':') from {_parquet(scratch)}")
        if set(counts.fetchall()[0]) != {_count_lines(sample.path) - header.line}:
            return None
    return f"select file_row_number + {header.line + 1} as line, {fields} from {_parquet(scratch)}"


def _count_lines(path: Path) -> int:
    """Up to the last line that is not blank."""
    ends, last = 0, b""
    with path.open("rb", buffering=0) as file:
        while block := file.read(2**18):
            ends, last = ends + block.count(b"\n"), block
    return ends - last[len(last.rstrip()) :].count(b"\n") + 1
