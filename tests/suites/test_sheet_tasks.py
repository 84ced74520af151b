"""Any sheet is a task: what is learnt from its columns, and what the user can say instead."""

import json
import shutil

import pytest

import harness
from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.suites import SheetChoices, load_suite, parse_suite
from tests.support.data import ROOT
from tests.support.programs import asked, program

LAYOUTS = ROOT / "tests/suites/layouts"
EXPECTED = json.loads((LAYOUTS / "expected.json").read_text("utf-8"))
REVIEWS = "text,label\nLoved it,positive\nAwful,negative\nGreat,Positive\nNever again,negative\n"


def parse(content, name="mine.csv", template=None, expected=()):
    if not isinstance(content, str):
        content, name = "\n".join(map(json.dumps, content)), "mine.jsonl"
    return parse_suite(content.encode(), name, None, 0, SheetChoices(template, expected))


@pytest.mark.parametrize("name", EXPECTED)
def test_every_layout_shows_what_the_model_needs_and_grades_rightly(name):
    cases = load_suite(str(LAYOUTS / name)).cases
    assert len(cases) == 3
    for case, wanted in zip(cases, EXPECTED[name]["cases"]):
        seen = f"{case.rule}\n{case.question()}"
        assert all(text in seen for text in wanted["model_must_see"])
        assert not any(text in seen for text in [*wanted.get("model_must_not_see", ()), "Granite"])
        answers = wanted["right_answer"], wanted["wrong_answer"]
        assert [grade_case(case, a, Consent(True)).outcome for a in answers] == ["pass", "fail"]


def test_a_prompt_that_we_build_lists_the_labels_and_the_users_own_is_left_alone():
    built, own = parse(REVIEWS), parse(REVIEWS, template='Rate {"a": 1} {Text}\n')
    assert built.cases[2].prompt == (
        "Great\n\nWhich label fits the text above? Reply with exactly one of these: "
        f"{', '.join(built.use.labels)}."
    )
    assert own.cases[2].prompt == 'Rate {"a": 1} Great'
    assert own.cases[2].expect == built.cases[0].expect and len(built.use.labels) == 2
    assert parse(REVIEWS, template=built.use.template).hash == built.hash


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("prompt,expected\na,cat\nb,dog\nc,cat\nd,dog", ["cat", "dog"]),
        ("prompt,expected\nA cat or a dog: Tom?,cat\nA cat or a dog: Rex?,dog", ["cat", "dog"]),
        ("tweet,stance\nYes please,for\nNo way,against\nSure thing,for", ["against", "for"]),
        ("subject,body,category\nHi,Pay me,billing\nOops,Broken,bug\nHm,Refund,billing", None),
        ("sentence,label\nGood,1\nBad,0", ["0", "1"]),
        ("ham\tSee you at six\nspam\tWin now\nham\tOn my way\nspam\tFree prize", ["ham", "spam"]),
        ("prompt,expected\na,4\nb,7\nc,4\nd,7", []),
        ("prompt,expected\na,Lima\na,Lima\nb,Oslo\nb,Oslo", []),
        ("prompt,expected\na,Lima\nb,Oslo\nc,Rome\nd,Lima", []),
        ("prompt,expected\n" + "".join(f"q{n},yes\nr{n},false\n" for n in range(4)), []),
    ],
)
def test_a_few_repeated_values_are_labels(content, labels):
    suite = parse(content)
    assert suite.use.labels == (["billing", "bug"] if labels is None else labels)
    assert labels is not None or suite.cases[0].prompt.startswith("Subject: Hi\nBody: Pay me")


INVOICES = (
    "text;vendor;date;total;zip\n"
    "Acme, 06/03/2018, 1.234,50, 01234;Acme;06/03/2018;1.234,50;01234\n"
    "Bolt, 25/04/2018, 7,00;Bolt;25/04/2018;7,00;\n"
)


