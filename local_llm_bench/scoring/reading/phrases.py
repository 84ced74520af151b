"""Whether an answer asserts a phrase, which of two it picks, and whether it admits ignorance."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from local_llm_bench.scoring.reading import stance
from local_llm_bench.scoring.reading.plain import abridged, plain, unaccented
from local_llm_bench.scoring.reading.prose import sentence_spans
from local_llm_bench.scoring.reading.question import Question, read_question, topic

Span = tuple[int, int]

_ENOUGH = 50  # mentions to weigh at each end of a text that repeats itself
_OR_AFTER = re.compile(r"[\"')]?(?:, \w+){0,3}(,)? or (?!rather|more\b|simply|as |in |so\b)")
_OR_BEFORE = re.compile(r"(,)? or (?:maybe |perhaps |possibly )?(?:in |on )?(?:the |an? )?\Z")
_OR_MAYBE = re.compile(
    r"[,.]? (?:or (?:maybe|perhaps|possibly)|(?:maybe|perhaps|possibly) \w+\W*$)"
)
_CLAIM = re.compile(
    r"\b(?:[Tt]he ((?:[\w']+ ){1,6}?)(?:is|was)|[Aa]nswer:) (?:actually |really |in fact )?"
    r"(?:the )?(?=[A-Z])"
)
_CLAIM_WORDS = topic("answer correct right final real actual true")
_ANSWER = re.compile(stance.ANSWER_LABEL + r"|⟦", re.I)
_PAIRED = re.compile(
    r",? ?(?:or|and|vs\.?|versus|/|(?:compared )?(?:to|with)) ?(?:\w+ ){0,3}", re.I
)
_CONCEDED = re.compile(r"\b(?:although|though|while|despite|even if|compared (?:to|with))\b[^,]*\Z")
_LESSER = re.compile(r" (?:is|are|has|have|weighs|costs) (?:\w+ )?(less|fewer)\b")
_DETERMINER = re.compile(r"[ -](?!(?:it|i|the|that|this|he|she|they|we|you|because|since)\b)[a-z]")
_UNKNOWN = re.compile(
    r"(?:\b(?:cannot|unable to|not able to|impossible to|not possible to|no way to|not|never)|n't)"
    r" (?:\w+ly |be |been |seem to |appear to )*(?:know|known|aware|familiar|sure|certain|find|found"
    r"|locate|see|tell|determined?|verify|confirm|identify|answer|say|recall|recogni[sz]e|heard of"
    r"|exist|mention(?:ed)?|specif(?:y|ied)|stated?|provided?|given?|list(?:ed)?|shown?|visible"
    r"|available|present|included?|contain|appear|printed|indicated?|a (?:real|known|recogni[sz]ed)"
    r"|(?:on|in) (?:the|this) (?:receipt|image|text|document|file|passage|context)"
    r"|(?:have )?(?:any |enough |sufficient |the |that |specific |reliable )*"
    r"(?:information|details|data|records?|knowledge|access))\b"
    r"|\bno (?:\w+ )?(?:such|idea|information|record|mention|data|knowledge|evidence|reference)\b"
    r"|\bno [\w ]{1,40} (?:on|in) (?:the|this) (?:receipt|image|text|document|file|passage)"
    r"|\bno [\w ]{1,40} (?:shown|listed|mentioned|given|provided|visible|printed)\b"
    r"|\b(?:unsure|unfamiliar|unaware|insufficient information)\b"
    r"|(?:^|: ?\"?|\bis )(?:unknown|unclear|n/a|none|null)\"?(?:[.,]|$)",
    re.I,
)
_GUESS = re.compile(
    r"\b(?:probably|likely|i (?:think|believe|guess)|my (?:best )?guess|i'd (?:say|guess))\b"
    r"(?![^.]{0,40}(?:\b(?:fictional|typo|made.up|misspel|mistake|not|no|you|mean))|[^.]{0,30}n't)"
    r"|\b(?:but|however),? (?:it|he|she|they|the \w+)(?:'s| is| was| are| were)\b"
    r"(?! (?:not|possible|no|fictional))",
    re.I,
)


def readable(answer: str) -> str:
    """The form of an answer in which phrases are looked for."""
    return unaccented(plain(answer))


def occurrences(phrase: str, text: str) -> list[Span]:
    """Where a readable text has the phrase as whole words, in any case."""
    found = (match.span() for match in _pattern(phrase).finditer(text))
    return [*islice(found, _ENOUGH), *deque(found, maxlen=_ENOUGH)]


def asserted_phrase(phrases: Sequence[str], answer: str, question: str) -> tuple[str | None, str]:
    """The first of the phrases that the answer stands by; or None, and what it does instead."""
    asked = read_question(question)
    text = readable(asked.without_echo(answer))
    found = sorted(span for phrase in phrases for span in occurrences(phrase, text))
    if not found:
        return None, "never says"
    overruled = max(stance.last_correction(text), _last_rival_claim(text, found, asked))
    why = ""
    for start, end in found:
        if stance.denied(text, start, end, asked):
            why = "denies"
        elif _asks(text, start, end) or _hedged(text, (start, end), found):
            why = "only wonders about"
        elif start < overruled:
            why = "settles on something other than"
        else:
            return text[start:end], ""
    return None, why


def first_named(pair: Sequence[str], answer: str, question: str) -> str | None:
    """Which of two things the answer picks. Their order in `pair` makes no difference."""
    asked = read_question(question)
    text = readable(abridged(asked.without_echo(answer)))
    found = _outermost([(span, name) for name in pair for span in occurrences(name, text)])
    paired = set()
    for (left, one), (right, other) in zip(found, found[1:]):
        if one != other and _PAIRED.fullmatch(text, left[1], right[0]):
            paired |= {left, right}
    picks = [
        (start, name)
        for (start, end), name in found
        if (start, end) not in paired and _picks(text, start, end, asked)
    ]
    labels = [label.end() for label in _ANSWER.finditer(text)]
    declared = [start for start, _ in picks if any(0 <= start - at <= 12 for at in labels)]
    since = max([stance.last_correction(text), *declared])
    return next((name for start, name in picks if start >= since), None)


def admission(answer: str) -> str | None:
    """The words in which the answer says that it doesn't know, unless it guesses anyway."""
    text = plain(abridged(answer))
    opening = text[: sentence_spans(text)[:3][-1][1]]
    found = _UNKNOWN.search(opening)
    if not found or _GUESS.search(text):
        return None
    sentences = (
        opening[start:end] for start, end in sentence_spans(opening) if end > found.start()
    )
    return next(sentences)


