"""A list of prompts with no expected answers, from its run to a pick."""

import csv
import io
import re
import shlex

import pytest

import harness
import report
from tests.support.fake_ollama import Reply
from tests.support.open_prompts import answers_and_judges, write_prompts
from tests.support.programs import asked, program, runs_folder, serving

TWO = ("--chain", "tiny:1b,mid:3b")


@pytest.fixture
def run(fake, capsys):
    fake.reply = answers_and_judges
    return program(harness.main, capsys, "--host", fake.url)


@pytest.fixture
def prompts(tmp_path):
    return write_prompts(tmp_path, 3)


def saved():
    (path,) = (runs_folder() / "harness").glob("*.json")
    return path


def cut_or_broken(body):
    if body["model"] == "mid:3b" and "topic 1" in asked(body):
        return "long " * 50
    if body["model"] == "mid:3b" and "topic 2" in asked(body):
        return Reply(status=500, error="no memory")
    return answers_and_judges(body)


def test_it_has_times_and_no_score(run, prompts):
    ran = run(prompts, *TWO, "--json")
    result = ran.json
    assert ran.status == 0 and {score["outcome"] for score in result["scores"]} == {"ungraded"}
    assert (result["verdict"], result["comparisons"]) == (None, [])
    for line in result["summary"]:
        assert (line["rate"], line["interval"], line["scored"]) == (None, None, 0)
        assert line["ungraded"] == 3 and line["seconds_per_task"] > 0
    assert "%" not in ran.err and "vote blind on 3 pairs" in ran.err
    board = run("--leaderboard", "--json").json
    assert board["boards"] == board["suites"] == []
    rows = list(csv.DictReader(io.StringIO(run("--show", saved(), "--csv").out)))
    assert {(r["outcome"], r["expected"], r["graded_by"]) for r in rows} == {("ungraded", "", "")}


def test_cut_and_failed_calls_keep_their_outcomes_and_are_resumed(run, prompts, fake):
    fake.reply = cut_or_broken
    ran = run(prompts, *TWO, "--max-tokens", 20, "--json")
    assert [s["outcome"] for s in ran.json["scores"][3:]] == ["cut", "unscored", "ungraded"]
    assert (ran.status, ran.json["summary"][1]["rate"], ran.json["voting"]["pairs"]) == (1, None, 1)
    before, fake.reply = len(fake.chats), answers_and_judges
    ran = run("--resume", saved(), "--max-tokens", 99, "--json")
    assert (ran.status, len(fake.chats) - before, ran.json["voting"]["pairs"]) == (0, 2, 3)


@pytest.mark.parametrize(
    "flags", [["--min-score", "0.5"], ["--mode", "debate", "--equal-cost"], ["--judge", "mid:3b"]]
)
def test_what_needs_a_score_or_a_third_model_is_refused_before_a_call(run, prompts, fake, flags):
    assert (run(prompts, *TWO, *flags).status, fake.chats) == (2, [])
    assert not list(runs_folder().glob("harness/*"))


def test_a_saved_one_is_not_scored_or_compared(run, prompts):
    run(prompts, *TWO)
    for action in ("--show", "--resume", "--rescore"):
        assert "Leave --min-score out" in run(action, saved(), "--min-score", 0).err
    assert "no grades to compare" in run("--compare", saved(), saved()).err


@pytest.mark.parametrize("mode", ["debate", "orchestrator"])
def test_a_team_runs_ungraded(run, prompts, mode):
    ran = run(prompts, *TWO, "--mode", mode, "--json")
    assert ran.status == 0 and {s["outcome"] for s in ran.json["scores"]} == {"ungraded"}
    kinds = {setup["kind"] for setup in ran.json["setups"]}
    assert (kinds, ran.json["stages"]) == ({"team", "alone"}, [])


class Voter(io.StringIO):
    """Reads what the terminal showed, and votes for the side that has `liked`."""

    def __init__(self, capsys, liked):
        super().__init__()
        self.capsys, self.liked, self.seen = capsys, liked, []

    def readline(self):
        self.seen.append(shown := self.capsys.readouterr().err)
        return "1\n" if shown.index(self.liked) < shown.index("Answer 2") else "2\n"


