"""One small reader per format, chosen by content."""