@pytest.mark.parametrize("expected", [(), ("Vendor", "date", "total", "zip")])
def test_several_columns_are_fields_compared_by_type(expected):
    first, second = parse(INVOICES, expected=expected).cases
    assert first.expect == {
        "fields": {
            "vendor:text": "Acme",
            "date:date": ["06/03/2018", "2018-03-06"],
            "total:number": "1234.5",
            "zip:text": "01234",
        }
    }
    assert first.prompt.endswith("\nvendor:\ndate:\ntotal:\nzip:")
    graded = grade_case(first, '{"vendor": "ACME", "date": "March 6, 2018", "total": 9}')
    assert graded.checks[0].metrics == {"vendor": 1, "date": 1, "total": 0, "zip": 0}
    assert [grade_case(case, case.reference).outcome for case in (first, second)] == ["pass"] * 2


def test_an_object_is_fields_unless_it_names_checks():
    rows = [{"text": "Ann, 31", "expected": {"name": "Ann", "age": 31, "pets": ["cat", "dog"]}}]
    fields = {"name:text": "Ann", "age:number": "31", "pets:list": ["cat", "dog"]}
    assert parse(rows).cases[0].expect == {"fields": fields}
    in_a_cell = 'prompt,expected\nAnn is 31,"{""name"": ""Ann""}"'
    assert parse(in_a_cell).cases[0].expect == {"fields": {"name:text": "Ann"}}
    assert parse([{"prompt": "Hi", "expected": {"number": 1}}]).cases[0].expect == {"number": 1}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Hello, world, again\nWell, well, well\n", "p.txt"),
        ("prompt\nHello, world, again\nWell, well, well\n", "p.csv"),
        ('Question,Category\n"Hello, world, again",a\n"Well, well, well",a\n', "p.csv"),
        ('["Hello, world, again", "Well, well, well"]', "p.json"),
        ('[{"prompt": "Hello, world, again"}, {"turns": ["Well, well, well"]}]', "p.json"),
    ],
)
def test_a_list_of_prompts_has_nothing_to_grade(content, name):
    cases = [(case.prompt, case.expect) for case in parse(content, name).cases]
    assert cases == [("Hello, world, again", {}), ("Well, well, well", {})]


def test_long_sample_answers_are_not_graded_unless_asked():
    rows = [{"instruction": "Describe rain.", "input": "", "output": "Rain falls softly. " * 9}]
    assert parse(rows).cases[0].expect == {} and "too long" in parse(rows).warnings[0]
    assert parse(rows, expected=("output",)).cases[0].expect


@pytest.mark.parametrize(
    ("content", "choices", "words"),
    [
        ("prompt,foo\nWhat?,1", {}, "columns are 'prompt', 'foo'. Name it with --expected"),
        ("english,french\nyes please,oui\nno thanks,non", {}, "--expected"),
        ("english,french\nyes please,oui", {"expected": ("french",)}, "--template"),
        ("text,answer\nLong ago,Once", {}, "--template"),
        ("prompt,answer,target\na,b,c", {}, "Name one with --expected"),
        (REVIEWS, {"template": "{txet}"}, "Did you mean text?"),
        (REVIEWS, {"template": "{text} is {label}", "expected": ("label",)}, "the right answer"),
        (REVIEWS, {"template": "{text} is {label}"}, "the right answer"),
        (REVIEWS, {"template": "Classify."}, "names no column"),
        (REVIEWS, {"expected": ("lable",)}, "Did you mean label?"),
        ("question,__expected\nWhy?,llm-rubric: is kind", {}, "llm-rubric: is not supported"),
        ("question,__expected\nWhy?,fn: output.length", {}, "fn: is not supported"),
        ("prompt,expected\na,13/1/2020\nb,1/13/2020\nc,2/3/2020", {}, "row 4: '2/3/2020' could be"),
    ],
)
def test_what_cannot_be_worked_out_is_refused_with_its_cure(content, choices, words):
    with pytest.raises(InputError) as refused:
        parse(content, **choices)
    assert words in str(refused.value)


