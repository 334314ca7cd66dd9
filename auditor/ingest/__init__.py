"""Puts files into the ledger, each whole or not at all, and takes them out again."""

from auditor.ingest.importing import import_paths
from auditor.ingest.results import FileResult

__all__ = ["FileResult", "import_paths"]
