"""Records evidence while a run happens."""
