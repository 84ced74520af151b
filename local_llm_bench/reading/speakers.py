"""Which part of a chat message is the speaker's own, when it also writes lines for the others.

A message ends where a line or a sentence opens with someone else's label, such as `**Bob:**`. In a
list, a label addresses that speaker and the point is kept, unless the writer also labels a line as
its own, which makes the list a script. Labels in quotes, tables and code are left alone.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from local_llm_bench.base.nodes import Block

_MARKS = r"[*_\"'“\[\]<>]{0,4}"
# Labels that models use for people who have no seat, and for themselves.
_OUTSIDERS = r"user|you|human|moderator|narrator|(?:speaker|person|participant|user) ?\d{1,2}"
_ITSELF = r"assistant|me|\Ayou"
_PRONOUNS = ("assistant", "me", "you")
_BULLET = r"^(?P<line>)[ \t]{0,8}(?:(?P<heading>#{1,6} )|(?:[-*•>]|\d{1,2}[.)]) {1,4})?"
_COLON = r"(?: says| replies| responds)? ?[:：](?:[*_]{1,3}(?!\w))?"
_ALONE = r"(?(line)(?(heading)|(?<=[*\]]))[ \t\r]{0,4}(?=\n)|(?!))"  # a heading, or in bold
_BOLD_LABEL = re.compile(r"^\*\*[^*:\n]{1,40}(?::\*\*|\*\*:)", re.MULTILINE)


class Said(NamedTuple):
    words: str
    left_out: bool  # it also had lines for someone else
    unsure: bool  # it has points under the others' names, which were kept as its own


def read_message(text: str, blocks: list[Block], name: str, others: list[str]) -> Said:
    """What a reply says as `name`. `blocks` are those of its `splitlines()`.

    Its own words end at the next line for someone else: what follows answers a made-up message.
    """
    labels, unsure = _turns(text, blocks, list(_labels(name, others).finditer(text)))
    kept: list[str] = []
    mine, for_others, start = True, False, 0
    for label in labels:
        if mine:
            kept.append(text[start : label.start()])
        mine, start = label["own"] is not None, label.end()
        for_others |= not mine
        if not mine and _is_a_message("".join(kept), label):
            break
        if not mine:
            kept.clear()
    if mine:
        kept.append(text[start:])
    words = "\n\n".join(filter(None, map(str.strip, kept)))
    return Said(words, for_others, any(label[0].strip() in words for label in unsure))


def _turns(
    text: str, blocks: list[Block], labels: list[re.Match[str]]
) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """The labels that begin a turn, and those that may.

    In a list, "- Bob: one city is not evidence" answers Bob. But a list in which the speaker has
    a line too is a script. A label in a quote, a table or code is never a turn.
    """
    offsets = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    starts = [offsets[block.start] for block in blocks]
    tags = [blocks[bisect_right(starts, label.end() - 1) - 1].node[0] for label in labels]
    listed = [label for label, tag in zip(labels, tags) if tag in ("ul", "ol")]
    is_script = any(label["own"] and label["own"].casefold() not in _PRONOUNS for label in listed)
    skipped = ("blockquote", "pre", "table", *(() if is_script else ("ul", "ol")))
    turns = [label for label, tag in zip(labels, tags) if tag not in skipped]
    if len(_BOLD_LABEL.findall(text)) > len(labels):  # "**Human:** …" beside "**Money:** …"
        turns = [label for label in turns if label["own"] or label["known"] or "**" not in label[0]]
    return turns, [] if is_script else [label for label in listed if label["known"]]


def _is_a_message(before: str, label: re.Match[str]) -> bool:
    """As against nothing, or a lead-in to a script, such as "Here is the conversation:"."""
    before = before.strip()
    return bool(before) and not (
        before.endswith(":") and "\n" not in before and label["line"] == ""
    )


def _labels(name: str, others: list[str]) -> re.Pattern[str]:
    """Finds "Ann:" where a line or a sentence starts, and "**Ann**" on a line of its own."""
    names = [name, *others]
    words = Counter(word.casefold() for each in names for word in each.split())

    def spellings(each: str) -> str:
        short = [w for w in each.split() if w.istitle() and len(w) > 2 and words[w.casefold()] == 1]
        return "|".join(map(re.escape, [each, *short]))

    known = "|".join(map(spellings, others))
    return re.compile(
        rf"(?:{_BULLET}|(?<=[.!?\"”]) ){_MARKS}(?:the )?"
        rf"(?:(?P<own>{spellings(name)}|(?!(?:{known})\W)(?:{_ITSELF}))"
        rf"|(?P<known>{known})|{_OUTSIDERS})"
        rf"{_MARKS}(?: \([^()\n]{{1,40}}\){_MARKS})?(?:{_COLON}|{_ALONE})",
        re.IGNORECASE | re.MULTILINE,
    )