def test_a_template_and_expected_settle_any_columns():
    suite = parse("english,french\nyes,oui", template="In French: {english}", expected=("french",))
    assert (suite.cases[0].prompt, suite.cases[0].expect) == ("In French: yes", {"contains": "oui"})
    wrapped = parse("context,question,answer\nAnn has 3.,How many?,3", template="{prompt} Digits.")
    assert wrapped.cases[0].prompt == "Ann has 3.\n\nHow many? Digits."


@pytest.mark.parametrize(("sure", "month"), [("25/4/2018", "03-06"), ("4/25/2018", "06-03")])
def test_one_date_settles_its_columns_order(sure, month):
    case = parse(f"prompt,expected\nWhen?,6/3/2018\nAnd then?,{sure}").cases[0]
    assert case.expect == {"date": f"2018-{month}"}


@pytest.mark.parametrize(
    ("row", "is_named"),
    [
        ("In Peru, which city?,Lima", True),
        ("What is 1,000 + 1?,1001", True),
        ('"In Peru, which city?",Lima,geo', False),
        ("Which city?, Lima, geo", False),
    ],
)
def test_a_row_split_by_a_stray_comma_is_pointed_out(row, is_named):
    warnings = parse(f"prompt,expected,tags\nWhat?,1,a\n{row}").warnings
    assert any("Row 3 may be split" in warning for warning in warnings) == is_named


def test_a_column_that_is_left_out_is_named():
    (warning,) = parse("prompt,expected,memo\nWho wrote it?,Ann,Signed Ann").warnings
    assert "put {memo} in the template" in warning
    (warning,) = parse("context,question,answer\nAnn,Who?,Ann", template="{question}").warnings
    assert "'context' is not used" in warning


@pytest.mark.parametrize(
    ("row", "letter"),
    [
        ({"choices": {"label": ["1", "2"], "text": ["Leek", "Plum"]}, "answerKey": "2"}, "B"),
        ({"options": {"A": "Leek", "B": "Plum"}, "answer_idx": "B"}, "B"),
        ({"option1": "Leek", "option2": "Plum", "answer": "Plum"}, "B"),
        ({"endings": ["Leek", "Plum"], "label": "0"}, "A"),
        ({"choices": "['Leek', 'Plum']", "answer": 1}, "B"),
        ({"target_scores": {"Leek": 0, "Plum": 1}}, "B"),
    ],
)
def test_options_in_any_shape(row, letter):
    (case,) = parse([{"question": "Fruit?", **row}]).cases
    assert case.prompt.startswith("Fruit?\nA. Leek\nB. Plum\n") and case.expect == {
        "choice": letter
    }


def test_earlier_turns_of_a_chat_are_shown():
    turns = zip(["user", "assistant"] * 2, ["I am Ann.", "Hello.", "Who am I?", "Ann"])
    (case,) = parse([{"messages": [{"role": r, "content": text} for r, text in turns]}]).cases
    assert case.prompt == "User: I am Ann.\n\nAssistant: Hello.\n\nUser: Who am I?"


def test_the_flags_are_recorded_and_used_again_for_a_rescore(fake, capsys, tmp_path):
    sheet = tmp_path / "words.csv"
    sheet.write_text("english,french\nyes,oui\nno,si")
    fake.reply = lambda body: "oui" if "yes" in asked(body) else "non"
    run = program(harness.main, capsys, "--host", fake.url, "--json")
    flags = ["--template", "In French: {english}", "--expected", "french", "--chain", "tiny:1b"]
    result = run(sheet, *flags).json
    assert "--template 'In French: {english}' --expected french" in result["command"]
    sheet.write_text("english,french\nyes,oui\nno,non")
    assert [
        result["summary"][0]["passed"],
        run("--rescore", result["id"]).json["summary"][0]["passed"],
    ] == [1, 2]


