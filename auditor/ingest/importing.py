"""Takes paths to the ledger: find, recognise, load in batches, sum up."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.errors import AuditorError
from auditor.ingest import archives, finding, recognising, summing
from auditor.ingest.loading import Loader
from auditor.ingest.results import File, FileResult, Request
from auditor.match import prices
from auditor.readers.base import Options, Reader
from auditor.readers.registry import READERS
from auditor.store import sql

# Called with the bytes that are done, and the bytes in all.
Progress = Callable[[int, int], None]

_BATCH_FILES = 5000
_BATCH_BYTES = 256 * 2**20
_TRUSTED_BYTES = 2**20
_MISREAD_BY_DUCKDB = re.compile(r"[*?\[{\\\ud800-\udfff]|\.(gz|zst)$|=")


def import_paths(
    db: sql.Connection,
    paths: Iterable[Path | str],
    *,
    exported_at: datetime | None = None,
    covers: tuple[date, date] | None = None,
    run: str | None = None,
    account: str | None = None,
    project: str | None = None,
    source: str | None = None,
    options: Options | None = None,
    policy: Path | str | None = None,
    together: bool = False,
    progress: Progress | None = None,
) -> list[FileResult]:
    """One result per file. A bad file is a failed result, unless `together`: then it raises, and nothing goes in."""
    request = _request(exported_at, covers, {"run_id": run, "account": account, "project": project}, options)
    only = recognising.reader_named(source) if source else None
    results: list[FileResult] = []
    with TemporaryDirectory(prefix="auditor-") as scratch:
        found: dict[str, File] = {}
        for path in paths:
            files, others = finding.find(Path(path).expanduser())
            results += others
            for file in files:
                if not found.get(file.path, file).is_named or file.path not in found:
                    found[file.path] = file
        unread = _without_unchanged(db, list(found.values()), request, only)
        examined = {file.path: list(_examine(file, Path(scratch), only)) for file in unread}
        files = [inner for file in found.values() for inner in examined.get(file.path, [file])]
        results = [file.result for file in files] + results
        _pass_over_artifacts(files)
        files = [file for file in files if file.reader and not file.result.error]
        _hash([file for file in files if not file.sha256])
        with sql.transaction(db) if together else nullcontext():
            _load(Loader(db, request, Path(scratch), together), files, progress)
            if together and (error := next((result.error for result in results if result.error), None)):
                raise error
    prices.refresh(db)
    summing.sum_up(db, results, policy)
    return results


def _request(
    exported_at: datetime | None,
    covers: tuple[date, date] | None,
    labels: dict[str, str | None],
    options: Options | None,
) -> Request:
    if exported_at and exported_at.tzinfo:
        exported_at = exported_at.astimezone(UTC).replace(tzinfo=None)
    if covers and not timedelta(0) <= covers[1] - covers[0] <= timedelta(days=3660):
        raise AuditorError("--covers must run forwards, and for ten years at most")
    for name, label in labels.items():
        if label is not None and not label.strip():
            raise AuditorError(f"--{name.removesuffix('_id')} is empty")
    given = {name: finding.storable(label.strip()) for name, label in labels.items() if label}
    return Request(exported_at, covers, given, options or Options())


def _without_unchanged(db: sql.Connection, files: list[File], request: Request, only: Reader | None) -> list[File]:
    """A file of known path, size and time is not opened, if it is a log or large."""
    readers = {reader.name: reader for reader in READERS}
    seen = {tuple(row[:3]): row[3:] for row in sql.run(db, "ingest/seen_files.sql").fetchall()}
    unread = []
    for file in files:
        name, sha256 = seen.get((file.path, file.size_bytes, file.modified_ns), (None, None))
        reader = readers.get(name or "")
        is_asked_anew = request.options != Options() or only not in (None, reader)
        if reader and not is_asked_anew and (reader.kind == "log" or file.size_bytes > _TRUSTED_BYTES):
            file.reader, file.sha256 = reader, sha256
        else:
            unread.append(file)
    return unread


def _examine(file: File, scratch: Path, only: Reader | None) -> Iterator[File]:
    """The file with its reader or its error, or the files inside it."""
    if ".in-flight-" in file.path:
        from auditor.capture.call_log import is_live_trace

        if is_live_trace(file.location):
            yield file
            return
    try:
        if not file.is_copy and _MISREAD_BY_DUCKDB.search(str(file.location)):
            link = scratch / hashlib.sha256(file.path.encode()).hexdigest()
            link.symlink_to(file.location)
            file.location = link
        with file.location.open("rb") as stream:
            head = stream.read(recognising.HEAD_BYTES)
        if archives.is_archive(file, head):
            inside = list(archives.Unpacking(file, scratch).files(file))
            inside = [examined for inner in inside for examined in _examine(inner, scratch, only)]
            if file.is_named and not any(inner.reader or inner.result.error for inner in inside):
                raise AuditorError("holds no bill, log or receipt")
            yield from inside
            return
        if match := recognising.recognise(file.result.path, file.location, head, only, file.is_named):
            file.reader, file.sample = match
    except (AuditorError, OSError) as error:
        file.fail(error)
    yield file


def _pass_over_artifacts(files: list[File]) -> None:
    """What an agent delivered must not be read as a bill or a log."""
    neighbours = defaultdict(list)
    for file in files:
        if (file.reader or file.result.error) and not file.is_named:
            neighbours[file.path.rpartition("/")[0]].append(file)
    parents = {str(parent) for folder in neighbours for parent in Path(folder).parents}
    by_path = {file.path: file for group in neighbours.values() for file in group}
    for receipt in files:
        folder, _, name = receipt.path.rpartition("/")
        if name == "receipt.yaml" and (len(neighbours.get(folder, ())) > 1 or folder in parents):
            for artifact in _artifacts(receipt):
                if (file := by_path.get(os.path.normpath(f"{folder}/{artifact}"))) and file is not receipt:
                    if file.reader and file.path.startswith(f"{folder}/"):
                        said = f"{file.result.path}: passed over, as the receipt lists it as an artifact."
                        file.result.warnings.append(f"{said} If it is evidence, name it outright.")
                    if file.path.startswith(f"{folder}/"):
                        file.reader, file.result.error, file.result.status = None, None, "passed_over"


def _artifacts(receipt: File) -> Iterable[str]:
    from auditor.documents.loading import read_text
    from auditor.documents.receipt import parse_receipt

    try:
        return parse_receipt(read_text(receipt.location), receipt.path).artifacts_sha256
    except (AuditorError, OSError):
        return ()  # Its reader will say why.


def _hash(files: list[File]) -> None:
    def hash_all(share: list[File]) -> None:
        for file in share:
            try:
                with file.location.open("rb", buffering=0) as stream:
                    file.sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            except OSError as error:
                file.fail(error)

    workers = min(8, os.cpu_count() or 1)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(hash_all, (files[start::workers] for start in range(workers))))


def _load(loader: Loader, files: list[File], progress: Progress | None) -> None:
    files = [file for file in files if not file.result.error]
    loader.number(files)
    done_bytes, all_bytes = 0, sum(file.size_bytes for file in files)
    for reader in READERS:
        for batch in _batches([file for file in files if file.reader is reader], reader):
            if progress:
                progress(done_bytes, all_bytes)
            loader.load(reader, batch)
            done_bytes += sum(file.size_bytes for file in batch)


def _batches(files: list[File], reader: Reader) -> Iterator[list[File]]:
    batch: list[File] = []
    size_bytes = count = 0
    for file in files:
        if file.sample and (size_bytes >= _BATCH_BYTES or count >= (_BATCH_FILES if reader.batched else 1)):
            yield batch
            batch, size_bytes, count = [], 0, 0
        batch.append(file)
        if file.sample:
            size_bytes, count = size_bytes + file.size_bytes, count + 1
    if batch:
        yield batch
