"""The LaTeX that models write, as MathML nodes.

A formula is understood whole or not at all, since one that was half drawn could say something else.
The model's text only ever becomes text nodes: every tag and attribute is a constant of this folder.
"""

from __future__ import annotations

from functools import lru_cache

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.view.markdown.latex.parser import NotUnderstoodError, Parser
from local_llm_bench.view.markdown.latex.rows import breakable

LONGEST = 5000  # characters


def formula(source: str, display: bool) -> Node | None:
    """A `math` node that keeps its source as an annotation, or None if it is not understood."""
    return _formula(source.strip(), display) if len(source) <= LONGEST else None


@lru_cache(maxsize=4096)  # a reply is parsed anew as it grows
def _formula(source: str, display: bool) -> Node | None:
    try:
        atoms = Parser(source).whole()
    except NotUnderstoodError:
        return None
    if not atoms:
        return None
    annotation = h("annotation", source, encoding="application/x-tex", data_only="export")
    body = h("semantics", h("mrow", *breakable(atoms)), annotation)
    return h("math", body, display="block" if display else None)
