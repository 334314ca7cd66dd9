"""Limits on input, well above real use. Past them a file is refused quickly."""

DOCUMENT_BYTES = 4 * 2**20
NESTING_DEPTH = 64
YAML_NODES = 200_000
