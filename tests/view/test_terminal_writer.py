"""View nodes to terminal text."""

from __future__ import annotations

import io
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.view.markdown import parse
from local_llm_bench.view.writers.terminal import paint, plain, to_text, wants_colour
from tests.support.fuzzing import assert_linear
from tests.support.markup import ANSWER, trees

TABLE = parse("Model|Says|Time\n-|-|-:\n日本語|one two three|1.5\nqwe\u0301n|four|12.0")


def lines(nodes, width=None):
    return to_text(nodes, width, colour=False).split("\n")


def test_columns_align_by_display_width():
    assert lines(TABLE) == [
        "Model   Says           Time",
        "──────  ─────────────  ────",
        "日本語  one two three   1.5",
        "qwe\u0301n    four           12.0",
    ]


def test_the_widest_column_wraps_first():
    assert lines(TABLE, 22)[2:4] == ["日本語  one two    1.5", "        three"]


def test_a_table_that_cannot_fit_becomes_records():
    assert lines(TABLE, 16)[:4] == ["Model: 日本語", "Says: one two", "three", "Time: 1.5"]


def test_a_spanning_cell_uses_all_its_columns():
    rows = [
        h("tr", h("td", "a"), h("td", "bb"), h("td.num", "1")),
        h("tr", h("td", "total", colspan=2), h("td.num", "10")),
    ]
    assert lines([h("table", *rows)]) == ["a  bb   1", "total  10"]


def test_lists_and_quotes_wrap_under_their_marks():
    nodes = parse("9. one two three\n   - four\n\n> five six ~~seven~~")
    assert lines(nodes, 11) == [
        "9. one two",
        "   three",
        "   • four",
        "",
        "│ five six",
        "│ ~~seven~~",
    ]


def test_code_keeps_its_indentation():
    assert lines(parse("```\nif a:\n\tb  = 1\n```")) == ["  if a:", "      b  = 1"]


def test_colour_changes_nothing_but_colour():
    nodes = [*TABLE, h("p", h("span.good", "ok"), h("small", "s"), h("span", "m", data_colour=1))]
    coloured = to_text(nodes, 30, colour=True)
    assert coloured.startswith("\x1b[1mModel\x1b[0m")
    assert coloured.endswith("\x1b[32mok\x1b[0m\x1b[2ms\x1b[0m\x1b[35mm\x1b[0m")
    assert re.sub(r"\x1b\[\d+m", "", coloured) == to_text(nodes, 30, colour=False)


def test_a_cards_colour_is_for_its_name_not_its_answer():
    card = h("article", h("header", h("h3", "qwen")), h("p", "answer"), data_colour=1)
    name, _, answer = to_text([card], None, colour=True).split("\n")
    assert "\x1b[35m" in name
    assert answer == "answer"


@pytest.mark.parametrize("width", [12, 20, 40])
def test_no_line_is_wider_than_asked(width):
    assert max(map(len, lines(parse(ANSWER + "~~a b c d e f~~ " * 9), width))) <= width


@given(trees, st.none() | st.integers(1, 60))
def test_no_tree_loses_a_word(tree, width):
    assert to_text([tree], width, colour=False).count("c") >= text_of(tree).count("c")


def test_plain_is_safe_whole_or_in_fragments():
    text = "a\x1b[2Jb\x9b\x07\r\n\tc\u202ed\ud800 👩‍💻"
    assert plain(text) == "".join(map(plain, text)) == "a[2Jb\n\tcd\ufffd 👩‍💻"
    assert lines([h("pre", "\x1b]0;a\x07"), h("img", alt="\x1bb")]) == ["  ]0;a", "", "b"]


def test_paint():
    assert paint("a", "bad", True) == "\x1b[31ma\x1b[0m"
    assert paint("a", "bad", False) == "a"
    assert len({paint("a", str(seat), True) for seat in range(8)}) == 8


@pytest.mark.parametrize(
    ("no_colour", "term", "wanted"),
    [("", "xterm", True), ("1", "xterm", False), ("", "dumb", False)],
)
def test_wants_colour(monkeypatch, no_colour, term, wanted):
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setenv("TERM", term)
    assert wants_colour(SimpleNamespace(isatty=lambda: True)) is wanted
    assert not wants_colour(io.StringIO())


@pytest.mark.parametrize("unit", ["a", " ", "a ", "\n", "\u0301"])
def test_time_is_linear(unit):
    def write(text):
        lines([h("p", text), h("table", h("tr", h("td", text)))], 40)

    assert_linear(write, lambda size: "x" + unit * size + "x", 400)
