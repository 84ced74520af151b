"""The view tree: all that is shown is built once, then written as DOM, HTML, Markdown or text.

A node is a string, which is only ever text, or `[tag, attributes, *children]`.

`data-only` limits where a node appears: "page" is the live page alone (buttons, forms), "html" is
the page and the HTML report (charts, toggles), "export" is everything but the live page.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Union

from local_llm_bench.base.math_text import math_text

Node = Union[str, list[Any]]

TAGS = frozenset(
    """a article blockquote br button caption code dd del details div dl dt em figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr img input label li ol p pre section small span strong
    summary table tbody td textarea tfoot th thead tr ul
    svg g circle line polyline rect text title
    annotation math mfrac mi mn mo mover mroot mrow mspace msqrt msub msubsup msup mtable mtd mtext
    mtr munder munderover semantics""".split()  # noqa: SIM905
)
ATTRIBUTES = frozenset(
    """alt class colspan hidden href max min name open placeholder required role rows scope src
    start tabindex title type value
    cx cy height points r rx text-anchor transform viewBox width x x1 x2 y y1 y2
    accent display displaystyle encoding form linethickness lspace mathvariant movablelimits rspace
    stretchy""".split()  # noqa: SIM905
)
ATTRIBUTE_PREFIXES = ("aria-", "data-")


class Block(NamedTuple):
    """A top-level node of parsed Markdown, and the lines `start:end` that it was read from."""

    node: Node
    start: int
    end: int


def h(selector: str, *children: Node | None, **attributes: object) -> Node:
    """Build a node: `h("td.num", "4", data_sort=4)`.

    Underscores in attribute names become hyphens. None is left out, as a child or a value;
    so is False, and True is an attribute without a value.
    """
    tag, *classes = selector.split(".")
    attrs = {"class": " ".join(classes)} if classes else {}
    for name, value in attributes.items():
        if value is not None and value is not False:
            attrs[name.replace("_", "-")] = "" if value is True else str(value)
    return [tag, attrs, *(child for child in children if child is not None)]


def text_of(node: Node) -> str:
    """A node's text. A formula's is readable Unicode, not its LaTeX."""
    if isinstance(node, str):
        return node
    return math_text(node) if node[0] == "math" else "".join(map(text_of, node[2:]))
