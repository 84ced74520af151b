"""The main jobs, as real processes. CI also runs these with Windows' Python, under Wine."""

import csv
import io
import json
import os
import subprocess
import sys
import threading
from urllib.parse import quote

import pytest

import harness
from local_llm_bench.base.paths import command
from tests.support.data import ROOT
from tests.support.fake_ollama import Reply
from tests.support.programs import Ran, program, runs_folder, serving, spawn, until

SUMS = "prompt,expected\nWhat is 1+1?,2\nWhat is 2+2?,4\n"
PATIENCE = 100  # seconds; a program starts slowly under Wine


@pytest.fixture
def sums(tmp_path, fake, monkeypatch):
    """A suite in a folder whose name needs quoting. The fake gets one of its two right."""
    monkeypatch.setenv("OLLAMA_HOST", fake.url)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    fake.reply = lambda body: "2"
    path = tmp_path / "José's Q&A (1)" / "sums.csv"
    path.parent.mkdir()
    path.write_text(SUMS)
    return path


def ran(script, *arguments):
    process = spawn(script, *arguments)
    out, err = process.communicate()
    return Ran(process.returncode, out, err)


def test_a_question_is_asked_saved_and_reported(fake, sums):
    fake.reply = lambda body: "Tokyo is 東京."
    asked = ran("bench.py", "--chain", "tiny:1b", "Où est 日本?")
    assert asked.status == 0 and "Tokyo is 東京." in asked.out
    [saved] = runs_folder().glob("*.json")
    assert ran("report.py", saved).status == 0
    [page] = runs_folder().glob("reports/*.html")
    assert all(text in page.read_text("utf-8") for text in ("Où est 日本?", "東京"))


def test_a_piped_scorecard_tells_right_from_wrong(sums):
    out = ran("harness.py", sums, "--chain", "tiny:1b").out
    assert "✓" in out and "✗" in out


def test_so_does_one_in_an_encoding_without_the_marks(sums, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    out = ran("harness.py", sums, "--chain", "tiny:1b").out
    assert {"+", "x"} <= set(out.split()) and "?" not in out.split()


def test_a_piped_table_has_no_blank_rows(sums):
    flags = ["--chain", "tiny:1b", "--csv"]
    out, _ = spawn("harness.py", sums, *flags, encoding=None).communicate()
    assert [bool(row) for row in csv.reader(io.StringIO(out.decode(), newline=None))] == [True] * 3


def test_a_closed_pipe_ends_the_program_quietly():
    process = spawn("harness.py", "--leaderboard")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def test_the_recorded_command_runs_in_the_systems_shell(sums, fake, capsys):
    rule = 'Say "a & b", ^c | d\\" or é! 5%PATH% of C:\\ '
    first = program(harness.main, capsys)(sums, "--chain", "tiny:1b@0.5", "--rule", rule, "--json")
    words = first.json["command"].removeprefix(command("harness"))
    line = f'"{sys.executable}" harness.py{words} --json'
    again = subprocess.run(line, shell=True, cwd=ROOT, capture_output=True)
    assert again.returncode == 0, again.stderr
    assert json.loads(again.stdout)["command"] == first.json["command"]
    assert fake.chats[-1]["messages"] == fake.chats[1]["messages"]


def test_a_killed_suite_is_resumed(sums, fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply("It is 2", hold=hold if len(fake.chats) == 2 else None)
    process = spawn("harness.py", sums, "--chain", "tiny:1b")
    until(lambda: len(fake.chats) == 2, PATIENCE)
    [journal] = runs_folder().glob("harness/*.journal")
    with serving(fake.url) as web:
        assert web.get(f"/api/harness/{journal.stem}").json["status"] == "running"
        process.kill()
        process.communicate()
        hold.set()
        until(lambda: web.get(f"/api/harness/{journal.stem}").json["status"] == "interrupted")
    resumed = ran("harness.py", "--resume", journal.with_suffix(".json"), "--json").json
    assert (resumed["status"], len(fake.chats)) == ("done", 3)


def test_a_suite_that_is_watched_to_its_end_stays_finished(sums, fake):
    with serving(fake.url) as web:
        process = spawn("harness.py", sums, "--chain", "tiny:1b", stdout=subprocess.DEVNULL)
        until(lambda: fake.chats, PATIENCE)
        while process.poll() is None:
            assert web.get("/api/harness").status == 200
        assert process.returncode == 0, process.stderr.read()
        assert [one["status"] for one in web.get("/api/harness").json["results"]] == ["done"]


@pytest.mark.parametrize("name", ["con.csv", "LPT² .old.csv"])
def test_an_upload_may_have_the_name_of_a_device(sums, fake, name):
    with serving(fake.url) as web:
        suite = web.post(f"/api/suites?name={quote(name)}", SUMS.encode()).json
        order = {"suite": suite["id"], "chain": [{"model": "tiny:1b"}]}
        result = web.finished(f"/api/harness/{web.post('/api/harness', order).json['id']}")
    assert [score["outcome"] for score in result["scores"]] == ["pass", "fail"]
    assert os.listdir(runs_folder() / "suites") == [f"_{name}" if sys.platform == "win32" else name]


def test_an_id_that_no_file_can_have_is_not_found(fake):
    with serving(fake.url) as web:
        assert {web.get(f"/api/runs/{quote(one)}").status for one in ("nul", "a?", "a|b")} == {404}
