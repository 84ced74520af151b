import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from local_llm_bench.base.errors import InputError, StorageError
from local_llm_bench.suites import add_case, load_suite


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.json"


def test_creates_the_suite_and_keeps_ids_apart(tmp_path):
    path = tmp_path / "new" / "mine.json"
    added = [
        add_case(path, "What is 17 times 23?", "391"),
        add_case(path, "What is 17 times 23 in words?", "three hundred", rule="Be brief."),
        add_case(path, "?", "yes"),
    ]
    assert load_suite(str(path)).cases == added
    assert [(case.id, case.expect, case.rule) for case in added] == [
        ("what-is-17-times-23", {"number": 391}, ""),
        ("what-is-17-times-23-2", {"contains": "three hundred"}, "Be brief."),
        ("case", {"first": ["yes", "no"]}, ""),
    ]


def test_adding_twice_counts_once(path):
    assert add_case(path, "Why?", "because") == add_case(path, "Why? ", "because")
    assert len(load_suite(str(path)).cases) == 1


def test_leaves_what_is_there_as_it_was(path):
    before = {"cases": [{"Question": "Cafe\u0301?", "answer": 1.0, "note": "x"}], "rule": "Hush."}
    path.write_text(json.dumps(before), encoding="utf-16")
    assert add_case(path, "Why?", "because").rule == ""
    after = json.loads(path.read_bytes())
    after["cases"].pop()
    assert json.dumps(after) == json.dumps(before)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cases": [{}]}', '{"cases": [], "version": 2}'])
def test_a_damaged_suite_is_not_touched(path, text):
    path.write_text(text)
    with pytest.raises(InputError, match=r"mine\.json"):
        add_case(path, "Why?", "because")
    assert path.read_text() == text


@pytest.mark.parametrize(("prompt", "expected"), [(" ", "1"), ("Why?", " "), ("\ud83d", "1")])
def test_a_bad_case_is_not_saved(path, prompt, expected):
    with pytest.raises(InputError):
        add_case(path, prompt, expected)
    assert not path.exists()


def test_an_unwritable_folder(path):
    path.write_text("a file, not a folder")
    with pytest.raises(StorageError):
        add_case(path / "mine.json", "Why?", "because")


def test_cases_added_at_once_are_all_kept(path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: add_case(path, "How many?", str(n)), range(16)))
    assert sorted(case.expect["number"] for case in load_suite(str(path)).cases) == list(range(16))
