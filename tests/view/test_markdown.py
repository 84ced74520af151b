"""Models' Markdown to view nodes."""

from __future__ import annotations

import re

import pytest
from hypothesis import given

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.view.markdown import LONGEST, parse
from local_llm_bench.view.markdown.blocks import source_blocks
from local_llm_bench.view.writers.html import to_html
from tests.support.fuzzing import assert_linear, soup
from tests.support.markup import ANSWER, PIECES, lines, within


def html(text):
    return "".join(map(to_html, parse(text)))


def walk(node, depth=0):
    yield node, depth
    if not isinstance(node, str):
        for child in node[2:]:
            yield from walk(child, depth + 1)


def readable(node):
    """All that a reader can find, with the numbers that a list would show."""
    if isinstance(node, str):
        return node
    tag, attributes, *children = node
    if tag == "math":
        return text_of(within(node, "annotation")[0])
    parts = [readable(child) for child in children]
    if tag == "ol":
        number = int(attributes.get("start", 1))
        for index, item in enumerate(children):
            number = int(item[1].get("value", number))
            parts[index] = f"{number}{parts[index]}"
            number += 1
    address = attributes.get("title", "")
    return attributes.get("data-lang", "") + "".join(parts) + address


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**a** *b* _c_ ~~d~~", "<strong>a</strong> <em>b</em> <em>c</em> <del>d</del>"),
        ("***a***", "<em><strong>a</strong></em>"),
        ("**a *b***", "<strong>a <em>b</em></strong>"),
        ("__two words__", "<strong>two words</strong>"),
        ("**Answer:**391", "<strong>Answer:</strong>391"),
        ("**17*23**", "<strong>17*23</strong>"),
        ("**$5** or **$6**", "<strong>$5</strong> or <strong>$6</strong>"),
        ("st**r**awbe**rr**y", "st<strong>r</strong>awbe<strong>rr</strong>y"),
        ("**S**traw", "<strong>S</strong>traw"),
        ("是**重点**的", "是<strong>重点</strong>的"),
        ("`**a**` ``b`c``", "<code>**a**</code> <code>b`c</code>"),
        ("a\r\nb", "a<br>b"),
        (r"\*a\* \$5", "*a* $5"),
        ("<b>a</b> &amp;", "&lt;b&gt;a&lt;/b&gt; &amp;amp;"),
        ("[*a*](x.io/b_(c))", '<span class="link" title="x.io/b_(c)"><em>a</em></span>'),
        ("![cat](cat.png)", '<span class="link" title="cat.png">cat</span>'),
        ("[](#a)", '<span class="link" title="#a">#a</span>'),
        ("    indented\n    prose", "indented<br>prose"),
        ("  391\n- 23\n-----\n  368", "  391<br>- 23<br>-----<br>  368"),
        ("\\[\n\\a\n- b\n\\]", "\\[<br>\\a<br>- b<br>\\]"),
        (r"**C:\me\_a** *D:\b* my\_name", r"<strong>C:\me\_a</strong> <em>D:\b</em> my_name"),
        ("a<br>b", "a&lt;br&gt;b"),
    ],
)
def test_paragraphs(text, expected):
    assert html(text) == f"<p>{expected}</p>"


@pytest.mark.parametrize(
    "text",
    [
        *("2 * 3 * 4", "17*23*2", "2**3**4", "(a+b)*(c+d)*(e)", "x**2 + y**2", "+ 23", "391."),
        *("snake_case_names", "__init__ and __str__", "f(*args, **kwargs)", "*.py or a/*.js"),
        *("$5 and $6", r"\[ \a *b* \\ c_{1} \]", r"$\a *b* c$", r"C:\Users\me", "~5 to ~6"),
        *(r"C:\Users\me\_temp\*.txt", r"C:\_a\**\*.py", r"D:\$Recycle.Bin\~a\#1", r"C:\pi\times"),
        *(r"C:\Program Files (x86)\_a\*", r"\\host\_a\*.*", r"%TEMP%\_a", r"..\_a", r"src\a\_b"),
        *("a[i](x)", "[2+3](4/5)", ">>> 1 + 1", ">= 5", "#1 fan", "3.14 is pi", "007. Bond"),
        *("fill ____ in ____", "**unfinished", "a | b", "'*' and '*'"),
    ],
)
def test_what_is_not_formatting_stays(text):
    assert parse(text) == [h("p", text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# a\n### C#\n###### c", "<h4>a</h4><h5>C#</h5><h6>c</h6>"),
        ("a\n---\n* * *", "<p>a</p><hr><hr>"),
        ("> a\n> > b", "<blockquote><p>a</p><blockquote><p>b</p></blockquote></blockquote>"),
        ("a:\n- 5\n- 7\nb", "<p>a:</p><ul><li>5</li><li>7</li></ul><p>b</p>"),
        ("3. a\n\n4. b\n9. c", '<ol start="3"><li>a</li><li>b</li><li value="9">c</li></ol>'),
        ("1. a\n  - b\n\t- c", "<ol><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li></ol>"),
        ("- a\n\n  b", "<ul><li><p>a</p><p>b</p></li></ul>"),
        ("- a\n  ```\n  b\nc\n  ```", "<ul><li>a<pre><code>b\nc</code></pre></li></ul>"),
        ("```py\n\tif *a*:\n\n# b", '<pre><code data-lang="py">\tif *a*:\n\n# b</code></pre>'),
        ("````\n```\n````\na", "<pre><code>```</code></pre><p>a</p>"),
        ("```Paris\n```", "<pre><code>Paris</code></pre>"),
        ("```391```", "<p><code>391</code></p>"),
        ("items:\n  - Milk", "<p>items:</p><ul><li>Milk</li></ul>"),
        ("Shop:\n  Name: A\nx = 5", "<p>Shop:<br>  Name: A<br>x = 5</p>"),
    ],
)
def test_blocks(text, expected):
    assert html(text) == expected