def test_the_terminal_goes_from_unnamed_answers_to_a_pick(run, prompts, monkeypatch, capsys):
    ran = run(prompts, *TWO)
    assert "Answer 1" in ran.out and ran.out.index("tiny:1b") > ran.out.rindex("words on")
    assert "Answer 1" not in run("--show", saved(), "--names").out
    run(write_prompts(prompts.parent, 5, "other.txt", "thing"), *TWO, "--no-save")
    monkeypatch.setattr("sys.stdin", voter := Voter(capsys, "Fine words"))
    picked = run(*shlex.split(re.search("To vote blind: (.*)", ran.err)[1])[2:])
    assert len(voter.seen) == 3 and not re.search("tiny|mid", "".join(voter.seen))
    assert "Use mid:3b. Your votes prefer it: it won 3 and lost 0. This is only a" in picked.out
    assert "Answer 1" not in picked.out
    _, markdown = program(report.main, capsys)(saved()).out.split()
    with open(markdown, encoding="utf-8") as file:
        assert re.search("Use mid:3b.*Plain words on", file.read(), re.DOTALL)


def test_votes_can_be_skipped_mistyped_and_stopped(run, prompts, monkeypatch):
    run(prompts, *TWO)
    monkeypatch.setattr("sys.stdin", io.StringIO("what\ns\nb\n"))
    voting = run("--pick", saved(), "--json").json["voting"]
    (pick,) = voting["picks"]
    assert (voting["left_to_vote"], pick["firm"]) == (2, False)
    assert "level" in pick["headline"] and "Both answers were bad" in " ".join(pick["details"])


def test_a_judge_votes_on_this_results_pairs_alone(run, prompts, fake, tmp_path):
    run(write_prompts(tmp_path, 4, "other.txt", "thing"), *TWO)
    ran = run(write_prompts(tmp_path, 12), *TWO, "--judge", "big:8b", "--json")
    (pick,) = ran.json["voting"]["picks"]
    assert (ran.status, pick["judge"], pick["use"], pick["firm"]) == (0, "big:8b", "mid:3b", True)
    assert sum(chat["model"] == "big:8b" for chat in fake.chats) == 24
    assert ran.json["voting"]["left_to_vote"] == 12 and "Votes of" in ran.err


def test_a_judge_that_always_says_a_gives_nothing_firm(run, tmp_path, fake):
    run(write_prompts(tmp_path, 12), *TWO)
    fake.reply = lambda body: "VOTE: A"
    ran = run("--pick", saved(), "--judge", "big:8b", "--no-save")
    assert "only a best guess" in ran.out and "no steadier than guessing" in ran.out
    assert not list(runs_folder().glob("arena/*"))


def test_a_judge_that_cannot_vote_says_why(run, prompts, fake):
    run(prompts, *TWO)
    assert "never judges itself. Choose another" in run("--pick", saved(), "--judge", "mid:3b").err
    fake.reply = lambda body: "Hmm."
    ran = run("--pick", saved(), "--judge", "big:8b")
    assert ran.status == 1 and "cast no vote" in ran.err


def test_a_winner_that_was_cut_off_more_is_not_firm(run, tmp_path, fake):
    fake.reply = lambda body: (
        cut_or_broken(body) if "topic 1." in asked(body) else answers_and_judges(body)
    )
    ran = run(write_prompts(tmp_path, 13), *TWO, "--max-tokens", 20, "--judge", "big:8b", "--json")
    (pick,) = ran.json["voting"]["picks"]
    assert (pick["use"], pick["firm"]) == ("mid:3b", False) and "1 of mid:3b" in ran.err


def test_answers_are_graded_once_the_file_has_keys(run, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("prompt\nWrite about topic 1.\nWrite about topic 2.\n")
    assert run(sheet, *TWO, "--json").json["ungraded"]
    sheet.write_text("prompt,expected\nWrite about topic 1.,Fine\nWrite about topic 2.,words\n")
    revised = run("--rescore", saved(), "--json").json
    assert [line["rate"] for line in revised["summary"]] == [0.5, 1]


def test_a_judge_named_on_the_page_votes_when_the_run_ends(fake, prompts):
    fake.reply = answers_and_judges
    with serving(fake.url) as web:
        suite = web.post("/api/suites?name=prompts.csv", b"prompt\n" + prompts.read_bytes()).json[
            "id"
        ]
        chain = [{"model": "tiny:1b"}, {"model": "mid:3b"}]
        begun = web.post("/api/harness", {"suite": suite, "chain": chain, "judge": "big:8b"}).json
        (pick,) = web.finished(f"/api/harness/{begun['id']}")["voting"]["picks"]
    assert (pick["judge"], pick["use"], pick["counts"][0]["wins"]) == ("big:8b", "mid:3b", 3)
