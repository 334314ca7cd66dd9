"""`modal billing report`, as JSON or CSV: metered dollars per app and day or hour, before plan credits."""

from auditor.readers import tables
from auditor.readers.tables_fields import NUMBER, TAGS, TEXT, TIME, Field
from auditor.readers.tables_format import Table

TABLE = Table(
    "staging/modal.sql",
    {
        "interval_start": Field(TIME, required=True),
        "cost": Field(NUMBER, required=True),
        "object_id": Field(TEXT),
        "description": Field(TEXT),
        "environment": Field(TEXT, "environment", "environment_name"),
        "resource": Field(TEXT),
        "tags": Field(TAGS),
    },
    signature=("object_id",),
    macros=("staging/cloud_macros.sql",),
)

READER = tables.reader("modal", "Modal billing report", "bill", TABLE)
