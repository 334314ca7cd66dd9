"""Times `auditor import` and `report` on made-up Claude Code logs against ccusage, first and with one file grown.

python bench/claude_logs.py [LINES] [SHARED_FOLDER]
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

CCUSAGE = "ccusage@20.0.24"
ROUNDS = 3
SHARED = Path(__file__).resolve().parents[2] / "shared"

# The call that each round appends: 1,000 output tokens at $5 a million.
_GROWTH = {"model": "claude-haiku-4-5-20251001", "usage": {"input_tokens": 0, "output_tokens": 1000}}
_GROWTH_USD = Decimal("0.005")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: int


@dataclass(frozen=True)
class Measured:
    """The quickest of several rounds, with the highest peak of memory."""

    lines: int
    ccusage: Cost
    first: Cost
    grown: Cost

    @property
    def first_ratio(self) -> float:
        return self.ccusage.seconds / self.first.seconds

    @property
    def grown_ratio(self) -> float:
        return self.ccusage.seconds / self.grown.seconds


def _timed(folder: Path, *commands: list[str]) -> Cost:
    """Runs the commands in turn. The last one's output is left in out.json."""
    # An installed package has its bytecode, so an editable one may write it in the first round.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"CLAUDE_CONFIG_DIR": str(folder / "logs"), "AUDITOR_LEDGER": "auditor.duckdb"}
    started, cpu_seconds, peak = time.perf_counter(), 0.0, 0
    for command in commands:
        with (folder / "out.json").open("wb") as out:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, f"{command} exited with {process.returncode}"
        cpu_seconds, peak = cpu_seconds + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
    return Cost(time.perf_counter() - started, cpu_seconds, peak // (2**20 if sys.platform == "darwin" else 2**10))


def _audit(folder: Path, true_usd: Decimal) -> Cost:
    auditor = [sys.executable, "-m", "auditor"]
    cost = _timed(folder, [*auditor, "import", "logs/projects"], [*auditor, "report", "--format", "json"])
    usd = sum(Decimal(run["estimate_usd"] or 0) for run in json.loads((folder / "out.json").read_text())["runs"])
    assert usd == true_usd, f"the cost is {usd}, not {true_usd}"
    return cost


def _grow(log: Path, call_id: str) -> None:
    line = {"type": "assistant", "sessionId": log.stem, "timestamp": "2026-03-31T12:00:00.000Z", "requestId": call_id}
    with log.open("a") as file:
        file.write(json.dumps(line | {"message": {"id": call_id, **_GROWTH}}) + "\n")


def _best(costs: list[Cost]) -> Cost:
    return Cost(min(c.seconds for c in costs), min(c.cpu_seconds for c in costs), max(c.peak_mib for c in costs))


def measure(lines: int = 1_000_000, shared: Path = SHARED) -> Measured:
    with TemporaryDirectory(prefix="auditor-bench-") as name:
        folder = Path(name)
        maker = [sys.executable, str(shared.resolve() / "bench/make_claude_logs.py"), "logs", "--lines", str(lines)]
        _timed(folder, ["npm", "install", "--silent", "--no-audit", "--prefix", name, CCUSAGE], maker)
        true_usd = Decimal(json.loads((folder / "logs/truth.json").read_text())["cost_usd"])
        rival = [f"{name}/node_modules/.bin/ccusage", "claude", "daily", "--offline", "--json", "--timezone", "UTC"]
        ccusage, first, grown = [], [], []
        for number in range(ROUNDS):
            ccusage.append(_timed(folder, rival))
            (folder / "auditor.duckdb").unlink(missing_ok=True)
            first.append(_audit(folder, true_usd))
            _grow(min(folder.glob("logs/projects/*/*.jsonl")), f"msg_grown{number}")
            true_usd += _GROWTH_USD
            grown.append(_audit(folder, true_usd))
    return Measured(lines, _best(ccusage), _best(first), _best(grown))


def _told(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, peak {cost.peak_mib:,} MiB"


if __name__ == "__main__":
    result = measure(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, Path(sys.argv[2]) if sys.argv[2:] else SHARED)
    print(f"{result.lines:,} Claude Code lines, at the exact cost")
    print(f"{CCUSAGE}: {_told(result.ccusage)}")
    print(f"first import and report: {_told(result.first)}: {result.first_ratio:.2f} times as fast (target 1.25)")
    print(f"with one file grown: {_told(result.grown)}: {result.grown_ratio:.2f} times as fast (target 5)")
