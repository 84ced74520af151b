"""A plan's Markdown blocks as a flat outline, with the number that each part carries."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from local_llm_bench.base.nodes import Block

BOLD_LEVEL = 7  # a line that is all bold is a title below every heading

_CJK = "一二三四五六七八九十"
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0e7f-]){0,19}?"  # with the vowel signs of Indic scripts
# "### ✅ Step 2: ", "**3.** ", "4) ", "ステップ1：", "第二步：", "① ", "| 5 |"
_NUMBERED = re.compile(
    r"[ \t]*(?:(?P<heading>#{1,6}) +|[-*•+] +|(?P<cell>\|) *)?(?P<bold>[*_]{1,3})?"
    r"(?:[\u2190-\u23ff\u2500-\u2bff\U0001f300-\U0001faff]\ufe0f? ?){0,2}[*_]{0,2}[(（\[]?"
    rf"(?P<label>(?:{_WORD} ){{0,3}}?{_WORD} ?[#№]?)??"
    rf"(?P<n>\d{{1,2}}(?![\d,]|[.:-]\d)|[①-⑳{_CJK}]|(?<![^\W_])(?:[IVX]{{1,4}}|[A-H])(?![^\W_]))"
    r"(?P<keycap>\ufe0f?\u20e3)?(?P<suffix>[步部阶段階章日周週目단계]{1,2})?[*_]{0,3}"
    r"(?P<stop> ?\\?[:.)\]：．、）|]| [-–—]|[–—]|\s*$|(?= [(（][^()]{1,40}[)）][*_]{0,3}[:：]))?"
)
# gpt-oss writes "Sub‑task 1" with a hyphen and a space that do not break.
_PLAIN_GAPS = str.maketrans("\u2010\u2011\xa0\u2009\u202f", "--   ")
_BOLD_LINE = re.compile(r"\s*[^\w*]{0,4}(\*\*|__)(?:(?!\1).)+\1(?: ?[(（].*[)）])?[:：]?\s*")
_KINDS = {"p": "text", "ol": "item", "ul": "bullet", "hr": "rule", "table": "row"}


class Part(NamedTuple):
    kind: str  # "title", "text", "item", "bullet", "row", "rule", or "other" for code and quotes
    start: int
    end: int
    level: int = 0  # of a title
    number: int | None = None
    style: str = ""  # equal for numbers of one series: "list", "bold", "###", or a label's word
    prefix: int = 0  # how much of its first line is only numbering

    @property
    def is_heading(self) -> bool:
        return 0 < self.level < BOLD_LEVEL


def outline(lines: list[str], blocks: list[Block]) -> list[Part]:
    return [_numbered(part, lines[part.start]) for block in blocks for part in _parts(lines, block)]


def _parts(lines: list[str], block: Block) -> Iterator[Part]:
    """Markdown runs "Step 1: …" and "Step 2: …" into one paragraph, so paragraphs are split."""
    tag, start, end = block.node[0], block.start, block.end
    kind = _KINDS.get(tag, "title" if tag.startswith("h") else "other")
    if kind == "title":
        line = lines[start].lstrip()
        yield Part(kind, start, end, len(line) - len(line.lstrip("#")))
    elif kind == "row":
        yield from (Part(kind, n, n + 1) for n in range(start, end))
    elif kind != "text":
        yield Part(kind, start, end)
    else:
        titles = {n for n in range(start, end) if _BOLD_LINE.fullmatch(lines[n][:300])}
        numbers = {n for n in range(start, end) if _numbered(Part(kind, n, n), lines[n]).style}
        cuts = sorted({start, end, *titles, *(n + 1 for n in titles), *numbers})
        for first, last in zip(cuts, cuts[1:]):
            yield (
                Part("title", first, last, BOLD_LEVEL)
                if first in titles
                else Part(kind, first, last)
            )


def _numbered(part: Part, line: str) -> Part:
    found = (
        _NUMBERED.match(line[:120].translate(_PLAIN_GAPS))
        if part.kind not in ("other", "rule")
        else None
    )
    if not found:
        return part
    label = re.sub(r"\W", "", (found["label"] or "") + (found["suffix"] or "")).casefold()
    written = found["n"]
    set_off = found["stop"] is not None or found["keycap"] or "①" <= written <= "⑳"
    in_title = part.kind == "title" and written.isdigit() and line[found.end() :][:1] in " \u3000（"
    if not (set_off or in_title) or (part.kind == "bullet" and not label):
        return part
    is_named = part.kind == "title" or (found["stop"] or "").endswith((":", "："))
    if len((found["label"] or "").split()) > 2 and not is_named:
        return part  # "Then add the 2."
    if written.isascii() and written.isalpha() and not (label or part.kind == "title"):
        return part  # "A: 42", or the options of a question
    form = found["heading"] or ("row" if found["cell"] else "bold" if found["bold"] else "list")
    return part._replace(number=_value(written), style=label or form, prefix=found.end())


def _value(written: str) -> int:
    if written in _ROMAN:
        return _ROMAN.index(written) + 1
    if written.isascii() and written.isalpha():
        return ord(written[0]) - ord("A") + 1
    return int(written) if written.isdecimal() else int(unicodedata.numeric(written))
