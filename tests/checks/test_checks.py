import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import (
    combine,
    every_check,
    grade,
    has_settled_form,
    settled,
    validate,
)
from local_llm_bench.records.case import Checked
from tests.support.data import ROOT

OPTIONS = "Which?\nA. Mars\nB. Jupiter\nC. 81"


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"numbr": 1}, "Did you mean number?"),
        ({"qqq": 1}, "admits_unknown, all, any, "),
        ([], "object of checks"),
        ({"number": True}, "needs a number"),
        ({"number": "12 or 13"}, "needs a number"),
        ({"number": "1/0"}, "needs a number"),
        ({"number": float("nan")}, "needs a number"),
        ({"date": "07/04/1776"}, "one way only"),
        ({"date": "1969"}, "one way only"),
        ({"choice": "AB"}, "one letter"),
        ({"contains": []}, "a phrase"),
        ({"contains": ["a", 1]}, "a phrase"),
        ({"contains": " "}, "a phrase"),
        ({"first": ["a", "A"]}, "two different"),
        ({"max_words": 0}, "above 0"),
        ({"sentences": "2"}, "above 0"),
        ({"no_letter": "ee"}, "one letter"),
        ({"decoded": "..."}, "the message"),
        ({"admits_unknown": False}, "true"),
        ({"regex": "("}, "not a valid regex"),
        ({"regex": "a{99999999999999999999}"}, "not a valid regex"),
        ({"any": []}, "a list of checks"),
        ({"all": [{}]}, "a list of checks"),
        ({"all": [{"any": [{"numbr": 1}]}]}, "Did you mean number?"),
    ],
)
def test_a_bad_check_is_explained(expect, message):
    with pytest.raises(InputError) as raised:
        validate(expect)
    assert message in str(raised.value)


def test_nesting_is_limited():
    expect = {"number": 1}
    for _ in range(2000):
        expect = {"all": [expect]}
    with pytest.raises(InputError, match="nested"):
        validate(expect)


@pytest.mark.parametrize(
    ("key", "answer"),
    [("1,234", "1234"), ("$4.50", "4.5"), ("25%", "0.25"), ("−3", "-3"), (1e21, f"{10**21}")],
)
def test_a_key_may_be_written_as_people_write_numbers(key, answer):
    validate({"number": key})
    assert grade({"number": key}, answer, "").outcome == "pass"


def test_a_float_key_forgives_its_own_rounding_error():
    assert grade({"number": 0.1 + 0.2}, "0.3", "").outcome == "pass"


def test_every_check_reports_and_the_failure_leads():
    result = grade({"max_words": 9, "number": 391}, "It is 381.", "17 times 23?")
    assert (result.outcome, result.extracted) == ("fail", "381")
    assert result.reason == "settles on 381, not 391"
    assert [(c.check, c.passed, c.extracted) for c in result.checks] == [
        ("max_words", True, "3"),
        ("number", False, "381"),
    ]


@pytest.mark.parametrize(
    ("findings", "outcome"),
    [([True, None], "unscored"), ([None, False], "fail"), ([True], "pass"), ([], "unscored")],
)
def test_a_check_that_cannot_run_is_never_a_verdict(findings, outcome):
    assert combine([Checked("c", passed, None, "") for passed in findings]).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "both", "either"),
    [("Red and blue.", "pass", "pass"), ("Blue.", "fail", "pass"), ("Green.", "fail", "fail")],
)
def test_all_and_any(answer, both, either):
    colours = [{"contains": "red"}, {"contains": "blue"}]
    assert grade({"all": colours}, answer, "").outcome == both
    assert grade({"any": colours}, answer, "").outcome == either


