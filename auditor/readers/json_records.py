"""Hands JSON files to DuckDB as numbered lines, since its own JSON reader loses line numbers and exact decimals."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from auditor import limits
from auditor.errors import AuditorError
from auditor.readers import json_text
from auditor.readers.base import Loaded, Sample
from auditor.store import sql

# DuckDB holds a piece in memory whole, so a larger file is split.
PIECE_BYTES = 8 * 2**20


def stage(db: sql.Connection, samples: Mapping[int, Sample], *, may_be_cut_off: bool = False) -> dict[int, Loaded]:
    """Make the temp table json_records(source_id, line, record), in which each number is a string of its text."""
    with numbered_lines(db, samples, may_be_cut_off=may_be_cut_off, exact=True) as loaded:
        sql.run(db, "staging/json_records.sql")
    return loaded


@contextmanager
def numbered_lines(
    db: sql.Connection, samples: Mapping[int, Sample], *, may_be_cut_off: bool, exact: bool = False
) -> Iterator[dict[int, Loaded]]:
    """Offer the view json_lines(source_id, line, text). Unless `exact`, a line may not be valid JSON."""
    loaded = {source_id: Loaded() for source_id in samples}
    with TemporaryDirectory(prefix="auditor-") as folder:
        pieces: list[tuple[Path, int, int]] = []
        for source_id, sample in samples.items():
            if sample.layout == json_text.DOCUMENT:
                blocks = _blocks(json_text.document_records(sample, json_text.EXACT))
            else:
                size = sample.path.stat().st_size
                end = _end_of_whole_lines(sample, size, loaded[source_id]) if may_be_cut_off else size
                if end == size <= PIECE_BYTES and not exact:
                    pieces.append((sample.path, source_id, 1))
                    continue
                blocks = _blocks(_line_records(sample, end)) if exact else _split(sample, end)
            for first_line, block in blocks:
                pieces.append((Path(folder, str(len(pieces))), source_id, first_line))
                pieces[-1][0].write_bytes(block)
        if not pieces:
            pieces.append((Path(folder, "empty"), 0, 1))
            pieces[0][0].touch()
        records = ({"path": path, "source_id": source_id, "line": line} for path, source_id, line in pieces)
        sql.run(db, "staging/json_lines.sql", pieces=sql.as_json(records))
        try:
            yield loaded
        except duckdb.InvalidInputException:
            for path, source_id, first_line in pieces:
                json_text.decode(path.read_bytes(), samples[source_id].name, first_line)
            raise


def _end_of_whole_lines(sample: Sample, size: int, loaded: Loaded) -> int:
    """Where the last line starts if it is cut off, and else the file's size."""
    with sample.path.open("rb") as file:
        for reach in (2**13, 2**20, limits.LINE_BYTES + 2):
            start = file.seek(max(0, size - reach))
            before, newline, last = file.read(size - start).rstrip().rpartition(b"\n")
            if newline or start == 0:
                break
        # After a crash, the lost end of a file can read as zeros.
        if not newline or not last.lstrip().startswith((b"{", b"\0")) or not _stops_short(last):
            return size
        file.seek(0)
        end = start + len(before) + 1
        line = 1 + sum(file.read(min(PIECE_BYTES, end - at)).count(b"\n") for at in range(0, end, PIECE_BYTES))
    loaded.is_cut_off = True
    loaded.warnings.append(
        f"{sample.name}:{line}: the last line is cut off and was left out. Import the file again once it is whole."
    )
    return end


def _stops_short(line: bytes) -> bool:
    """Whether the line is the start of a record, rather than a whole one or a garbled one."""
    text = line.decode(errors="replace").rstrip("\0\ufffd")
    try:
        json_text.EXACT.decode(text)
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or not set(text[error.pos :]) & set(",:{}[]")
    except RecursionError:
        return False
    return line.endswith(b"\0")


def _split(sample: Sample, end: int) -> Iterator[tuple[int, bytes]]:
    line = 1
    with sample.path.open("rb") as file:
        while block := file.read(min(PIECE_BYTES, max(0, end - file.tell()))):
            if not block.endswith(b"\n"):
                block += file.readline(limits.LINE_BYTES + 1)
            last_start = block.rfind(b"\n", 0, -1) + 1
            if len(block) - last_start > limits.LINE_BYTES:
                raise json_text.too_long(sample.name, line + block.count(b"\n", 0, last_start))
            yield line, block
            line += block.count(b"\n")


def _line_records(sample: Sample, end: int) -> Iterator[tuple[int, object]]:
    for first_line, block in _split(sample, end):
        for line, text in enumerate(json_text.decode(block, sample.name, first_line).split("\n"), first_line):
            try:
                if text.strip():
                    yield line, json_text.EXACT.decode(text.lstrip("\ufeff"))
            except json.JSONDecodeError as error:
                raise json_text.not_json(sample.name, error, line) from None
            except RecursionError:
                raise json_text.too_deep(sample.name, line) from None


def _blocks(records: Iterable[tuple[int, object]]) -> Iterator[tuple[int, bytes]]:
    """Each record on the line of its number, with blank lines between."""
    block, first_line, last_line = bytearray(), 1, 1
    for line, record in records:
        if len(block) > PIECE_BYTES:
            yield first_line, bytes(block)
            block, first_line, last_line = bytearray(), line, line
        block += b"\n" * (line - last_line) + json.dumps(record, ensure_ascii=False).encode(errors="replace")
        last_line = line
    yield first_line, bytes(block)


def fault_at(sample: Sample, line: int, cause: str | None, remedy: str | None) -> AuditorError:
    """The error for one line. With no cause, the line is not valid JSON."""
    if cause and sample.layout != json_text.LINES:
        return AuditorError(cause, path=sample.name, line=line, remedy=remedy)
    with sample.path.open("rb") as file:
        lines = enumerate(json_text.read_lines(file, sample.name), 1)
        text = next((text for number, text in lines if number == line), b"").decode("utf-8-sig", "replace").rstrip()
    if cause is None:
        try:
            json_text.EXACT.decode(text)
        except json.JSONDecodeError as error:
            return json_text.not_json(sample.name, error, line)
        except RecursionError:
            return json_text.too_deep(sample.name, line)
    excerpt = json_text.masked(text[:300])
    return AuditorError(cause or "is not valid JSON", path=sample.name, line=line, excerpt=excerpt, remedy=remedy)
