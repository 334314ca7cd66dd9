"""Reads what a run left, as a stranger's program would."""

import json
import time
from pathlib import Path

import yaml

from auditor.documents.receipt import parse_receipt


def lines(path):
    text = Path(path).read_text()
    assert text == "" or text.endswith("\n")
    return [json.loads(line) for line in text.splitlines()]


def receipt(folder):
    text = Path(folder, "receipt.yaml").read_text()
    parse_receipt(text, "receipt.yaml")
    return yaml.safe_load(text)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
