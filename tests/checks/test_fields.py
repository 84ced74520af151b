"""When a grade of extracted fields is a guess."""

import pytest

from local_llm_bench.checks.parts import grade_case
from local_llm_bench.records.case import Case

BILL = "Acme Tools Ltd, 2024-06-07: $99 is due."
WANTED = {"vendor:text": "Acme Tools Ltd", "date:date": "2024-06-07", "total:money": 99}


def form(vendor="Acme Tools Ltd", date="7 June 2024", total="$99.00"):
    return f"vendor: {vendor}\ndate: {date}\ntotal: {total}"


def grade(wanted, answer):
    graded = grade_case(Case("1", f"{BILL}\n\nFill in the form.", {"fields": wanted}), answer)
    return graded.outcome, graded.sure


@pytest.mark.parametrize(
    ("answer", "outcome", "sure"),
    [
        (form(), "pass", True),
        (form(date="07/06/2024"), "pass", False),
        (form(date="6 July 2024"), "fail", True),
        (form(vendor="Acme Tools"), "fail", False),
        (form(vendor="Invoice from Acme Tools Ltd"), "fail", False),
        (form(vendor="Bolt"), "fail", True),
        (form(vendor=""), "fail", True),
        (form(total="$90 + $9 = $99"), "fail", False),
        (form(total="$990"), "fail", True),
        (form(vendor="Acme Tools", total="$90"), "fail", True),
        ("Acme Tools Ltd billed $99 on June 7, 2024.", "fail", False),
        (f'"{BILL}"', "fail", True),
        ("I cannot help with that.", "fail", True),
    ],
)
def test_a_near_or_unlabelled_value_is_unsure(answer, outcome, sure):
    assert grade(WANTED, answer) == (outcome, sure)


@pytest.mark.parametrize("said", ["06/07/2024", "6 July 2024"])
def test_a_date_the_other_way_round_from_a_settled_key_does_not_pass(said):
    assert grade({"date:date": ["07/06/2024", "2024-06-07"]}, f"date: {said}") == ("fail", False)


@pytest.mark.parametrize(
    ("label", "expected", "said", "outcome", "sure"),
    [
        ("product:text", "printers", "Printer", "pass", True),
        ("product:text", "batteries", "a battery", "pass", True),
        ("product:text", "mugs", "Milk", "fail", True),
        ("product:text", "desk lamps", "lamp desk", "fail", True),
        ("product:list", ["apples", "pears"], "pear, apple", "pass", True),
        ("product:list", ["apples", "pears"], "pear", "fail", True),
        ("product:list", ["red apples", "green pears"], "green pear, red apple", "pass", True),
        ("product:list", ["red apples", "green pears"], "green apples, red pears", "fail", True),
        ("product:text", "vitamin a pills", "vitamin pills", "pass", False),
        ("name:text", "Adams", "Adam", "pass", False),
    ],
)
def test_a_plural_or_an_article_is_no_fault(label, expected, said, outcome, sure):
    assert grade({label: expected}, f"{label.partition(':')[0]}: {said}") == (outcome, sure)
