"""The ledger file, and the way to run queries on it."""
