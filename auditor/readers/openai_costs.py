"""OpenAI's costs: dollars per UTC day and grouping."""

from auditor.readers import tables
from auditor.readers.tables_fields import CURRENCY, KEYWORD, NUMBER, TEXT, TIME, Field
from auditor.readers.tables_format import Table

TABLE = Table(
    "staging/openai_costs.sql",
    {
        "start_time": Field(TIME, required=True),
        "end_time": Field(TIME, required=True),
        "amount_value": Field(NUMBER),
        "amount_currency": Field(CURRENCY),
        "line_item": Field(TEXT),
        "model": Field(TEXT),
        "token_type": Field(KEYWORD),
        "quantity": Field(NUMBER),
        "quantity_unit": Field(KEYWORD),
        "organization_id": Field(TEXT),
        "project_id": Field(TEXT),
        "api_key_id": Field(TEXT),
    },
    signature=("amount_value",),
)

CONSOLE = tables.reader("openai-costs", "OpenAI console cost CSV", "bill", TABLE, days_in_name=True)
