"""Models' Markdown as view nodes.

This is chat Markdown, not CommonMark. Where a mark could be either formatting or part of the
answer, it stays in the answer: `17*23*2`, `__init__`, a lone `391.`.
"""

from __future__ import annotations

from functools import lru_cache

from local_llm_bench.markdown.blocks import parse_blocks
from local_llm_bench.nodes import Node

_LONGEST_CACHED = 64_000


def parse(text: str) -> list[Node]:
    """Parse any text, finished or not. The result is shared between callers: never change it."""
    return _parse_cached(text) if len(text) <= _LONGEST_CACHED else _parse(text)


def _parse(text: str) -> list[Node]:
    return parse_blocks(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))


_parse_cached = lru_cache(maxsize=512)(_parse)
