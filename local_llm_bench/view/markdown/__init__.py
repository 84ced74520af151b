"""Models' Markdown as view nodes.

This is chat Markdown, not CommonMark. Where a mark could be either formatting or part of the
answer, it stays in the answer: `17*23*2`, `__init__`, a lone `391.`.
A very long text is shown as it was written.
"""

from __future__ import annotations

from functools import lru_cache

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.view.markdown.blocks import parse_blocks

LONGEST = 100_000  # characters, or about 25,000 tokens; a page parses a reply anew as it grows


def parse(text: str) -> list[Node]:
    """Parse any text, finished or not. The result is shared between callers: never change it."""
    return _parse(text) if len(text) <= LONGEST else [h("pre.verbatim", text)]


@lru_cache(maxsize=512)
def _parse(text: str) -> list[Node]:
    return parse_blocks(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
