"""Hands billed money to runs, as far as the evidence reaches."""
