"""What holds for every check. A new one is covered as soon as it exists."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks import form, registry
from local_llm_bench.checks.registry import every_check, grade, settled, validate
from local_llm_bench.reading.plain_text import LONGEST_ANSWER
from local_llm_bench.suites import shipped_suites
from tests.support.data import ROOT
from tests.support.fuzzing import assert_linear, soup

USED = [pair for suite in shipped_suites() for case in suite.cases for pair in case.expect.items()]
SPARE = [["A", "C"], True, 3, "a", ["yes", "no"], "1969-07-20", "3 PM", [{"max_words": 5}]]
SPARE += [{"right": "no", "labels": ["yes", "no", "Mars", "1"]}]
QUESTION = "Which?\nA. Mars\nB. Jupiter\nC. 81"


def examples(check):
    """The values that shipped suites give it, or else a spare one that it accepts."""
    values = [value for name, value in USED if name == check.name]
    for value in SPARE:
        with contextlib.suppress(InputError):
            check.validate(value)
            values.append(value)
    assert values, f"Use {check.name} in a shipped suite, or add a value for it to SPARE."
    return values


EXAMPLES = {check.name: examples(check) for check in every_check()}
each_check = pytest.mark.parametrize("name", EXAMPLES)

WORDS = r"""1 0 2.5 1/0 1e99 , . ? ! ( ) { } [ ] " : \ \boxed{ \frac{ $ % ^ - * ** ⟦ ² ٣ ½ e9 A B
(C) or not no yes one half hundred point five Answer: wait, so = İ ſix million | a July Mars total
Label: confidence ``` <svg> </svg> <p> </p> </think> null {"name": {"ended":"finished"}"""
PIECES = WORDS.split()
TEXTS = soup([*PIECES, *" " * 20, *"\n" * 4], most=25)


@given(TEXTS, TEXTS, st.integers(0, 200))
def test_any_text_gets_a_finding_with_a_reason(answer, question, turn):
    expect = {name: values[turn % len(values)] for name, values in EXAMPLES.items()}
    result = grade(expect, answer, question + QUESTION)
    assert [found.check for found in result.checks] == list(expect)
    assert all(found.reason for found in result.checks)
    assert all(0 <= score <= 1 for found in result.checks for score in found.metrics.values())


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | soup(PIECES, most=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(soup(PIECES, 2), inner, max_size=2),
    max_leaves=4,
)


def spoiled(value, junk, turn):
    """The value with one of its pieces, at some depth, replaced."""
    if not (isinstance(value, (dict, list)) and value and turn):
        return junk
    turn, place = divmod(turn, len(value) + 1)
    key = [*value][place - 1] if isinstance(value, dict) else place - 1
    copy = value.copy()
    copy[key] = spoiled(value[key], junk, turn)
    return copy


@given(VALUES, st.integers(0, 200), TEXTS)
def test_any_value_is_refused_in_one_line_or_can_be_graded_with(junk, turn, answer):
    for name, values in EXAMPLES.items():
        expect = {name: spoiled(values[turn % len(values)], junk, turn)}
        try:
            validate(expect)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert grade(expect, f"1 {answer}", QUESTION).reason


@each_check
@pytest.mark.parametrize("answer", ["", " \n", "<think>391", "<think>a</think>\n"])
def test_no_answer_passes_nothing(name, answer):
    assert grade({name: EXAMPLES[name][0]}, answer, "Well?").outcome == "fail"


RUNS = [*' \n1{[*_$²?A"\\', "<<", "\t-", "\\boxed{", "<svg ", "```\n"]
LOOPS = ["one 1,", "(A) or ", "answer: not 1 or ", "yes or no, wait, no ", "total:\n|a|\n1 May "]


@pytest.mark.parametrize("piece", RUNS + LOOPS)
def test_time_is_linear(piece):
    for name, values in EXAMPLES.items():
        assert_linear(
            lambda answer, expect={name: values[0]}: grade(expect, answer, QUESTION),
            lambda size: f"x {piece * (size // len(piece))} x",
            size=1000 if piece in RUNS else 500,
        )


PADDING = "Consider row 5 of the table. " * 700


@pytest.mark.parametrize(
    ("expect", "statement"),
    [
        ({"number": 391}, "The answer is 391."),
        ({"choice": "B"}, "The answer is B."),
        ({"first": ["yes", "no"]}, "The answer is yes."),
    ],
)
def test_a_long_answer_is_read_whole_or_left_unscored(expect, statement):
    assert grade(expect, f"{PADDING}{statement} {PADDING}", QUESTION).outcome == "pass"
    too_long = f"{statement} {'x' * LONGEST_ANSWER}"
    result = grade(expect, too_long, QUESTION)
    assert (result.outcome, settled(expect, too_long, QUESTION)) == ("unscored", None)
    assert "over 100,000 characters" in result.reason


def test_the_check_in_the_manual_takes_one_function(monkeypatch):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    names = dict(vars(form))
    exec(re.search(r"## Adding a check.*?```python\n(.*?)```", page, re.S)[1], names)
    monkeypatch.setattr(form, "max_lines", names["max_lines"], raising=False)
    monkeypatch.setattr(registry, "_find", registry._find.__wrapped__)  # past the cache
    assert examples(names["max_lines"]) == [3]
    assert [grade({"max_lines": 1}, text, "").outcome for text in ("a", "a\nb")] == ["pass", "fail"]


def test_the_registry_lists_every_module_that_holds_a_check():
    folder = ROOT / "local_llm_bench/checks"
    holders = {
        ".".join(path.relative_to(folder).with_suffix("").parts)
        for path in folder.rglob("*.py")
        if re.search(r"^@check\(", path.read_text("utf-8"), re.MULTILINE)
    }
    assert holders == set(registry.MODULES)
