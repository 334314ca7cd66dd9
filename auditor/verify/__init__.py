"""Re-evaluates a delivered checkpoint."""
