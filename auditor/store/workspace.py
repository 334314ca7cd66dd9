"""Where a question keeps what it derives from the ledger: tables in memory, which two connections share."""

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import duckdb

from auditor.store import sql

First = TypeVar("First")
Second = TypeVar("Second")


@dataclass(frozen=True)
class Workspace:
    """On `db`, a plain `create` goes to the workspace, and a name is looked up there before the ledger."""

    db: sql.Connection
    _second: sql.Connection
    _aside: Executor

    def both(
        self, first: Callable[[sql.Connection], First], second: Callable[[sql.Connection], Second]
    ) -> tuple[First, Second]:
        """Run two jobs at once, since DuckDB plans a statement on one core.

        Neither may read what the other writes. Only the first is on `db`, and has its variables and temp tables.
        """
        later = self._aside.submit(second, self._second)
        try:
            return first(self.db), later.result()
        finally:
            while not later.done():  # After an error or Ctrl-C. An interrupt between two statements is lost.
                self._second.interrupt()
                wait([later], 0.01)


@contextmanager
def in_memory(db: sql.Connection) -> Iterator[str]:
    """The name of a new, empty database."""
    name = f"work_{secrets.token_hex(8)}"  # The connections of one process to one ledger share what is attached.
    db.execute(f"attach ':memory:' as {name} (read_write)")
    try:
        yield name
    finally:
        with suppress(duckdb.Error):  # The first error is the cause.
            db.execute(f"detach {name}")


@contextmanager
def workspace(ledger: sql.Connection) -> Iterator[Workspace]:
    """It sees the ledger as committed, and leaves nothing behind."""
    [(stored,)] = ledger.execute("select replace(current_database(), '\"', '\"\"')").fetchall()
    with ledger.cursor() as owner, in_memory(owner) as name, ledger.cursor() as db, ledger.cursor() as second:
        for connection in (db, second):
            connection.execute("set search_path = ?", [f'{name}.main,"{stored}".main'])
        with ThreadPoolExecutor(1) as aside:
            yield Workspace(db, second, aside)
