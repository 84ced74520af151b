"""What a scorecard tells someone who was not there when it was made."""

import json

import pytest

import bench
import harness
import report
from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.harness.result import Result
from local_llm_bench.leaderboard import Leaderboard, Query, standings_view
from local_llm_bench.records.case import Case, Part
from local_llm_bench.records.store import Store, read_record
from local_llm_bench.scorecard.grid import expected
from local_llm_bench.view.charts import Point, plot
from tests.support.data import ROOT
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import program, runs_folder
from tests.support.scripted_chat import having

DEBATE = ROOT / "tests/saved/1/harness/debate.json"


@pytest.fixture
def score(fake, tmp_path, capsys):
    def run(prompt, *flags):
        suite = tmp_path / "mine.jsonl"
        suite.write_text(json.dumps({"prompt": prompt, "expected": "4"}))
        return program(harness.main, capsys, "--host", fake.url)(suite, *flags)

    return run


def test_a_report_says_who_the_team_was_and_what_was_expected():
    text = report.file_report(DEBATE).markdown()
    assert "debaters smollm2:360m, smollm2:135m, smollm2:360m #2; moderator smollm2:360m #3" in text
    assert "smollm2:360m #2 at 0.7" in text and "Cut: a reply ran out" in text
    assert "number: 8\n" in text


def test_the_leaderboard_tells_a_moderator_from_the_members():
    store = Store(Result, runs_folder())
    store.save(read_record(Result, DEBATE))
    text = text_of(h("div", *standings_view(Leaderboard(store).read(Query()))))
    assert "debaters smollm2:360m, smollm2:135m, smollm2:360m; moderator smollm2:360m" in text


def test_the_expected_answer_is_not_json():
    expect = {"contains": ["a", "b"], "fields": {"tip:money": None, "date": ["1", "2"]}}
    case = Case("a", "", expect, parts=[Part("sum", "", {"number": 3})], total=3)
    assert text_of(expected(read_record(Result, DEBATE), case)).split("\n") == [
        "contains: a; b",
        "fields: tip (money): none; date: (1; 2)",
        "sum: number: 3",
        "total: 3",
    ]


def test_a_point_shows_around_those_that_are_drawn_over_it():
    points = [Point(name, 0, 1, y) for name, y in zip("abcd", (50, 50, 10, 50))]
    assert [circle["r"] for circle in having([plot(points, "x", "y")], "r")] == [
        "11",
        "8",
        "5",
        "5",
    ]


def test_a_numbered_case_shows_its_question(score):
    assert "1 What is 2 + 2?" in score("What is 2 + 2?", "--chain", "tiny:1b").out


def test_the_terminal_lists_pairs_only_when_one_could_have_a_winner(fake, capsys):
    ask = program(harness.main, capsys, "--host", fake.url, "--chain", "tiny:1b,mid:3b")
    assert "A better on" not in ask("--limit", 8).out
    fake.reply = lambda body: Reply(
        "Hm.", ending="length" if body["model"] == "tiny:1b" else "stop"
    )
    assert "A better on" in ask("--limit", 8).out


def test_resuming_is_only_suggested_where_it_could_help(score, fake):
    fake.models = [FakeModel("short:1b", context_length=512)]
    ran = score("word " * 1000)
    assert ran.status == 1 and "longer context" in ran.out and "--resume" not in ran.out + ran.err
    fake.reply = lambda body: Reply(status=500)
    ran = score("Hi")
    assert "(--resume) tries again" in ran.out and "--resume" in ran.err


@pytest.mark.parametrize("flag", ["--leaderboard", "--arena", "--list"])
def test_an_export_may_replace_an_earlier_one(flag, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("local_llm_bench.cli.harness_commands.shipped_suites", list)
    for _ in range(2):
        assert program(harness.main, capsys)(flag, "--csv", tmp_path / "out.csv").status == 0


def test_the_terminal_shows_what_a_seat_was_asked_when_that_is_not_the_prompt(fake, capsys):
    ask = program(bench.main, capsys, "--host", fake.url, "--chain", "tiny:1b")
    assert "turn 1\n> Hello! How is" in ask("--mode", "persona", "You are a pirate.").out
    assert "> " not in ask("Hi").out
