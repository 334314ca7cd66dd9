"""Times commands, for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

AUDITOR = [str(Path(sys.executable).with_name("auditor"))]
SHARED = Path(__file__).resolve().parents[2] / "shared"  # The real samples, and the maker of transcripts.


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, peak {self.peak_mib:,} MiB"


def timed(folder: Path, *commands: list[str], **variables: str) -> Cost:
    """Runs the commands in turn. The last one's output is left in out.txt."""
    # An installed package has its bytecode, so an editable one may write it in the first round.
    unset = ("PYTHONDONTWRITEBYTECODE", "AUDITOR_LEDGER")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | variables
    started, peak = time.perf_counter(), 0
    for command in commands:
        with (folder / "out.txt").open("wb") as out:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, f"{command} exited with {process.returncode}"
        peak = max(peak, usage.ru_maxrss)
    return Cost(time.perf_counter() - started, peak // (2**20 if sys.platform == "darwin" else 2**10))


def best(costs: Iterable[Cost]) -> Cost:
    """The quickest of several rounds, with the highest peak of memory."""
    rounds = list(costs)
    return Cost(min(cost.seconds for cost in rounds), max(cost.peak_mib for cost in rounds))
