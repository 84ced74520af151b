import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.workspace.work import Work

KEY = {"m.json": {"json": {"ids": ["a", "b"], "n": {"x": 2}}, "core": ["ids"]}}


def examined(key, written, **more):
    validate({"oracle": key})
    return grade({"oracle": key}, Work("finished", written, **more).as_answer(), "").checks[0]


@pytest.mark.parametrize(
    ("text", "found", "core"),
    [
        ('{"n": {"x": 2.0}, "ids": ["b", "a"]}', "resolved", 1),
        ('{"ids": ["a", "b"], "n": {"x": "2"}}', "wrong n", 1),
        ('{"ids": ["a", "b"], "n": {"x": 2, "y": 0}}', "wrong n", 1),
        ('{"ids": ["a", "b"]}', "bad format", 1),
        ('{"ids": ["a", "b"], "n": {"x": 2}, "note": ""}', "bad format", 1),
        ('{"ids": ["a", "b", "b"], "n": {}}', "wrong ids, wrong n", 0),
        ('{"ids": ["A", "b"], "n": {"x": 2}}', "wrong ids", 0),
        ('{"ids": [], "ids": ["a", "b"], "n": {"x": 2}}', "bad format", 0),
        ('```\n{"ids": ["a", "b"], "n": {"x": 2}}\n```', "bad format", 0),
        ("[]", "bad format", 0),
        ("", "bad format", 0),
        pytest.param("[" * 50_000, "bad format", 0, id="deep"),
    ],
)
def test_json(text, found, core):
    checked = examined(KEY, {"m.json": text})
    assert (checked.extracted, checked.metrics["core"]) == (found, core)
    assert checked.passed is (found == "resolved")


@pytest.mark.parametrize(
    ("kind", "text", "passed"),
    [
        ("csv", '"a","b"\r\n\r\n1,2', True),
        ("csv", "a,b\n1, 2\n", False),
        ("csv", "a,b\n1,2\n1,2\n", False),
        ("csv", "1,2\na,b\n", False),
        ("text", "a,b  \r\n1,2\n\n", True),
        ("text", "a,b\n", False),
    ],
)
def test_tables_and_text(kind, text, passed):
    assert examined({"f": {kind: "a,b\n1,2\n", "core": True}}, {"f": text}).passed is passed


def test_diagnostics_and_artifacts():
    written = {"m.json": {"ids": ["a", "b"], "n": 3}, "in.txt": "<think>x</think>"}
    checked = examined(KEY, written, changed=["in.txt"])
    assert checked.reason == (
        'core but not resolved: source file changed (in.txt); wrong n (n is 3, not {"x": 2})'
    )
    assert checked.metrics == {
        "resolved": 0,
        "core": 1,
        "visible checks": 1,
        "oracle checks": 0.5,
        "protected files": 0,
    }
    assert [(a.kind, a.name) for a in checked.artifacts] == [("text", "m.json"), ("text", "in.txt")]
    assert checked.artifacts[1].content == "<think>x</think>"


def test_doing_nothing_earns_no_oracle_check():
    checked = examined(KEY, {})
    assert (checked.extracted, checked.metrics["oracle checks"]) == ("missing file", 0)


def test_a_source_file_that_the_oracle_names_may_change():
    assert examined({"f": {"text": "new", "core": True}}, {"f": "new"}, changed=["f"]).passed


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ({}, "central facts"),
        ({"f": {"text": "x"}}, "central facts"),
        ({"../f": {"text": "x", "core": True}}, "outside the folder"),
        ({"./f": {"text": "x", "core": True}}, "plain path"),
        ({"f": {"text": "x", "csv": "x", "core": True}}, "needs"),
        ({"f": {"json": {"a": 1}, "core": ["b"]}}, "needs"),
        ({"f": {"json": [1], "core": True}}, "needs"),
        ({"f": "x"}, "needs"),
    ],
)
def test_a_key_that_cannot_work_is_refused(key, cause):
    with pytest.raises(InputError, match=cause):
        validate({"oracle": key})
