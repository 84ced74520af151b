"""Shapes that real files have: what the model is shown, what it is not, and how it is graded."""

import csv
import io
import json

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites import SheetChoices, parse_suite
from local_llm_bench.suites.table.xlsx import read_workbook
from tests.support.data import ROOT

LONG = "The tenant pays for the water and keeps the garden tidy. " * 3
FRUIT = "Fruit?\nA. Leek\nB. Plum\nAnswer with the letter of the right option."


def parse(content, **choices):
    is_csv = isinstance(content, str)
    text = content if is_csv else "\n".join(map(json.dumps, content))
    name = "mine.csv" if is_csv else "mine.jsonl"
    return parse_suite(text.encode(), name, None, 0, SheetChoices(**choices))


def said(role, text):
    return [{"role": role, "content": text}]


@pytest.mark.parametrize(
    "row",
    [
        {"options": "\nA. Leek\nB. Plum", "answer": "B. Plum"},
        {"choices": "Leek | Plum", "answer": "Plum"},
        {"options": ["(A)Leek", "(B)Plum"], "label": "B", "answer": None, "passage": None},
        {"Answer 1": "Leek", "Answer 2": "Plum", "Correct Answer": "2"},
        {"answerA": "Leek", "answerB": "Plum", "label": "2"},
        {"sol1": "Leek", "sol2": "Plum", "label": "2"},
        {"Correct Answer": "Plum", "Incorrect Answer 1": "Leek", "Incorrect Answer 2": ""},
        {"target": "Plum", "target_scores": {"Leek": 0.0, "Plum": 1.0}},
    ],
)
def test_more_shapes_of_options(row):
    case = parse([{"question": "Fruit?", **row}] * 2).cases[0]
    assert (case.prompt, case.expect) == (FRUIT, {"choice": "B"})


def test_a_number_among_numbered_options_is_a_place_unless_the_column_holds_their_texts():
    def picks(*answers):
        rows = "".join(f"Which?,7,1,{answer}\n" for answer in answers)
        return [c.expect["choice"] for c in parse(f"question,option1,option2,answer\n{rows}").cases]

    assert picks(1, 2) == picks(0, 1) == picks(7, 1) == ["A", "B"]


def test_letters_of_options_in_the_prompt_are_choices_and_not_labels():
    rows = [{"prompt": f"{n}: {FRUIT}", "expected": "AB"[n % 2]} for n in range(6)]
    assert parse(rows).cases[1].expect == {"choice": "B"}


@pytest.mark.parametrize(
    ("template", "expect"),
    [
        ("{question}", {"contains": "Plum"}),
        ("{question} {options}", {"choice": "B"}),
        ("{question} A) {A} B) {B}", {"choice": "B"}),
    ],
)
def test_a_letter_is_asked_for_only_if_the_template_shows_the_options(template, expect):
    sheet = "question,A,B,answer\nFruit?,Leek,Plum,B"
    assert parse(sheet, template=template).cases[0].expect == expect


def test_a_template_cannot_show_options_that_are_not_there():
    with pytest.raises(InputError, match=r"{options}, which is none of the columns"):
        parse("question,answer\nFruit?,Plum", template="{question} {options}")


@pytest.mark.parametrize(
    ("before", "after", "is_shown"),
    [
        ({"contract": LONG}, {}, True),
        ({}, {"source_text": "The tenant pays."}, True),
        ({"long_answer": LONG}, {}, False),
        ({}, {"working": LONG}, False),
        ({"title": "The tenant"}, {}, False),
        ({"email": "tenant@example.org"}, {}, False),
        ({"query": "SELECT tenant"}, {}, False),
        ({"data": {"answer": "tenant"}, "source": "tenant.png"}, {}, False),
        ({"votes": {"tenant": 0, "owner": 1}, "history": said("user", "tenant")}, {}, False),
    ],
)
def test_a_passage_is_shown_and_working_is_not(before, after, is_shown):
    (case,) = parse([{**before, "question": "Who pays?", "answer": "Ann", **after}]).cases
    assert case.prompt.endswith("Who pays?") and ("tenant" in case.prompt) == is_shown
    assert case.expect == {"contains": "Ann"}


@pytest.mark.parametrize(
    "row",
    [
        {"input": said("system", "Who pays?"), "ideal": "Ann"},
        {"prompt": said("user", "Who pays?"), "completion": said("assistant", "Ann")},
    ],
)
def test_chats_in_cells(row):
    (case,) = parse([row]).cases
    assert (case.rule, case.prompt, case.expect) == ("", "Who pays?", {"contains": "Ann"})


def test_asserts_are_found_after_an_empty_list():
    row = {"prompt": "Double it.", "test_imports": [], "test_list": ["assert twice(2) == 4"]}
    assert parse([row]).cases[0].expect["python"]["function"] == "twice"


