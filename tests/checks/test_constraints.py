"""Checks of length, layout and wording, and their agreement with IFEval's checker."""

import pytest

from benchmarks import ifeval
from local_llm_bench.base.errors import InputError
from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.suites import load_suite
from tests.support.data import shared_data
from tests.support.fuzzing import assert_linear

PROMPT = "Write a short note to a customer about their late refund."
SHORT = {"max_words": 2}

CASES = [
    ({"count": {"words": [2, 3]}}, ["don't go", "- a\n- well-known b"], ["a", "a b c d"]),
    ({"count": {"characters": [3, None]}}, ["a b"], [" é! "]),
    ({"count": {"lines": 2}}, ["a\r\n\r\nb", "```csv\na\nb\n```"], ["a\n---", "a\nb\nc"]),
    ({"count": {"paragraphs": 2}}, ["a\nb\n \nc", "a\n\n***\n\nb"], ["a\nb", "# T\n\na\n\nb"]),
    ({"count": {"bullets": 2}}, ["Hi\n* a\n  • b"], ["**a**\n- b", "- a\n* * *", "-1\n-2"]),
    (
        {"count": {"steps": 2, "bullets": 0}},
        ["1) a\n**2.** b"],
        ["1. a\n2.5 kg", "1. a\n2. b\n- c"],
    ),
    ({"count": {"placeholders": 1}}, ["Dear [first name]"], ["[a](b.html)", "[]", "[a][b]"]),
    ({"times": {"ha": 2}}, ["Ha ha", "**ha**, <<Há>>"], ["ha hat", "ha ha ha"]),
    ({"times": {"thank you": 1, ",": 0}}, ["Thank\nyou"], ["Thank you, Al", "thank your cat"]),
    ({"times": {"[NAME]": 1}}, ["Hi [NAME]"], ["Hi name"]),
    ({"letter_case": "lower"}, ["straße 1"], ["so É", "123", "你好"]),
    ({"letter_case": "upper"}, ["A"], ["CDs", "!"]),
    ({"starts_with": "Good news"}, ['**"good news!"**', "1. Good news\n2. a"], ["Good newsy", "!"]),
    ({"ends_with": "Thank you."}, ["So, *thank you*!"], ["Thank you. Al", "nothank you"]),
    ({"in_order": ["Al", "Bo"]}, ["also al, bo, al"], ["Bo, Al, Bo", "Al", "Bo"]),
    ({"within": {"each bullet": SHORT}}, ["a b c\n- a b"], ["- a\n- a b c", "no bullets"]),
    ({"within": {"line 2": SHORT}}, ["a b c\na\na b c"], ["a", "a\na b c"]),
    ({"within": {"last sentence": SHORT}}, ["It is late. Go."], ["Go. It is late."]),
    (
        {"about": ["refund", ["late", "delay"]]},
        ["Refunds are delayed.", "Their late refund"],
        ["Your refund is here.", "Refund the plate.", f"Sure! *{PROMPT.upper()}* Here it is."],
    ),
]


@pytest.mark.parametrize(("expect", "good", "bad"), CASES)
def test_verdicts(expect, good, bad):
    validate(expect)
    outcomes = {answer: grade(expect, answer, PROMPT).outcome for answer in good + bad}
    assert outcomes == dict.fromkeys(good, "pass") | dict.fromkeys(bad, "fail")


def test_the_reason_names_the_place_and_the_amount():
    expect = {"within": {"each line": {"count": {"words": [1, 2]}}}}
    assert grade(expect, "a\na b c", PROMPT).reason == "line 2: words: 3, not 1 to 2"


def test_a_check_that_cannot_run_on_one_piece_does_not_hide_a_failure_in_another(monkeypatch):
    def runaway(*_):
        raise safe_regex.PatternError("too slow")

    monkeypatch.setattr(safe_regex, "find", runaway)
    expect = {"within": {"each line": {"regex": "a", **SHORT}}}
    assert grade(expect, "a\na", PROMPT).outcome == "unscored"
    assert grade(expect, "a\na b c", PROMPT).outcome == "fail"


@pytest.mark.parametrize(
    "expect",
    [
        *({"count": {"words": bad}} for bad in (True, -1, "3", [3, 2], [1], [0, None], [None, 2])),
        {"count": {"word": 3}},
        {"count": {}},
        {"times": {"": 1}},
        {"letter_case": ["lower"]},
        {"starts_with": "##"},
        {"in_order": ["a"]},
        *({"within": {place: SHORT}} for place in ("line 0", "each page", "line", "each lines")),
        {"within": {"each line": {}}},
        {"within": {"each line": {"max_words": 0}}},
        {"about": "refund"},
        {"about": [[]]},
    ],
)
def test_bad_values_are_refused(expect):
    with pytest.raises(InputError):
        validate(expect)


@pytest.mark.parametrize("piece", ["[", "- ", "ha ", "1. "])
def test_a_model_stuck_in_a_loop_is_graded_in_linear_time(piece):
    expect = {"all": [expect for expect, _, _ in CASES]}
    assert_linear(lambda answer: grade(expect, answer, PROMPT), lambda n: piece * n, size=500)


def test_no_answer_in_the_suite_passes_another_case():
    cases = load_suite("instructions").cases
    assert len(cases) == 60
    assert [
        (case.id, other.id)
        for case in cases
        for other in cases
        if other is not case and grade(case.expect, other.reference, case.prompt).outcome != "fail"
    ] == []


def test_agreement_with_ifeval():
    groups = ifeval.measure(shared_data("ifeval"))
    missed = {kind: sum(v.ours != v.theirs for v in group) for kind, group in groups.items()}
    explained = {
        "english_capital": 3,
        "english_lowercase": 2,
        "existence": 2,
        "frequency": 3,
        "nth_paragraph_first_word": 1,
        "number_sentences": 2,
        "number_words": 2,
    }
    assert sum(map(len, groups.values())) == 476
    assert {kind: count for kind, count in missed.items() if count > explained.get(kind, 0)} == {}
