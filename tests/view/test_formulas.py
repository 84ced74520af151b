"""LaTeX in a model's text, as MathML, as Unicode and in Markdown reports."""

import re

import pytest
from hypothesis import given

from benchmarks import mathematics
from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.view.markdown import parse
from local_llm_bench.view.markdown.latex import LONGEST, formula
from local_llm_bench.view.writers.html import to_html
from local_llm_bench.view.writers.markdown import to_markdown
from local_llm_bench.view.writers.terminal import to_text
from tests.support.data import shared_data
from tests.support.fuzzing import assert_linear, soup
from tests.support.markup import Markup, within

WORKED = r"""1. **Solve** \(ax^2 + bx + c = 0\), at $5 a root:
   \[
   \begin{aligned}
   x &= \frac{-b \pm \sqrt{b^2 - 4ac}}{2a} \\

   - x &\le \left( \sum_{i=1}^{n} \text{cost in \$} \right)
   \end{aligned}
   \]
2. So $\boxed{\$1{,}200}$.
"""
LATEX = [
    *'{}{}^_&$[]()<>|*`~#%!"-+=, \n',
    *(r"\frac", r"\sqrt", r"\left(", r"\right)", r"\text{", r"\boxed{", r"\not", r"\over", "\\\\"),
    *(r"\begin{array}{r|l}", r"\end{array}", r"\begin{cases}", r"\end{cases}", r"\hat", r"\sum"),
    *(
        r"\mathbb",
        r"\underbrace",
        r"\color{evil}",
        r"\hspace{evil}",
        r"\,",
        "\\",
        "evil",
        "x",
        "12",
    ),
    *("<b>", "](http://a.io)", "www.a.io", "&amp;", "日本"),
]


def sources(text):
    return [text_of(node) for node in within(h("div", *parse(text)), "annotation")]


def test_short_words_between_escaped_spaces_are_words():
    words = within(formula(r"Cost\ for\ apples", display=False), "mtext")
    assert list(map(text_of, words)) == ["Cost", "for", "apples"]


def test_an_empty_box_is_drawn_where_it_is_a_formula():
    assert sources(r"Put it within \(\boxed{}\), by writing \boxed{}.") == [r"\boxed{}"]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{-b \pm \sqrt{b^2-4ac}}{2a}", "(−b ± √(b² − 4ac))/(2a)"),
        (r"4 \div \frac49 - \frac12 mv^2", "4 ÷ (4/9) − (1/2)mv²"),
        (r"2\frac{1}{2} + \frac{1}{2}^2 + {a \over b}", "2 1/2 + (1/2)² + a/b"),
        (r"\frac{\frac12}{3} \sqrt2x \sqrt[3]{8}", "((1/2)/3)√2 x∛8"),
        (r"10^-12 + 2^10 + \log_28 + e^{i\pi} + x^1.5", "10⁻¹² + 2¹⁰ + log₂ 8 + e^(iπ) + x^1.5"),
        (r"\boxed{\$1{,}200.50}", "$1,200.50"),
        (r"\boxed{84 pounds, 20% of 5 x 3}", "84 pounds, 20% of 5 x 3"),
        (r"3 \text{ km/h} \times 2\,\mathrm{h}", "3 km/h × 2 h"),
        (r"\text{if $x^2$ costs $5}", "if x² costs $5"),
        (r"\sin 30^\circ \ne -|{-x}| - 1", "sin 30° ≠ −|−x| − 1"),
        (r"a \not\equiv 1 \pmod{7}, x \in \mathbb{R}", "a ≢ 1 (mod 7), x ∈ ℝ"),
        (r"\binom{5}{2} \cdot 0.\overline{3}", "(5 choose 2) ⋅ 0.3\u0305"),
        (r"\lim_{n \to \infty} a_{n+1}", "lim_(n→∞) aₙ₊₁"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "(1, 2; 3, 4)"),
        (r"\begin{cases} 1 & x>0, \\ 0 & \text{else} \end{cases}", "{1 x > 0; 0 else"),
        (r"\begin{align*} 2x &= 4 \\[2pt] &- 1 \\ \end{align*}", "2x = 4\n   − 1"),
    ],
)
def test_a_formula_reads_as_unicode(latex, text):
    assert text_of(formula(latex, display=False)) == text


