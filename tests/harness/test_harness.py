import csv
import io
import json
import re
import shlex
import signal
import threading

import pytest

import harness
import report
from local_llm_bench.records.store import Journal
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.programs import asked, program, runs_folder, spawn, until

TWO = ("--chain", "tiny:1b,mid:3b")


def doubling(count):
    cases = [
        {"id": f"q{n}", "prompt": f"What is twice {n}?", "expect": {"number": 2 * n}}
        for n in range(1, count + 1)
    ]
    return {"name": "doubling", "cases": cases}


def number_in(body):
    return int(re.search(r"twice (\d+)", asked(body))[1])


def knowing(**limits):
    """Each model is right up to its limit, and otherwise answers 0."""

    def reply(body):
        n = number_in(body)
        return f"It is {2 * n if n <= limits.get(body['model'].partition(':')[0], 99) else 0}."

    return reply


@pytest.fixture
def suite(tmp_path):
    path = tmp_path / "doubling.json"
    path.write_text(json.dumps(doubling(10)))
    return path


@pytest.fixture
def score(fake, capsys):
    fake.max_loaded, fake.reply = 1, knowing(tiny=7, mid=8)
    return program(harness.main, capsys, "--host", fake.url)


def saved():
    return sorted((runs_folder() / "harness").iterdir())


def counts(result):
    keys = ("setup", "passed", "scored", "cut", "unscored")
    return [tuple(line[key] for key in keys) for line in result["summary"]]


def test_seven_against_eight_cannot_be_told_apart(score, suite, fake):
    ran = score(suite, *TWO, "--json")
    result = ran.json
    assert (ran.status, result["version"], result["status"]) == (0, 1, "done")
    assert counts(result) == [("tiny:1b", 7, 10, 0, 0), ("mid:3b", 8, 10, 0, 0)]
    assert result["summary"][0]["interval"] == [0.397, 0.892]
    (pair,) = result["comparisons"]
    assert (pair["a_only"], pair["b_only"], pair["p"], pair["winner"]) == (0, 1, 1, None)
    assert "Use mid:3b: 80%" in ran.err and "best guess" in ran.err and "more questions" in ran.err
    assert [json.loads(path.read_text()) for path in saved()] == [result]
    assert fake.loads == ["tiny:1b", "mid:3b"] and result["totals"]["loads"] == 2
    assert {chat["options"]["temperature"] for chat in fake.chats} == {0}


def test_a_clear_gap_has_a_winner(score, suite, fake):
    fake.reply = knowing(tiny=1)
    assert score(suite, *TWO, "--json").json["comparisons"][0]["winner"] == "mid:3b"


def test_the_default_is_basics_on_the_default_chain(score, fake):
    fake.reply = lambda body: "391"
    result = score("--only", "mul,strawberry", "--json", "--no-save").json
    assert [line["passed"] for line in result["summary"]] == [1, 1, 1, 1]
    assert not runs_folder().exists()


def test_cut_is_apart_from_wrong_and_a_failure_is_no_answer_at_all(score, suite, fake):
    odd = {1: {"ending": "length"}, 2: {"ending": "no_done"}, 3: {"ending": "error"}}
    fake.reply = lambda body: Reply(f"{2 * number_in(body)}", **odd.get(number_in(body), {}))
    ran = score(suite, "--chain", "tiny:1b", "--json")
    assert (ran.status, counts(ran.json)) == (1, [("tiny:1b", 7, 9, 2, 1)])
    assert [s["outcome"] for s in ran.json["scores"][:4]] == ["cut", "cut", "unscored", "pass"]
    assert "--resume" in ran.err


def test_the_context_is_sized_once_for_the_longest_case(score, suite, fake):
    cases = doubling(3)
    cases["cases"][1]["prompt"] += " filler" * 2000
    suite.write_text(json.dumps(cases))
    score(suite, *TWO)
    assert fake.loads == ["tiny:1b", "mid:3b"]


@pytest.mark.parametrize(("flags", "loads"), [(["--order", "case"], 6), (["--cold"], 6), ([], 2)])
def test_the_order_changes_the_loads_and_not_the_scores(score, suite, fake, flags, loads):
    result = score(suite, *TWO, "--only", "q7,q8,q9", "--json", *flags).json
    assert counts(result) == [("tiny:1b", 1, 3, 0, 0), ("mid:3b", 2, 3, 0, 0)]
    assert len(fake.loads) == result["totals"]["loads"] == loads


