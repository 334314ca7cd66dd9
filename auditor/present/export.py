"""`auditor export`: the allocated bills as FOCUS 1.2, or the month's answers as a workbook."""

import tempfile
from pathlib import Path

from auditor.answers.books import Books, open_books
from auditor.errors import AuditorError
from auditor.judge.audit import first_of
from auditor.present import words
from auditor.results import plain
from auditor.store import sql

_FOCUS_QUERIES = {".csv": "present/focus_csv.sql", ".parquet": "present/focus_parquet.sql"}


def export(file: Path, ledger: Path | None, policy: Path | None, month: str | None, *, force: bool) -> str:
    """The file appears whole or not at all. Returns a line about what it holds."""
    suffix = file.suffix.lower()
    if suffix not in (*_FOCUS_QUERIES, ".xlsx"):
        remedy = "End it in .csv or .parquet for FOCUS, or in .xlsx for a workbook."
        raise AuditorError("this name doesn't say which format to write", path=file, remedy=remedy)
    if file.is_dir() or not file.parent.is_dir():
        raise AuditorError("is a folder, or its folder doesn't exist", path=file, remedy="Name a file in a folder.")
    if file.exists() and not force:
        raise AuditorError("exists, so nothing was written", path=file, remedy="Choose another name, or pass --force.")
    with open_books(ledger, policy) as books, tempfile.TemporaryDirectory(prefix=".export-", dir=file.parent) as folder:
        draft = Path(folder, "export.part").resolve()
        if suffix == ".xlsx":
            from auditor.present.workbook import write_workbook

            summary = write_workbook(books, month, draft)
        else:
            summary = _write_focus(books, month, draft, _FOCUS_QUERIES[suffix])
        draft.replace(file)
    return summary


def _write_focus(books: Books, month: str | None, path: Path, query: str) -> str:
    first_day = first_of(month) if month else None
    books.allocate()
    totals = sql.rows(books.db, "present/focus.sql", month=first_day)
    sql.run(books.db, query, path=str(path))
    rows = words.count(sum(total["row_count"] for total in totals), "row")
    billed = " + ".join(f"{plain(total['amount'])} {total['currency']}" for total in totals)
    return f"FOCUS 1.2, {rows}, " + (f"{billed} billed" if totals else "since no bill has lines in this period")
