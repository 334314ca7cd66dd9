"""Keeps credentials, e-mail addresses and prompts out of the text that we store."""

import hashlib
import os
import re
from collections.abc import Sequence

HIDDEN = "[redacted]"

# It has to end the name, so that --max-tokens and TOKENIZER keep their values.
_SECRET = r"(?:key|token|secret|passw(?:or)?d|passphrase|(?<![a-z])pass|credentials?|auth|authorization|cookie|dsn)"
_SECRET_NAME = re.compile(rf".*{_SECRET}", re.IGNORECASE)
_PROMPT_NAME = re.compile(r"-p|-?-?[\w.-]*(prompt|message|instructions?|query|question)", re.IGNORECASE)
_PATTERNS = [
    re.compile(r"(://)[^/\s]+(?=@)"),
    re.compile(r"(\b(?:Bearer|Basic)\s+)[\w.~+/=-]{12,}"),
    re.compile(rf"""({_SECRET}["']?(?:=|:\s*)["']?|[?&](?:sig|[\w-]*signature)=)[^\s&"']+""", re.IGNORECASE),
    re.compile(rf"((?<!\S)--[\w-]*{_SECRET}\s+)\S+", re.IGNORECASE),
    re.compile(r"()\b(?:sk-|hf_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|tvly-|gsk_|rpa_|AIza|AKIA|ASIA)[\w-]{8,}"),
    re.compile(r"()(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}"),
]


def scrub(text: str) -> str:
    secrets = [value for name, value in os.environ.items() if _SECRET_NAME.fullmatch(name) and len(value) >= 8]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def _value(name: str, value: str) -> str:
    if _SECRET_NAME.fullmatch(name) or name in ("-u", "--user"):
        return HIDDEN
    value = scrub(value)
    # Prose may be a prompt, and so may any text outside ASCII, where words need no spaces.
    if _PROMPT_NAME.fullmatch(name) or re.search(r"[^!-~]", value):
        return f"sha256:{hashlib.sha256(os.fsencode(value)).hexdigest()}"
    return value


def scrub_arguments(arguments: Sequence[str]) -> list[str]:
    """A prompt becomes its hash, so that two runs can still be compared. A credential leaves nothing."""
    kept = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        flag = before if re.fullmatch(r"--?[\w.-]+", before) and not argument.startswith("--") else ""
        if (pair := re.fullmatch(r"([\w.-]+)=(.*)", argument, re.DOTALL)) and not _SECRET_NAME.fullmatch(flag):
            kept.append(f"{scrub(pair[1])}={_value(pair[1], pair[2])}")
        else:
            kept.append(_value(flag, argument))
    return kept
