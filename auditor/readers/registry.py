"""Every reader. The first one that recognises a file reads it."""

from auditor.readers import anthropic_costs, charges, meter_log, openai_costs
from auditor.readers.base import Reader

READERS: list[Reader] = [
    openai_costs.CONSOLE,
    anthropic_costs.CONSOLE,
    charges.READER,
    meter_log.READER,
]