@pytest.mark.parametrize(
    ("latex", "mathml"),
    [
        (r"\frac12", "<mfrac><mn>1</mn><mn>2</mn></mfrac>"),
        ("x^2_i", "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>"),
        (r"\sqrt[3]{x}", "<mroot><mi>x</mi><mn>3</mn></mroot>"),
        (r"\boxed{\text{<b>}}", '<mrow class="boxed"><mtext>&lt;b&gt;</mtext></mrow>'),
    ],
)
def test_a_formula_is_mathml(latex, mathml):
    assert f"<mrow><mrow>{mathml}</mrow></mrow>" in to_html(formula(latex, display=False))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"$a$, $$b$$, \(c\), \[d\] and $ e + f $", ["a", "b", "c", "d", "e + f"]),
        ("It is $5, so $2x$ is $10 and the $n$th is $7$.", ["2x", "n", "7"]),
        (r"**$\boxed{$470}$** 是$x=1$的", [r"\boxed{$470}", "x=1"]),
        (r"So \boxed{\frac{1}{2}}, or $5 \times 3 = $15.", [r"\boxed{\frac{1}{2}}", r"\times"]),
        ("- Sum: \\[ a^2\n+ b\n\n- c \\]\n- $d$", ["a^2\n+ b\n\n- c", "d"]),
        ("`$a$`\n```\n\\(b\\)\n```", []),
    ],
)
def test_formulas_are_found(text, found):
    assert sources(text) == found


@pytest.mark.parametrize(
    "text",
    [
        *("$5 and $10", "$5-$10", "$5/$6", "5$ and 10$", "$ 5 and $ 10", "$ 5 + $ 10", "US$5, A$7"),
        *("$75 + $15 = $<<75+15=90>>90", "2*$0.10=$<<0.2>>", "Price ($) x ($)", "$5 (in $)"),
        *("$HOME/$USER", "${a}${b}", "$a and $b", "$$ or $$$", "$$ for lunch, $$ for tea"),
        *("价格$5，共$。", "$5k to $", "$1.5M, $2M"),
        *(r"\(\unknown{x} + \frac12\)", r"$\frac{1}$", r"$$x^1^2$$", r"\[ \left( x \]", r"\( x"),
        *(r"in \boxed{} please", r"\(\href{a}{b}\)", r"\(\begin{cases} a \end{align}\)"),
        *("\\(" + "{" * 900 + "x" + "}" * 900 + "\\)", "\\(" + "x" * (LONGEST + 1) + "\\)"),
    ],
    ids=lambda text: text[:30],
)
def test_money_and_what_is_not_understood_stay_as_written(text):
    assert parse(text) == [h("p", text)]


def test_the_terminal_sets_a_display_apart():
    assert to_text(parse(WORKED), 80, colour=False).split("\n") == [
        "1. Solve ax² + bx + c = 0, at $5 a root:",
        "",
        "     x  = (−b ± √(b² − 4ac))/(2a)",
        "     −x ≤ (∑ᵢ₌₁ⁿ cost in $)",
        "2. So $1,200.",
    ]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (r"At $5, \(\frac{1}{2} < x_1\).", r"At \$5, $\frac{1}{2} < x_1$."),
        ("So \\[\n\\boxed{4}\n\\] it is.", "So\n\n$$\n\\boxed{4}\n$$\n\nit is."),
        (r"\(a<b\,c\)", r"$`a<b\,c`$"),
        (r"\[a \\ b\]", "```math\na \\\\ b\n```"),
        ("a|b\n-|-\n1<br>2|$$x$$", "| a | b |\n| --- | --- |\n| 1<br>2 | $x$ |"),
        ("A:\n  B", "A:  \n\xa0\xa0B"),
    ],
)
def test_markdown_keeps_the_latex(text, written):
    assert to_markdown(parse(text)) == written + "\n"


def test_every_prefix_can_be_written():
    for end in range(len(WORKED) + 1):
        root = h("div", *parse(WORKED[:end]))
        for written in (to_html(root), to_markdown([root]), to_text([root], 30, colour=False)):
            assert ("Solve" in written) == ("Solve" in WORKED[:end])


@given(soup(LATEX, most=8))
def test_a_formula_never_becomes_markup_or_attributes(latex):
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark")
    root = h("div", *parse(f"a \\({latex}\\) \\({latex}\\) b \\[{latex}\\]"))
    for node in within(root, "math"):
        assert all(
            re.fullmatch(r"(?!evil)[\w ./-]+", v) for _, v in Markup(to_html(node)).attributes
        )
    blocks = parser.parse(to_markdown([root]))
    kinds = {token.type for block in blocks for token in block.children or [block]}
    assert not kinds & {"html_block", "html_inline", "link_open", "image"}


@pytest.mark.parametrize("unit", ["x", "1", "x+", r"\frac12", "a&", "{", " ", "x^", r"\text{$"])
def test_time_is_linear(unit):
    def show(latex):
        return text_of(formula(latex + "y", display=True) or "")

    assert_linear(show, lambda size: "z" + unit * (size // len(unit)), LONGEST // 9)


def test_real_replies_show_no_source():
    folder = shared_data("replies.jsonl").parent
    replies = [reply for group in mathematics.measure(folder).values() for reply in group]
    assert sum(not reply.left for reply in replies) >= 0.95 * len(replies) > 0
