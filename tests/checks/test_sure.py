"""Whether a grade is sure, when it is made of several findings."""

import pytest

from local_llm_bench.checks.parts import grade_case
from local_llm_bench.checks.registry import grade
from local_llm_bench.records.case import Case, Part

SURE_PASS, SURE_FAIL = {"regex": "Tolkien"}, {"regex": "Lewis"}
UNSURE_PASS, UNSURE_FAIL = {"contains": "J.R.R. Tolkien"}, {"contains": "a professor"}


@pytest.mark.parametrize(
    ("expect", "outcome", "sure"),
    [
        (SURE_PASS | UNSURE_PASS, "pass", False),
        (SURE_FAIL | UNSURE_PASS, "fail", True),
        (SURE_FAIL | UNSURE_FAIL, "fail", True),
        (SURE_PASS | UNSURE_FAIL, "fail", False),
        ({"all": [SURE_PASS, UNSURE_PASS]}, "pass", False),
        ({"any": [UNSURE_PASS, SURE_PASS]}, "pass", True),
        ({"any": [UNSURE_PASS, SURE_FAIL]}, "pass", False),
        ({"any": [UNSURE_FAIL, SURE_FAIL]}, "fail", False),
        ({"any": [SURE_FAIL, SURE_FAIL]}, "fail", True),
        ({"within": {"last line": UNSURE_PASS}}, "pass", False),
    ],
)
def test_a_grade_is_unsure_only_if_the_guess_decides_it(expect, outcome, sure):
    result = grade(expect, "Tolkien.", "Who wrote The Hobbit?")
    assert (result.outcome, result.sure) == (outcome, sure)


def test_an_unsure_part_makes_the_case_unsure():
    parts = [Part("hobbit", "Hobbit", UNSURE_PASS), Part("emma", "Emma", {"contains": "Austen"})]
    case = Case("authors", "Who wrote The Hobbit, and who wrote Emma?", parts=parts)
    result = grade_case(case, "The Hobbit: Tolkien\nEmma: Austen")
    assert (result.outcome, result.sure) == ("pass", False)
    assert [found.sure for found in result.checks] == [False, True]


@pytest.mark.parametrize(("key", "sure"), [(45, False), (15, False), (50, True)])
def test_a_guessed_number_matters_only_if_another_guess_would_change_the_grade(key, sure):
    answer, question = "The sale price is $45. You save $15.", "What is the sale price?"
    assert grade({"number": key}, answer, question).sure == sure
