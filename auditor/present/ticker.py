"""Shows on a terminal that long work goes on. In a pipe it is quiet."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

TICK_SECONDS = 1.0
_ERASE = "\x1b[K"


@contextmanager
def ticking(work: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    done = Event()
    ticker = Thread(target=_tick, args=(work, done), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def _tick(work: str, done: Event) -> None:
    ticks = 0
    while not done.wait(TICK_SECONDS):
        ticks += 1
        # The cursor goes back, so that a message takes this line's place.
        print(f"{work}: {ticks * TICK_SECONDS:.0f} s{_ERASE}", end="\r", file=sys.stderr, flush=True)
    if ticks:
        print(_ERASE, end="", file=sys.stderr, flush=True)
