"""Runs the matching steps in order. They leave their tables in the workspace, for judging and for answers."""

from concurrent.futures import Future
from typing import NamedTuple

from auditor.documents.terms import Terms
from auditor.match import bills
from auditor.store import sql
from auditor.store.workspace import Workspace


class Matched(NamedTuple):
    has_pools: bool
    has_replacements: bool  # Some bill replaced another.


def _run(db: sql.Connection, *steps: str, needed: object = True) -> None:
    for step in steps if needed else ():
        sql.run(db, f"match/{step}.sql")


def _tune(db: sql.Connection) -> None:
    """On a small ledger, threads and some of the optimiser's passes cost more than they save."""
    if passes := sql.run(db, "match/needless_passes.sql").fetchone():
        db.execute("set disabled_optimizers = ?", passes)
        db.execute("set threads = 1")


def match(work: Workspace, terms: Future[Terms], *, verdicts_only: bool = False) -> Matched:
    """Hand the billed money to runs. The steps that need no policy don't wait for it."""
    _tune(work.db)
    _run(work.db, "01_macros", "02_blanks")
    _, billed = work.both(_match_logs, lambda db: _read_bills(db, terms.result(), verdicts_only))
    has_pools, has_rivals = billed
    if not has_pools:
        work.both(_price_calls, lambda db: _run(db, "19_meter_usage"))
        _run(work.db, "20_usage")
        return Matched(has_pools=False, has_replacements=False)
    _, has_replacements = work.both(_price_calls, lambda db: has_rivals and bills.decide_rivals(db))
    _, needs = work.both(lambda db: _run(db, "19_meter_usage", "20_usage"), _rank_cells)
    work.both(lambda db: _share_out(db, terms.result(), needs), lambda db: _run(db, "31_coverage"))
    return Matched(has_pools=True, has_replacements=has_replacements)


def _match_logs(db: sql.Connection) -> None:
    """Find the logs' repeats, and whose they are."""
    _run(db, "03_receipts", "04_fork_replays", "05_logs", "06_call_copies", "07_meter_copies")
    _run(db, "09_owners", needed=sql.run(db, "match/08_claimed.sql").fetchone() == (True,))


def _read_bills(db: sql.Connection, terms: Terms, verdicts_only: bool) -> tuple[bool, bool]:
    """Whether there are pools to make, and whether any provider has several bills."""
    sql.run(db, "match/10_rules.sql", rules=sql.as_json(terms.rules))
    if verdicts_only and not needs_pools(db, terms):
        _run(db, "no_bills")
        return False, False
    return True, bills.gather_cells(db, terms)


def needs_pools(db: sql.Connection, terms: Terms) -> bool:
    """Whether pools can bear on a verdict. With no bill and no rule that shares, each run just waits for its bills."""
    return _shares(terms) or sql.run(db, "match/has_bills.sql").fetchone() == (True,)


def _shares(terms: Terms) -> bool:
    return any(rule["kind"] in ("share", "plan") for rule in terms.rules)


def _price_calls(db: sql.Connection) -> None:
    _run(db, "17_calls", "18_call_usage")


def _rank_cells(db: sql.Connection) -> sql.Row:
    [needs] = sql.rows(db, "match/16_needs.sql")
    _run(db, "21_fx", needed=needs["has_foreign_money"])
    _run(db, "22_ladder")
    return needs


def _share_out(db: sql.Connection, terms: Terms, needs: sql.Row) -> None:
    _run(db, "23_absorbed", "24_pools")
    _run(db, "25_shared", needed=_shares(terms))
    _run(db, "26_exported", needed=needs["has_usage_exports"])
    sql.run(db, "match/27_compare.sql", tolerance_percent=f"{terms.tolerance_percent:f}")
    _run(db, "28_shares")
    _run(db, "29_signed", needed=any(rule.get("only_unexplained") for rule in terms.rules))
    if unbalanced := sql.rows(db, "match/30_balance.sql"):
        raise AssertionError(f"the shares of {unbalanced} do not sum to the bill")
