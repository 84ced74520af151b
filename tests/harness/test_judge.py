import json

import pytest

import harness
from local_llm_bench.harness.judge import read_rating
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import asked, program, runs_folder

RUBRIC = {"clarity": "5 is plain", "warmth": "5 is kind"}


@pytest.fixture
def judge(fake, capsys, tmp_path):
    def run(opinion, *flags, **extra):
        cases = [
            {"prompt": f"Riddle {name}", "expect": {"number": 4}, "reference": "Four.", **extra}
            for name in "wxyz"
        ]
        (tmp_path / "suite.json").write_text(json.dumps({"cases": cases}))
        said = {"tiny:1b": "It is 5.", "mid:3b": "It is 4."}
        fake.max_loaded = 1
        fake.reply = lambda body: said.get(body["model"]) or opinion(asked(body))
        flags = flags or ("--chain", "tiny:1b,mid:3b", "--judge", "big:8b")
        return program(harness.main, capsys, "--host", fake.url, "--json")(
            tmp_path / "suite.json", *flags
        )

    return run


def fair(prompt):
    return "VOTE: B" if "A:\nIt is 5" in prompt else "VOTE: A" if "It is 5" in prompt else "VOTE: C"


def test_answers_meet_the_reference_in_both_orders_and_the_judge_loads_once(judge, fake):
    ran = judge(fair)
    picks = {(j["setup"], *j["picks"]) for j in ran.json["judgements"]}
    assert picks == {("tiny:1b", "reference", "reference"), ("mid:3b", "tie", "tie")}
    assert (ran.status, fake.loads) == (0, ["tiny:1b", "mid:3b", "big:8b"])
    assert "in 0 of 8 pairs" in ran.err and "agrees with code on 8 of 8" in ran.err
    assert not any(":1b" in asked(chat) for chat in fake.chats)


def test_a_judge_that_follows_the_order_is_shown_up_and_changes_no_score(judge):
    ran = judge(lambda prompt: "VOTE: A")
    assert "in 8 of 8 pairs" in ran.err and "agrees with code" not in ran.err
    assert [line["passed"] for line in ran.json["summary"]] == [0, 4]


def test_a_rubric_is_rated_a_dimension_at_a_time_and_never_shown_to_contestants(judge, fake):
    ran = judge(lambda prompt: "SCORE: 5", rubric=RUBRIC)
    assert ran.json["judgements"][0]["ratings"] == {"clarity": 5, "warmth": 5}
    shown = {(c["model"], sum(text in asked(c) for text in RUBRIC.values())) for c in fake.chats}
    assert shown == {("tiny:1b", 0), ("mid:3b", 0), ("big:8b", 1)}
    assert "gave everything the same score (5)" in ran.err


def test_without_a_judge_the_scorecard_says_what_it_left_out(judge, fake):
    ran = judge(fair, "--chain", "tiny:1b", rubric=RUBRIC)
    assert "cannot grade the rubrics of 4 cases" in ran.err and fake.loads == ["tiny:1b"]


def test_a_model_never_judges_itself_under_any_name(judge, fake):
    fake.models.append(FakeModel("alias:1", digest=fake.models[0].listing()["digest"]))
    assert "never judges itself" in judge(fair, "--chain", "tiny:1b", "--judge", "alias:1").err
    ran = judge(fair, "--chain", "tiny:1b,mid:3b", "--judge", "alias:1")
    assert {judgement["setup"] for judgement in ran.json["judgements"]} == {"mid:3b"}


def test_a_judges_failure_is_no_opinion_and_resume_asks_again(judge, fake, capsys):
    ran = judge(lambda prompt: Reply(status=500))
    assert (ran.status, ran.json["judgements"]) == (1, [])
    fake.reply = lambda body: fair(asked(body))
    fake.requests.clear()
    (saved,) = (runs_folder() / "harness").iterdir()
    ran = program(harness.main, capsys)("--host", fake.url, "--resume", saved, "--json")
    assert (ran.status, len(ran.json["judgements"]), len(fake.chats)) == (0, 8, 16)


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("SCORE: 4", 4),
        ("Sure.\n**Score:** 2/5, because it lists 3 things", 2),
        ("3", 3),
        ("I would rate it a 4 out of 5.", 4),
        ("Score (1-5): 2", 2),
        ("SCORE: 1 (worst) to 5 (best)", None),
        ("SCORE: 4/10", None),
        ("SCORE: 3 or 4", None),
        ("SCORE: 3.5", None),
        ("SCORE: 2\nSCORE: 5", None),
        ("SCORE: 9", None),
        ('"SCORE:" 4: recommends buying, considering long-term benefits', 4),  # from smollm2:360m
        ("1. It is clear.\n2. It is kind.", None),
    ],
)
def test_a_rating_is_read_or_left_unread(reply, rating):
    assert read_rating(reply) == rating
