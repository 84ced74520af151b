"""The checks against labelled real answers, and against a megabyte of hostile text."""

import time

import pytest

from benchmarks.graders import measure
from local_llm_bench.scoring.checks import grade
from local_llm_bench.scoring.parts import grade_case
from tests.data import shared_data
from tests.scoring.test_checks import EVERY_CHECK, OPTIONS
from tests.scoring.test_parts import CASE


def test_agreement_with_labelled_answers():
    shared_data("answers-tricky.jsonl")
    groups = measure(shared_data("answers-public.jsonl").parent)
    targets = {"number": 0.985, "number: evouna": 0.93, "choice": 0.98, "tricky": 0.95}
    for name, target in targets.items():
        agreed = sum(verdict.label == verdict.passed for verdict in groups[name])
        assert agreed / len(groups[name]) >= target, name


def test_a_hostile_megabyte_is_graded_promptly():
    units = ["1", "1,", " ", "\n", "\\boxed{", "{", "*", "_", "[", "<<", "$", "²", "?", "A", "\t-"]
    # Runs this long would take minutes if any pattern were quadratic.
    answer = "x".join(unit * (70_000 // len(unit)) for unit in units)
    repeats = ("all", "any", "question_at", "not_contains")  # these share the others' readers
    checks = {name: value for name, value in EVERY_CHECK.items() if name not in repeats}
    started = time.process_time()
    assert grade(checks, answer, OPTIONS).outcome == "fail"
    assert time.process_time() - started < 15


@pytest.mark.parametrize(
    "unit", ["1 ", "one ", "(A) ", "answer is 1 or ", "yes or no ", "wait, no ", "apple 1, pear "]
)
def test_a_model_that_loops_is_graded_promptly(unit):
    answer = unit * (1_000_000 // len(unit))
    checks = {name: EVERY_CHECK[name] for name in ("number", "choice", "first", "admits_unknown")}
    started = time.process_time()
    assert grade(checks, answer, OPTIONS).outcome == grade_case(CASE, answer).outcome == "fail"
    assert time.process_time() - started < 10
