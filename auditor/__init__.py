"""Ties provider bills to agent runs, and checks what each run delivered."""
