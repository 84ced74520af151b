"""The user's grades and keys: one revision, marked everywhere, and never lost."""

import csv
import io
import json

import pytest

import harness
from local_llm_bench.base.errors import InputError
from local_llm_bench.harness.keys import key_text, with_key
from local_llm_bench.records.case import Case
from local_llm_bench.scorecard.export import is_our_heading
from tests.support.fake_ollama import Reply
from tests.support.programs import program, runs_folder, serving
from tests.support.unsure import CHAIN, capitals, doubt_every_perhaps, write_capitals


@pytest.fixture
def run(fake, capsys, monkeypatch):
    doubt_every_perhaps(monkeypatch)
    fake.reply = capitals
    return program(harness.main, capsys, "--host", fake.url)


@pytest.fixture
def web(fake):
    with serving(fake.url) as client:
        yield client


@pytest.fixture
def original(run, tmp_path):
    return run(write_capitals(tmp_path), "--chain", ",".join(CHAIN), "--json").json


def waiting(web, result_id):
    return web.get(f"/api/harness/{result_id}/review").json["answers"]


def decide(web, result_id, **decision):
    answer = web.post(f"/api/harness/{result_id}/review", decision)
    assert answer.status == 200, answer.json
    return answer.json["id"]


def sitting(web, result_id):
    """Pass the paraphrase, and correct the key for Chile."""
    paraphrase = waiting(web, result_id)[0]["answer"]
    revision = decide(web, result_id, case="Australia", grades={paraphrase: "pass"})
    assert decide(web, revision, case="Chile", key="Santiago", amend=True) == revision
    return revision


def passes(result):
    return [line["passed"] for line in result["summary"]]


def test_unsure_answers_come_once_each_and_without_names(web, original):
    assert [line["unsure"] for line in original["summary"]] == [1, 2, 1]
    answers = waiting(web, original["id"])
    assert [answer["case"] for answer in answers] == ["Australia", "Peru", "Peru"]
    assert "given 2 times" in json.dumps(answers[0])
    assert not any(name in json.dumps(answers) for name in CHAIN)


def test_a_sitting_makes_one_revision_and_asks_no_model(web, original, fake):
    path = runs_folder() / "harness" / f"{original['id']}.json"
    before, chats = path.read_bytes(), len(fake.chats)
    revised = web.get(f"/api/harness/{sitting(web, original['id'])}").json
    assert (passes(original), passes(revised)) == ([1, 1, 2], [3, 3, 1])
    assert (revised["revision"], revised["revision_of"]) == (2, original["id"])
    assert len(revised["changes"]) == 5 and len(list(path.parent.iterdir())) == 2
    assert [(s["unsure"], s["by_user"]) for s in revised["summary"]] == [(0, 1), (1, 1), (1, 0)]
    assert (path.read_bytes(), len(fake.chats)) == (before, chats)


def test_it_is_marked_as_the_users_everywhere(web, run, original):
    revision = sitting(web, original["id"])
    rows = list(csv.DictReader(io.StringIO(run("--show", revision, "--csv").out)))
    columns = ("expected", "sure", "graded_by", "key_corrected_by")
    assert [tuple(row[name] for name in columns) for row in rows[3:6]] == [
        ("Canberra", "true", "user", ""),
        ("Lima", "false", "checks", ""),
        ("Santiago", "true", "checks", "user"),
    ]
    shown = run("--show", revision).out
    assert "✓*" in shown and "✓?" in shown and "The user corrected 1 key: Chile." in shown
    report = web.get(f"/api/harness/{revision}/report.md").body.decode()
    assert "graded by the user" in report and "The suite had: Valparaiso" in report
    board = run("--leaderboard").out
    assert board.count("1 graded by the user") == 2 and "1 key corrected by the user" in board


def test_it_survives_rescoring_until_the_suite_has_a_new_key(web, run, original, tmp_path):
    again = run("--rescore", sitting(web, original["id"]), "--json").json
    assert (passes(again), again["changes"], len(again["user_keys"])) == ([3, 3, 1], [], 1)
    write_capitals(tmp_path, Chile="Arica")
    last = run("--rescore", again["id"], "--json").json
    assert (passes(last), last["user_keys"]) == ([2, 2, 1], [])


def test_it_survives_resuming_and_covers_the_same_answer_given_later(web, run, fake, tmp_path):
    fake.reply = lambda b: Reply(status=500, error="no") if b["model"] == "mid:3b" else capitals(b)
    begun = run(write_capitals(tmp_path), "--chain", ",".join(CHAIN), "--json").json
    revision = sitting(web, begun["id"])
    fake.reply = capitals
    ran = run("--resume", revision, "--json")
    assert (ran.status, passes(ran.json)) == (0, [3, 3, 1])


def test_decisions_can_be_taken_back(web, original):
    paraphrase = waiting(web, original["id"])[0]["answer"]
    revision = sitting(web, original["id"])
    decide(web, revision, case="Australia", grades={paraphrase: None}, amend=True)
    decide(web, revision, case="Chile", key="Valparaiso", amend=True)
    revised = web.get(f"/api/harness/{revision}").json
    assert (revised["scores"], revised["cases"]) == (original["scores"], original["cases"])
    assert revised["changes"] == revised["user_keys"] == revised["user_grades"] == []


@pytest.mark.parametrize(
    ("decision", "status"),
    [
        ({"case": "Chile", "key": "Santiago", "amend": True}, 400),
        ({"case": "Chile", "key": " "}, 400),
        ({"case": "Chile"}, 400),
        ({"case": "Chile", "grades": {"nothing": "pass"}}, 404),
        ({"case": "Mars", "key": "None"}, 404),
    ],
)
def test_a_bad_decision_saves_nothing(web, original, decision, status):
    assert web.post(f"/api/harness/{original['id']}/review", decision).status == status
    assert len(list((runs_folder() / "harness").iterdir())) == 1


LABELS = ["ham", "spam"]


@pytest.mark.parametrize(
    ("expect", "shown", "typed", "corrected"),
    [
        ({"number": 4}, "4", "1,250.5", {"number": 1250.5}),
        ({"equals": "abc"}, "abc", "12", {"equals": "12"}),
        ({"first": ["cat", "dog"]}, "cat", "Dog", {"first": ["dog", "cat"]}),
        (
            {"contains": ["NYC", "Gotham"]},
            "NYC | Gotham",
            "Rome | Roma",
            {"contains": ["Rome", "Roma"]},
        ),
        (
            {"label": {"right": "ham", "labels": LABELS}},
            "ham",
            "Spam",
            {"label": {"right": "spam", "labels": LABELS}},
        ),
        (
            {"fields": {"n:number": 1}},
            '{"n:number": 1}',
            '{"n:number": 2}',
            {"fields": {"n:number": 2}},
        ),
        (
            {"number": 4, "equals": "4"},
            '{"number": 4, "equals": "4"}',
            '{"number": 5}',
            {"number": 5},
        ),
    ],
)
def test_a_key_is_corrected_in_the_form_that_it_is_shown_in(expect, shown, typed, corrected):
    case = Case("1", "Which?", expect)
    assert (key_text(case), with_key(case, typed).expect) == (shown, corrected)
    assert with_key(case, shown).expect == expect


def test_a_key_outside_the_labels_is_refused():
    with pytest.raises(InputError, match="the labels are ham, spam"):
        with_key(Case("1", "Which?", {"label": {"right": "ham", "labels": LABELS}}), "eggs")


def test_an_export_from_before_the_expected_column_is_still_ours():
    assert is_our_heading("setup,case,repeat,outcome,extracted,reason,seconds,tokens,prompt,answer")
