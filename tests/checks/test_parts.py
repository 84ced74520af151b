from functools import partial

import pytest
from hypothesis import given

from local_llm_bench.checks import parts
from local_llm_bench.checks.parts import grade_case, grade_part, grade_total, mentions
from local_llm_bench.records.case import Case, Part
from tests.support.fuzzing import assert_linear, soup

QUESTION = "Find the cost of 3 apples at $4, of 5 pears at $6 and of 7 plums at $2, and the total."
PARTS = [
    Part("apples", "apple", {"number": 12}),
    Part("pears", "pear", {"number": 30}),
    Part("plums", "plum", {"number": 14}),
]
CASE = Case("fruit", QUESTION, parts=PARTS, total=56)
LAYOUTS = [
    "Apples: {a}\nPears: {b}\nPlums: {c}\nTotal: {t}",
    "apples {a}\npears {b}\nplums {c}\ntotal {t}",
    "1. **Apples**: 3 × 4 = {a}\n2. **Pears**: 5 × 6 = {b}\n3. **Plums**: 7 × 2 = {c}\n\nSum: {t}",
    "| Item | Cost |\n|---|---|\n| Apples | {a} |\n| Pears | {b} |\n| Plums | {c} |"
    "\n| Total | {t} |",
    "| Item | Count | Price | Cost |\n|-|-|-|-|\n| Apples | 3 | 4 | {a} |"
    "\n| Pears | 5 | 6 | {b} |\n"
    "| Plums | 7 | 2 | {c} |\n\nThe total is {t}.",
    "| Apples | Pears | Plums | Total |\n|-|-|-|-|\n| {a} | {b} | {c} | {t} |",
    "## Apples\nThere are 3.\n\nThey cost {a}.\n## Pears\n5 × 6 = {b}\n## Plums\n{c}"
    "\n## Total\n{t}",
    "Apples cost ${a}, pears cost ${b} and plums cost ${c}, for a total of ${t}.",
    "It is ${a} for apples, ${b} for pears, and ${c} for plums. Altogether that is ${t}.",
    "Apples, pears and plums cost {a}, {b} and {c} respectively. The total is {t}.",
    "The total is ${t}. Apples are ${a}. Pears are ${b}. Plums are ${c}.",
    "The total for apples is {a}. The total for pears is {b}. The total for plums is {c}.\n"
    "The total for apples, pears and plums is {t}.",
    "Total: {t}\nTotal for apples: {a}\nTotal for pears: {b}\nTotal for plums: {c}",
    "I'll price apples, pears and plums.\nApples: {a}\nPears: {b}\nPlums: {c}"
    "\n{a} + {b} + {c} = {t}",
    "Apples: {a}\nPears: {b}\nPlums: {c}\n\nThe final answer is {t}.",
    '{{"apples": {a}, "pears": {b}, "plums": {c}, "total": {t}}}',
    "1. {a}\n2. {b}\n3. {c}\nTotal: {t}",
    "Apples: {a}\nPears: {b}\nPlums: {c}\n- The total is {t}.\n- On average a fruit is 3.73.\n"
    "- Each kind has at least 3 pieces.",
    "<think>Apples: 99</think>Plums: {c}; apples: {a}; pears: {b}; total: {t}",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("values", "failed"),
    [
        ((12, 30, 14, 56), []),
        ((30, 12, 14, 56), ["part apples", "part pears"]),
        ((12, 30, 15, 56), ["part plums"]),
        ((12, 30, 14, 57), ["total"]),
    ],
)
def test_each_part_is_read_where_it_stands(layout, values, failed):
    result = grade_case(CASE, layout.format(**dict(zip("abct", values))))
    assert [found.check for found in result.checks if not found.passed] == failed, result.reason
    assert result.outcome == ("fail" if failed else "pass")


def test_a_part_left_out_does_not_borrow_a_neighbours_number():
    found = grade_part(PARTS[1], PARTS, "Apples: 30", QUESTION)
    assert (found.passed, found.reason) == (False, "pears: not answered")


@pytest.mark.parametrize("text", ["30", "5 × 6 = 30", "Pears are $6 each.\nSo the total is $30."])
def test_a_workers_answer_to_one_part(text):
    assert grade_part(PARTS[1], PARTS, text, QUESTION).passed


def test_parts_in_words():
    capitals = [
        Part("fr", "France", {"contains": "Paris"}),
        Part("es", "Spain", {"contains": "Madrid"}),
    ]
    case = Case("c", "Give the capitals of France and Spain.", parts=capitals)
    assert grade_case(case, "France has Paris, and Spain has Madrid.").outcome == "pass"
    assert grade_case(case, "France has Madrid, and Spain has Paris.").outcome == "fail"


@pytest.mark.parametrize("answer", ["", QUESTION, "56"])
def test_no_work_passes_no_case(answer):
    assert grade_case(CASE, answer).outcome == "fail"


def test_a_total_that_is_only_a_step_is_not_the_total():
    assert not grade_total(56, "The total is 56. Wait, no: the total is 58.", QUESTION).passed


@pytest.mark.parametrize(
    "ending",
    [
        "Plums have a total of 14 dollars.\n- The basket has a total of 56 dollars.",
        "Plums = 7 * 2 = 14\n\nNow, let's find the total cost for all three kinds.\n\nTotal: 56",
    ],
)
def test_talk_of_the_total_is_not_taken_for_the_last_part(ending):
    found = grade_case(CASE, f"Apples: 12\nPears: 30\n{ending}")
    assert (found.outcome, found.sure) == ("pass", True), found.reason


def test_mentions_sees_through_case_and_markup():
    part = Part("product", r"17 ?[×x] ?23", {})
    assert mentions(part, "Do 17 X 23") and mentions(part, r"$17 \times 23$")
    assert not mentions(part, "17 + 23")


def test_a_runaway_key_is_unscored(monkeypatch):
    monkeypatch.setattr(parts, "find", partial(parts.find, timeout=0.1))
    case = Case("c", "?", parts=[Part("p", "(a+)+$", {"number": 1})])
    assert grade_case(case, "a" * 50 + "! 1").outcome == "unscored"


WORDS = ["apples", "pears", "plums", "total", "respectively", " and ", "12", "30", *" ,.;:|-+=\n"]


@given(soup(WORDS))
def test_any_text_gets_a_finding_for_the_total_and_each_part(answer):
    assert [found.passed is None for found in grade_case(CASE, answer).checks] == [False] * 4


@pytest.mark.parametrize("piece", ["apple 1, pear ", "|a|\n", "total 1. ", " ", "- a\n"])
def test_time_is_linear(piece):
    assert_linear(partial(grade_case, CASE), lambda n: f"plum {piece * n} x", size=100)


def test_a_long_answer_is_read_whole_or_left_unscored():
    aside = "I like apples and pears.\n" * 400
    answer = f"{aside}Apples: 12\nPears: 30\nPlums: 14\nTotal: 56\n{aside}"
    assert grade_case(CASE, answer).outcome == "pass"
    assert grade_case(CASE, answer * 5).outcome == "unscored"
