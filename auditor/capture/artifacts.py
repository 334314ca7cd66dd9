"""Copies what a run delivered into its folder, and hashes the copies."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from auditor.capture.folder import CALLS, LOCK, MANIFEST, METER, RECEIPT, RULES
from auditor.errors import AuditorError
from auditor.hashing import file_sha256

_OUR_FILES = frozenset({CALLS, LOCK, MANIFEST, METER, RECEIPT, RULES})


def _name_of(source: Path, folder: Path, agreed: Sequence[str]) -> str:
    """Its path from here, unless the rules know it by a shorter one, or it lies elsewhere."""
    base = next((base for base in (folder, Path.cwd()) if source.is_relative_to(base)), source.parent)
    name = source.relative_to(base).as_posix()
    known = [short for short in agreed if source.as_posix().endswith(f"/{short}")]
    return max(known, key=len) if known else name


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass
class Copies:
    sha256: dict[str, str | None] = field(default_factory=dict)
    unchanged: list[str] = field(default_factory=list)  # Already there before the start, as an earlier attempt's are.
    problems: list[str] = field(default_factory=list)


class Artifacts:
    """Made before the start, so that a name that can't work stops the run before it costs anything."""

    def __init__(self, paths: Sequence[Path], agreed: Sequence[str], folder: Path) -> None:
        self.folder = folder
        self.sources: dict[str, Path] = {}
        for path in paths:
            source = Path(os.path.normpath(path.absolute()))
            name = _name_of(source, folder, agreed)
            if self.sources.setdefault(name, source) != source:
                raise AuditorError(f"two artifacts would both be copied to {name}", path=path, remedy="Rename one.")
        for name in agreed:
            if not any(Path(name).is_relative_to(given) for given in self.sources):
                self.sources[name] = Path(name).absolute()
        for name in self.sources:
            if name == "." or Path(name).is_absolute() or ".." in Path(name).parts:
                raise AuditorError(f"the artifact {name} is not below this folder", remedy="Name its files instead.")
            if Path(name).parts[0].lower() in _OUR_FILES:
                remedy = "Rename the artifact, or have the agent write it to a subfolder."
                raise AuditorError(f"the artifact {name} has the name of one of the run's own files", remedy=remedy)
        self._before = {name: _state(source) for name, source in self._files()}

    def _files(self) -> Iterator[tuple[str, Path]]:
        for name, source in self.sources.items():
            files = sorted(Path(parent, file) for parent, _, names in os.walk(source) for file in names)
            if self.folder.is_relative_to(source):
                files = [path for path in files if not path.is_relative_to(self.folder)]
            for path in files or [source]:
                yield Path(name, path.relative_to(source)).as_posix(), path

    def _copy(self, name: str, source: Path) -> str:
        if source.exists() and not source.is_file():
            raise OSError(0, "it is empty, or no regular file")
        target, draft = self.folder / name, self.folder / ".artifact.new"
        try:
            shutil.copyfile(source, draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        return file_sha256(target)

    def copy(self) -> Copies:
        copies = Copies()
        for name, source in list(self._files()):
            try:
                copies.sha256[name] = self._copy(name, source)
            except OSError as error:
                copies.sha256[name] = None
                copies.problems.append(f"the artifact {name} was not copied: {error.strerror or error}")
            else:
                if _state(source) == self._before.get(name):
                    copies.unchanged.append(name)
        return copies
