"""View nodes to Markdown, checked against an independent CommonMark and GFM parser."""

from __future__ import annotations

import re

import pytest
from hypothesis import example, given

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.view.markdown import parse
from local_llm_bench.view.widgets import fold, prose, section
from local_llm_bench.view.writers.markdown import to_markdown
from tests.support.fuzzing import assert_linear
from tests.support.markup import ANSWER, markdownish, trees

# Any nesting at all, but for tags that bring a heading of their own or hide their children.


@pytest.fixture(scope="module")
def gfm():
    pytest.importorskip("linkify_it")
    parser = pytest.importorskip("markdown_it").MarkdownIt("gfm-like")
    parser.linkify.set({"fuzzy_link": False})  # GFM doesn't link a bare example.com
    return parser


def tokens(gfm, nodes):
    blocks = gfm.parse(to_markdown(nodes))
    return [token for block in blocks for token in block.children or [block]]


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        *("gemma3:1b #2", "17 * 23", "snake_case", "a < b & c > d", "$5 (or [6])!", "3.5 s", "-4"),
        *(r"C:\Users", "a | b", "llama3:8b-q4_K_M", "[1] a note"),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert to_markdown([h("p", text)]) == text + "\n"


def test_a_card():
    card = h(
        "article",
        h("header", h("h3", "qwen #2"), h("span", "1 s"), h("button", "Reply", data_only="page")),
        h("p.meta", h("span", "a"), h("span"), h("span", "b")),
        h("details", h("summary", h("span", "Sent"), h("span", "2")), h("pre", "```")),
        h("dl", h("dt", "Seed"), h("dd", "7"), h("div", h("dt", "Rule"), h("dd", "none"))),
        h("p", "chart", data_only="html"),
        h("p", "secret", hidden=True),
        h("figure", h("img", alt="A cat", src="/x.png"), data_only="export"),
    )
    assert to_markdown([card]).split("\n\n") == [
        "### qwen #2",
        "1 s",
        "a · b",
        "**Sent · 2**",
        "````\n```\n````",
        "- **Seed**: 7\n- **Rule**: none",
        "A cat\n",
    ]


def test_a_table():
    table = h(
        "table",
        h("caption", "Done"),
        h("thead", h("tr", h("th", "Model"), h("th.num", "Time"))),
        h("tbody", h("tr", h("td", h("p", "a|b"), h("ol", h("li", "c"), start=3)), h("td", "1"))),
        h("tfoot", h("tr", h("td", "All", colspan=2))),
    )
    assert to_markdown([table]) == (
        "**Done**\n\n| Model | Time |\n| --- | ---: |\n| a\\|b 3. c | 1 |\n| All |  |\n"
    )


def test_addresses_are_code():
    nodes = parse("[docs](http://a.io), www.a.io or me@a.io.")
    assert to_markdown(nodes) == "docs (`http://a.io`), `www.a.io` or `me@a.io`.\n"


def test_an_answer_survives_the_round_trip():
    text = (
        ANSWER.replace("[the notes](https://example.com/sums)", "x")
        .split(">")[0]
        .partition("\n")[2]
    )
    assert parse(to_markdown(parse(text))) == parse(text)


def test_lists_keep_their_numbers(gfm):
    nodes = [*parse("1. a\n1. b\n5. c"), *parse("1. d")]
    starts = [t.attrs.get("start", 1) for t in tokens(gfm, nodes) if t.type == "ordered_list_open"]
    assert starts == [1, 1, 5, 1]


@given(markdownish)
@example("[a http://b]:c")
@example("see //a.io")
@example("a\n===\n# b\n    c\n1. d\n<b>\n[e](f) ![g](h) <i@j.io>\n\n[k]: l\n\nm|n\n-|-")
def test_text_stays_the_same_text_everywhere(gfm, text):
    for node, structure in [
        (h("p", text), {"paragraph"}),
        (h("h2", "a", text), {"heading"}),
        (h("pre", text), {"fence"}),
        (h("ul", h("li", text)), {"bullet_list", "list_item", "paragraph"}),
        (
            h("table", h("tr", h("th", text), h("th", h("code", text)), h("th", "end"))),
            {"table", "thead", "tr", "th"},
        ),
    ]:
        found = tokens(gfm, [node])
        kinds = {re.sub("_open|_close", "", token.type) for token in found}
        assert kinds <= structure | {"text", "inline", "code_inline", "hardbreak"}
        assert squeezed("".join(token.content for token in found)) == squeezed(text_of(node))


@given(trees)
def test_no_tree_becomes_markup_or_loses_a_word(gfm, tree):
    found = tokens(gfm, [tree])
    banned = {"html_block", "html_inline", "link_open", "image", "heading_open"}
    assert not banned & {token.type for token in found}
    assert "".join(token.content for token in found).count("c") == text_of(tree).count("c")


@pytest.mark.parametrize("unit", ["#", "-", " ", "`", "&a", "[", "a@", "a.", "\n", "www.a "])
def test_time_is_linear(unit):
    def write(text):
        to_markdown([h(tag, "a ", h("em", text)) for tag in ("h2", "p", "pre")])

    assert_linear(write, lambda size: unit * size + "x", 1000)


def test_each_answer_has_a_heading_above_its_own():
    def answer(name):
        return h("article.card", h("header", h("span", name)), prose("# Plan\n##### Deep\nText"))

    view = [section("Answers", answer("a"), answer("b")), fold("Details", h("p", "x"))]
    lines = [line for line in to_markdown([h("div", *view)]).split("\n") if line]
    own = ["#### Plan", "###### Deep", "Text"]
    assert lines == ["## Answers", "### a", *own, "### b", *own, "## Details", "x"]
    nested = to_markdown([section("Debate", fold("Round", answer("a")))])
    assert "#### a\n\n##### Plan\n\n**Deep**" in nested
