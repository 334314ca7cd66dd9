"""`auditor demo`: copies the made-up month into a folder, imports it, and verifies its deliveries."""

import os
import shlex
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.resources import as_file, files
from importlib.util import find_spec
from pathlib import Path

from auditor.api import Ledger
from auditor.errors import AuditorError
from auditor.present import runs, tables, words
from auditor.present.terminal import one_line, say

_MARKER = ".auditor-demo"
_LEDGER = "auditor.duckdb"
_EARLY_BILL = "bills/cost_2026-10-01_2026-10-12.csv"
_EARLY_EXPORT = datetime(2026, 10, 12, 10, tzinfo=UTC)
_FINAL_EXPORT = datetime(2026, 11, 3, 9, tzinfo=UTC)
_DELIVERIES = ("shapes-3", "rewrite-2", "hinted-1")
_TO_TRY = {
    "auditor explain shapes-3": "how a claim of $0.0085 becomes $0.41",
    "auditor flags": "the steps that close the unknown costs",
    "auditor statement --by team": "where each bill went",
    "auditor compare": "which harness delivers for less",
    "auditor report --format html > report.html": "one page for someone with no terminal",
}


def run_demo(folder: Path) -> None:
    _claim(folder)
    _copy_month(folder)
    ledger = Ledger(folder / _LEDGER, policy=folder / "auditor.toml")
    ledger.import_files(folder / _EARLY_BILL, exported_at=_EARLY_EXPORT)
    others = [bill for bill in sorted((folder / "bills").iterdir()) if bill != folder / _EARLY_BILL]
    ledger.import_files(*others, folder / "runs", exported_at=_FINAL_EXPORT)
    say(f"A made-up October 2026 is now in {one_line(str(folder))}. Its README.md works out each cost by hand.")
    for remark in _verify(folder):
        say(tables.wrapped(remark))
    say(f"\n{runs.as_table(ledger.report())}\n\nTry these next:\n")
    say(f"  cd {one_line(shlex.quote(os.path.join('.', folder)))}")  # noqa: PTH118
    if os.environ.get("AUDITOR_LEDGER"):
        say("  unset AUDITOR_LEDGER")
    for command, purpose in _TO_TRY.items():
        say(f"  {command:<44}# {purpose}")


def _claim(folder: Path) -> None:
    if folder.exists() and not (folder / _MARKER).is_file() and (not folder.is_dir() or any(folder.iterdir())):
        remedy = "Name a new or empty folder: auditor demo FOLDER"
        raise AuditorError("exists, and is not the demo's, so nothing was written", path=folder, remedy=remedy)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_text("`auditor demo` made this folder, and resets it when run again.\n", encoding="utf-8")


def _copy_month(folder: Path) -> None:
    """Resets what the demo put there. Other files at the top of the folder stay."""
    with as_file(files("auditor.ledgers").joinpath("README.md")) as readme:
        month = readme.parent
        parts = [path.relative_to(month) for path in sorted(month.rglob("*")) if path.is_file()]
        parts = [part for part in parts if not any(name.startswith(("__", ".")) for name in part.parts)]
        for name in {part.parts[0] for part in parts} | {"images", _LEDGER, f"{_LEDGER}.wal"}:
            _remove(folder / name)
        for part in parts:
            (folder / part).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(month / part, folder / part)
            # A bill's time is its default export time, so importing the folder by hand gives the same month.
            seconds = (_EARLY_EXPORT if part == Path(_EARLY_BILL) else _FINAL_EXPORT).timestamp()
            os.utime(folder / part, (seconds, seconds))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _verify(folder: Path) -> Iterator[str]:
    if missing := [name for name in ("torch", "torchvision", "safetensors") if find_spec(name) is None]:
        yield (
            f"Skipped: verifying {words.some(_DELIVERIES)}, so their scores are only reported. That needs "
            f"{words.some(missing)}. In auditor's source folder, run: pip install '.[verify]'"
        )
        return

    from auditor.demo_images import write_images
    from auditor.verify import isolation
    from auditor.verify.verification import verify

    write_images(folder / "images")
    try:
        means = isolation.choose()
    except AuditorError:
        means = isolation.NONE
        yield "This machine can't isolate delivered code. The demo's models are our own, so they run without isolation."
    for run_id in _DELIVERIES:
        record = verify(
            folder / "runs" / run_id,
            data=folder / "images",
            ledger=folder / _LEDGER,
            acceptance=folder / "acceptance.yaml",
            no_isolation=means == isolation.NONE,
        )
        score = f"{record.correct} of {record.observed_images} images correct, as claimed"
        yield f"Reloaded the weights of {run_id}: {score if record.passed else '; '.join(record.causes)}."
