"""Every reader. The first one that recognises a file reads it."""

from auditor.readers import anthropic_costs, call_log, charges, claude_code, codex, meter_log, openai_costs, receipts
from auditor.readers.base import Reader

READERS: list[Reader] = [
    claude_code.READER,
    codex.READER,
    call_log.READER,
    receipts.READER,
    openai_costs.CONSOLE,
    anthropic_costs.CONSOLE,
    charges.READER,
    meter_log.READER,
]
