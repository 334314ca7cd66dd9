"""The three verdicts for every run in a matched ledger."""

import difflib
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import partial

from auditor.documents.terms import Terms
from auditor.errors import AuditorError
from auditor.judge import obstacles
from auditor.judge.lineage import Lineage
from auditor.judge.obstacles import Obstacle
from auditor.judge.own_cost import Facts, OwnCost, Waivers
from auditor.judge.papers import Papers
from auditor.results import CATEGORIES, PREVIOUS, RunReport, Verdict
from auditor.store import sql
from auditor.store.workspace import Workspace

TWELFTH_PLACE = Decimal("1e-12")


def first_of(month: str) -> date:
    found = re.fullmatch(r"([12]\d{3})[-/](0?[1-9]|1[0-2])", month.strip(), re.ASCII)
    if not found:
        raise AuditorError(f"{month!r} is no month", remedy="Write it like 2026-10.")
    return date(int(found[1]), int(found[2]), 1)


def _findings(work: Workspace, has_pools: bool) -> tuple[list[sql.Row], list[sql.Row], list[sql.Row]]:
    """The runs, the bills that they wait for, and the money in doubt."""
    sql.run(work.db, "judge/01_scopes.sql")
    runs = partial(_rows, "02_runs")
    gaps = partial(_rows, "03_bill_gaps")
    if not has_pools:
        return *work.both(runs, gaps), []
    found, doubts = work.both(lambda db: (runs(db), gaps(db)), partial(_rows, "04_doubts"))
    return *found, doubts


def _rows(step: str, db: sql.Connection) -> list[sql.Row]:
    return sql.rows(db, f"judge/{step}.sql")


def _facts(work: Workspace, has_pools: bool) -> dict[str, Facts]:
    runs, gaps, doubts = _findings(work, has_pools)
    facts = {row["run_id"]: Facts(row) for row in runs}
    for gap in gaps:
        obstacle = obstacles.bill_gap(gap)
        for run_id in gap["run_ids"]:
            unrated = facts[run_id].row["unrated"]
            facts[run_id].bill_gaps.append((gap, obstacles.bill_gap(gap, unrated) if unrated else obstacle))
    for row in doubts:
        worded: dict[tuple[str, ...], Obstacle] = {}
        for run in row["runs"]:
            categories = tuple(category for category in CATEGORIES if category in run["categories"])
            if categories not in worded:
                worded[categories] = obstacles.doubt(row, categories)
            facts[run["run_id"]].doubts.append((row, worded[categories], run["is_elsewhere"]))
    if any(run.row["has_log_faults"] for run in facts.values()):
        for fault in sql.rows(work.db, "judge/05_log_faults.sql"):
            if fault["run_id"] in facts:
                facts[fault["run_id"]].log_faults.append(fault)
    return facts


