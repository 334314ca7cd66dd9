"""What matching and judging take from the policy. With no policy file, pydantic is never loaded, which saves time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditor.documents.policy import Waive

_MATCHING_RULES = ("assign", "share", "plan", "rate", "price", "fx")


@dataclass(frozen=True, kw_only=True)
class Terms:
    settle_hours: Decimal = Decimal(24)
    tolerance_percent: Decimal = Decimal(0)
    run_tags: Sequence[str] = ("run_id",)
    usd_per_hour: Decimal | None = None
    rules: Sequence[dict[str, Any]] = ()  # As JSON, each with its kind and its number among that kind.
    waivers: Sequence[Waive] = ()


def policy_file(named: Path | str | None) -> Path | None:
    """The named file, else ./auditor.toml if there is one."""
    path = Path(named or "auditor.toml")
    return path if named is not None or path.exists() else None


def load_terms(named: Path | str | None) -> Terms:
    if policy_file(named) is None:
        return Terms()
    from auditor.documents.policy import load_policy

    policy = load_policy(named)
    rules = [
        {"kind": kind, "number": number, **rule.model_dump(mode="json")}
        for kind in _MATCHING_RULES
        for number, rule in enumerate(getattr(policy, kind), 1)
    ]
    return Terms(**dict(policy.match), **dict(policy.human), rules=rules, waivers=policy.waive)
