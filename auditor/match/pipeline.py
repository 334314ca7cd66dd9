"""Runs the matching steps in order. They leave temp tables on the connection, for judging and for answers."""

from auditor.documents.policy import Policy
from auditor.match import bills
from auditor.store import sql

_RULES = ("assign", "share", "plan", "rate", "price", "fx")


def match(db: sql.Connection, policy: Policy) -> bool:
    """Hand the billed money to runs, and say whether any bill replaced another."""
    has_replacements = bills.choose_lines(db, policy)
    rules = [
        {"kind": kind, "number": number, **rule.model_dump(mode="json")}
        for kind in _RULES
        for number, rule in enumerate(getattr(policy, kind), 1)
    ]
    sql.run(db, "match/02_rules.sql", rules=sql.as_json(rules))
    sql.run(db, "match/08_receipts.sql")
    if sql.run(db, "match/09_logs.sql").fetchone() == (True,):
        sql.run(db, "match/10_owners.sql")
    for step in ("11_calls", "12_call_usage", "13_meter_usage", "14_usage", "15_ladder", "16_pools"):
        sql.run(db, f"match/{step}.sql")
    sql.run(db, "match/17_compare.sql", tolerance_percent=f"{policy.match.tolerance_percent:f}")
    unbalanced = sql.run(db, "match/18_shares.sql").fetchone()
    if unbalanced:
        raise AssertionError(f"the shares of {unbalanced} do not sum to the bill")
    sql.run(db, "match/19_coverage.sql")
    return has_replacements
