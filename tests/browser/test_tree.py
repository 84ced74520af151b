"""The patcher and the sorter, given trees directly."""

import random

import pytest

from local_llm_bench.base.nodes import h
from local_llm_bench.view.changes import changes
from local_llm_bench.view.markdown import parse
from local_llm_bench.view.widgets import number_cell, row, table
from tests.browser.steps import expect, open_tab, outline


@pytest.fixture
def show(page):
    """Sends the page what differs from the tree before, as the server would."""
    open_tab(page)
    page.evaluate("document.body.append(Object.assign(document.createElement('div'), {id: 't'}))")
    shown = [None]

    def send(tree):
        page.evaluate(
            """async (changes) => {
                const root = document.getElementById("t");
                (await import("/static/tree.js")).applyChanges(root, changes);
                (await import("/static/sorting.js")).keepSorted(root);
            }""",
            [list(change) for change in changes(shown[-1], tree)],
        )
        shown.append(tree)

    return send


def test_any_tree_becomes_any_other(page, show):
    chance = random.Random(1)

    def grow(depth):
        children = []
        for _ in range(chance.randrange(5) if depth else 0):
            children += [chance.choice([None, "a", "ab", "b"]), grow(depth - 1)]
        key, title = chance.choice([None, 1, 2, 3]), chance.choice([None, "x", "y"])
        return h(chance.choice(["div", "span"]), *children, data_key=key, title=title)

    for _ in range(25):
        tree = h("div", grow(3), grow(2))
        show(tree)
        assert outline(page, "#t > *") == tree


def test_a_path_counts_nodes_that_are_not_shown_and_svg_is_drawn(page, show):
    def tree(width):
        chart = h("svg", h("rect", width=width, height=5), viewBox="0 0 50 50")
        return h("div", h("p", "for reports", data_only="export"), chart)

    show(tree(10))
    show(tree(20))
    assert page.locator("#t p").count() == 0
    assert page.locator("#t rect").evaluate("(rect) => rect.getBBox().width") == 20


def test_a_formula_is_patched_as_mathml_and_wraps(page, show):
    for text in (r"\[ 1", r"\[ 1 \]", r"\[ \frac{1}{2}" + " + 100" * 200 + r"\] *a*"):
        show(h("div.prose", *parse(text)))
    assert page.locator("#t math *").evaluate_all(
        "(all) => all.every((e) => e instanceof MathMLElement)"
    )
    assert page.locator("#t em").evaluate("(em) => em instanceof HTMLElement")
    above, below = (number.bounding_box() for number in page.locator("#t mfrac > mn").all())
    assert above["x"] == below["x"] and above["y"] < below["y"]
    assert page.locator("#t math").evaluate("(math) => math.scrollWidth === math.clientWidth")


def test_an_operator_between_words_has_room_around_it(page, show):
    show(h("div.prose", *parse(r"\[ \text{cost} = \text{price} \]")))
    word, sign = (page.locator(f"#t {tag}").first.bounding_box() for tag in ("mtext", "mo"))
    assert sign["x"] - word["x"] - word["width"] > 2


@pytest.mark.parametrize("grouped", [False, True])
def test_sorting_puts_the_unknown_last_and_outlasts_changes(page, show, grouped):
    def tree(**values):
        rows = [
            row(k, number_cell(f"{v} s" if v else "–", v), data_key=k) for k, v in values.items()
        ]
        groups = [h("tbody", each, data_key=each[1]["data-key"]) for each in rows]
        return h("div", table(["Name", "Time"], groups if grouped else rows, sortable=True))

    names = page.locator("#t td:first-child")
    show(tree(a=None, b=10, c=9))
    page.get_by_role("button", name="Sort by Time").press("Enter")
    expect(names).to_have_text(["c", "b", "a"])
    page.keyboard.press("Space")
    expect(names).to_have_text(["b", "c", "a"])
    show(tree(a=9.5, b=10, c=None, d=100))
    expect(names).to_have_text(["d", "b", "a", "c"])
    expect(page.locator("#t [aria-sort=descending] button")).to_be_focused()