def test_a_sheet_of_photos_scores_each_vision_model_alone(fake, capsys, tmp_path):
    shutil.copy(ROOT / "suites/receipts/plain.png", tmp_path / "a.png")
    (tmp_path / "r.csv").write_text("file,store,total\na.png,Acme,9.50\n")
    fake.reply = lambda body: "store: Acme\ntotal: 9.5"
    run = program(harness.main, capsys, "--host", fake.url, "--json", str(tmp_path / "r.csv"))
    (row,) = run().json["summary"]
    assert (row["setup"], row["metrics"]) == ("eyes:2b", {"store": 1, "total": 1})
    assert len(fake.chats) == 1 and fake.chats[0]["messages"][0]["images"]
    assert run("--moderator", "big:8b").json["setups"][0]["kind"] == "team"


def totals(*cells):
    rows = "".join(f"Bill from {n}.,Acme,{cell}\n" for n, cell in enumerate(cells))
    return parse(f"text,vendor,total\n{rows}", expected=("vendor", "total"))


@pytest.mark.parametrize(
    ("cells", "field", "warning"),
    [
        (["n/a", "7.50", "9"], {"total:number": None}, None),
        (["１２．５", "7.50", "9"], {"total:number": "12.5"}, None),
        (["about 3", "7.50", "9"], {"total:text": "about 3"}, "such as 'about 3' is read as text"),
        (["10115", "80331", "01067"], {"total:text": "10115"}, None),
        (["06/03/18", "25/04/18"], {"total:date": ["06/03/18", "2018-03-06"]}, None),
    ],
)
def test_an_odd_cell_does_not_change_its_columns_type(cells, field, warning):
    suite = totals(*cells)
    assert suite.cases[0].expect == {"fields": {"vendor:text": "Acme", **field}}
    assert [warning in text for text in suite.warnings[2:]] == [True] * bool(warning)
    assert suite.cases[1].expect == totals(*cells[1:]).cases[0].expect


def test_a_failed_formula_is_no_field():
    with pytest.raises(InputError, match="row 3: total is '#DIV/0!'"):
        totals("4", "#DIV/0!")


def test_dates_and_amounts_are_fields_however_the_text_spells_them():
    sheet = 'text,vendor,date,total\n"Acme, 3 May 2024: $1,250",Acme,2024-05-03,1250.0'
    assert parse(sheet).use.fields == ["vendor", "date", "total"]


def test_a_mistyped_label_is_pointed_out():
    suite = parse(f"{REVIEWS}Bad,negatve\nSo-so,neutral\n")
    assert suite.warnings[1:] == [
        "The label 'negatve' is used once. If it means 'negative', correct it."
    ]


def test_a_column_of_yes_and_no_is_asked_about_by_name():
    case = parse("sentence,is_spam\nWin now,TRUE\nAt six,FALSE\nFree prize,TRUE").cases[0]
    assert 'Label the text above for "is spam". Reply with' in case.prompt


def test_a_list_of_photos_needs_only_a_template(tmp_path):
    shutil.copy(ROOT / "suites/receipts/plain.png", tmp_path / "a.png")
    (tmp_path / "r.csv").write_text("photo\na.png\n")
    with pytest.raises(InputError, match="--template, such as 'Describe it'"):
        load_suite(str(tmp_path / "r.csv"))
    (case,) = load_suite(str(tmp_path / "r.csv"), 0, SheetChoices("What is it?")).cases
    assert (case.prompt, case.images, case.expect) == ("What is it?", ["a.png"], {})


def test_the_grid_shows_what_tells_the_rows_apart(fake, capsys, tmp_path):
    (tmp_path / "r.csv").write_text(REVIEWS)
    template = "Say whether this review is positive or negative: {text}"
    run = program(harness.main, capsys, "--host", fake.url, "--chain", "tiny:1b")
    assert "\n4 Never again " in run(tmp_path / "r.csv", "--template", template).out
