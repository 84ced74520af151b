"""Reading labelled fields, comparing them by type, and the check that grades them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.reading.dates import WRITTEN_DATE
from local_llm_bench.reading.form.labels import read_fields, read_json
from local_llm_bench.reading.form.values import KINDS, Field, commonest, normalise
from tests.support.fuzzing import assert_linear, soup

STORE, DATE = Field("store"), Field("date", "date")
TOTAL, TIP, ITEMS = Field("total", "money"), Field("tip", "money"), Field("items", "list")
RECEIPT = [STORE, DATE, TOTAL, TIP]


@pytest.mark.parametrize(
    ("field", "key", "spellings"),
    [
        (
            TOTAL,
            "26.19",
            ["$26.19", "26,19", "26,19 €", "RM26.190", "26.19 (tax 2.10)", "２６.１９"],
        ),
        (TOTAL, "1249.5", ["$1,249.50", "1.249,50", "1 249,5", "CHF 1'249.50", "1249.5"]),
        (TOTAL, "1249", ["1,249", "Rs.1249", "1249.00", "1249,-"]),
        (TOTAL, "1234567", ["1,234,567", "1.234.567", "12,34,567"]),
        (TOTAL, "0.5", ["$.50", "0,500", "00.5"]),
        (TOTAL, "-5", ["-$5.00", "$-5", "−5,00 €", "-RM 5"]),
        (TOTAL, "0", ["$0.00", "-0"]),
        (TOTAL, None, ["cash", "5.00 or 6.00", "1.2.3", "25/04/18"]),
        (TIP, "", ["", "-", "N/A", "None.", "null", "(empty)", "no tip", "Not on the receipt"]),
        (TIP, "", ["not specified", "There is no tip.", "No tip is shown", "n/a (not printed)"]),
        (DATE, "2018-04-25", ["25/04/18", "4/25/2018", "2018-04-25T09:30:00+08:00", "25-APR-18"]),
        (DATE, "2018-04-25", ["Wed, April 25th, 2018 at 7 pm", "25.04.2018 13:05", "20180425"]),
        (DATE, "2018-04-25", ["25 avril 2018", "25 de abril de 2018", "2018年4月25日"]),
        (DATE, "2018-03-06", ["6 March 2018", "Mar. 6, 2018", "6. März 2018", "2018/3/6"]),
        (DATE, "6/3/2018", ["06/03/2018", "6-3-18", "06.03.2018"]),
        (DATE, "3/6/2018", ["03/06/2018"]),
        (DATE, "1998-05-05", ["05/05/98"]),
        (DATE, "?-03-06", ["March 6", "6 Mar"]),
        (DATE, "2018-03-?", ["March 2018", "03/2018"]),
        (DATE, None, ["soon", "13/13/2018", "1/2/2018 or 3/4/2018", "12", "May", "123456"]),
        (STORE, "bbestrestaurant", ["B & BEST RESTAURANT", "B&Best Restaurant."]),
        (STORE, "nofrills", ["No Frills"]),
        (STORE, "unknownpleasures", ["Unknown Pleasures"]),
        (STORE, "5550100123", ["(555) 010-0123", "555.010.0123"]),
        (STORE, "1.5cups", ["1.5 cups", "1,5 Cups"]),
        (STORE, "a.b@example.com", ["A.B@example.com."]),
        (ITEMS, "jam;tea", ["Tea, Jam", "jam; tea;"]),
    ],
)
def test_spellings_of_one_value_share_a_key(field, key, spellings):
    assert {text: normalise(field, text) for text in spellings} == dict.fromkeys(spellings, key)


def test_the_commonest_value():
    assert commonest(TOTAL, ["9", "$26.19", "26,19"]) == (["$26.19"], 2)
    assert commonest(TIP, ["2.00", "", "N/A"]) == ([""], 2)
    assert commonest(DATE, ["06/03/2018", "6 March 2018"]) == (["06/03/2018", "6 March 2018"], 1)
    assert commonest(TOTAL, [None, None, "cash", "cash", "4"]) == (["4"], 1)
    assert commonest(TOTAL, [None]) == ([], 0)


@pytest.mark.parametrize(
    "reply",
    [
        "store: Mock Diner\ndate: May 9, 2023\ntotal: $26.19\ntip:",
        "Sure! Here they are:\n\n- **Store:** Mock Diner\n- **Date**: May 9, 2023\n"
        "- **Total:** **$26.19**\n- **Tip:**\n\nLet me know if you need more.",
        "1. Store - Mock Diner\n2. Date (printed) = May 9, 2023\nSub total: 22\n4. TOTAL: $26.19",
        "store: Mock Diner, date: May 9, 2023, total: $26.19, tip: none",
        "The store is Mock Diner, the date is May 9, 2023, and the total is $26.19.",
        'Here:\n```json\n{"Store": "Mock Diner", "date": "May 9, 2023", "total": "$26.19", '
        '"tip": null}\n```',
        '{"receipt": {"items": [{"total": 1}], "store": "Mock Diner", "date": "May 9, 2023", '
        '"total": {"amount": "$26.19"}}}',
        '{\n  "store": "Mock Diner",\n  "date": "May 9, 2023"\n  "total": $26.19,\n  "tip": "",',
        "{'store': 'Mock Diner', 'date': 'May 9, 2023', 'total': '$26.19', 'tip': None}",
        "| Field | Value |\n|---|---|\n| Store | Mock Diner |\n| Date | May 9, 2023 |\n"
        "| Total | $26.19 |\n| Tip | |",
        "| store | date | total | tip |\n|-|-|-|-|\n| Mock Diner | May 9, 2023 | $26.19 | |",
        "## Store\nMock Diner\n## Date\nMay 9, 2023\n\nTotal:\n$26.19\nTip:\nThank you!",
        "store:\ntotal:\n\nstore: Mock Diner\ndate: May 9, 2023\ntotal: $26.19\ntotal: 26,19",
        "Mock Diner\nstore: Mock Diner\ndate: May 9, 2023\nTOTAL $26.19\nTotal Qty 3\nStore 12",
    ],
)
def test_any_layout_is_read(reply):
    wanted = {"store": "Mock Diner", "date": "May 9, 2023", "total": "$26.19", "tip": ""}
    assert read_fields(RECEIPT, reply) == wanted


@pytest.mark.parametrize(
    "reply",
    [
        "items: Tea; Jam\ntotal: 7",
        "**Items:**\n\n* Tea\n* Jam\n\nThat is all.",
        "items:\nTea\nJam\ntotal: 7",
        "items:\n\nTea\nJam\n\ntotal: 7",
        "| Field | Value |\n|-|-|\n| Items | Tea<br>Jam |\n| Total | 7 |",
        "**Items:**\n\n| # | Item | Total |\n|-|-|-|\n| 1 | Tea | 3 |\n| 2 | Jam | 4 |\n\nTotal: 7",
        "### Items\n| Item | Price |\n|-|-|\n| Tea | 3 |\n| Jam | 4 |\n| **Total** | 7 |",
        "items:\nTea\nJam\n\nThat was all",
        "items:\nTea\nJam\nLet me know if you need more.",
        "*   **Items Purchased:**\n    *   Tea\n        *   Total: 3\n    *   Jam\n*   **Cash:** 9",
        "Items:\n1. Tea\n   - Total: 3\n\n2. Jam\n   - Total: 4",
        '{"items": ["Tea", "Jam"]}',
        '{"items": ["Tea", "Jam"], "total": }',
        '{\n "items": [\n  "Tea",\n  "Jam"\n ],\n "total": }',
    ],
)
def test_lists(reply):
    assert read_fields([ITEMS, TOTAL], reply)["items"] == "Tea; Jam"


@pytest.mark.parametrize("reply", ["", "A receipt from a store.", "Subtotal: 5", '{"sum": 5}'])
def test_a_reply_without_fields_is_unread_not_empty(reply):
    assert read_fields(RECEIPT, reply) is None


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        (" 7.35", None),
        (" May 9, 2023\nnot a real receipt", None),
        (" 18,65 EUR", None),
        (" 17/06/2018 7:36:12 PM : jimart ; cashier : jimart", None),
        (
            " 4 bag @ 5.50 SR 22.00 SR\n\ntax invoice\n\nSlip:\nDescription:\n"
            "Total RM Including GST 6%\nRounding Adjust:\nTotal Rounded:\ncash:\n"
            "Thank you. Please come again.",
            None,
        ),
        (" 17/06/2018 7:35:49 PM\n\nprice: 28.30", None),
        (" 25/04/1983\ntotal: $67,200", {"total": "$67,200"}),
        (
            " Sample Market 2024-03-18 TOTAL $7.35 not a real receipt",
            {"total": "$7.35 not a real receipt"},
        ),
    ],
)
def test_smolvlm_replies_whose_unlabelled_values_are_neither_guessed_nor_empty(reply, values):
    assert read_fields(RECEIPT, reply) == values


def test_a_label_is_whole_and_spelled_any_way():
    fields = [TOTAL, Field("total fat", "number")]
    assert read_fields(fields, "Total_Fat: 8 g") == {"total": "", "total fat": "8 g"}


@pytest.mark.parametrize(
    ("reply", "total"),
    [
        ("*   **total:** 14.85", "14.85"),
        ("1.  **Total**:\t14.85", "14.85"),
        ("**1. Total:** 14.85", "14.85"),
        ("**Total Amount:** RM 75.00", "RM 75.00"),
        ("Grand Total: 75.00", "75.00"),
        ('{"total_amount": 75.00, "store": "A"}', "75.00"),
        ('{"total": 70.00, "total_paid": 100}', "70.00"),
        ("Total: 70.00\nTotal paid: 100.00", "70.00"),
        ("Total: 14.85\n\nNote: The total is inclusive of 6% GST", "14.85"),
        ("Items:\n- Milk\n  - Total: 9.00\n\nTotal: 14.85", "14.85"),
        ("*   **Items:**\n    *   Milk\n        *   Total: 9.00\n*   **Total:** 14.85", "14.85"),
        ("- Milk, total: 9.00\n- Total: 14.85", "14.85"),
        ("### Total\n\n14.85", "14.85"),
        ("Items:\n- Milk\n  - Total: 9.00", None),
        ("total:\n\nNote: the total is usually 10% more", ""),
        ("Store: A\nTotal incl. GST: 75.00", None),
        ("Store: A\nTotal Qty: 3", None),
    ],
)
def test_the_total_is_the_one_that_is_labelled_as_such(reply, total):
    assert read_fields([STORE, ITEMS, TOTAL], reply).get("total") == total


def test_a_padded_label_goes_to_the_field_of_that_very_name():
    fields = [TOTAL, Field("total paid", "money")]
    for reply in ("Total paid: 9", '{"total_paid": 9}'):
        assert read_fields(fields, reply) == {"total": "", "total paid": "9"}


def test_a_lone_field_needs_no_label():
    assert read_fields([TOTAL], " $26.19.") == {"total": "$26.19."}
    assert read_fields([STORE], "I cannot see it") is None


def test_two_values_for_one_field_are_not_chosen_between():
    assert read_fields([TOTAL], "total: 5\ntotal: 6") == {"total": "5 / 6"}


def test_what_a_cut_reply_did_not_finish_is_unknown():
    assert read_fields(RECEIPT, "store: Mock Diner\ntotal: 26.", cut=True) == {
        "store": "Mock Diner"
    }


def test_json_keeps_numbers_as_written():
    assert read_json('Here: {"total": 26.10} Bye {') == {"total": "26.10"}
    assert read_json('{"total": 26.10') is None


@given(soup([*'{}[]":,|*-\n .1٣²/\\', "total", "items", "date", "May"]))
def test_nothing_breaks_the_reader(reply):
    fields = [*RECEIPT, ITEMS]
    values = read_fields(fields, reply)
    assert values is None or set() < set(values) <= {field.name for field in fields}


@pytest.mark.parametrize(
    "piece", ["total: ", "total:\n", " ", "1", "1 111", "1,", '{"a":', '"', "(", "|", "no ", "\\"]
)
def test_time_is_linear(piece):
    def read(text):
        read_fields([*RECEIPT, ITEMS], f"items: [{text}")
        for kind in KINDS:
            normalise(Field("x", kind), text)

    assert_linear(read, lambda n: piece * (n // len(piece)))


def test_a_wide_heading_is_not_copied_to_every_row():
    assert_linear(
        lambda text: read_fields(RECEIPT, text),
        lambda n: f"tip|total|{'x' * n}" + "\n1|2|3" * (n // 8),
        1000,
    )


@given(st.dates(), st.sampled_from(["{0.day} {0:%B} {1}", "{0:%b}. {0.day}, {1}", "{1}/{0:%m/%d}"]))
def test_a_date_survives_its_spellings(day, form):
    written = form.format(day, f"{day.year:04}")
    assert normalise(DATE, written) == day.isoformat()
    assert re.findall(WRITTEN_DATE, f"It was on {written}.") == [written]


@given(st.decimals(0, 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_locale(amount, marks):
    written = f"${amount:,}".translate(str.maketrans(",.", marks))
    assert float(normalise(TOTAL, read_fields(RECEIPT, f"Total: {written}")["total"])) == float(
        amount
    )


EXPECT = {"fields": {"store": "Mock Diner", "total:money": 26.19, "tip:money": None}}


def test_the_check_grades_each_field():
    assert grade(EXPECT, "Store: MOCK DINER\nTotal: 26,19", "").outcome == "pass"
    graded = grade(EXPECT, "store: Mock Diner\ntotal: 26.19\ntip: 0.00", "")
    assert graded.outcome == "fail"
    assert graded.reason == "2 of 3 fields right; tip is '0.00', not empty"
    assert graded.checks[0].metrics == {"store": 1, "total": 1, "tip": 0}


def test_an_unread_answer_gets_no_credit_for_an_empty_field():
    assert grade(EXPECT, "A receipt.", "").checks[0].metrics == {"store": 0, "total": 0, "tip": 0}


def test_the_check_says_which_fields_it_could_not_read():
    graded = grade(EXPECT, "Mock Diner 4.00\ntotal: 26.19", "")
    assert graded.reason.startswith("1 of 3 fields right; no store could be read; no tip could be")
    assert not graded.sure


def test_the_check_takes_alternatives_and_lists():
    expect = {"fields": {"date:date": ["06/03/2018", "2018-03-06"], "items:list": ["Tea", "Jam"]}}
    assert grade(expect, "date: 6 March 2018\nitems: jam, tea", "").outcome == "pass"
    assert grade(expect, "date: 3 June 2018\nitems: jam, tea", "").outcome == "fail"
    assert grade(expect, "date: 6 March 2018\nitems: jam", "").outcome == "fail"


@pytest.mark.parametrize(
    "value",
    [{}, ["total"], {"a:cash": 1}, {"a:money": "lots"}, {"a": {}}, {"a": []}, {"a": 1, "A": 1}],
)
def test_the_check_refuses_what_it_could_not_grade(value):
    with pytest.raises(InputError):
        validate({"fields": value})
