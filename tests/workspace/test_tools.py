import pytest

from local_llm_bench.workspace.scratch import MOST_FILES, MOST_IN_FILE, Scratch, ToolError
from local_llm_bench.workspace.tools import MOST_AT_ONCE, use_all
from local_llm_bench.workspace.work import Work

SOURCE = {"a.txt": "A\n", "in/b.txt": "B\n"}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


@pytest.fixture
def scratch():
    return Scratch(dict(SOURCE))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        *((path, "outside") for path in ("../x", "in/../../x", "/x", " /x", "~/x", "C:x", "c:/x")),
        *((path, "backslash") for path in ("in\\b.txt", "..\\x", "\\\\host\\share")),
        *((path, "printable") for path in ("a\0b", "a\nb", "\ud800", "x" * 201)),
    ],
)
def test_every_tool_refuses_a_path_that_is_not_plainly_inside(scratch, path, cause):
    for attempt in (
        call("list", path=path),
        call("read", path=path),
        call("write", path=path, content="x"),
        call("copy", source=path, destination="c.txt"),
        call("copy", source="a.txt", destination=path),
    ):
        (used,) = use_all(scratch, [attempt])
        assert not used.done and cause in used.result
    assert scratch.files == SOURCE


def test_only_the_copy_changes(scratch):
    scratch.write("./out//c.txt", "C")
    scratch.copy("a.txt", "in/b.txt")
    assert scratch.source == SOURCE
    assert (scratch.list(), scratch.list("out/")) == ("a.txt\nin/b.txt\nout/c.txt", "out/c.txt")
    assert Work.left_in(scratch, "finished") == Work(
        "finished", {"in/b.txt": "A\n", "out/c.txt": "C"}, {"in/b.txt": ["a.txt"]}, ["in/b.txt"]
    )
    scratch.write("in/b.txt", "B\n")
    assert Work.left_in(scratch, "finished").changed == []


@pytest.mark.parametrize(
    ("attempt", "told"),
    [
        (call("read", path="b.txt"), "there is no file b.txt. Did you mean"),
        (call("read", path="in"), "in is a folder"),
        (call("list", path="out"), "there is no folder out"),
        (call("copy", source="a.txt", destination="out"), "out looks like a folder"),
        (call("write", path="out/", content=""), "out is a folder"),
        (call("write", path="in", content=""), "in is a folder"),
        (call("write", path="a.txt/b", content=""), "a.txt is a file"),
        (call("write", path="c", content="x" * (MOST_IN_FILE + 1)), "at most 100,000 characters"),
        (call("write", path="c"), "write needs path and content"),
        (call("read", path=3), "read needs path"),
        ({"name": "read", "arguments": '{"path": '}, "read needs path"),
        ({"name": None}, "there is no tool"),
        (call("_text", path="a.txt"), "there is no tool"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(scratch, attempt, told):
    (used,) = use_all(scratch, [attempt])
    assert told in used.result and not used.done and scratch.files == SOURCE


@pytest.mark.parametrize(("size", "fit"), [(1, MOST_FILES), (MOST_IN_FILE, 10)])
def test_the_folder_fills_up(scratch, size, fit):
    for number in range(fit):
        scratch.write(f"{number}.txt", "x" * size)
    with pytest.raises(ToolError, match="at most"):
        scratch.write("more.txt", "x")


def test_nothing_is_done_on_the_strength_of_a_result_not_yet_seen(scratch):
    def done(*calls):
        return [used.done for used in use_all(scratch, list(calls))]

    read, write = call("read", path="a.txt"), call("write", path="c", content="x")
    assert done(call("list"), read, write, call("finish")) == [True, True, False, False]
    assert done(call("copy", source="no", destination="d"), call("finish")) == [False, False]
    assert done(call("finish"), write) == [True, False] and scratch.files == SOURCE
    assert done(write, call("finish")) == [True, True]
    assert len(done(*[read] * 50)) == MOST_AT_ONCE


def test_content_may_be_a_json_value_or_broken_unicode(scratch):
    use_all(
        scratch, [call("write", path="c", content=[1]), call("write", path="d", content="\ud800")]
    )
    assert (scratch.read("c"), scratch.read("d")) == ("[\n  1\n]\n", "?")
