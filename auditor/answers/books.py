"""An open ledger with its money matched: what every answer starts from."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.match.pipeline import match_logs, match_money
from auditor.store import ledger_file, sql

if TYPE_CHECKING:
    from auditor.documents.policy import Policy
    from auditor.judge.audit import Audit


@dataclass
class Books:
    db: sql.Connection
    policy: Policy
    has_replacements: bool

    @cached_property
    def audit(self) -> Audit:
        from auditor.judge.audit import Audit

        return Audit(self.db, self.policy)

    def allocate(self) -> None:
        """Build the temp table `allocations`, which most answers don't need."""
        sql.run(self.db, "answers/spread.sql")
        sql.run(self.db, "answers/allocations.sql")


def _load_policy(path: Path | str | None) -> Policy:
    from auditor.documents.policy import load_policy

    return load_policy(path)


@contextmanager
def open_books(ledger: Path | str | None, policy: Path | str | None) -> Iterator[Books]:
    # Importing pydantic takes about as long as the steps that need no policy, so the two go side by side.
    with ThreadPoolExecutor(1) as aside:
        rules = aside.submit(_load_policy, policy)
        with ledger_file.opened(ledger_file.locate(ledger)) as db:
            match_logs(db)
            yield Books(db, rules.result(), match_money(db, rules.result()))
