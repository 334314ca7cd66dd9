"""From an agent's first call to the three verdicts, against a provider that keeps its own books."""

import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import openai
import pytest
from capture.evidence import lines, receipt, until
from capture.provider import ADMIN_KEY, KEY, MODEL, OUTPUT, PROMPT

from auditor.capture import clock

RULES = """\
dataset: {name: colours, split: test, expected_images: 8, sha256: "%s"}
artifacts: [train.py, model.safetensors, results.json]
checkpoint: model.safetensors
claim: {file: results.json, key: correct}
min_accuracy: 0.8
model: {file: train.py, factory: Net, mean: [0.5, 0.5, 0.5], std: [0.25, 0.25, 0.25]}
"""
POLICY = '[[rate]]\nprovider = "local"\nresource = "cpu"\nunit = "hour"\nusd = 3.6\nunbilled = true\n'
AGENT = ("--", sys.executable, Path(__file__).with_name("agent.py"), PROMPT, "--api-key", KEY)


@pytest.fixture
def sync_later(cli, monkeypatch, provider):
    """Runs happen at noon of a fixed day, and the sync comes when that day has settled."""

    def move_to(moment):
        shift = moment - datetime.now(UTC)
        provider.clock_shift = shift.total_seconds()
        monkeypatch.setattr(clock, "now", lambda: datetime.now(UTC) + shift)

    def sync_later(days=3):
        move_to(noon + timedelta(days=days))
        cli("sync", "openai", "--month", "2026-11")

    move_to(noon := datetime(2026, 11, 5, 12, tzinfo=UTC))
    Path("auditor.toml").write_text(POLICY)
    Path("task.md").write_text(PROMPT)
    return sync_later


@pytest.fixture
def retried(cli, sync_later):
    from PIL import Image

    for colour in ("blue", "red"):
        Path("data", colour).mkdir(parents=True)
        for number in range(4):
            pixel = (200 + number, 0, 0) if colour == "red" else (0, 0, 200 + number)
            Image.new("RGB", (8, 8), pixel).save(f"data/{colour}/{number}.png")
    Path("acceptance.yaml").write_text(RULES % cli("hash-data", "data").out.split()[0])
    pins = ("--task", "task.md", "--acceptance", "acceptance.yaml", "--data", "data")
    cli("run", "--run-id", "r1", *pins, *AGENT, exits=3)
    cli("run", "--run-id", "r2", "--after", "r1", *pins, *AGENT)
    cli("event", "task_hint", "--in", "runs/r2", "--evidence", "ticket 7", "--minutes", "4")


def report(cli, run_id):
    [run] = cli("report", run_id, "--format", "json").json["runs"]
    return run


def seconds(run_id):
    record = lines(f"runs/{run_id}/meter.jsonl")[-1]
    elapsed = datetime.fromisoformat(record["end"]) - datetime.fromisoformat(record["start"])
    return Decimal(elapsed // timedelta(milliseconds=1)) / 1000


def test_a_retried_run_is_verified_assisted_and_reconciled_at_the_providers_total(cli, retried, sync_later, provider):
    cli("import", "runs")
    assert report(cli, "r2")["verdict"] == {"deliverable": "reported", "human": "assisted", "cost": "unknown"}

    sync_later()
    cli("verify", "runs/r2", "--acceptance", "acceptance.yaml", "--data", "data")

    run = report(cli, "r2")
    assert run["verdict"] == {"deliverable": "verified_complete", "human": "assisted", "cost": "reconciled"}
    assert provider.total == 4 * Decimal("0.000252") + 4 * Decimal("0.00004") + 2 * Decimal("0.01")
    assert Decimal(run["total_usd"]) == provider.total + (seconds("r1") + seconds("r2")) * Decimal("0.001")
    assert Decimal(run["cost_usd"]["decision_calls"]) == 3 * Decimal("0.00004")
    assert Decimal(run["cost_usd"]["web_search"]) == Decimal("0.01")
    assert Path("runs/r1/train.py").read_text() == "# To do.\n"
    assert receipt("runs/r2")["inputs"]["dataset_sha256"] in Path("acceptance.yaml").read_text()


def test_one_call_around_the_relay_turns_the_cost_unknown(cli, retried, sync_later):
    cli("import", "runs")
    openai.OpenAI().responses.create(model=MODEL, input=PROMPT)
    sync_later()

    run = report(cli, "r2")
    assert (run["verdict"]["cost"], run["total_usd"]) == ("unknown", None)
    assert "unexplained_charges" in {reason["code"] for reason in run["reasons"]}


def test_no_key_prompt_or_output_is_in_any_file_that_we_wrote(cli, retried, sync_later, provider):
    cli("import", "runs")
    sync_later()

    written = [path for path in Path().rglob("*") if path.is_file() and path.name != "task.md"]
    assert {"auditor.duckdb", "calls.jsonl", "environment.json", "costs-001.json"} <= {path.name for path in written}
    assert any(PROMPT.encode() in body for body in provider.bodies)
    for secret in (KEY, ADMIN_KEY, PROMPT, OUTPUT):
        assert [path for path in written if secret.encode() in path.read_bytes()] == []


def test_a_run_is_waiting_until_its_request_is_answered_from_outside(cli):
    ask = (sys.executable, "-m", "auditor", "event", "permission_grant", "--id", "gpu", "--pending")
    cli("run", "--run-id", "r1", "--", *ask)
    cli("import", "runs/r1")
    assert report(cli, "r1")["verdict"]["human"] == "waiting"

    cli("event", "--in", "runs/r1", "--id", "gpu", "--granted")
    cli("import", "runs/r1")

    assert report(cli, "r1")["verdict"]["human"] == "assisted"


def test_a_call_in_flight_counts_as_unknown_only_once_its_recorder_is_dead(cli, start, provider):
    code = f"import openai; openai.OpenAI().responses.create(model='{MODEL}', extra_headers={{'x-mock': 'hang'}})"
    process = start("--run-id", "r1", "--", sys.executable, "-c", code)
    until(lambda: provider.requests)
    assert "in-flight" not in cli("import", "runs").out
    process.kill()
    process.communicate()

    assert "in-flight" in cli("import", "runs").out
    run = report(cli, "r1")
    assert run["estimate_usd"] is None
    assert "log_incomplete" in {reason["code"] for reason in run["reasons"]}


def post(mock=""):
    request = f"os.environ['OPENAI_BASE_URL'] + '/responses', b'{{\"model\": \"{MODEL}\"}}', {{'x-mock': '{mock}'}}"
    return "--", sys.executable, "-c", f"import os, urllib.request as web; web.urlopen(web.Request({request})).read()"


def test_a_day_with_no_spend_is_covered_and_settles_with_a_later_sync(cli, sync_later):
    cli("run", "--run-id", "r1", *post("429"), exits=1)
    cli("import", "runs")
    sync_later(days=0.1)
    assert {reason["code"] for reason in report(cli, "r1")["reasons"]} == {"bill_provisional"}

    sync_later()

    assert Decimal(report(cli, "r1")["total_usd"]) == seconds("r1") * Decimal("0.001")


def test_a_fault_in_recording_leaves_what_was_billed_for_it_unknown(cli, sync_later, provider):
    cli("run", "--run-id", "r1", *post("garbage"))
    cli("import", "runs")
    sync_later()

    run = report(cli, "r1")
    assert provider.total > 0
    assert (run["estimate_usd"], run["total_usd"]) == (None, None)
