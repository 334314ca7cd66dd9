"""Runs the matching steps in order. They leave temp tables on the connection, for judging and for answers."""

from auditor.documents.policy import Policy
from auditor.match import bills
from auditor.store import sql

_RULES = ("assign", "share", "plan", "rate", "price", "fx")


def match(db: sql.Connection, policy: Policy) -> bool:
    """Hand the billed money to runs, and say whether any bill replaced another."""

    def run(*steps: str, needed: object = True) -> None:
        for step in steps if needed else ():
            sql.run(db, f"match/{step}.sql")

    has_replacements = bills.choose_lines(db, policy)
    rules = [
        {"kind": kind, "number": number, **rule.model_dump(mode="json")}
        for kind in _RULES
        for number, rule in enumerate(getattr(policy, kind), 1)
    ]
    sql.run(db, "match/08_rules.sql", rules=sql.as_json(rules))
    run("09_receipts", "10_fork_replays", "11_logs", "12_call_copies", "13_meter_copies")
    [needs] = sql.rows(db, "match/14_needs.sql")
    run("15_owners", needed=needs["has_claims"])
    run("16_calls", "17_call_usage", "18_meter_usage", "19_usage")
    run("20_fx", needed=needs["has_foreign_money"])
    run("21_ladder", "22_absorbed", "23_pools")
    run("24_shared", needed=policy.share or policy.plan)
    run("25_exported", needed=needs["has_usage_exports"])
    sql.run(db, "match/26_compare.sql", tolerance_percent=f"{policy.match.tolerance_percent:f}")
    run("27_shares")
    run("28_signed", needed=any(rule.only_unexplained for rule in policy.assign))
    if unbalanced := sql.rows(db, "match/29_balance.sql"):
        raise AssertionError(f"the shares of {unbalanced} do not sum to the bill")
    run("30_coverage")
    return has_replacements