def test_tables_keep_alignment_pipes_and_surplus_cells():
    header = h("tr", h("th", "a"), h("th.center", "b"), h("th.num", "c"))
    row = h("tr", h("td", h("code", "x|y")), h("td.center", "|"), h("td.num", "1 | 2"))
    assert parse("Look:\na | b | c\n:--|:-:|--:\n| `x|y` | \\| | 1 | 2 |\nDone") == [
        h("p", "Look:"),
        h("table", h("thead", header), h("tbody", row)),
        h("p", "Done"),
    ]


def test_a_short_row_is_filled_with_empty_cells():
    (table,) = parse("| a | b |\n|-|-|\n| 1 |")
    assert lines(table) == [["a", "b"], ["1", ""]]


def test_a_displayed_formula_loses_its_indent():
    (paragraph,) = parse("So:\n  \\[ x \\]\n  \\(y\\)")
    assert [node for node in paragraph[2:] if isinstance(node, str)] == ["So:", "  "]


def test_a_cell_may_hold_breaks_and_a_formulas_bars():
    (table,) = parse("| a ($) | b ($) |\n|-|-|\n| 1<br>2<BR />`<br>` | $|x|$ |\n| $5 | $6 |")
    assert lines(table) == [["a ($)", "b ($)"], ["12<br>", "|x|"], ["$5", "$6"]]
    assert within(table, "td")[0] == h("td", "1", h("br"), "2", h("br"), h("code", "<br>"))


@pytest.mark.parametrize(
    "code",
    [
        "import os\n\ndef f(*a, **b):\n    # sum\n    if a:\n\n        return a * b\n\n# Use\nf(1)",
        "version: 3\nservices:\n  web:\n    ports:\n      - 80:80\n\n    image: a_b_",
        "steps:\n- name: a\n  run: b\n- name: c",
        "function f(a) {\n  return `${a}`;\n}",
        '{\n  "a": [\n    1\n  ]\n}',
    ],
)
def test_unfenced_code_is_kept_as_written(code):
    assert parse(f"Here it is:\n{code}\n\n# Notes\nThat is all.") == [
        h("p", "Here it is:"),
        h("pre", h("code", code)),
        h("h4", "Notes"),
        h("p", "That is all."),
    ]


def assert_whole_and_allowed(text):
    root = h("div", *parse(text))
    to_html(root)  # refuses what is not allowed
    assert not {"a", "img"} & {node[0] for node, _ in walk(root) if not isinstance(node, str)}
    shown = iter(readable(root))
    assert all(char in shown for char in re.findall(r"[^\W_]", text))


def test_every_prefix_of_an_answer_keeps_its_words():
    for end in range(len(ANSWER) + 1):
        assert_whole_and_allowed(ANSWER[:end])


@given(soup(PIECES))
def test_any_text_keeps_its_words(text):
    assert_whole_and_allowed(text)


HOSTILE = [
    *("*", "*a ", " *a _b", "`", "`a``b```c", "[", "[a](", "[a](a:(b)", "[a](a-", "\\(", "\\["),
    *("$a ", "$$a$", "__a", "a_", "**a", "> ", "- ", "1. ", "|", "-", " ", "1 ", "#", "~", "\t"),
    *(r"\a\\(", r"\a\\$ ", r"\a\\["),
    *("- a\n", "a|b\n", "1\n", "```\n"),
    *(
        "$1 ",
        "$a$",
        "\\boxed{",
        "\\boxed{a}{",
        "\\begin{align}",
        "\\begin{cases}\n",
        "\\[\n",
        "$$\n",
    ),
    *(
        "a: b\n",
        "a:\n",
        "a = 1\n# b\n",
        "C:\\a ",
        "\\a",
        "C:\\a b c",
        "a(",
        "$$1$$ ",
        "{$1",
        "$\\,",
    ),
]


@pytest.mark.parametrize("unit", HOSTILE)
def test_time_is_linear(unit):
    assert_linear(parse, lambda size: "1\n" + unit * (size // len(unit)) + "x", 3000)


@pytest.mark.parametrize("text", ["> - " * 999 + "x", "*a _b " * 999 + "b_ a* " * 999])
def test_depth_is_bounded(text):
    root = h("div", *parse(text))
    assert max(depth for _, depth in walk(root)) < 35
    assert text_of(root).count("a") == text.count("a")


def test_results_are_cached():
    assert parse(ANSWER) is parse(ANSWER)


def test_a_very_long_text_is_shown_whole_and_unformatted():
    text = "> - *a* " * (LONGEST // 8) + "!"
    assert parse(text) == [h("pre.verbatim", text)]


def test_blocks_know_their_lines():
    lines = ["# A", "", "1. b", "   - c", "2. d", "", "e", "f", "```", "1. g"]
    spans = [(block.node[0], block.start, block.end) for block in source_blocks(lines)]
    assert spans == [("h4", 0, 1), ("ol", 2, 4), ("ol", 4, 6), ("p", 6, 8), ("pre", 8, 10)]


def test_bold_in_an_unspaced_script_closes_before_a_bracket():
    assert parse("**温度**(注)") == [h("p", h("strong", "温度"), "(注)")]
