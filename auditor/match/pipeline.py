"""Runs the matching steps in order. They leave temp tables on the connection, for judging and for answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor.match import bills
from auditor.store import sql

if TYPE_CHECKING:
    from auditor.documents.policy import Policy

_RULES = ("assign", "share", "plan", "rate", "price", "fx")


def _run(db: sql.Connection, *steps: str, needed: object = True) -> None:
    for step in steps if needed else ():
        sql.run(db, f"match/{step}.sql")


def match_logs(db: sql.Connection) -> None:
    """Find the logs' repeats, and whose they are. No rule of the policy bears on that."""
    _run(db, "01_macros", "02_blanks", "03_receipts", "04_fork_replays", "05_logs", "06_call_copies", "07_meter_copies")
    _run(db, "09_owners", needed=sql.run(db, "match/08_claimed.sql").fetchone() == (True,))


def match_money(db: sql.Connection, policy: Policy) -> bool:
    """Hand the billed money to runs, and say whether any bill replaced another."""
    rules = [
        {"kind": kind, "number": number, **rule.model_dump(mode="json")}
        for kind in _RULES
        for number, rule in enumerate(getattr(policy, kind), 1)
    ]
    sql.run(db, "match/10_rules.sql", rules=sql.as_json(rules))
    has_replacements = bills.choose_lines(db, policy)
    [needs] = sql.rows(db, "match/16_needs.sql")
    _run(db, "17_calls", "18_call_usage", "19_meter_usage", "20_usage")
    _run(db, "21_fx", needed=needs["has_foreign_money"])
    _run(db, "22_ladder", "23_absorbed", "24_pools")
    _run(db, "25_shared", needed=policy.share or policy.plan)
    _run(db, "26_exported", needed=needs["has_usage_exports"])
    sql.run(db, "match/27_compare.sql", tolerance_percent=f"{policy.match.tolerance_percent:f}")
    _run(db, "28_shares")
    _run(db, "29_signed", needed=any(rule.only_unexplained for rule in policy.assign))
    if unbalanced := sql.rows(db, "match/30_balance.sql"):
        raise AssertionError(f"the shares of {unbalanced} do not sum to the bill")
    _run(db, "31_coverage")
    return has_replacements
