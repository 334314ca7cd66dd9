"""Opens the ledger file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from auditor.errors import AuditorError
from auditor.store import sql


def locate(path: Path | str | None) -> Path:
    return Path(path or os.environ.get("AUDITOR_LEDGER") or "auditor.duckdb")


@contextmanager
def opened(path: Path, *, write: bool = False) -> Iterator[sql.Connection]:
    """A connection in UTC. Writing creates the ledger if need be. Readers can still make temp tables."""
    new = not path.exists()
    if new and not write:
        raise AuditorError("there is no ledger here", path=path, remedy="Start one with: auditor import FILE...")
    with duckdb.connect(path, read_only=not write) as db:
        db.execute("set TimeZone = 'UTC'")
        if new:
            sql.run(db, "schema/1.sql")
        yield db
