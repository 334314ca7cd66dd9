"""Packs a run's folder into one zip archive. The same files give the same bytes."""

import re
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from auditor.errors import AuditorError
from auditor.hashing import file_sha256
from auditor.ingest import finding, recognising
from auditor.verify import Unverified, bundles, conditions, delivery
from auditor.verify.bundles import RECEIPT, RULES, Bundle

_UNIX = 3


def pack(folder: Path, acceptance: Path | None, logs: Sequence[Path], to: Path) -> tuple[Path, list[str]]:
    """Returns the archive and the names in it. A bundle that could never pass its hashes is refused."""
    if folder.is_file():
        raise AuditorError("is not a folder", path=folder, remedy=f"Give the folder that holds {RECEIPT}.")
    with bundles.opened(folder) as source, tempfile.TemporaryDirectory(prefix="auditor-bundle-") as scratch:
        given = delivery.read(source, acceptance)
        staged = Path(scratch, "files")
        try:
            copies = delivery.copy_aside(given, conditions.model_spec(given.rules, given.receipt).file, staged)
            rules_sha256 = bundles.sha256(given.rules_bytes)
            if causes := [*copies.causes, *conditions.pin(given.rules, given.receipt, rules_sha256)]:
                raise Unverified("; ".join(causes))
            for name in _logs_in(source):
                if name not in copies.hashes:
                    source.copy(name, staged)
            _add(staged, RECEIPT, given.receipt_bytes)
            _add(staged, RULES, given.rules_bytes)
            for log in logs:
                _add(staged, f"logs/{log.name}", log.read_bytes())
        except Unverified as fault:
            raise AuditorError(str(fault), path=folder, remedy="Nothing was packed.") from None
        names = sorted(file.relative_to(staged).as_posix() for file in staged.rglob("*") if file.is_file())
        return _write(staged, names, to, re.sub(r"[^\w.-]+", "_", given.receipt.run_id).lstrip(".-")[:40]), names


def _logs_in(source: Bundle) -> Iterator[str]:
    """What `import` would read as a log. Bills stay out, as they hold other people's spending."""
    for file in finding.find(source.path)[0]:
        name = Path(file.path).relative_to(source.path.resolve()).as_posix()
        with file.location.open("rb") as stream:
            head = stream.read(recognising.HEAD_BYTES)
        match = recognising.recognise(file.result.path, file.location, head, None, False)
        if name.endswith(".jsonl.gz") or (match and match[0].kind == "log"):
            yield name


def _add(staged: Path, name: str, content: bytes) -> None:
    target = staged / name
    if target.exists() and target.read_bytes() != content:
        raise Unverified(f"two different files would be packed as {name}")
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(content)


def _write(staged: Path, names: list[str], to: Path, stem: str) -> Path:
    to.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".packing-", dir=to) as unfinished:
        archive = Path(unfinished, "archive.part")
        # Not compressed: weights don't shrink, and builds of zlib differ in their output.
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_STORED) as packed:
            for name in names:
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
                member.file_size = (staged / name).stat().st_size
                with (staged / name).open("rb") as file, packed.open(member, "w") as stream:
                    shutil.copyfileobj(file, stream)
        return archive.replace(to / f"{stem or 'bundle'}-{file_sha256(archive)}.zip")
