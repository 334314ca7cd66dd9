"""An open ledger with its money matched: what every answer starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from auditor.documents.policy import Policy, load_policy
from auditor.judge.audit import Audit
from auditor.match.pipeline import match
from auditor.store import ledger_file, sql


class Books:
    def __init__(self, db: sql.Connection, policy: Policy) -> None:
        self.db = db
        self.policy = policy
        self.has_replacements = match(db, policy)

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.db, self.policy)

    def allocate(self) -> None:
        """Build the temp table `allocations`, which most answers don't need."""
        sql.run(self.db, "answers/spread.sql")
        sql.run(self.db, "answers/allocations.sql")


@contextmanager
def open_books(ledger: Path | str | None, policy: Path | str | None) -> Iterator[Books]:
    rules = load_policy(policy)
    with ledger_file.opened(ledger_file.locate(ledger)) as db:
        yield Books(db, rules)
