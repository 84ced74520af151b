"""A case's `folder`, and a suite's `include`."""

import json

import pytest

from local_llm_bench.base import paths
from local_llm_bench.base.errors import InputError
from local_llm_bench.suites import load_suite

PNG = (paths.SUITES / "receipts/plain.png").read_bytes()


@pytest.fixture
def load(tmp_path):
    (tmp_path / "job/in").mkdir(parents=True)
    (tmp_path / "job/in/a.txt").write_bytes(b"A\r\n")

    def load(name="s", folder="job", **head):
        case = {"id": name, "prompt": "Do it.", "folder": folder, "expect": {"contains": "x"}}
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(head if "include" in head else {"cases": [case], **head}))
        return load_suite(str(path))

    return load


def test_a_folder_fills_files_and_images_and_is_hashed(load, tmp_path):
    first = load().hash
    (tmp_path / "job/.DS_Store").write_bytes(b"\0")
    assert load().hash == first
    (tmp_path / "job/in/a.txt").write_text("B")
    assert load().hash != first
    (tmp_path / "job/s.png").write_bytes(PNG)
    (tmp_path / "job/s.png.txt").write_text("A scan")
    (case,) = load().cases
    assert (case.files, case.images) == ({"in/a.txt": "B", "s.png": "A scan"}, ["job/s.png"])


@pytest.mark.parametrize(
    ("folder", "files", "cause"),
    [
        ("..", {}, "outside the suite's folder"),
        (".", {}, "and so the answers"),
        ("gone", {}, "cannot be read"),
        ("job", {"s.png": PNG}, "Write one in s.png.txt"),
        ("job", {"s.png": PNG[:99], "s.png.txt": b"A scan"}, "it is cut short"),
        ("job", {"x.bin": b"abc\0" + b"d" * 20}, "'x.bin': line 1 holds a NUL"),
        ("job", {"big": b"x" * 100_001}, "at most 100,000 characters"),
        ("job", {str(n): b"x" for n in range(200)}, "at most 200 files"),
    ],
)
def test_a_bad_folder_is_refused(load, tmp_path, folder, files, cause):
    for name, data in files.items():
        (tmp_path / "job" / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        load(folder=folder)


@pytest.mark.parametrize("target", ["s.json", ".", "job/in/a.txt", "gone"])
def test_a_link_is_refused_wherever_it_leads(load, tmp_path, target):
    (tmp_path / "job/in/link").symlink_to(tmp_path / target)
    with pytest.raises(InputError, match="'in/link' is a link"):
        load()


def test_included_cases_are_as_their_own_suites_have_them(load):
    parts = [load("a", rule="Be brief."), load("b", max_tokens=9)]
    whole = load(include=["a.json", "b.json"])
    assert whole.cases == [case for part in parts for case in part.cases]
    assert load(include="a.json").hash == parts[0].hash


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ({"include": []}, "include is empty"),
        ({"include": ["s.json"]}, "includes suites itself"),
        ({"include": ["a.json", "a.json"]}, "has the id 'a'"),
        ({"include": ["b.json"]}, "include 'b.json': there is no such file"),
        ({"include": ["../a.json"]}, "outside"),
        ({"include": ["job/a.json"]}, "side by side"),
        ({"include": ["a.json"], "mode": "vision"}, "its mode"),
        ({"include": ["a.json"], "cases": []}, "both include and cases"),
    ],
)
def test_a_bad_include_is_refused(load, head, cause):
    load("a")
    with pytest.raises(InputError, match=cause):
        load(**head)