def test_every_numbered_assertion_applies():
    (case,) = parse("question,__expected1,__expected2\nWho?,contains: Ann,contains: Bo").cases
    assert case.expect == {"all": [{"contains": "Ann"}, {"contains": "Bo"}]}


def test_dates_in_lists_settle_their_order():
    rows = [{"input": "When?", "ideal": dates} for dates in (["12/10/2016"], ["6/25/2009"])]
    assert parse(rows).cases[0].expect == {"date": "2016-12-10"}


TICKETS = "ref,queue_code,ticket_text,team,priority\n" + "".join(
    f"T{n},Q{n % 2},It broke {n} times,{team},{priority}\n"
    for n, (team, priority) in enumerate([("Sales", "low"), ("Repairs", "high")] * 2)
)


def test_codes_beside_a_text_are_not_shown_since_they_may_tell_the_label():
    assert parse(TICKETS, expected=("team",)).cases[0].prompt == (
        "It broke 0 times\n\nWhich team fits the text above? "
        "Reply with exactly one of these: Repairs, Sales."
    )


def test_a_form_lists_the_values_that_cannot_be_copied_from_the_text():
    prompt = parse(TICKETS, expected=("team", "priority")).cases[0].prompt
    assert prompt.endswith("For priority, use one of these: high, low.\nteam:\npriority:")


@pytest.mark.parametrize(
    "top",
    [
        "Title,Result\nprompt,expected",
        "prompt,expected,notes,notes",
        "Our questions for this year,,\nprompt,expected,",
    ],
)
def test_what_is_around_the_header_changes_nothing(top):
    assert parse(f"{top}\nWho?,Ann").hash == parse("prompt,expected\nWho?,Ann").hash


def test_a_refusal_names_the_columns_under_a_padded_title():
    with pytest.raises(InputError, match=r"'question', 'answer_0', 'answer_1'. Name it with"):
        parse("Do not share this sheet.,,\nquestion,answer_0,answer_1\nWho?,Ann,Annie")


@pytest.mark.parametrize("name", ["sheets-openpyxl.xlsx", "sheets-libreoffice.xlsx"])
def test_each_sheet_of_a_workbook_gives_what_its_csv_does(name):
    def outcome(data, filename, sheet=None):
        try:
            suite = parse_suite(data, filename, None, 0, SheetChoices(sheet=sheet))
        except InputError:
            return None
        assert (suite.use.sheet, suite.use.sheets) == ((sheet, sheets) if sheet else (None, []))
        return suite.hash

    data = (ROOT / "tests/suites/workbooks" / name).read_bytes()
    sheets = read_workbook(data, None, []).sheets
    hashes = [outcome(data, name, sheet) for sheet in sheets]
    assert any(hashes)
    for sheet, found in zip(sheets, hashes):
        if found:
            text = io.StringIO()
            csv.writer(text).writerows(cells for _, cells in read_workbook(data, sheet, []).rows)
            assert outcome(text.getvalue().encode(), "mine.csv") == found


def test_only_a_workbook_has_sheets():
    with pytest.raises(InputError, match=r"not a workbook, so it has no sheets. Leave --sheet out"):
        parse("prompt,expected\nWho?,Ann", sheet="Two")


@pytest.mark.parametrize(
    ("question", "answer", "expect"),
    [
        ("Who was the next king?", ["Ann", "Bo"], {"contains": ["Ann", "Bo"]}),
        ("Who sang Kiss You All Over?", ["Ann", "Bo", ""], {"contains": ["Ann", "Bo"]}),
        ("Name all the kings.", ["Ann", "Bo"], {"items": ["Ann", "Bo"]}),
        ("List the kings.", ["Ann", "Bo"], {"items": ["Ann", "Bo"]}),
        ("Who were the next two kings?", ["Ann", "Bo"], {"sequence": ["Ann", "Bo"]}),
        ("How many red t-shirts did they order?", "288 red t-shirts", {"number": 288}),
        ("How many came?", "2 million men", {"contains": "2 million men"}),
        ("Which film?", "12 Angry Men", {"contains": "12 Angry Men"}),
    ],
)
def test_a_passing_word_does_not_make_an_answer_a_list(question, answer, expect):
    assert parse([{"question": question, "answer": answer}]).cases[0].expect == expect


def test_a_short_description_is_shown_with_its_title():
    rows = "Refund,Pay me,billing\nCrash,It dies,tech\nSum,Too high,billing\nBug,No login,tech\n"
    case = parse(f"title,description,category\n{rows}").cases[0]
    assert case.prompt.startswith("Title: Refund\nDescription: Pay me\n")
