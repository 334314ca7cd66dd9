"""Takes files into the ledger, each whole or not at all."""
