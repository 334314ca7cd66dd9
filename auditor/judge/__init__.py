"""Turns matched money and receipts into three verdicts per run."""
