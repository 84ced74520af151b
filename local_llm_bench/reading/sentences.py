"""Words and sentences, counted as a person would."""

from __future__ import annotations

import re

from local_llm_bench.reading.plain_text import plain

_WORD_GAP = re.compile(r"[\s—―|]+|--+|\.{3,}|(?<=[^\W\d])[,;](?=[^\W\d])")
_STOP = re.compile(r"([.!?。]+)[\"')\]⟧»]*(\s*)|\n\s*")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"[\"'(\[]?(\w{1,20})")
_HEADING = re.compile(r"^(?:#{1,6} .*|\*\*[^*.!?\n]+\*\*[ \t]*(?=\n\s*\S))$", re.MULTILINE)
_ITEM = re.compile(r"\n(?=[ \t]*(?:[-*+•]|\d{1,3}[.)]) )")
_STEP = re.compile(r"^(Step \d{1,3})\.(?= )", re.MULTILINE)
_RUN_ON = re.compile(r"(?<=[\w,;—-]) ?\n")
_LETTER_AS_WORD = re.compile(r"(?:[a-z] I|\b(?i:plan|vitamin|option|grade|type|answer is) [A-Z])\Z")
_DOTTED = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These never end a sentence, ...
_TITLES = word_set(
    "mr mrs ms mx dr drs messrs prof rev gen capt sgt lt col sen gov mt"
    " e.g i.e vs cf viz incl excl esp"
)
# ... and these do only if a word that opens sentences comes next.
_ABBREVIATIONS = word_set(
    "st jr sr inc ltd co corp dept ave rd blvd approx est fig vol pp ch jan feb mar apr"
    " jun jul aug sep sept oct nov dec eq eqn ref"
)
# ... and these if any capital does.
_TRAILING = word_set("etc a.m p.m a.d b.c ft lb lbs oz hr hrs min mins sec yrs tsp tbsp")
_OPENERS = word_set(
    "a an the it its he she they we i you his her their our my your this that these those there"
    " then but and so however in on at as if when what why how who which after later now many"
    " most some all each every everyone nobody no yes not option answer therefore thus because"
    " since wait actually let for"
)


def words(text: str) -> list[str]:
    """The words of an answer. Bullets, list numbers and lone dashes are not words."""
    return [word for word in _WORD_GAP.split(plain(text)) if any(map(str.isalnum, word))]


def sentences(text: str) -> list[str]:
    """The sentences of an answer. A heading is not one, and a lead-in joins what it leads to."""
    body = plain(_ITEM.sub("\n\n", _HEADING.sub("", text))).removeprefix("1. ")
    body = "\n\n".join(map(_unwrapped, _STEP.sub(r"\1:", body).split("\n\n")))
    found = (body[start:end] for start, end in sentence_spans(body))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where the sentences of a plain text start and end."""
    spans = []
    start = 0
    for stop in _STOP.finditer(text):
        if stop.end() < len(text) and _ends_sentence(text, stop):
            spans.append((start, stop.start() + len(stop[0].rstrip())))
            start = stop.end()
    return [*spans, (start, len(text))]


def _unwrapped(paragraph: str) -> str:
    """Where a paragraph is punctuated, as verse is, a line break alone ends no sentence."""
    punctuated = paragraph.rstrip("\"') ").endswith((".", "!", "?"))
    return _RUN_ON.sub(" ", paragraph) if punctuated else paragraph


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    marks, gap = stop.groups()
    following = _NEXT_WORD.match(text, stop.end())
    after = following[1] if following else ""
    before = text[max(0, stop.start() - 12) : stop.start()]
    if marks is None:
        wrapped = before[-1:].isalpha() and after[:1].islower() and stop[0].count("\n") == 1
        return not wrapped and not before.rstrip().endswith((":", ",", "=", " is"))
    if "\n" in gap or marks == "。":
        return True
    if not gap:  # a missing space, but not example.com
        return before[-2:].islower() and after.istitle() and after.lower() in _OPENERS
    if marks != "." or stop[0][1] in "\"')":
        return not after[:1].islower() or stop[0].rstrip() in ("!", "?")
    if _LETTER_AS_WORD.search(before):
        return True
    if before.endswith(" in") and before[-4:-3].isdigit():  # inches
        return after[:1].isupper()
    last = _LAST_WORD.search(before)
    return _full_stop_ends(last[0] if last else "", after)


def _full_stop_ends(word: str, after: str) -> bool:
    lower = word.lower()
    if lower in _TITLES and word != "ms":
        return False
    if lower in _TRAILING or word == "al":
        return after[:1].isupper() and not after.endswith(("day", "ST", "DT", "MT"))
    if lower in _ABBREVIATIONS or _DOTTED.fullmatch(lower) or (len(word) == 1 and word.isupper()):
        return after[:1].isupper() and after.lower() in _OPENERS
    if word in ("No", "p") and after[:1].isdigit():
        return False
    return not (len(word) <= 5 and word.istitle() and after.isalpha() and after.islower())