class Audit:
    def __init__(self, work: Workspace, terms: Terms, *, has_pools: bool) -> None:
        self._usd_per_hour = terms.usd_per_hour
        self._facts = _facts(work, has_pools)
        self._papers = {
            run_id: Papers(facts.row["receipts"] or [], facts.row["verifications"] or [])
            for run_id, facts in self._facts.items()
        }
        waivers = Waivers(terms.waivers)
        self._own = {run_id: OwnCost(facts, self._papers[run_id], waivers) for run_id, facts in self._facts.items()}
        self.lineage = Lineage({r: ids for r, papers in self._papers.items() if (ids := papers.previous_attempt_ids)})
        self._known = {run_id: own.known_usd for run_id, own in self._own.items()}
        self._unknown = {run_id for run_id, own in self._own.items() if own.obstacles}
        self._unbounded = {r for r in self._unknown if any(o.doubt_id is None for o in self._own[r].obstacles)}
        self._doubts = {
            run_id: {obstacle.doubt_id: obstacle.doubt_usd for obstacle in self._own[run_id].obstacles}
            for run_id in self._unknown
        }

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._facts

    def select(self, patterns: Iterable[str] = (), month: str | None = None, *, undated: bool = False) -> list[str]:
        """The runs with these ids or globs, else all, that were active in the month or, if `undated`, may have been."""
        chosen: dict[str, None] = {}
        for pattern in patterns:
            found = self.matching(pattern)
            if not found:
                close = difflib.get_close_matches(pattern, self._facts, 3)
                remedy = f"Did you mean {', '.join(close)}?" if close else "auditor report lists the runs."
                raise AuditorError(f"the ledger has no run {pattern}", remedy=remedy)
            chosen |= dict.fromkeys(found)
        run_ids = list(chosen or self._facts)
        if month is None:
            return run_ids
        first = first_of(month)

        def was_active(row: sql.Row) -> bool:
            start, end = row["active_from"], row["active_to"]
            return undated if start is None else bool(start.date().replace(day=1) <= first <= end.date())

        return [run_id for run_id in run_ids if was_active(self._facts[run_id].row)]

    def matching(self, pattern: str) -> list[str]:
        return [pattern] if pattern in self else [run_id for run_id in self._facts if fnmatchcase(run_id, pattern)]

    def obstacles(self, run_id: str) -> list[Obstacle]:
        return [*self._own[run_id].obstacles, *self._lineage_obstacles(run_id)]

    def _lineage_obstacles(self, run_id: str) -> Iterator[Obstacle]:
        earlier = self.lineage.earlier(run_id)
        if run_id in self.lineage.looping:
            yield obstacles.lineage_cycle(sorted(earlier & self.lineage.looping | {run_id}))
        if missing := earlier.difference(self._facts):
            yield obstacles.attempts_missing(sorted(missing))
        if unknown := earlier & self._unknown:
            yield obstacles.attempts_unknown(sorted(unknown))

    def _at_most(self, run_id: str, known_usd: Decimal) -> Decimal | None:
        chain = self.lineage.earlier(run_id) | {run_id}
        if run_id in self.lineage.looping or not chain.isdisjoint(self._unbounded) or chain.difference(self._facts):
            return None
        in_doubt: dict[int | None, Decimal | None] = {}
        for attempt in chain & self._unknown:
            in_doubt |= self._doubts[attempt]
        return known_usd + sum(usd for usd in in_doubt.values() if usd)

    def _priced(self, minutes: Decimal | None) -> Decimal | None:
        if minutes is None or self._usd_per_hour is None:
            return None
        return (minutes * self._usd_per_hour / 60).quantize(TWELFTH_PLACE)

    def report(self, run_id: str) -> RunReport:
        facts, papers, own = self._facts[run_id], self._papers[run_id], self._own[run_id]
        found = self.obstacles(run_id)
        earlier_usd = sum(filter(None, map(self._known.get, self.lineage.earlier(run_id))), Decimal(0))
        known_usd = own.known_usd + earlier_usd
        minutes = papers.human_minutes()
        return RunReport(
            run_id=run_id,
            previous_attempt_ids=papers.previous_attempt_ids,
            verdict=Verdict(
                deliverable=papers.deliverable(), human=papers.human(), cost="unknown" if found else "reconciled"
            ),
            cost_usd=own.cost | {PREVIOUS: None if any(PREVIOUS in o.categories for o in found) else earlier_usd},
            own_usd=own.usd,
            total_usd=None if found else known_usd,
            known_usd=known_usd,
            known_by_category_usd=own.known | {PREVIOUS: earlier_usd},
            at_most_usd=self._at_most(run_id, known_usd),
            estimate_usd=None if facts.log_faults else facts.row["estimate_usd"],
            estimate_at_least_usd=facts.row["estimate_at_least_usd"],
            unpriced_models=facts.row["unpriced_models"] or [],
            effective_usd=own.effective_usd,
            claimed_usd=papers.claimed_usd(),
            human_minutes=minutes,
            human_usd=self._priced(minutes),
            setup_minutes=papers.setup_minutes(),
            events=papers.events,
            log_complete=papers.log_complete(),
            evaluation=papers.evaluation(),
            reasons=list(dict.fromkeys(reason for obstacle in found for reason in obstacle.reasons)),
            waived=own.waived,
            scopes=facts.row["scopes"] or [],
            window_start=_utc(facts.row["window_start"]),
            window_end=_utc(facts.row["window_end"]),
            harness_commit=papers.part("inputs").get("harness_commit"),
            task_sha256=papers.part("inputs").get("task_sha256"),
            labels=papers.part("labels"),
        )

    def reports(self, run_ids: Iterable[str]) -> list[RunReport]:
        return [self.report(run_id) for run_id in run_ids]

    def with_earlier_attempts(self, run_ids: Iterable[str]) -> list[str]:
        """These runs and their earlier attempts that the ledger knows, each once."""
        run_ids = list(run_ids)
        return sorted(run_id for run_id in set(run_ids).union(*map(self.lineage.earlier, run_ids)) if run_id in self)


def _utc(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment else None
