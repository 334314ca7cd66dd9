"""Writes answers as text, tables and files."""