def test_cold_unloads_even_a_single_model(score, suite, fake):
    score(suite, "--chain", "tiny:1b", "--limit", 3, "--cold")
    assert len(fake.loads) == 3


def test_parallel_keeps_calls_in_flight_and_marks_them(score, suite, fake):
    together, answer = threading.Barrier(5, timeout=20), knowing(tiny=7)
    fake.reply = lambda body: (together.wait(), answer(body))[1]
    ran = score(suite, "--chain", "tiny:1b", "--parallel", 5, "--json")
    assert counts(ran.json) == [("tiny:1b", 7, 10, 0, 0)]
    assert all(run["calls"][0]["timing"]["contended"] for run in ran.json["runs"].values())
    assert "contended" in ran.err and "over all calls together" in ran.err


def test_repeats_have_their_own_seeds_and_show_flips(score, suite, fake):
    fake.reply = lambda body: "2" if len(fake.chats) % 2 else "0"
    flags = ("--chain", "tiny:1b@1", "--limit", 1, "--repeats", 4, "--json")
    (line,) = score(suite, *flags).json["summary"]
    assert (line["rate"], line["cases"], line["flipped"]) == (0.5, 1, 1)
    assert len({chat["options"]["seed"] for chat in fake.chats}) == 4


@pytest.mark.parametrize(("least", "status"), [("0.7", 0), ("70%", 0), ("71", 1), ("0.75", 1)])
def test_min_score_holds_for_every_model(score, suite, least, status):
    assert score(suite, *TWO, "--min-score", least).status == status


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--only", "q77"], "q7"),
        (["--repeats", "0"], "from 1 to 100"),
        (["--equal-cost"], "needs a team"),
        (["--mode", "groupchat"], "can't be scored"),
        (["--mode", "vision"], "case q1"),
        (["--min-score", "lots"], "0.8 or 80%"),
        (["--samples", "3"], "only goes with `speed`"),
        (["--show", "x.json"], "cannot be given with --show"),
        (["--json", "--csv"], "both want standard output"),
    ],
)
def test_bad_usage_is_found_before_any_model_loads(score, suite, fake, flags, words):
    ran = score(suite, *flags)
    assert (ran.status, ran.err.count("\n"), fake.requests) == (2, 1, [])
    assert words in ran.err


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_resume_after_a_kill_asks_only_for_what_is_missing(score, suite, fake, sent):
    answer = fake.reply
    fake.reply = lambda body: Reply(answer(body), hold=len(fake.chats) == 14 and threading.Event())
    with spawn("harness.py", str(suite), "--host", fake.url, *TWO) as process:
        until(lambda: len(fake.chats) == 14)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
    (left,) = saved()
    assert "7 answers still to ask" in score("--show", left).out
    ran = score("--resume", left, "--json")
    assert (ran.status, len(fake.chats), len(saved())) == (0, 21, 1)
    assert counts(ran.json) == [("tiny:1b", 7, 10, 0, 0), ("mid:3b", 8, 10, 0, 0)]


def test_a_dead_server_stops_the_run_loudly_and_it_resumes_elsewhere(
    score, suite, fake, capsys, monkeypatch
):
    monkeypatch.setenv("LLM_BENCH_PATIENCE", "0.2")
    answer = fake.reply
    fake.reply = lambda body: fake.stop() or "" if len(fake.chats) == 4 else answer(body)
    ran = score(suite, *TWO, "--json")
    assert (ran.status, ran.json["status"]) == (3, "failed")
    assert [s["outcome"] for s in ran.json["scores"]] == ["pass"] * 3 + ["unscored"]
    assert ran.json["comparisons"][0]["winner"] is None and fake.url in ran.err.splitlines()[-1]
    with FakeOllama(version="0.33.0") as revived:
        revived.reply = answer
        ran = program(harness.main, capsys)("--host", revived.url, "--resume", *saved(), "--json")
    assert (ran.status, len(revived.chats), ran.json["error"]) == (0, 17, None)
    assert "resumed on ollama 0.33.0 at" in ran.err


def test_a_server_that_cuts_every_call_counts_as_dead(score, suite, fake, monkeypatch):
    monkeypatch.setenv("LLM_BENCH_PATIENCE", "0.2")
    fake.reply = lambda body: Reply("a b", ending="cut")
    ran = score(suite, *TWO, "--json")
    assert (ran.status, len(ran.json["scores"])) == (3, 1)


