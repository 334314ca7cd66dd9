"""An open ledger with its money matched: what every answer starts from."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from auditor.documents.terms import Terms, load_terms
from auditor.judge.audit import Audit
from auditor.match import pipeline
from auditor.present.ticker import ticking
from auditor.store import ledger_file, sql


@dataclass
class Books:
    db: sql.Connection
    terms: Terms
    has_replacements: bool

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.db, self.terms)

    def allocate(self) -> None:
        """Build the temp table `allocations`, which most answers don't need."""
        sql.run(self.db, "answers/spread.sql")
        sql.run(self.db, "answers/allocations.sql")


@contextmanager
def _with_logs_matched(ledger: Path | str | None, policy: Path | str | None) -> Iterator[tuple[sql.Connection, Terms]]:
    # Importing pydantic takes about as long as the steps that need no policy, so the two go side by side.
    with ThreadPoolExecutor(1) as aside:
        terms = aside.submit(load_terms, policy)
        with ledger_file.opened(ledger_file.locate(ledger)) as db, ticking("Matching"):
            pipeline.tune(db)
            pipeline.match_logs(db)
            yield db, terms.result()


@contextmanager
def open_books(ledger: Path | str | None, policy: Path | str | None) -> Iterator[Books]:
    with _with_logs_matched(ledger, policy) as (db, terms):
        yield Books(db, terms, pipeline.match_money(db, terms))


def judged(ledger: Path | str | None, policy: Path | str | None) -> Audit:
    """The verdicts alone, with the ledger closed again."""
    with _with_logs_matched(ledger, policy) as (db, terms):
        has_pools = pipeline.needs_pools(db, terms)
        (pipeline.match_money if has_pools else pipeline.price_logs_alone)(db, terms)
        return Audit(db, terms, has_pools=has_pools)
