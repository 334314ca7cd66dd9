"""Runs the matching steps in order. They leave temp tables on the connection, for judging and for answers."""

from auditor.documents.terms import Terms
from auditor.match import bills
from auditor.store import sql

_PRICING = ("17_calls", "18_call_usage", "19_meter_usage", "20_usage")


def _run(db: sql.Connection, *steps: str, needed: object = True) -> None:
    for step in steps if needed else ():
        sql.run(db, f"match/{step}.sql")


def tune(db: sql.Connection) -> None:
    """On a small ledger, threads and some of the optimiser's passes cost more than they save."""
    if passes := sql.run(db, "match/needless_passes.sql").fetchone():
        db.execute("set disabled_optimizers = ?", passes)
        db.execute("set threads = 1")


def match_logs(db: sql.Connection) -> None:
    """Find the logs' repeats, and whose they are. No rule of the policy bears on that."""
    _run(db, "01_macros", "02_blanks", "03_receipts", "04_fork_replays", "05_logs", "06_call_copies", "07_meter_copies")
    _run(db, "09_owners", needed=sql.run(db, "match/08_claimed.sql").fetchone() == (True,))


def needs_pools(db: sql.Connection, terms: Terms) -> bool:
    """Whether pools can bear on a verdict. With no bill and no rule that shares, each run just waits for its bills."""
    return _shares(terms) or sql.run(db, "match/has_bills.sql").fetchone() == (True,)


def _shares(terms: Terms) -> bool:
    return any(rule["kind"] in ("share", "plan") for rule in terms.rules)


def price_logs_alone(db: sql.Connection, terms: Terms) -> None:
    """In place of `match_money`, for verdicts that need no pools."""
    sql.run(db, "match/10_rules.sql", rules=sql.as_json(terms.rules))
    _run(db, "no_bills", *_PRICING)


def match_money(db: sql.Connection, terms: Terms) -> bool:
    """Hand the billed money to runs, and say whether any bill replaced another."""
    sql.run(db, "match/10_rules.sql", rules=sql.as_json(terms.rules))
    has_replacements = bills.choose_lines(db, terms)
    [needs] = sql.rows(db, "match/16_needs.sql")
    _run(db, *_PRICING)
    _run(db, "21_fx", needed=needs["has_foreign_money"])
    _run(db, "22_ladder", "23_absorbed", "24_pools")
    _run(db, "25_shared", needed=_shares(terms))
    _run(db, "26_exported", needed=needs["has_usage_exports"])
    sql.run(db, "match/27_compare.sql", tolerance_percent=f"{terms.tolerance_percent:f}")
    _run(db, "28_shares")
    _run(db, "29_signed", needed=any(rule.get("only_unexplained") for rule in terms.rules))
    if unbalanced := sql.rows(db, "match/30_balance.sql"):
        raise AssertionError(f"the shares of {unbalanced} do not sum to the bill")
    _run(db, "31_coverage")
    return has_replacements
