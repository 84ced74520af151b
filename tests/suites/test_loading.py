"""JSON suites: finding them, checking them in full, their files and their hash."""

import gzip
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base import paths
from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.suites import load_suite, parse_suite
from local_llm_bench.suites.cases import CASE_KEYS

MUL = {"id": "mul", "prompt": "What is 17 times 23?", "expect": {"number": 391}}
PART = {"name": "a", "key": "a", "expect": {"number": 1}}
PNG = (paths.SUITES / "receipts/plain.png").read_bytes()


def parse(*cases, folder=None, **head):
    return parse_suite(json.dumps({**head, "cases": cases}).encode(), "mine.json", folder)


def refusal(data, filename="mine.json"):
    with pytest.raises(InputError) as caught:
        parse_suite(data, filename, None)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_suite_gives_its_cases_defaults():
    own = {**MUL, "id": 7, "rule": "", "max_tokens": 5}
    suite = parse(MUL, own, rule="Be brief.", max_tokens=50, about="Sums", author="me", version=1)
    assert (suite.name, suite.about, suite.mode) == ("mine", "Sums", None)
    assert [(case.id, case.rule, case.max_tokens) for case in suite.cases] == [
        ("mul", "Be brief.", 50),
        ("7", "", 5),
    ]


def test_a_mode_may_grade_cases_that_have_only_settings():
    case = {"prompt": "Hello", "settings": {"turns": 3}}
    assert parse(case, mode="persona").cases[0].settings == {"turns": 3}
    with pytest.raises(InputError, match="nothing to check"):
        parse(case)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"expect": {"numbr": 1}}, "Did you mean number?"),
        ({"tgas": []}, "Did you mean tags?"),
        ({"id": "mul"}, "duplicate id 'mul', as in case 1"),
        ({"id": "a\x1b[0m"}, "control character"),
        ({"expect": {"regex": "("}}, "not a valid regex"),
        ({"expect": {}}, "nothing to check"),
        ({"expect": 391}, "expect should be an object"),
        ({"expected": 391}, "both an expect and an expected"),
        ({"prompt": " "}, "prompt is missing or empty"),
        ({"prompt": 5}, "prompt should be text"),
        ({"prompt": "\ud83d"}, "half of a \\u escape"),
        ({"expect": {"number": 1, "Number": 2}}, "differ only in case"),
        ({"max_tokens": 0}, "whole number above 0"),
        ({"max_tokens": True}, "whole number above 0"),
        ({"attach": ["notes.txt"]}, "an upload has no folder"),
        ({"parts": [{**PART, "key": "["}]}, "part 1: /[/ is not a valid regex"),
        ({"parts": [PART, PART]}, "part 2: the name 'a' is used twice"),
        ({"parts": [{"name": "a"}]}, "needs a name, a key and an expect"),
        ({"parts": [PART], "total": 1e200}, "needs a number"),
        ({"total": 3}, "a total needs parts"),
        ({"parts": [PART], "total": "3"}, "total should be a number"),
    ],
)
def test_a_bad_case_is_named_with_its_cause(change, cause):
    message = refusal(json.dumps({"cases": [MUL, {**MUL, "id": "b", **change}]}).encode())
    assert message.startswith("mine.json: case 2 (")
    assert cause in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "the file is empty"),
        ('{"cases": []}', "no cases"),
        ('{"cases": {}}', "cases should be a list"),
        ('{"case": []}', "Did you mean cases?"),
        ('{"cases": [3]}', "case 1: a case should be an object"),
        ("3", "a suite should be an object"),
        ('{"version": 2, "novelty": 1}', "version 2 suite"),
        (
            '{"cases": [\n{"a": 1,\n"b": {"a": "a"},\n"\\u0061": 2}]}',
            "line 4: the key 'a' is given",
        ),
        ('{"cases": [\n{"total": NaN}]}', "line 2: NaN"),
        ('{"cases": [-Infinity]}', "line 1: -Infinity"),
        ('{"cases": [1e999]}', "line 1: 1e999"),
        ('{"cases": [' + "9" * 5000 + "]}", "line 1: 999"),
        ('{"cases": [1,\n]}', "a comma with nothing after it"),
        ("{'cases': []}", "straight double quotes"),
        ('{"cases": ["\\d"]}', "backslash twice"),
        ('{"cases": [', "ends too soon"),
        ("[" * 65 + "]" * 65, "more than 64 levels"),
        ("[" * 100_000, "more than 64 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_cause(text, cause):
    assert cause in refusal(text.encode())


def test_a_bad_line_is_named_by_its_number():
    lines = f'{json.dumps(MUL)}\n\n{{"question": "Why?"}}\n'
    assert "line 3: there is nothing to check" in refusal(lines.encode(), "mine.jsonl")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("mine.xlsx", b"anything", "save it as .xlsx or CSV"),
        ("renamed.csv", b"PK\x03\x04", "save it as .xlsx or CSV"),
        ("mine.yaml", b"cases: []", ".json, .jsonl, .csv, .tsv, .txt or .xlsx"),
        ("mine.json.gz", gzip.compress(b"{}" * 99)[:-9], "damaged or incomplete"),
    ],
    ids=["xlsx", "renamed", "yaml", "cut gzip"],
)
def test_other_formats(name, data, cause):
    assert cause in refusal(data, name)


