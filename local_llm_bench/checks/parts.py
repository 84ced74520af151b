"""Grade a task that splits: each part where the text deals with it, and the total."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from local_llm_bench.checks.check import Consent, doubted
from local_llm_bench.checks.groups import as_checked
from local_llm_bench.checks.registry import combine, grade
from local_llm_bench.checks.safe_regex import find
from local_llm_bench.reading.plain_text import plain, within_reach
from local_llm_bench.reading.sentences import sentence_spans
from local_llm_bench.reading.thinking import split_thinking
from local_llm_bench.records.case import Case, Checked, Grade, Part, UngradableError

_DEFAULT = Consent()
_TOTAL = re.compile(r"\b(?:total|sum|altogether|overall|combined|in all|adds? up|together)\b", re.I)
_GRAND_TOTAL = re.compile(
    r"\W*(?:(?:so|and|therefore|thus|finally|now|then),? )?(?:the |their |in )?"
    r"(?:(?:grand|overall|combined|final) \w+|total|sum|altogether|overall|combined|together"
    r"|add(?:ing)? (?:them|these|all|up|the))\b",
    re.I,
)
_CLAUSE_END = re.compile(
    r"\n|(?:[,;]| and) (?=(?:(?:and|so|for|giving|making|which makes) )?(?:the |an? |their |in "
    r"|\")?"
    r"(?:grand )?(?:total|sum|altogether)\b)",
    re.I,
)
_BREAKS = [re.compile(mark) for mark in (r";|\n", r",\s", r" (?:and|while|whereas|but) ", r"\|")]
_LIST_GAP = re.compile(r",? and |, ")
_ITEM = re.compile(r"^[ \t]*(?:\d{1,2}[.)]|[-*•]) +(.+)", re.M)


def mentions(part: Part, text: str) -> bool:
    """Whether the text names the part. Raises PatternError if the part's key runs away."""
    return any(find(part.key, form, re.I) for form in dict.fromkeys((text, plain(text))))


def grade_part(
    part: Part, parts: Sequence[Part], text: str, question: str, consent: Consent = _DEFAULT
) -> Checked:
    """Grade what the text says about one part. A text that names no part is read whole."""
    name = f"part {part.name}"
    everyone = list(parts) if part in parts else [*parts, part]
    index = everyone.index(part)
    try:
        stretch = _stretches(everyone, split_thinking(text)[1])[index]
        asked = _stretches(everyone, question)[index] if "choice" not in part.expect else ""
    except UngradableError as error:
        return Checked(name, None, None, f"{part.name}: {error}")
    if not stretch:
        return Checked(name, False, None, f"{part.name}: not answered")
    found = as_checked(name, grade(part.expect, stretch, asked or question, consent))
    found.reason = f"{part.name}: {found.reason}"
    return found


def grade_total(total: float, text: str, question: str, parts: Sequence[Part] = ()) -> Checked:
    """Grade the last total that the text gives. With `parts`, their subtotals are passed over."""
    answer = split_thinking(text)[1]
    try:
        rest = _stretches(parts, answer)[-1]
    except UngradableError as error:
        return Checked("total", None, None, f"total: {error}")
    spans = [span for span in _clauses(rest) if _TOTAL.search(rest, *span)][-3:]

    def read(stretch: str) -> Checked:
        return as_checked("total", grade({"number": total}, stretch, question))

    for stretch in [*(rest[start:] for start, _ in reversed(spans)), rest, answer]:
        found = read(stretch)
        if found.extracted is not None:
            break
    if spans and not found.sure:
        stated = read(rest[slice(*spans[-1])])
        if stated.extracted is not None and stated.sure:
            found = doubted(stated, "other numbers follow it")
    found.reason = f"total: {found.reason}"
    return found


def grade_case(case: Case, answer: str, consent: Consent = _DEFAULT) -> Grade:
    """Grade everything that a case expects: its checks, each of its parts and their total."""
    question = case.question()
    whole = grade(case.expect, answer, question, consent)
    if not case.parts and case.total is None:
        return whole
    found = [grade_part(part, case.parts, answer, question, consent) for part in case.parts]
    total = [] if case.total is None else [grade_total(case.total, answer, question, case.parts)]
    return combine([*whole.checks, *total, *found])


def _stretches(parts: Sequence[Part], raw: str) -> list[str]:
    """What the text says about each part, from naming it to moving on; and last, all the rest."""
    text = plain(_by_rows(within_reach(raw)))
    named = sorted(
        (start, end, index)
        for index, part in enumerate(parts)
        for start, end in find(part.key, text, re.I, limit=len(text))
    )
    if not named:
        items = _ITEM.findall(raw)
        return [*(items if len(items) == len(parts) > 1 else [raw.strip()] * len(parts)), text]
    said: list[list[str]] = [[] for _ in range(len(parts) + 1)]
    one_part_only = len({index for _, _, index in named}) == 1
    owner = -1
    for start, end in _clauses(text):
        here = named[bisect_left(named, (start,)) : bisect_left(named, (end,))]
        clause = text[start:end]
        adds_all = (
            all(said[:-1]) and clause.count("+") == len(parts) - 1 > 0 and start > named[-1][0]
        )
        # Once the last part has its result, a total that names no part is the total of all.
        closes = not here and all(said[:-1]) and _TOTAL.search(clause) and _has_result(said[owner])
        about_one = one_part_only or len({index for _, _, index in here}) == 1
        if not about_one and (adds_all or closes or _GRAND_TOTAL.match(clause)):
            owner, here = -1, []
        shares = list(_shares(text, start, end, here)) if here else [(owner, clause)]
        for owner, piece in shares:
            said[owner].append(piece)
    return ["\n\n".join(pieces) for pieces in said]


def _has_result(pieces: list[str]) -> bool:
    return any("=" in piece or _TOTAL.search(piece) for piece in pieces[-1:])


def _clauses(text: str) -> Iterator[tuple[int, int]]:
    """Lines and sentences, with a closing "for a total of" split off."""
    for start, end in sentence_spans(text):
        for cut in _CLAUSE_END.finditer(text, start, end):
            yield start, cut.start()
            start = cut.end()
        yield start, end


def _shares(
    text: str, start: int, end: int, named: list[tuple[int, int, int]]
) -> Iterator[tuple[int, str]]:
    """Divide one sentence among the parts that it names."""
    order = list(dict.fromkeys(index for _, _, index in named))
    if len(order) > 1 and "respectively" in text[start:end]:
        values = _LIST_GAP.split(text[named[-1][1] : end].partition("respectively")[0].strip(" ,"))
        if len(values) == len(order):
            yield from zip(order, values)
            return
    _, previous_end, owner = named[0]
    for next_start, next_end, index in named[1:]:
        breaks = (list(mark.finditer(text, previous_end, next_start)) for mark in _BREAKS)
        found = next(filter(None, breaks), None)
        if index != owner and found:
            yield owner, text[start : found[-1].start()]
            start, owner = found[-1].end(), index
        previous_end = next_end
    yield owner, text[start:end]


def _by_rows(text: str) -> str:
    """Turn a table with one row of values into "heading: value" lines."""
    lines = text.split("\n")
    rows = [at for at, line in enumerate(lines) if line.lstrip().startswith("|")]
    if len(rows) != 3 or rows[2] - rows[0] != 2 or lines[rows[1]].strip("|-: "):
        return text
    headings, values = (lines[at].strip("| ").split("|") for at in (rows[0], rows[2]))
    lines[rows[0] : rows[2] + 1] = [f"{h.strip()}: {v.strip()}" for h, v in zip(headings, values)]
    return "\n".join(lines)
