"""Whether an answer asserts a phrase, and which of two it picks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from local_llm_bench.reading import stance
from local_llm_bench.reading.language import spaced
from local_llm_bench.reading.other_answers import rival_claim
from local_llm_bench.reading.plain_text import ends, plain, unaccented, within_reach
from local_llm_bench.reading.question import Question, read_question, topic
from local_llm_bench.reading.sentences import word_set

Span = tuple[int, int]

_ENOUGH = 50  # mentions to weigh at each end of a text that repeats itself
_DECIMAL = re.compile(r"\d[.,]\d")  # "42.5"
# "A hen or a cow."
_OR_AFTER = re.compile(
    r"[\"')]?(?:, (?:the )?\w+){0,3}(,)? or (?!rather|more\b|simply|as |in |so\b)"
)
# "K2 or Everest."
_OR_BEFORE = re.compile(r"(,)? or (?:maybe |perhaps |possibly )?(?:in |on )?(?:the |an? )?\Z")
# "Madrid and Barcelona are both possible."
_OR_MAYBE = re.compile(
    r"[,.]? (?:or (?:maybe|perhaps|possibly)|(?:maybe|perhaps|possibly) \w+\W*$)"
    r"| (?:and \w+ )?are both (?:possible|plausible|candidates)"
)
# "Not Mt. Everest."
_NAME_BEFORE = re.compile(r"(?<=[a-z,] )(?:(?:[A-Z][a-z]+|Mt\.|St\.|Dr\.) ){1,3}\Z")
# "Could be Cairo, could be Giza."
_MAYBE = re.compile(r"\b(?:maybe|perhaps|possibly|could be|might be)\b")
# "Venus is closer than Mercury."
_THAN = re.compile(r"(?:er|more \w+)(?<!other)(?: to [\w ]{1,20})? than (?:the )?\Z")
# "Which planet is closest?"
_RANKS = re.compile(r"\b(?:which|what|who)\b.{0,80}?(?:[a-z]{3}est\b|\bmost\b|\bis \w+er\b)", re.I)
_BUT = re.compile(r"\b(?:but|however|yet|whereas)\b")  # "Mars is cold, whereas Venus is hotter."
# "The shelf is where it is. Answer: drawer"
_ANSWER = re.compile(rf"(?:{stance.ANSWER_LABEL}|⟦)\W*(?:(?:in|on|the|an?) )*\Z", re.I)
# "Yes and no."
_PAIRED = re.compile(
    r"(?: \([^()]{1,40}\))?,? ?(?:or|and|maybe|vs\.?|versus|/|(?:compared )?(?:to"
    r"|with)) ?(?:\w+ ){0,3}",
    re.I,
)
# "Compared with Ann, Tom is taller."
_CONCEDED = re.compile(r"\b(?:although|though|while|despite|even if|compared (?:to|with))\b[^,]*\Z")
# "9.9 < 9.11"
_COMPARED = re.compile(
    r" (?:(?:is|are|has|have|weighs|costs) (?:\w+ )??(\w+er|less|more)\b|([<>]))"
)
_MORE = word_set(
    "> more larger bigger greater higher longer heavier taller older faster quicker denser hotter"
    " warmer deeper wider thicker harder stronger richer dearer louder brighter farther"
    " further later"
)
_LESS = word_set(
    "< less fewer smaller lower shorter lighter younger newer slower cheaper colder cooler"
    " shallower narrower thinner softer weaker poorer quieter dimmer darker closer nearer earlier"
)
# "I have no idea."
_DETERMINER = re.compile(r"[ -](?!(?:it|i|the|that|this|he|she|they|we|you|because|since)\b)[a-z]")


def readable(answer: str) -> str:
    """The form of an answer in which phrases are looked for."""
    return spaced(unaccented(plain(answer)))


def occurrences(phrase: str, text: str) -> list[Span]:
    """Where a readable text has the phrase as whole words, in any case."""
    pieces = _pieces(phrase)
    if pieces[0].casefold() not in text.casefold():  # spares compiling a pattern
        return []
    found = re.finditer(r"[\s-]{1,9}".join(map(re.escape, pieces)), text, re.I)
    return ends((match.span() for match in found if _is_whole(text, *match.span())), _ENOUGH)


def asserted_phrase(phrases: Sequence[str], answer: str, question: str) -> tuple[str | None, str]:
    """The first of the phrases that the answer stands by; or None, and what it does instead."""
    asked = read_question(question)
    text = stance.untagged(readable(asked.without_echo(answer)))
    found = sorted(span for phrase in phrases for span in occurrences(phrase, text))
    if not found:
        return None, "never says"
    corrected, rival = stance.last_correction(text), rival_claim(text, found, asked)
    why = ""
    for start, end in found:
        name = _whole_name(text, start, end)
        if stance.denied(text, *name, asked) or _outdone(text, name[0], asked):
            why = "denies"
        elif _asks(text, start, end) or _hedged(text, name, found):
            why = "only wonders about"
        elif start < corrected or rival >= 0:
            why = "settles on something other than"
        else:
            return text[start:end], ""
    return None, why


def first_named(pair: Sequence[str], answer: str, question: str) -> str | None:
    """Which of two things the answer picks. Their order in `pair` makes no difference."""
    asked = read_question(question)
    text = readable(within_reach(asked.without_echo(answer)))
    forms = {name + "s": name for name in pair} | {name: name for name in pair}
    found = _outermost([(span, forms[form]) for form in forms for span in occurrences(form, text)])
    paired = set()
    for (left, one), (right, other) in zip(found, found[1:]):
        if one != other and _PAIRED.fullmatch(text, left[1], right[0]):
            paired |= {left, right}
    picks = [
        (start, name)
        for (start, end), name in found
        if (start, end) not in paired and _picks(text, start, end, asked)
    ]
    declared = [start for start, _ in picks if _ANSWER.search(text, max(0, start - 50), start)]
    since = max([stance.last_correction(text), *declared])
    if since and text[:since].lower().endswith((", no", " no")):
        since -= 2  # in a yes-or-no question, that is the new answer
    picks = [pick for pick in picks if pick[0] >= since]
    if len({name for _, name in picks}) > 1 and _concludes(text, picks[0][0], picks[-1][0], asked):
        return picks[-1][1]
    return picks[0][1] if picks else None


@lru_cache(maxsize=256)
def _pieces(phrase: str) -> list[str]:
    return re.split(r"(?<=\w)-(?=\w)|\s+", readable(phrase) or phrase.strip())


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether the match is not just part of a word (Parisian, C++) or of a number (42.5)."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if _in_word(text[start]) and _in_word(before[-1:]):
        return False
    takes_particles = "\u1100" <= text[end - 1] <= "\u11ff"  # Korean, its syllables taken apart
    if takes_particles:
        return True
    if _in_word(text[end - 1]) and (_in_word(after[:1]) or after.startswith(("++", "#"))):
        return False
    return not any(map(_DECIMAL.fullmatch, (before + text[start], text[end - 1] + after)))


def _in_word(character: str) -> bool:
    """Thai, Lao, Japanese and Chinese have no spaces, and so no word boundaries to respect."""
    unspaced = "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\u9fff"
    return character.isalnum() and not unspaced


def _whole_name(text: str, start: int, end: int) -> Span:
    """From "Everest" to "Mount Everest", since a denial stands outside the whole name."""
    if not text[start].isupper():
        return start, end
    head = _NAME_BEFORE.search(text, max(0, start - 40), start)
    return head.start() if head else start, end


def _asks(text: str, start: int, end: int) -> bool:
    """Whether the mention is in a question. A bare "Paris?" still counts as an answer."""
    tail = stance.after(text, end)
    confirmed = text[end + len(tail) : end + len(tail) + 4].lower() == " yes"
    confirmed = confirmed or stance.before(text, start).endswith(" else but ")
    return tail.endswith("?") and len(text) > end - start + 8 and not confirmed


def _outdone(text: str, start: int, question: Question) -> bool:
    """Whether it is on the losing side of "closer than", when the closest was asked for."""
    lead = stance.before(text, start)
    if not _THAN.search(lead) or re.search(r"\b(?:no|not|nothing|none)\b|n't", lead):
        return False
    reversed_sense = _loses_comparison(lead[lead.rfind(" is ") :], question)
    return bool(_RANKS.search(question.ask)) and not reversed_sense


def _hedged(text: str, span: Span, accepted: list[Span]) -> bool:
    start, end = span
    lead, tail = stance.before(text, start), stance.after(text, end)
    if any(0 < other - end <= 6 or 0 < start - stop <= 6 for other, stop in accepted):
        return False  # two names for the right thing
    link = _OR_AFTER.match(tail) or _OR_BEFORE.search(lead)
    if not link:
        slashed = "/" in lead[-1:] + tail[:1] and len(lead + tail) < 20 and text[start].isupper()
        return (
            slashed
            or len(_MAYBE.findall(lead + tail)) > 1
            or bool(_OR_MAYBE.match(text[end : end + 40].lower()))
        )
    # ", or" gives another name for the same thing; a long sentence is not a list of guesses.
    short = text[start].isupper() or len((lead + tail).split()) <= 5
    return stance.unsure(text, start, end) or (short and not link[1])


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
    return not (
        stance.denied(text, start, end, question)
        or _asks(text, start, end)
        or _CONCEDED.search(stance.before(text, start))
        or _loses_comparison(tail, question)
    )


def _loses_comparison(tail: str, question: Question) -> bool:
    """Whether it is called the smaller, when the larger was asked for, or the reverse."""
    compared = _COMPARED.match(tail)
    if not compared:
        return False
    word, asked = compared[1] or compared[2], _comparatives(question)
    own, opposite = (_MORE, _LESS) if word in _MORE else (_LESS, _MORE)
    return word in own and bool(asked & opposite) and not asked & own


def _comparatives(question: Question) -> set[str]:
    """The question's words, with "largest" as "larger"."""
    return {re.sub("est$", "er", word) for word in re.findall("[a-z]+", question.ask.lower())}


def _concludes(text: str, first: int, last: int, question: Question) -> bool:
    """Whether the first mention only retells the story, and the last one answers the question."""
    lead, last_lead = stance.before(text, first), stance.before(text, last)
    turns = bool(stance.CONCLUSION.search(last_lead) or _BUT.search(last_lead))
    if last - first <= len(last_lead) and not turns:
        return False
    story, told = topic(question.text.replace(question.ask, "")), topic(lead)
    if len(told) > 1 and len(told - story) <= 1 and not told & (question.topic - story):
        return True
    opening, closing = (
        stance.before(text, at).rpartition(",")[2] + stance.after(text, at).partition(",")[0]
        for at in (first, last)
    )
    names = topic(text[first:].split(None, 1)[0] + " " + text[last:].split(None, 1)[0])
    asked = question.topic - names
    closer = len(asked & topic(closing)) > len(asked & topic(opening))
    return closer and turns
