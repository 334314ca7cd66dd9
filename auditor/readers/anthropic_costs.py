"""Anthropic's costs per UTC day."""

from auditor.readers import tables
from auditor.readers.tables_fields import KEYWORD, NUMBER, TEXT, TIME, Field
from auditor.readers.tables_format import Table

CONSOLE_TABLE = Table(
    "staging/anthropic_costs.sql",
    {
        "usage_date_utc": Field(TIME, required=True),
        "cost_usd": Field(NUMBER, required=True),
        "list_price_usd": Field(NUMBER),
        "model": Field(TEXT),
        "workspace": Field(TEXT),
        "api_key": Field(TEXT),
        "usage_type": Field(KEYWORD),
        "context_window": Field(KEYWORD),
        "token_type": Field(KEYWORD),
        "cost_type": Field(KEYWORD),
        "speed": Field(KEYWORD),
    },
    nulls=("--",),
)

CONSOLE = tables.reader("anthropic-costs", "Anthropic console cost CSV", "bill", CONSOLE_TABLE, days_in_name=True)
