"""Finds a file's reader by its content."""

import re
from pathlib import Path, PurePath

from auditor.errors import AuditorError
from auditor.readers import json_text, receipts
from auditor.readers.base import Reader, Sample, first_match
from auditor.readers.registry import READERS

HEAD_BYTES = 2**16

_FORMATS = "docs/formats.md lists what auditor reads."
# Signs that a text was meant as evidence, though no reader takes it.
_SIGNS = {
    "receipt": re.compile(rb"""^(\{|  )?["']?(previous_attempt_ids|artifacts_sha256)["']?\s*:""", re.MULTILINE),
    "call-log": re.compile(rb"""\A\W*\{(?=.*run_id['"])(?=.*usage['"]\s*:\s*\{.*_tokens).*$""", re.MULTILINE),
    "claude-code": re.compile(rb'\A\W*\{.*"parentUuid".*"sessionId"'),
    "codex": re.compile(rb'\A\W*\{.*"type":\s*"session_meta"'),
}
_NEEDS = {
    "receipt": "A receipt is UTF-8 YAML or JSON with a run_id.",
    "call-log": "A call log is UTF-8 JSON Lines. Each line needs model, usage, run_id and a time.",
    "claude-code": "A transcript is UTF-8 JSON Lines.",
    "codex": "A rollout is UTF-8 JSON Lines.",
}


def reader_named(name: str) -> Reader:
    for reader in READERS:
        if reader.name == name:
            return reader
    names = ", ".join(sorted(reader.name for reader in READERS))
    raise AuditorError(f"--source {name} is no format", remedy=f"The formats are: {names}.")


def recognise(name: str, path: Path, head: bytes, only: Reader | None, is_named: bool) -> tuple[Reader, Sample] | None:
    """None for a file that is no evidence and was only found. `only` is forced on a file that was named."""
    readers = [only] if only else READERS
    # Most logs show themselves at once, but some start with many lines of other things.
    sample = json_text.look(name, path, head, 2)
    if sample and not first_match(readers, sample) and sample.layout == json_text.LINES:
        sample = json_text.look(name, path, head, 200)
    if sample is None:
        sample = Sample(name, path, head)
        if head.strip() and only is not receipts.READER and not receipts.identify(sample):
            sample = _as_table(sample, is_named)
    if reader := first_match(readers, sample):
        return reader, sample
    if only and is_named and head.strip():
        return only, sample
    meant = None if only else _meant_as(sample)
    if not is_named and not meant:
        return None
    raise _unrecognised(sample, meant)


def _as_table(sample: Sample, is_named: bool) -> Sample:
    from auditor.readers import tables

    return tables.look(sample.name, sample.path, sample.head) or sample


def _meant_as(sample: Sample) -> str | None:
    text = sample.head.replace(b"\0", b"").lstrip(b"\xff\xfe")
    name = PurePath(sample.name.lower()).name
    if re.fullmatch(r"calls(\..*)?\.jsonl", name) and text.strip():
        return "call-log"
    if name == "receipt.json":
        return "receipt"
    if sample.layout == json_text.DOCUMENT and sample.records:
        return None
    return next((reader for reader, sign in _SIGNS.items() if sign.search(text)), None)


def _unrecognised(sample: Sample, meant: str | None) -> AuditorError:
    head, name = sample.head, sample.name
    if not head.strip():
        return AuditorError("is empty", path=name)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return AuditorError("is not UTF-8 text", path=name, remedy="Save it as UTF-8.")
    if sample.layout == json_text.DOCUMENT and not sample.records:
        for _ in json_text.document_records(sample, json_text.EXACT):  # Raises, with the line that is broken.
            pass
    keys = sample.records[0].keys() if sample.records else set()
    if not meant and keys & {"usage", "model", "run_id"}:
        meant = "call-log"
    if meant:
        cause = f"comes nearest to a {reader_named(meant).title}, but is not one"
        excerpt = json_text.masked(head.decode("utf-8-sig", "replace").strip().partition("\n")[0][:300])
        return AuditorError(cause, path=name, line=1, excerpt=excerpt, remedy=_NEEDS[meant])
    if names := sorted(sample.columns or keys):
        cause = f"is in no format that auditor knows. Its {'keys' if keys else 'columns'} are: {', '.join(names[:12])}"
        return AuditorError(cause, path=name, remedy=_FORMATS)
    return AuditorError(
        "is no bill, log or receipt: it is not a table, JSON or YAML with a run_id", path=name, remedy=_FORMATS
    )
