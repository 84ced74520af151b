"""A suite of labels, from the models' answers to the scorecard."""

import json
import re

import pytest

import harness
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, program

MOOD = ["negative", "neutral", "positive"]
ROWS = ["positive"] * 20 + ["negative"] * 12 + ["neutral"] * 8


@pytest.fixture
def run(fake, capsys, tmp_path):
    def scored(rows, *flags):
        labels = sorted(set(rows))
        cases = [
            {"prompt": f"Text {n} {right}", "expect": {"label": {"right": right, "labels": labels}}}
            for n, right in enumerate(rows)
        ]
        (tmp_path / "labels.json").write_text(json.dumps({"cases": cases}))
        return program(harness.main, capsys)(tmp_path / "labels.json", "--host", fake.url, *flags)

    return scored


def test_the_model_that_is_right_wins_over_those_that_mention_the_label(run, fake):
    def reply(body):
        right = asked(body).split()[-1]
        return {
            "tiny:1b": "positive, negative, neutral",
            "mid:3b": f"It is {MOOD[MOOD.index(right) - 1]}. Some would call it {right}.",
            "big:8b": f"{right.title()}. None of {', '.join(sorted({*MOOD} - {right}))} fits.",
        }[body["model"]]

    fake.reply = reply
    ran = run(ROWS, "--chain", "tiny:1b,mid:3b,big:8b", "--json")
    lists, wrong, right = ran.json["summary"]
    assert [line["passed"] for line in (lists, wrong, right)] == [0, 0, 40]
    assert lists["confusion"] == {"positive": {"": 20}, "negative": {"": 12}, "neutral": {"": 8}}
    assert wrong["confusion"]["positive"] == {"neutral": 20}
    assert right["confusion"]["neutral"] == {"neutral": 8}
    shown = " ".join(ran.err.split())
    assert '"positive", would score 50%' in shown
    assert "No better than that: tiny:1b, mid:3b." in shown
    assert (
        re.search(r"✗\?? neutral", shown) and "Recall by label" in shown and "(no label)" in shown
    )


@pytest.mark.parametrize("is_right", [True, False])
def test_the_recommendation_says_when_its_pick_is_no_better_than_guessing(run, fake, is_right):
    fake.reply = lambda body: asked(body).split()[-1] if is_right else "positive"
    ran = run(ROWS, "--chain", "tiny:1b,mid:3b")
    assert ("did no better than always guessing" in " ".join(ran.out.split())) != is_right


def test_a_cut_answer_has_no_label_and_a_failed_call_is_left_out(run, fake):
    replies = {"a": Reply("a", ending="length"), "b": Reply("", status=500), "c": "c"}
    fake.reply = lambda body: replies[asked(body)[-1]]
    (line,) = run(["a", "b", "c"], "--chain", "tiny:1b", "--json").json["summary"]
    assert line["confusion"] == {"a": {"": 1}, "c": {"c": 1}}


def test_with_many_labels_only_the_mistakes_are_listed(run, fake):
    fake.reply = lambda body: asked(body).split()[-1].replace("intent_29", "intent_3")
    out = run([f"intent_{n}" for n in range(30)] * 2, "--chain", "tiny:1b").out
    matrix = out.partition("Confusion matrix")[2]
    assert "intent_3 ×2" in matrix and "intent_7" not in matrix
