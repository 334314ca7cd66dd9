"""A question works on two connections at once, and leaves nothing behind."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from auditor import Ledger
from auditor.match import pipeline
from auditor.store import ledger_file, sql
from auditor.store.workspace import Workspace, workspace

_MADE = re.compile(r"create (?:or replace )?(?:table|view|macro) (\w+)")
_WRITTEN = re.compile(r"(?:create (?:or replace )?(?:table|view|macro)|insert into|update|delete from) (\w+)")


def statements(*names):
    return [part for name in names for part in re.sub(r"--.*|'[^']*'", "", sql.text(name)).split(";")]


def words_read(lane, definitions):
    """Every name that these statements use, and that the views and macros among them use."""
    words, texts = set(), list(lane)
    while texts:
        new = set(re.findall(r"\b\w+\b(?![.])", re.sub(r"\w\.\w+|\bas \w+", "", texts.pop()))) - words
        words |= new
        texts += [definitions[word] for word in new if word in definitions]
    return words


@pytest.mark.parametrize("has_pools", [True, False])
def test_no_job_reads_what_the_one_beside_it_writes(demo, monkeypatch, has_pools):
    """Else a verdict would depend on which of them is quicker."""
    ran, pairs, run, run_steps = [], [], sql.run, pipeline._run

    def in_turn(work, first, second):
        start = len(ran)
        later = second(work._second)
        middle = len(ran)
        earlier = first(work.db)
        pairs.append((ran[start:middle], ran[middle:]))
        return earlier, later

    def noted_steps(db, *steps, needed=True):
        ran.extend(f"match/{step}.sql" for step in steps)
        run_steps(db, *steps, needed=needed)

    monkeypatch.setattr(pipeline, "needs_pools", lambda db, terms: has_pools)
    expected = demo("report", "--format", "json").json
    monkeypatch.setattr(sql, "run", lambda db, name, /, **given: ran.append(name) or run(db, name, **given))
    monkeypatch.setattr(pipeline, "_run", noted_steps)
    monkeypatch.setattr(Workspace, "both", in_turn)

    assert demo("report", "--format", "json").json == expected
    definitions = {
        made[1]: text for text in statements(*ran) if (made := _MADE.search(text)) and "create table" not in text
    }
    assert len(pairs) >= 3
    for pair in pairs:
        for writer, reader in (pair, pair[::-1]):
            written = {name for text in statements(*writer) for name in _WRITTEN.findall(text)}
            assert written & words_read(statements(*reader), definitions) == set()


@pytest.mark.parametrize("name", ["main.duckdb", "temp.db", "answers.duckdb", 'a, "b".c\'s.duckdb', "2026.10", "é ü"])
def test_the_ledger_may_have_any_name(demo, name):
    shutil.copy("auditor.duckdb", name)

    for command in (["report"], ["sql", "select count(*) from calls"]):
        assert demo(*command, "--ledger", name).out == demo(*command).out


def test_threads_of_one_program_can_ask_at_once(demo):
    ledger = Ledger()
    questions = [ledger.report, ledger.statement, lambda: ledger.sql("from runs order by run_id").to_dict()] * 3
    expected = [ask() for ask in questions[:3]] * 3

    with ThreadPoolExecutor(len(questions)) as pool:
        assert list(pool.map(lambda ask: ask(), questions)) == expected


def test_nothing_is_left_in_a_ledger_that_is_open_for_writing(demo):
    contents = "select database_name, null from duckdb_databases() union select database_name, table_name"
    contents += " from duckdb_tables() order by all"
    with ledger_file.opened(Path("auditor.duckdb"), write=True) as db:
        before = db.execute(contents).fetchall()
        with workspace(db) as work:
            work.both(lambda first: first.execute("create table a as from sources"), lambda second: None)
            work.both(lambda first: None, lambda second: second.execute("create table b as from a"))

        assert db.execute(contents).fetchall() == before


@pytest.mark.parametrize("head_start", [0, 0.2])
def test_ctrl_c_does_not_wait_for_the_other_job(demo, head_start):
    def stopped(db):
        time.sleep(head_start)
        raise KeyboardInterrupt

    def endless(db):
        time.sleep(0.1)
        db.execute("select sum(hash(range)) from range(1000000000000000)")

    with pytest.raises(KeyboardInterrupt), ledger_file.opened(Path("auditor.duckdb")) as db, workspace(db) as work:
        work.both(stopped, endless)
