import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.workspace.scratch import Scratch
from local_llm_bench.workspace.text_protocol import HOW, UnreadableError, read_calls, spell
from local_llm_bench.workspace.tools import use_all
from tests.support.fuzzing import assert_linear, soup

READ, COPY, WRITE = "READ in/a.txt", "COPY a.txt -> out/b.txt", "WRITE a.txt\none\n  two\nEND"
READINGS = {
    READ: [
        "Sure! I will look at it first.\n\n```bash\nREAD in/a.txt\n```\nThen I will go on.",
        "1. **READ** `in/a.txt`",
        "**Action:** read in/a.txt",
        'READ "in/a.txt"',
        "READ <in/a.txt>",
        "READ: in/a.txt.",
        "READ in/a.txt to see what it says",
        "Let me start with `READ in/a.txt`.",
        '<tool_call>[{"name": "read", "arguments": {"path": "in/a.txt"}}]</tool_call>',
        'Here:\n```json\n{"tool": "read", "path": "in/a.txt"}\n```',
    ],
    COPY: ["COPY a.txt out/b.txt", "copy a.txt to out/b.txt", "- COPY `a.txt` → `out/b.txt`"],
    WRITE: [
        "WRITE a.txt\r\none\r\n  two\r\nEND\r\nThat is it.",
        "WRITE a.txt\n\n```text\none\n  two\n```\nEND",
        "WRITE a.txt:\n```\none\n  two\n```",
        "```\nWRITE a.txt\none\n  two\nEND\n```",
        "```\nWRITE a.txt\none\n  two\n```\nDone.",
        "```\nWRITE a.txt\n```\n```\none\n  two\n```",
    ],
    "READ my notes.txt": [],
    "COPY a.txt -> out/": [],
    "WRITE a.md\nFINISH\nREAD b.txt\n```\nx\n```\nEND": [],
    "WRITE a.txt\none\nEND\nFINISH": ["WRITE a.txt\n```\none\n```\nAll done.\n**Finish.**"],
    "LIST": ["list", "`LIST`", "LIST .", "First I need to LIST the files."],
}


@pytest.mark.parametrize(
    ("reply", "meant"), [(r, meant) for meant, more in READINGS.items() for r in [meant, *more]]
)
def test_it_reads_what_was_meant(reply, meant):
    assert "\n".join(map(spell, read_calls(reply))) == meant


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (" \n", "it was empty"),
        ("Read the instructions first.\nList of files:\nFinish the job.", "no command"),
        ("Write a.txt with the result.\nWhen I am done I will say FINISH", "no command"),
        ("COPY a.txt", "no command"),
        ('{"name": "Ana"} ', "no command"),
        ('{"name": ["read"]}', "no command"),
        ("WRITE a.txt\nhalf of it", "no END line"),
        ("WRITE a.txt", "no END line"),
        ("WRITE a.txt\none\nWRITE b.txt\ntwo\nEND", "no END line"),
    ],
)
def test_it_says_why_it_cannot(reply, why):
    with pytest.raises(UnreadableError, match=why):
        read_calls(reply)


def test_reciting_the_protocol_neither_writes_nor_finishes():
    used = use_all(Scratch({}), read_calls(HOW))
    assert [each.name for each in used if each.done] == ["list"]


PIECES = ["READ", "WRITE", "COPY", "END", "a.b", "->", "```", "\n", " ", "*", '"', "{", "1."]


@given(soup(PIECES, most=20))
def test_any_reply_is_carried_out_or_refused(reply):
    with contextlib.suppress(UnreadableError):
        assert all(each.result for each in use_all(Scratch({}), read_calls(reply)))


@pytest.mark.parametrize("piece", ["*" * 499 + "\n", "1." * 249 + "\n", "WRITE a.b\n```\n", "{"])
def test_time_is_linear(piece):
    def read(reply):
        with contextlib.suppress(UnreadableError):
            read_calls(reply)

    assert_linear(read, lambda n: piece * (n // len(piece)), size=10_000)


PATHS = st.sampled_from(["a.txt", "to/end.md", "list.csv", "my notes.txt", "1.2/é-x_y.json"])


@given(PATHS, PATHS, st.lists(soup(["READ a.b", "FINISH", " ", "{", "x"], 3), min_size=1))
def test_calls_survive_being_spelled(one, other, lines):
    content = "".join(f"| {line}\n" for line in lines if line.isprintable()) or "x\n"
    calls = [
        {"name": "write", "arguments": {"path": one, "content": content}},
        {"name": "copy", "arguments": {"source": one, "destination": other}},
        {"name": "read", "arguments": {"path": other}},
    ]
    assert read_calls("\n".join(map(spell, calls))) == calls
