"""The files that people write for us: receipts, policy and acceptance rules."""