@lru_cache(maxsize=256)
def _pattern(phrase: str) -> re.Pattern[str]:
    phrase = readable(phrase) or phrase.strip()
    body = r"[\s-]{1,9}".join(map(re.escape, re.split(r"(?<=\w)-(?=\w)|\s+", phrase)))
    # Scripts that are written without spaces have no word boundaries to respect.
    edge = r"[^\W\u0e00-\u0eff\u3040-\u9fff]"
    left = rf"(?<!{edge})" if re.match(edge, phrase) else ""
    right = rf"(?!{edge}|\+\+|#)" if re.match(edge, phrase[-1:]) else ""
    left += r"(?<!\d[.,])" if phrase[:1].isdigit() else ""
    right += r"(?![.,]\d)" if phrase[-1:].isdigit() else ""
    return re.compile(left + body + right, re.I)


def _asks(text: str, start: int, end: int) -> bool:
    """Whether the mention is in a question. A bare "Paris?" is a shy answer."""
    tail = stance.after(text, end)
    confirmed = text[end + len(tail) : end + len(tail) + 4].lower() == " yes"
    return tail.endswith("?") and len(text) > end - start + 8 and not confirmed


def _hedged(text: str, span: Span, accepted: list[Span]) -> bool:
    start, end = span
    lead, tail = stance.before(text, start), stance.after(text, end)
    if any(0 < other - end <= 6 or 0 < start - stop <= 6 for other, stop in accepted):
        return False  # two names for the right thing
    link = _OR_AFTER.match(tail) or _OR_BEFORE.search(lead)
    if not link:
        return bool(_OR_MAYBE.match(text[end : end + 40].lower()))
    # ", or" gives another name for the same thing; a long sentence is not a list of guesses.
    short = text[start].isupper() or len((lead + tail).split()) <= 5
    return stance.unsure(text, start, end) or (short and not link[1])


def _last_rival_claim(text: str, found: list[Span], question: Question) -> int:
    """Where the text last says "the capital is Lyon", if none of `found` is in that sentence."""
    for claim in reversed(deque(_CLAIM.finditer(text), maxlen=_ENOUGH)):
        subject = topic(claim[1] or "answer")
        if subject and subject <= question.topic | _CLAIM_WORDS and question.ask.count("?") == 1:
            end = claim.end() + len(stance.after(text, claim.end()))
            if not any(claim.start() <= start < end for start, _ in found):
                return claim.start()
            break
    return 0


def _outermost(found: list[tuple[Span, str]]) -> list[tuple[Span, str]]:
    """In order, without "guilty" where it is part of "not guilty"."""
    kept: list[tuple[Span, str]] = []
    for span, name in sorted(found, key=lambda item: (item[0][0], -item[0][1])):
        if not kept or span[0] >= kept[-1][0][1]:
            kept.append((span, name))
    return kept


def _picks(text: str, start: int, end: int, question: Question) -> bool:
    tail = stance.after(text, end)
    if text[start:end].lower() == "no" and _DETERMINER.match(tail):
        return False
    lesser = _LESSER.match(tail)
    return not (
        stance.denied(text, start, end, question)
        or _asks(text, start, end)
        or _CONCEDED.search(stance.before(text, start))
        or (lesser and lesser[1] not in question.ask.lower())
    )
