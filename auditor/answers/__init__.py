"""Answers to the questions that people bring to a matched ledger."""
