"""Users' own SQL, over a few stable views and nothing else."""

import json
import re
from typing import Any

import duckdb

from auditor.answers.books import Books
from auditor.errors import AuditorError
from auditor.results import encode
from auditor.store import sql

VIEWS = ("runs", "reasons", "allocations", "bill_lines", "calls")


def query(books: Books, text: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of one SELECT."""
    try:
        statements = books.db.extract_statements(text)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise AuditorError("only one SELECT can be run", remedy="The ledger changes by import and forget alone.")
    except duckdb.Error as error:
        raise AuditorError(str(error)) from None
    books.db.execute("attach ':memory:' as answers (read_write)")
    named = [view for view in VIEWS if re.search(rf"\b{view}\b", text, re.IGNORECASE)]
    _build(books, named or VIEWS)
    with books.db.cursor() as user:  # It doesn't see the temp tables of matching, some of which have these names.
        user.execute("use answers; set TimeZone = 'UTC'; set enable_external_access = false")
        try:
            result = user.execute(text)
            return [column[0] for column in result.description], result.fetchall()
        except duckdb.Error as error:
            raise AuditorError(str(error), remedy=f"The views are: {', '.join(VIEWS)}.") from None


def _build(books: Books, views: list[str] | tuple[str, ...]) -> None:
    runs = None
    if "runs" in views or "reasons" in views:
        runs = json.dumps(books.audit.reports(books.audit.select()), default=encode)
    if "allocations" in views:
        books.allocate()
    for view in views:
        sql.run(books.db, f"views/{view}.sql", runs=runs)
