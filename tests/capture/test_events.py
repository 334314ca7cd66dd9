import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from capture.evidence import receipt
from capture.provider import KEY

import auditor


@pytest.fixture
def event(cli):
    Path("r").mkdir()
    Path("r/receipt.yaml").write_text("run_id: 0123\nmine: {seed: 7, code: '007', fast: true}\n")
    return lambda *arguments, **options: cli("event", "--in", "r", *arguments, **options)


def events():
    return receipt("r")["interventions"]["events"]


def test_an_event_is_stored_with_time_scope_evidence_and_minutes_and_the_rest_of_the_receipt_stays(event):
    stated = ("--time", "2026-10-05 14:00+02:00", "--scope", "train.py", "--minutes", "2.50")
    name = event("Manual-Edit", *stated, "--evidence", f"ticket 7 by someone@example.org with {KEY}").out.strip()

    assert events() == [
        {
            "id": name,
            "time": "2026-10-05T12:00:00.000Z",
            "kind": "manual_edit",
            "scope": "train.py",
            "evidence": "ticket 7 by [redacted] with [redacted]",
            "pending": False,
            "minutes": 2.5,
        }
    ]
    assert (receipt("r")["run_id"], receipt("r")["mine"]) == ("0123", {"seed": 7, "code": "007", "fast": True})
    assert not receipt("r")["interventions"].get("log_complete")


def test_a_request_is_pending_until_answered_and_stays_one_event(event):
    name = event("permission_grant", "--pending", "--scope", "pip install *").out.strip()
    [asked] = events()
    event("--id", name, "--refused", "--not-executed", "--minutes", "1")

    assert (asked["pending"], asked.get("granted")) == (True, None)
    assert events() == [asked | {"pending": False, "granted": False, "executed": False, "minutes": 1}]


@pytest.mark.parametrize(
    ("scope", "action", "is_outside"),
    [
        ("pip install *", "pip  install timm", False),
        ("pip install *", "pip install timm && rm -r data", True),
        ("pip install timm", "pip install timm torch", True),
        ("write data/", "write data/a/b.bin", False),
        ("write data/", "write data/../secrets", True),
        ("write data/", "write data/a /etc/hosts", True),
        ("write data/", "write database", True),
        ("pip install a[b]", "pip install ab", True),
    ],
)
def test_a_grant_is_flagged_if_what_was_executed_lies_outside_its_scope(event, scope, action, is_outside):
    event("permission_grant", "--id", "g", "--scope", scope, "--scope", "ls")
    done = event("--id", "g", "--action", action)
    event("--id", "g", "--action", "ls")  # A later action in scope hides nothing.

    assert (events()[0]["outside_scope"], events()[0]["executed"]) == (is_outside, True)
    assert ("outside" in done.err) == is_outside


def test_executing_a_refused_request_is_flagged_and_an_unnamed_action_is_not_cleared(event):
    event("permission_grant", "--scope", "ls", "--refused", "--executed")
    event("permission_grant", "--scope", "ls", "--executed")

    assert [each.get("outside_scope") for each in events()] == [True, None]


def test_the_log_is_complete_only_once_declared(event):
    event("--log-complete")

    assert receipt("r")["interventions"] == {"log_complete": True}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no kind"),
        (["--id", "typo", "--granted"], "no event typo"),
        (["task_hint", "--minutes", "1,5"], "no plain number"),
        (["task_hint", "--minutes", "-1"], "minutes"),
        (["task_hint", "--time", "01/02/2026"], "no ISO time"),
        (["permission_grant", "--pending", "--granted"], "not two of them"),
        (["permission_grant", "--not-executed", "--action", "ls"], "has no actions"),
    ],
)
def test_a_bad_event_changes_nothing(event, arguments, cause):
    before = Path("r/receipt.yaml").read_text()

    assert cause in event(*arguments, exits=2).err
    assert Path("r/receipt.yaml").read_text() == before


def test_outside_a_run_an_event_needs_a_runs_folder(cli):
    assert "--in runs/r1" in cli("event", "task_hint", exits=2).err
    assert "has no receipt.yaml" in cli("event", "task_hint", "--in", ".", exits=2).err


def test_events_recorded_at_once_are_all_kept(event):
    with ThreadPoolExecutor(8) as pool:
        names = list(pool.map(lambda n: auditor.record_event("task_hint", folder="r", minutes=n / 10), range(16)))

    assert sorted(each["id"] for each in events()) == sorted(set(names))
    assert len(events()) == 16


def test_a_run_that_ends_with_a_pending_request_says_so_and_keeps_its_partial_artifacts(cli):
    code = "import auditor; auditor.record_event('permission_grant', id='gpu', pending=True); open('half', 'w')"

    done = cli("run", "--out", "r", "--artifact", "half", "--", sys.executable, "-c", code)

    assert "auditor event --in r --id gpu --granted" in done.err
    assert [each["pending"] for each in events()] == [True]
    assert Path("r/half").exists()