def test_a_full_disk_stops_the_run_and_keeps_what_was_written(score, suite, fake, monkeypatch):
    def fsync(descriptor):
        if len(fake.chats) >= 5:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("local_llm_bench.records.store.SYNC_EVERY", -1)
        patch.setattr("os.fsync", fsync)
        ran = score(suite, *TWO)
    assert (ran.status, len(fake.chats)) == (2, 5)
    assert "No space left" in ran.err and "Saved" not in ran.err
    assert score("--resume", *saved()).status == 0
    assert len(fake.chats) == 20


def test_resume_redoes_cut_cases_only_with_more_room(score, suite, fake):
    fake.reply = lambda body: "so " * (20 * (number_in(body) < 3)) + f"{2 * number_in(body)}"
    score(suite, "--chain", "tiny:1b", "--max-tokens", 10)
    assert counts(score("--resume", *saved(), "--json").json) == [("tiny:1b", 8, 10, 2, 0)]
    assert "not lowered" in score("--resume", *saved(), "--max-tokens", 5).err
    assert len(fake.chats) == 10
    result = score("--resume", *saved(), "--max-tokens", 50, "--json").json
    assert (counts(result), len(fake.chats)) == ([("tiny:1b", 10, 10, 0, 0)], 12)


def test_a_resume_that_is_killed_at_once_loses_nothing(score, suite, fake, monkeypatch):
    answer = fake.reply
    fake.reply = lambda body: Reply(status=500) if "moderator" in asked(body) else answer(body)
    score(suite, *TWO, "--mode", "debate", "--rounds", 1, "--ending", "moderator", "--limit", 2)
    before, fake.reply = len(fake.chats), answer

    def die(journal):
        journal.abandon()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "commit", die)
        patch.setattr(Journal, "finish", die)
        assert score("--resume", saved()[0]).status == 130
    assert score("--resume", saved()[0]).status == 0
    assert len(fake.chats) == before + 2


def test_resume_refuses_a_changed_model(score, suite, fake):
    score(suite, *TWO)
    fake.models = [FakeModel("tiny:1b", digest="f" * 64), FakeModel("mid:3b")]
    changed_model = score("--resume", *saved())
    assert changed_model.status == 2 and "tiny:1b has changed" in changed_model.err


@pytest.mark.parametrize("now", [json.dumps(doubling(11)), json.dumps(doubling(2)), "{torn"])
def test_resume_finishes_from_the_saved_cases_whatever_the_file_now_holds(score, suite, fake, now):
    answer = fake.reply
    fake.reply = lambda body: (
        Reply(status=500, error="no") if number_in(body) == 4 else answer(body)
    )
    begun = score(suite, *TWO, "--json").json
    suite.write_text(now)
    before, fake.reply = len(fake.chats), answer
    ran = score("--resume", *saved(), "--json")
    assert counts(ran.json) == [("tiny:1b", 7, 10, 0, 0), ("mid:3b", 8, 10, 0, 0)]
    assert (ran.status, len(fake.chats) - before) == (0, 2)
    assert (ran.json["cases"], ran.json["suite"]["hash"]) == (
        begun["cases"],
        begun["suite"]["hash"],
    )
    assert ("own saved cases" in ran.err) == (now != "{torn")


def test_rescore_writes_a_revision_that_lists_changes_and_calls_no_model(score, suite, fake):
    original = score(suite, *TWO, "--json").json
    cases = doubling(10)
    cases["cases"][9]["expect"] = {"number": 0}
    cases["cases"][8] = {"id": "q9", "prompt": "Another question", "expect": {"number": 0}}
    suite.write_text(json.dumps(cases))
    fake.stop()
    revised = score("--rescore", *saved(), "--json").json
    assert [(c["case"], c["was"], c["now"]) for c in revised["changes"]] == [
        ("q10", "fail", "pass")
    ] * 2
    assert (revised["revision"], revised["revision_of"]) == (2, original["id"])
    assert [json.loads(path.read_text()) for path in saved()] == [original, revised]


def test_compare_pairs_the_cases_that_two_results_share(score, suite, fake):
    score(suite, "--chain", "tiny:1b")
    fake.reply, fake.version = knowing(tiny=1), "0.33.0"
    score(suite, "--chain", "tiny:1b", "--limit", 8)
    ran = score("--compare", *saved(), "--json")
    (pair,) = ran.json["comparisons"]
    assert (pair["a_only"], pair["b_only"], pair["winner"]) == (6, 0, "A: tiny:1b")
    assert "8 cases that they share" in ran.err and "server version" in ran.err


