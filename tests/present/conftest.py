import shutil
from pathlib import Path

import pytest

from auditor.demo import run_demo


@pytest.fixture(scope="session")
def _unverified_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("auditor.demo.find_spec", lambda name: None)
        run_demo(folder)
    return folder


@pytest.fixture
def month(_unverified_demo, cli):
    """The working folder is the demo's, as it is without torch."""
    shutil.copytree(_unverified_demo, Path.cwd(), dirs_exist_ok=True)


@pytest.fixture
def charge(cli):
    """Imports rows of provider, start, end, amount, currency and run_id as a settled charges file."""

    def typed(*rows):
        quoted = [",".join('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows]
        text = "\n".join(["provider,start,end,amount,currency,run_id", *quoted])
        Path("typed.csv").write_text(text, encoding="utf-8")
        cli("import", "typed.csv", "--exported-at", "2026-12-01T00:00:00Z")

    return typed