@pytest.mark.parametrize(
    ("expects", "answer", "vote"),
    [
        (({"number": 1}, {"number": 1200}), "It's $1,200.00", "1200"),
        (({"number": 1}, {"number": 0.5}), "<think>1</think>one half", "0.5"),
        (({"number": 1}, {"number": 2}), "1 or 2", None),
        (({"choice": "A"}, {"choice": "B"}), "jupiter", "B"),
        (({"first": ["yes", "no"]}, {"first": ["no", "yes"]}), "NO, never.", "no"),
        (({"max_words": 3},), "3", None),
    ],
)
def test_a_vote_does_not_depend_on_the_key(expects, answer, vote):
    assert {settled(expect, answer, OPTIONS) for expect in expects} == {vote}


def test_only_numbers_dates_and_options_can_be_voted_on():
    voted = {check.name for check in every_check() if has_settled_form({check.name: []})}
    assert voted == {"date", "number", "choice", "first", "label", "time", "choices"}


@given(st.integers(-(10**30), 10**30), st.sampled_from(["{}", "So it has {:,}.", r"\boxed{{{}}}"]))
def test_a_whole_number_passes_only_itself(number, form):
    outcomes = [grade({"number": number + d}, form.format(number), "").outcome for d in (-1, 0, 1)]
    assert outcomes == ["fail", "pass", "fail"]


@pytest.mark.parametrize("answer", ["-7", "Answer: **12**.", "6 x 2 = 12", "36 divided by 6 is 6."])
def test_the_shortcut_for_plain_replies_agrees_with_the_full_reading(answer):
    votes = {settled({"number": 1}, text, "") for text in (answer, answer + "\n\nThanks!")}
    assert len(votes) == 1 and None not in votes


@pytest.mark.parametrize(
    ("key", "answer", "outcome"),
    [
        ("1969-07-20", "It landed on **July 20th, 1969**, at 20:17.", "pass"),
        ("20 July 1969", "1969-07-20", "pass"),
        ("1969-07-20", "20/07/1969", "pass"),
        ("1969-07-20", "On the 20th of Jul. 1969.", "pass"),
        ("14 March", "March 14, 1879", "pass"),
        *(
            ("1969-07-20", answer, "pass")
            for answer in (
                "At 20:17 July 20, 1969",
                "Apollo 11 July 20, 1969",
                "July 20th of 1969",
                "July 20,1969",
                "20. July 1969",
                "1969 July 20",
                "1969-07-20T20:17:40Z",
                "On the twentieth of July, 1969.",
                "20-Jul-69",
                "7/20/69",
                "In 1969, on July 20.",
                "It launched July 16, 1969 and landed on July 20.",
            )
        ),
        ("1776-07-04", "the Fourth of July, 1776", "pass"),
        ("1945-05-08", "8-May-45", "pass"),
        ("1945-05-21", "May twenty first, 1945", "pass"),
        ("1945-05-01", "the twenty-first of May 1945", "fail"),
        ("14 May", "Apollo 14 may have landed in February.", "fail"),
        ("11 July", "Apollo 11 July 20, 1969", "fail"),
        ("1969-07-20", "July 21, 1969", "fail"),
        ("1969-07-20", "July 20, 1970", "fail"),
        ("1969-07-20", "July 20", "fail"),
        ("1969-07-20", "Not July 20, 1969, but July 21.", "fail"),
        ("1969-07-20", "Either July 20, 1969 or July 21, 1969.", "fail"),
        ("1776-07-04", "07/04/1776", "unscored"),
        ("1776-07-04", "07/05/1776", "fail"),
    ],
)
def test_a_date_in_any_spelling(key, answer, outcome):
    validate({"date": key})
    assert grade({"date": key}, answer, "When was it?").outcome == outcome


def test_importing_the_package_loads_no_reader():
    code = "import sys, local_llm_bench.checks.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert "checks.registry" in loaded and "reading.number" not in loaded


@pytest.mark.parametrize("label", ["Speaker 1:", "Speaker 1, round 2:"])
def test_a_speakers_number_is_no_answer(label):
    assert grade({"number": 1}, f"{label}\nI agree.", "How many?").extracted is None
