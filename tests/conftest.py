import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from auditor.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `auditor` in this process, in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AUDITOR_LEDGER", raising=False)

    def run(*arguments, exits=0):
        monkeypatch.setattr(sys, "argv", ["auditor", *map(os.fspath, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        done = Done(stop.value.code or 0, *capsys.readouterr())
        assert exits in (None, done.code), f"exit {done.code}\n{done.out}\n{done.err}"
        return done

    return run


@pytest.fixture
def samples():
    if not SHARED.is_dir():
        pytest.skip("the real samples are not beside this checkout")
    return SHARED / "samples"


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """The folder that `auditor demo` leaves, verifications and all. Tests only read it."""
    folder = tmp_path_factory.mktemp("made") / "demo"
    subprocess.run([sys.executable, "-m", "auditor", "demo", folder], check=True, capture_output=True)
    return folder


@pytest.fixture
def demo(cli, made, tmp_path):
    """The command line, on a copy of the demo's ledger and policy."""
    for name in ("auditor.duckdb", "auditor.toml"):
        shutil.copy(made / name, tmp_path)
    return cli
