"""Made-up tables, and a look at what the ledger holds of them."""

import csv
import json
from decimal import Decimal
from pathlib import Path

import duckdb

SETTLED = ("--exported-at", "2026-12-01T00:00:00Z")


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def table(name, *rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return name


def document(name, value):
    return write(name, json.dumps(value, indent=1))


def lines(name, *records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def stored(columns, table="bill_lines"):
    """One text per row, in the files' order: its values between bars, and - for null."""
    with duckdb.connect("auditor.duckdb", read_only=True) as db:
        rows = db.execute(f"select {columns} from {table} order by source_id, line, {columns}").fetchall()
    return ["|".join(map(_text, row)) for row in rows]


def _text(value):
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return "-" if value is None else str(value).removesuffix(" 00:00:00")


def billed(cli):
    """By provider and currency."""
    totals = {}
    for line in cli("statement", "--format", "json").json["lines"]:
        key = f"{line['provider']} {line['currency']}"
        totals[key] = totals.get(key, 0) + Decimal(line["billed"])
    return {key: _text(total) for key, total in totals.items()}


def focus(cost, day=5, **more):
    return {
        "BilledCost": cost,
        "BillingCurrency": "USD",
        "BillingAccountId": "011122223333",
        "BillingPeriodStart": "2026-10-01T00:00:00Z",
        "ChargeCategory": "Usage",
        "ChargePeriodStart": f"2026-10-{day:02}T00:00:00Z",
        "ChargePeriodEnd": f"2026-10-{day + 1:02}T00:00:00Z",
        "ProviderName": "AWS",
        "SubAccountId": "444455556666",
        **more,
    }


def cur(cost, day=5, kind="Usage", **more):
    return {
        "bill/PayerAccountId": "011122223333",
        "bill/BillingPeriodStartDate": "2026-10-01T00:00:00Z",
        "bill/InvoiceId": "77",
        "lineItem/UsageAccountId": "444455556666",
        "lineItem/LineItemType": kind,
        "lineItem/UsageStartDate": f"2026-10-{day:02}T00:00:00.000Z",
        "lineItem/UsageEndDate": f"2026-10-{day + 1:02}T00:00:00Z",
        "lineItem/UnblendedCost": cost,
        **more,
    }


def gcp(cost, **more):
    return {
        "billing_account_id": "0-1-2",
        "project": {"id": "lab"},
        "usage_start_time": "2026-10-05 17:00:00 UTC",
        "usage_end_time": "2026-10-05 18:00:00 UTC",
        "cost": cost,
        "currency": "USD",
        "cost_type": "regular",
        "invoice": {"month": "202610"},
        **more,
    }


def midnight(day):
    return 1790726400 + day * 86400  # Of October 2026.


def openai(amount, day=5, **more):
    times = {"start_time": midnight(day), "end_time": midnight(day + 1)}
    return {**times, "amount_value": amount, "amount_currency": "usd" if amount != "" else "", **more}


def openai_page(days, has_more=False):
    buckets = [{"start_time": midnight(day), "end_time": midnight(day + 1), "results": r} for day, r in days.items()]
    return {"object": "page", "data": buckets, "has_more": has_more}


def anthropic_page(days):
    start = "2026-10-{:02}T00:00:00Z".format
    buckets = [{"starting_at": start(day), "ending_at": start(day + 1), "results": r} for day, r in days.items()]
    return {"data": buckets, "has_more": False}