def test_the_hash_follows_what_is_asked_not_how_it_was_saved():
    case = {**MUL, "expect": {"number": 391, "max_words": 9}}
    same = {"Expect": {"max_words": 9, "number": 391.0}, "prompt": MUL["prompt"], "id": "mul"}
    clean = parse(case).hash
    assert parse({**same, "tags": ["sums"], "reference": "391"}, name="other").hash == clean
    for text in (
        json.dumps(case),
        json.dumps([case]),
        f"```json\n// mine\n{json.dumps(case)}\n```",
    ):
        assert parse_suite(text.encode("utf-16"), "mine.jsonl", None).hash == clean
    changes = [{"id": "x"}, {"prompt": "?"}, {"expect": {"number": 391}}, {"rule": "Hush."}]
    changes += [{"max_tokens": 9}, {"settings": {"a": 1}}, {"parts": [PART]}]
    assert len({clean, *(parse({**case, **change}).hash for change in changes)}) == 8


def test_files_come_from_the_suites_folder_and_count_in_its_hash(tmp_path):
    (tmp_path / "in").mkdir()
    notes, image = tmp_path / "in" / "notes.txt", tmp_path / "a.png"
    notes.write_bytes("café\r\n".encode("utf-16"))
    image.write_bytes(PNG)
    case = {**MUL, "attach": ["in\\notes.txt"], "images": "a.png"}
    suite = parse(case, folder=tmp_path)
    assert suite.cases[0].attach[0].text == "café\n"
    assert suite.image_files == {"a.png": image.resolve()}
    image.write_bytes(PNG + b"more")
    redrawn = parse(case, folder=tmp_path)
    notes.write_text("tea")
    assert len({suite.hash, redrawn.hash, parse(case, folder=tmp_path).hash}) == 3


@pytest.mark.parametrize("key", ["attach", "images"])
def test_files_outside_the_folder_are_refused(tmp_path, key):
    folder, outside = tmp_path / "suite", tmp_path / "outside.png"
    folder.mkdir()
    outside.write_bytes(PNG)
    (folder / "link.png").symlink_to(outside)
    for name in ("../outside.png", "..\\outside.png", str(outside), "link.png", "C:x.png"):
        with pytest.raises(InputError, match="outside the suite's folder"):
            parse({**MUL, key: [name]}, folder=folder)


@pytest.mark.parametrize(
    ("key", "name", "cause"),
    [
        ("attach", "README.md", "no such file"),
        ("attach", "pipe", "not a file"),
        ("attach", "binary", "not plain text"),
        ("images", "binary", "not a PNG"),
    ],
)
def test_unusable_files(tmp_path, key, name, cause):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "binary").write_bytes(b"some bytes \0 and some more")
    with pytest.raises(InputError, match=f"case 1.*{name}.*{cause}"):
        parse({**MUL, key: [name]}, folder=tmp_path)


def test_loading_by_name_or_path(tmp_path):
    path = tmp_path / "Sums.JSONL.gz"
    path.write_bytes(gzip.compress(json.dumps(MUL).encode()))
    assert load_suite(str(path)).name == "Sums"
    with pytest.raises(NotFoundError, match="Did you mean basics"):
        load_suite("basic")
    with pytest.raises(NotFoundError, match=r"Did you mean Sums\.JSONL\.gz"):
        load_suite(str(tmp_path / "sum.jsonl.gz"))
    with pytest.raises(InputError, match="not a file"):
        load_suite(str(tmp_path))


KEYS = st.sampled_from(sorted({*CASE_KEYS, "expected", "check", "options", "A", "B", "number"}))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | KEYS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(
    st.sampled_from([MUL, {"prompt": "?", "expected": 1}]),
    st.dictionaries(KEYS, VALUES, max_size=2),
)
def test_any_case_loads_or_is_refused_in_one_line(sound, change):
    try:
        assert parse({**sound, **change}).cases[0].prompt
    except InputError as error:
        assert str(error).startswith("mine.json: ")
        assert "\n" not in str(error)
