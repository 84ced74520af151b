"""Headings for Markdown, which has no boxes to show where one model's answer ends."""

from __future__ import annotations

from local_llm_bench.base.nodes import Node, h

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_MODELS_TOP = 4  # the level at which the parser puts a model's largest headings


def with_headings(nodes: list[Node], above: int = 0) -> list[Node]:
    """Each card's and fold's title becomes a heading, and a model's own headings go below it.

    `above` is the level of the heading that the nodes are under.
    """
    placed = []
    for node in nodes:
        if not isinstance(node, str):
            above = _LEVELS.get(node[0], above)
        placed.append(_placed(node, above))
    return placed


def _placed(node: Node, above: int) -> Node:
    if isinstance(node, str):
        return node
    tag, attributes, *children = node
    classes = attributes.get("class", "").split()
    if "prose" in classes:
        return _lowered(node, max(above + 1 - _MODELS_TOP, 0))
    is_box = "card" in classes or ("fold" in classes and "aside" not in classes)
    if is_box and children and children[0][0] in ("header", "summary"):
        children[0] = _heading(max(above, 1) + 1, children[0])
    return [tag, attributes, *with_headings(children, above)]


def _lowered(node: Node, by: int) -> Node:
    if isinstance(node, str):
        return node
    tag, attributes, *children = node
    if tag in _LEVELS:
        return _heading(_LEVELS[tag] + by, *children)
    return [tag, attributes, *(_lowered(child, by) for child in children)]


def _heading(level: int, *children: Node) -> Node:
    return h(f"h{level}", *children) if level <= len(_LEVELS) else h("p", h("strong", *children))
