"""CSV, TSV and JSON Lines as people save them, and the checks that follow from their values."""

import contextlib
import csv
import gzip
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.suites import load_suite, parse_suite
from tests.support.data import shared_data
from tests.support.fuzzing import assert_linear, soup

OPTIONS = "Pick the fruit.\nA. Leek\nB. Plum"
ROWS = [
    ["id", "prompt", "expected", "tags"],
    ["big", "What is 617 times 2?", "1234", "maths"],
    ["half", 'What is 7 halved, as a "decimal"?', "3.5", "maths"],
    ["city", "Brazil’s largest city; which is it?", "São Paulo", "facts"],
    ["fruit", OPTIONS, "B", "facts"],
]


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(rows)
    return out.getvalue()


def parse(content, name="mine.csv"):
    return parse_suite(content if isinstance(content, bytes) else content.encode(), name, None)


def expects(*values, prompt="What?", **dialect):
    rows = [["prompt", "expected"], *([prompt, value] for value in values)]
    return [case.expect for case in parse(table(rows, **dialect)).cases]


CLEAN = table()
SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    **{name: CLEAN.encode(name) for name in ("utf-32", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": table(delimiter="\t"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "spaces": table(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "german": table(delimiter=";").replace("3.5", "3,5").replace("1234", "1.234"),
    "quoted decimal comma": CLEAN.replace("3.5", '"3,5"'),
    "thousands": CLEAN.replace("1234", '"1,234.00"'),
    "sep line": "sep=^\n" + table(delimiter="^"),
    "title": "Questions\nExported, today; by me\n\n" + table(delimiter=";"),
    "empty rows": table([ROWS[0], [], ["  "], *ROWS[1:3], [""] * 4, *ROWS[3:], [""] * 9]),
    "other names": table([["ID ", "Question:", " Correct Answer", "CATEGORY"], *ROWS[1:]]),
    "reversed": table([row[::-1] for row in ROWS]),
    "unnamed index": table([[n or "", *row, ""] for n, row in enumerate(ROWS)]),
    "repeated header": table([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "underlined": table([ROWS[0], ["---"] * 4, *ROWS[1:]], delimiter="|"),
    "totals": CLEAN + "Total,,1237.5,\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "tag spelling": CLEAN.replace("maths", "Maths.", 1),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_suite(way):
    clean, saved = parse(CLEAN), parse(SAVED[way])
    assert (saved.cases, saved.hash) == (clean.cases, clean.hash)


def test_the_clean_table_and_its_json_lines():
    suite = parse(CLEAN)
    assert [(case.id, case.expect, case.reference) for case in suite.cases] == [
        ("big", {"number": 1234}, "1234"),
        ("half", {"number": 3.5}, "3.5"),
        ("city", {"contains": "São Paulo"}, "São Paulo"),
        ("fruit", {"choice": "B"}, "B"),
    ]
    assert ([case.prompt for case in suite.cases], suite.warnings) == ([r[1] for r in ROWS[1:]], [])
    lines = "\n".join(json.dumps(dict(zip(ROWS[0], row))) for row in ROWS[1:])
    assert parse(lines.replace('"1234"', "1234.0"), "mine.jsonl").cases == suite.cases


@pytest.mark.parametrize(
    ("value", "expect"),
    [
        *((text, {"number": -12}) for text in ("-12", "−12", "12-", "-1.2E+01", "-12,0")),
        *((text, {"number": 1234.5}) for text in ("1,234.5", "1.234,5", "1 234,5", "1'234.5")),
        *((text, {"number": 0.125}) for text in ("0,125", ".125")),
        ("-$12", {"number": "-$12"}),
        ("1.234,5 €", {"number": "€1234.5"}),
        ("0,125 kg", {"number": "0.125 kg"}),
        ("1,23,456", {"number": 123456}),
        ("３９１", {"number": 391}),
        ("0", {"number": 0}),
        ("6.6e-34", {"number": 6.6e-34}),
        ("12,5 %", {"number": "12.5%"}),
        ("1 1/3", {"number": "4/3"}),
        ("Yes.", {"first": ["yes", "no"]}),
        ("no", {"first": ["no", "yes"]}),
        ("FALSE", {"first": ["false", "true"]}),
        ("Paris.", {"contains": "Paris"}),
        *((text, {"contains": text}) for text in ("U.S.", "007", "1.2.3", "2,3,5", "K", "Na")),
        *((text, {"contains": text}) for text in ("12 Angry Men", "$3m", "July 1969", "May")),
        *((text, {"contains": text}) for text in ("|x|", "P(A|B)", "a || b", "3M")),
        *((text, {"date": "1969-07-20"}) for text in ("7/20/1969", "20.07.1969", "20-Jul-1969")),
        *((text, {"date": "1969-07-20"}) for text in ("July 20th, 1969", "1969-07-20 00:00:00")),
        ("14 March", {"date": "14 March"}),
        ("Forty-two", {"number": 42}),
        ("$1.2 million", {"number": 1_200_000}),
        ("New York | NYC", {"contains": ["New York", "NYC"]}),
        ("12|a dozen", {"any": [{"number": 12}, {"contains": "a dozen"}]}),
    ],
)
def test_the_check_follows_from_the_value(value, expect):
    case = parse(table([["prompt", "expected"], ["What?", value]])).cases[0]
    assert case.expect == expect
    assert grade_case(case, case.reference).outcome == "pass"


@pytest.mark.parametrize("prompt", [OPTIONS, "Which is a fruit: (a) leek, (b) plum"])
def test_an_option_is_named_by_its_letter_or_its_words(prompt):
    assert expects("B", "b", "(B)", "B. Plum", "plum", prompt=prompt) == [{"choice": "B"}] * 5


@pytest.mark.parametrize(
    ("values", "separator", "first"),
    [
        (["1,234"], ",", 1234),
        (["1.234"], ",", 1.234),
        (["1.234"], "\t", 1.234),
        (["1,234", "3,5"], ",", 1.234),
        (["1,234", "3.5"], ";", 1234),
        (["1.234", "1.000.000"], ";", 1234),
    ],
)
def test_the_column_settles_an_ambiguous_number(values, separator, first):
    assert expects(*values, delimiter=separator)[0] == {"number": first}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("prompt;expected\nWhat?;1,234", "row 2: '1,234' could be 1234 or 1.234"),
        ("prompt;expected\nWhat?;1.234", "row 2: '1.234' could be"),
        ("prompt\texpected\nWhat?\t1,234", "row 2: '1,234' could be"),
        ('prompt,expected\na,"3,5"\nb,3.5\nc,1.234', "row 4: '1.234' could be"),
        ("prompt,expected\nWhat?,(12)", "row 2: '(12)' may or may not be negative"),
        ("Title\n\nprompt,expected\nHalf of 7?,3,5", "row 4: it has more cells"),
        ('prompt,expected\n"What?,1\nWho?,2', "row 2: a cell opens a quote"),
        ("prompt,expected\nWhat?", "row 2: the expected value is empty"),
        ("prompt,expected\n,3", "row 2: the prompt is missing"),
        ("prompt,expected\nWhat?,#DIV/0!", "row 2: the expected value '#DIV/0!'"),
        ("prompt,expected\nWhen?,7/4/1776", "row 2: '7/4/1776' could be 1776-07-04 or 1776-04-07"),
        ("prompt,expected\nWhen?,20-Jul-69", "row 2: '20-Jul-69' looks like a date"),
        ("prompt,expected\nWhat?,NaN", "row 2: the expected value 'NaN'"),
        ("prompt,expected\nA. x B. y,C", "row 2: the expected option is C"),
        ("prompt,A,B,expected\nWhat?,x,y,2", "row 2: '2' is not one of the options"),
        ("id,prompt,expected\na,What?,1\na,Who?,2", "row 3 ('a'): duplicate id 'a', as in row 2"),
        ("prompt,expected,check\nWhat?,1,numbr", "Did you mean number?"),
        ("prompt,expected,check\nWhat?,many,number", "row 2: the check is number"),
        ("prompt,expected,check\nWhat?,(,regex", "not a valid regex"),
        ("prompt,outcome\nWhat?,1", "there is no expected column"),
        ("question,problem,answer\na,b,c", "'question' and 'problem' could both be"),
        ("prompt,expected,expected\na,b,c", "two columns are called 'expected'"),
        ("What?,1,x y\nWho?,2,z", "columns are 'column1', 'column2', 'column3'"),
        ("prompt,expected\n", "no cases"),
        ("prompt,expected\nСтолица?,Москва".encode("cp1251"), "line 2 is neither"),
        ("prompt,expected\né,1\n".encode() + b"\xe9,2", "line 3 is not valid UTF-8"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_row(content, cause):
    with pytest.raises(InputError) as caught:
        parse(content)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("check", "value", "expect", "reference"),
    [
        ("Contains", "1969", {"contains": "1969"}, "1969"),
        ("contains", '["NYC", "New York"]', {"contains": ["NYC", "New York"]}, "NYC"),
        ("max words", "20", {"max_words": 20}, None),
        ("regex", "[12]", {"regex": "[12]"}, None),
        ("number", "3,5", {"number": 3.5}, "3.5"),
        ("", "3", {"number": 3}, "3"),
    ],
)
def test_a_row_may_name_its_check(check, value, expect, reference):
    case = parse(table([["prompt", "expected", "check"], ["What?", value, check]])).cases[0]
    assert (case.expect, case.reference) == (expect, reference)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("prompt,expected,tgas\nWhat?,1,x", "'tgas' is not used. Did you mean tags?"),
        ('prompt,expected\nWhat?,"1,234"', "marking thousands"),
        ("prompt,expected\nWhat?,about 391", "word for word"),
        ("prompt,expected\nWhat?," + "word " * 20, "word for word"),
        *(
            (f'prompt,expected\nWhat?,"{value}"', "word for word")
            for value in ("US or USA", "grey/gray", "red, blue", "Paris (France)", "3-Jan", "Y")
        ),
        ("prompt,expected\nWhat?,ls | wc", "'ls | wc' is read as several answers"),
        ("prompt,expected\nWhen did it land?,25404", "If it was a date"),
        ("prompt,expected\nWhat?,1.23457E+11", "may have lost digits"),
        ("prompt,expected\nWhat?,1\nTotal,1", "Row 3 is left out"),
        ("prompt,expected\n„Süß“ heißt?,sweet".encode("cp1252"), "Windows-1252"),
    ],
)
def test_what_was_assumed_is_said(content, warning):
    (said,) = parse(content).warnings
    assert warning in said


def test_quotes_in_a_bare_cell_are_kept():
    prompt = '"To be" is from which play?'
    assert parse(f"prompt\texpected\n{prompt}\tHamlet", "mine.tsv").cases[0].prompt == prompt


def test_options_may_have_columns_or_a_list_of_their_own():
    row = {"question": "Pick the fruit.", "subject": "", "choices": ["Leek", "Plum", "Kale", "Yam"]}
    (case,) = parse("Pick the fruit.,Leek,Plum,Kale,Yam,B").cases
    assert (case.prompt.startswith(OPTIONS), case.expect) == (True, {"choice": "B"})
    assert parse("question,A,B,C,D,answer\nPick the fruit.,Leek,Plum,Kale,Yam,b").cases == [case]
    for answer in (1, "Plum"):
        assert parse(json.dumps({**row, "answer": answer}), "mine.jsonl").cases == [case]


def test_gsm8k_loads_as_it_is():
    path = shared_data("import/gsm8k-test-200.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    suite = load_suite(str(path))
    assert [case.prompt for case in suite.cases] == [row["question"].strip() for row in rows]
    results = [int(row["answer"].split()[-1].replace(",", "")) for row in rows]
    assert [case.expect for case in suite.cases] == [{"number": result} for result in results]
    assert suite.warnings == []


def test_mmlu_loads_as_it_is():
    path = shared_data("import/high_school_geography_test.csv")
    rows = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))
    assert [case.expect for case in load_suite(str(path)).cases] == [{"choice": r[5]} for r in rows]


@given(st.text('ab ,;"\t\n').map(str.strip).filter(bool), st.sampled_from(",;\t"))
def test_any_prompt_survives_a_spreadsheet(prompt, separator):
    saved = table([["prompt", "expected"], [prompt, "1"]], delimiter=separator)
    assert [case.prompt for case in parse(saved).cases] == [prompt]


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_locale(amount, marks):
    written = f"{amount:,}".translate(str.maketrans(",.", marks))
    assert expects(written, delimiter=";") == [{"number": float(amount)}]


CELLS = [*',;"|\n /-.%$(1', "20", "1969", "July", "yes", "one", "e9", "A", "B. ", "[", "#", "Total"]
HEADERS = ["prompt,expected\n", "prompt;A;B;answer;tags\n", "expected\tcheck\tprompt\n", "", "sep="]


@given(st.sampled_from(HEADERS), soup(CELLS), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_table_loads_or_is_refused_in_one_line(header, body, encoding):
    try:
        assert parse((header + body).encode(encoding, "replace")).cases
    except InputError as error:
        assert str(error).startswith("mine.csv: ") and "\n" not in str(error)


@given(soup(CELLS, most=5))
def test_any_expected_value_is_refused_or_gives_a_check_that_can_run(value):
    with contextlib.suppress(InputError):
        for case in parse(table([["prompt", "expected"], ["What?", value]])).cases:
            assert grade_case(case, case.reference).outcome != "unscored"


@given(
    st.binary(max_size=30),
    st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b"[", b"prompt,answer\n"]),
)
def test_any_bytes_load_or_are_refused(data, start):
    with contextlib.suppress(InputError):
        assert parse(start + data, "mine").cases


@pytest.mark.parametrize("piece", ['"', '",', '"",', " ", "1,", "1 ", "A. ", "\\", "a;1\n", "a|"])
@pytest.mark.parametrize("form", ["prompt;expected\n{0};{0}x", '["{0}'])
def test_time_is_linear(form, piece):
    def read(content):
        try:
            parse(content, "mine")
        except InputError as error:
            assert len(str(error)) < 300

    assert_linear(read, lambda n: form.format(piece * n), size=1000)


def test_short_rows_are_not_filled_out_to_a_wide_header():
    def sheet(n):
        return "prompt,expected" + "".join(f",c{i}" for i in range(n)) + "\na,1" * n

    assert_linear(parse, sheet, size=300)


def test_a_number_in_words_stays_text_when_words_are_asked_for():
    assert expects("forty-two", prompt="Spell 42.") == [{"contains": "forty-two"}]
