"""Earlier attempts, direct or through their receipts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter


class Lineage:
    def __init__(self, direct: Mapping[str, Iterable[str]]) -> None:
        self._direct = direct
        self._earlier: dict[str, set[str]] = {}
        order = TopologicalSorter(direct)
        with suppress(CycleError):
            order.prepare()  # It still yields every run that leads to no loop.
        while ready := order.get_ready():
            for run_id in ready:
                self._earlier[run_id] = self._gather(run_id)
            order.done(*ready)
        self.looping = frozenset(direct.keys() - self._earlier.keys())
        for run_id in self.looping:
            self._earlier[run_id] = self._gather(run_id) - {run_id}

    def _gather(self, run_id: str) -> set[str]:
        found: set[str] = set()
        waiting = sorted(self._direct.get(run_id, ()), key=lambda other: len(self._earlier.get(other, ())))
        while waiting:
            other = waiting.pop()
            if other not in found:
                found.add(other)
                if other in self._earlier:
                    found |= self._earlier[other]
                else:
                    waiting += self._direct.get(other, ())
        return found

    def earlier(self, run_id: str) -> set[str]:
        return self._earlier.get(run_id, set())
