"""Decides which bill lines count, where bills overlap."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from auditor.documents.terms import Terms
from auditor.match import deliveries
from auditor.store import sql
from auditor.store.workspace import workspace


@dataclass(frozen=True)
class Replacement:
    """One day, or one longer period, of a bill that another bill replaces."""

    source_id: int
    path: str
    by_source_id: int
    by_path: str
    provider: str
    currency: str
    first_day: date
    last_day: date
    amount: Decimal
    new_amount: Decimal
    was_settled: bool
    is_restated: bool  # The amounts differ by more than rounding.
    shrank: bool  # A settled amount became smaller.


def gather_cells(db: sql.Connection, terms: Terms) -> bool:
    """Build `all_cells`, and say whether any provider has several bills."""
    run_tags = [re.sub(r"^.*/|[-_ ]", "", tag.lower()) for tag in terms.run_tags]
    parts = deliveries.parts(db, sql.rows(db, "match/11_cells.sql", run_tags=run_tags))
    settle_seconds = int(terms.settle_hours * 3600)
    has_rivals = sql.run(db, "match/13_bills.sql", parts=sql.as_json(parts), settle_seconds=settle_seconds).fetchone()
    return has_rivals == (True,)


def decide_rivals(db: sql.Connection) -> bool:
    """Fill `fates`, and say whether any bills overlap."""
    if sql.run(db, "match/14_contests.sql").fetchone() == (0,):
        return False
    while sql.run(db, "match/15_replace.sql").fetchone() != (0,):
        pass
    return True


def replacements(ledger: sql.Connection, terms: Terms | None = None) -> list[Replacement]:
    """What is replaced in the ledger as committed."""
    with workspace(ledger) as work:
        if sql.run(work.db, "answers/rival_sources.sql").fetchone() is None:
            return []
        sql.run(work.db, "match/01_macros.sql")
        sql.run(work.db, "match/02_blanks.sql")
        if not (gather_cells(work.db, terms or Terms()) and decide_rivals(work.db)):
            return []
        return [Replacement(**row) for row in sql.rows(work.db, "answers/replacements.sql")]
