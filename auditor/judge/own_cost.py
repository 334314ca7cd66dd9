"""A run's own cost: each category is a number only if no obstacle touches it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from auditor.judge import obstacles
from auditor.judge.obstacles import Obstacle
from auditor.judge.papers import Papers
from auditor.results import CATEGORIES, MODEL_CATEGORIES, PREVIOUS
from auditor.store.sql import Row

if TYPE_CHECKING:
    from auditor.documents.policy import Waive


@dataclass
class Facts:
    """What matching found about one run."""

    row: Row
    bill_gaps: list[tuple[Row, Obstacle]] = field(default_factory=list)
    log_faults: list[Row] = field(default_factory=list)
    doubts: list[tuple[Row, Obstacle, bool]] = field(default_factory=list)  # And whether it is outside the scope.


class Waivers:
    def __init__(self, rules: Sequence[Waive]) -> None:
        self._named: dict[str, list[Waive]] = defaultdict(list)
        for rule in rules:
            self._named[rule.run].append(rule)
        self._globs = [rule for rule in rules if set(rule.run) & set("*?[")]

    def find(self, run_id: str, category: str, *, by_name: bool = False) -> Waive | None:
        globs = [] if by_name else [rule for rule in self._globs if fnmatchcase(run_id, rule.run)]
        return next((rule for rule in [*self._named.get(run_id, []), *globs] if category in rule.categories), None)


class OwnCost:
    def __init__(self, facts: Facts, papers: Papers, waivers: Waivers) -> None:
        self._facts, self._papers, self._waivers = facts, papers, waivers
        self.run_id: str = facts.row["run_id"]
        self._evidence = {found["category"]: found for found in facts.row["categories"] or []}
        self.waived: dict[str, str | None] = {}
        self.obstacles = [obstacle for _, obstacle in facts.bill_gaps]
        self.obstacles += [*self._money(), *self._logs(), *self._silences()]
        unknown = {category for obstacle in self.obstacles for category in obstacle.categories}
        self.known = {c: self._evidence[c]["usd"] if c in self._evidence else Decimal(0) for c in CATEGORIES}
        self.known_usd = sum(self.known.values(), Decimal(0))
        self.cost = {category: None if category in unknown else usd for category, usd in self.known.items()}
        self.usd = None if None in self.cost.values() else self.known_usd
        effective = [found["effective_usd"] for found in self._evidence.values()]
        effective_usd = self.known_usd if None in effective else sum(effective, Decimal(0))
        self.effective_usd = None if effective_usd == self.known_usd else effective_usd

    def _awaits_bill(self, doubt: Row) -> bool:
        return any(
            gap["provider"] == doubt["provider"]
            and gap["month"] is not None
            and gap["first_day"] <= doubt["last_day"]
            and doubt["first_day"] <= gap["last_day"]
            for gap, _ in self._facts.bill_gaps
        )

    def _money(self) -> Iterator[Obstacle]:
        bounded_contests = set()
        for row, obstacle, is_elsewhere in self._facts.doubts:
            if is_elsewhere and ("web_search" in self._evidence or self._papers.receipt.get("scopes")):
                continue
            if row["code"] == "logs_exceed_bill" and self._awaits_bill(row):
                continue  # Logs are bound to exceed a bill that isn't in yet, and the gap nulls the same categories.
            if row["code"] == "contested_call":
                bounded_contests |= {(tuple(row["claimants"]), category) for category in obstacle.categories}
            yield obstacle
        for contest in self._facts.row["contests"] or []:
            if (tuple(contest["claimants"]), contest["category"]) not in bounded_contests:
                yield obstacles.contested(contest["claimants"], [contest["category"]])
        for category in CATEGORIES:
            found = self._evidence.get(category, {})
            if found.get("lacks_fx"):
                yield obstacles.fx_missing(found["lacks_fx"], [category])
            if found.get("is_unpriced"):
                # The money is the run's, and already known. Only its category is not.
                yield replace(
                    obstacles.unpriced(self._facts.row["unpriced"], [category]), doubt_id=0, doubt_usd=Decimal(0)
                )

    def _logs(self) -> Iterator[Obstacle]:
        for fault in self._facts.log_faults:
            touched = set(fault["categories"])
            if not fault["has_provider"] and not self._papers.receipt.get("scopes"):
                touched |= set(MODEL_CATEGORIES)  # Without its provider, no bill can speak for a lost call.
            if touched:
                yield obstacles.log_fault(fault, [category for category in CATEGORIES if category in touched])

    def _is_waived(self, category: str, *, by_name: bool = False) -> bool:
        rule = self._waivers.find(self.run_id, category, by_name=by_name)
        if rule:
            self.waived[category] = rule.reason
        return rule is not None

    def _silences(self) -> Iterator[Obstacle]:
        """Categories that nothing speaks of. Zero is a finding: it takes a log that would have shown them."""
        claims = self._papers.claimed_usd()
        spoken_of = {*self._evidence, *([PREVIOUS] if self._papers.previous_attempt_ids else [])}
        uses_models = self._facts.row["has_calls"] or bool(spoken_of & {"responses_tokens", "decision_calls"})
        silent = []
        for category in (*CATEGORIES, PREVIOUS):
            if category in spoken_of:
                continue
            if claims.get(category) and not self._is_waived(category, by_name=True):
                yield obstacles.claim_unmatched(self.run_id, category, claims[category])
            is_zero = uses_models and category in MODEL_CATEGORIES
            is_zero |= category == PREVIOUS and self._papers.previous_attempt_ids is not None
            if not is_zero and not self._is_waived(category):
                silent.append(category)
        for group in (MODEL_CATEGORIES, CATEGORIES[3:]):
            if categories := [category for category in silent if category in group]:
                yield obstacles.no_evidence(self.run_id, categories)
        if PREVIOUS in silent:
            yield obstacles.attempts_unstated(self.run_id, bool(self._papers.receipt))