def test_csv_keeps_formulas_as_text(score, suite, fake, tmp_path):
    fake.reply = lambda body: '=HYPERLINK("x"),\n"é"'
    score(suite, *TWO, "--limit", 1, "--csv", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert [row["answer"] for row in csv.DictReader(io.StringIO(text))] == [
        '\'=HYPERLINK("x"),\n"é"'
    ] * 2


def test_the_recorded_command_asks_the_same_again(score, suite, fake, capsys):
    flags = ["--mode", "debate", "--chain", "tiny:1b@0.5,mid:3b@default", "--moderator", "big:8b"]
    flags += ["--rounds", 0, "--self-vote", "--rule=-it's $HOME", "--limit", 2, "--seed", 7]
    result = score(suite, *flags, "--author", "A. Writer", "--json").json
    first = list(fake.chats)
    program(harness.main, capsys)(*shlex.split(result["command"])[2:])
    assert fake.chats == first * 2 and result["author"] == "A. Writer"


def test_no_home_folder_or_user_name_enters_a_result(score, fake, tmp_path, monkeypatch, capsys):
    home = tmp_path / "someone"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "mine.json").write_text(json.dumps(doubling(1)))
    fake.reply = lambda body: Reply(status=500, error=f"cannot read {home}/.ollama/blob")
    score(home / "mine.json", *TWO)
    reports = program(report.main, capsys)(*saved()).out.split()
    for path in [*saved(), *reports]:
        with open(path, encoding="utf-8") as file:
            assert "someone" not in file.read()
    (home / "mine.json").write_text(json.dumps(doubling(2)))
    assert "has changed" in score("--resume", *saved()).err


def test_csv_never_writes_over_a_file_of_questions(score, suite, fake, tmp_path):
    questions = tmp_path / "questions.csv"
    questions.write_text("prompt,expected\nWhat is 2+2?,4\n")
    assert (score("--csv", questions).status, fake.chats) == (2, [])
    exports = [score(suite, "--limit", 1, "--csv", tmp_path / "out.csv").status for _ in range(2)]
    assert exports == [0, 0] and "2+2" in questions.read_text()


@pytest.mark.parametrize(("name", "mode"), [("basics", "persona"), ("workflows", "blind")])
def test_a_mode_that_would_not_grade_what_a_suite_asks_is_refused(score, fake, name, mode):
    assert (score(name, "--mode", mode).status, fake.chats) == (2, [])


def test_the_scorecard_says_why_answers_went_unscored(score, suite, fake):
    fake.reply = lambda body: Reply(status=500, error="the runner crashed")
    assert "20 unscored: the runner crashed" in score(suite, *TWO).out


def test_resuming_without_consent_keeps_the_grades_of_code(score, fake):
    fake.reply = lambda body: "```python\npass\n```"
    score("coding", "--chain", "tiny:1b", "--limit", 1, "--allow-code")
    assert counts(score("--resume", *saved(), "--json").json) == [("tiny:1b", 0, 1, 0, 0)]


def test_rescore_follows_a_question_to_another_row(score, tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("prompt,expected\nWhat is twice 2?,5\n")
    score(table, "--chain", "tiny:1b")
    table.write_text("prompt,expected\nWhat is twice 1?,2\nWhat is twice 2?,4\n")
    assert [c["now"] for c in score("--rescore", *saved(), "--json").json["changes"]] == ["pass"]


def test_a_result_that_contradicts_itself_is_refused(score, suite):
    result = score(suite, *TWO, "--json").json
    saved()[0].write_text(json.dumps(result | {"setups": result["setups"][:1]}))
    assert "has lost the setup mid:3b" in score("--show", *saved()).err


def test_findings_in_words_are_never_shown_as_a_percentage(score, fake):
    fake.reply = lambda body: "I cannot draw."
    ran = score("city-plan", *TWO)
    assert (ran.status, "%" in ran.out) == (0, False) and "no SVG output" in ran.out
    assert "%" not in score("--leaderboard").out


def test_the_arena_rates_by_a_judges_votes(score, suite, fake):
    score(suite, *TWO)
    fake.reply = lambda body: "VOTE: A"
    ran = score("--arena", "--judge", "big:8b")
    assert (ran.status, len(fake.chats)) == (0, 22) and "big:8b" in ran.out
