"""Where a debater stands, in a few of its own words. It is for showing, and is never graded."""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.base import wording
from local_llm_bench.reading import stance
from local_llm_bench.reading.choices import settled_choice
from local_llm_bench.reading.final_part import boxed, without_run_on
from local_llm_bench.reading.language import spaced, with_english_labels
from local_llm_bench.reading.number.final_answer import settled_number
from local_llm_bench.reading.number.spellings import numerals
from local_llm_bench.reading.options import options_in
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN, abridged, plain
from local_llm_bench.reading.question import Question, read_question
from local_llm_bench.reading.sentences import sentence_spans

LONGEST = 140  # characters

_ANOTHER = re.compile(
    r"\b(?:speakers? \d+|(?:the )?other speakers?|the others"
    r"|my (?:previous|earlier|original|initial|first) answer(?: was| of))\b",
    re.I,
)
_AGREES = re.compile(
    r"(?<!not )(?<!n't )\b(?:agree|concur|stand by|maintain"
    r"|(?:is|are|was|were) (?:right|correct))\b"
    r"|\bas speaker \d+ (?:said|noted|showed|pointed|stated)|\blike speaker",
    re.I,
)
_TURNS_AWAY = re.compile(r"\b(?:but|however|whereas)\b,?|;|,(?= (?:I|my|the|so|it)\b)", re.I)
_LABEL = re.compile(rf"{stance.ANSWER_LABEL}|^(?:final )?answer$", re.I | re.M)
_WANTS_NUMBER = re.compile(r"\d|\bhow (?:many|much|long|old|far)\b|\b(?:what|which) year", re.I)
# "Let's work it out:" repeats the question as much as an answer does.
_LEAD_IN = re.compile(r"(?:to \w+|let(?:'s| us| me)|okay|sure|here)\b|.*[:?]$", re.I)
# "Is 91 prime?" has a number in it, and wants none.
_WANTS_WORDS = re.compile(
    r"(?:is|are|was|does|do|did|can|should|will|would|who|why|where)\b(?!.*\bhow m)", re.I
)
_OUTRIGHT = re.compile(r"(?:Yes|No)[,.]|(?!Okay|Sure|Alright)\w+\.$")  # "No, …", "Canberra."
_SUMS_UP = re.compile(
    r"(?:so|therefore|thus|hence|overall|ultimately|in (?:conclusion|summary|short))\b", re.I
)


class Position(NamedTuple):
    text: str
    sure: bool


def read_position(answer: str, question: str) -> Position:
    """Its box, its "the answer is", the option or number that it settles on, or its conclusion."""
    text = plain(abridged(without_run_on(answer, question)))
    said = [text[start:end].strip() for start, end in sentence_spans(text)]
    own = list(filter(None, map(_without_others, said)))
    words, sure = _settled(own or said, question)
    words = words.replace(BOX_OPEN, "").replace(BOX_CLOSE, "")
    return Position(wording.excerpt(words, LONGEST), sure and bool(own))


def _without_others(sentence: str) -> str:
    """Of "Speaker 2 got 10, but I get 5" only "I get 5" is left."""
    other = _ANOTHER.search(sentence)
    if not other:
        return sentence
    turn = _TURNS_AWAY.search(sentence, other.end())
    if _AGREES.search(sentence[: turn.start() if turn else None]):
        return sentence
    before = sentence[: other.start()].rpartition(", ")[0]
    after = sentence[turn.end() :].strip() if turn else ""
    return after if after and not _ANOTHER.search(after) else before * (len(before.split()) > 1)


def _settled(sentences: list[str], question: str) -> tuple[str, bool]:
    text = "\n".join(sentences)
    last = text[stance.last_correction(text) :]
    if box := boxed(last):
        return box, True
    if options := options_in(question):
        pick = settled_choice(text, question)
        if pick.letter in options:
            return f"{pick.letter}) {options[pick.letter]}", not pick.doubt
    declared, asked = _declared(last), read_question(question)
    wants_number = _WANTS_NUMBER.search(question) and not _WANTS_WORDS.match(asked.ask)
    if wants_number and (not declared or any(map(str.isdigit, declared))):
        reading = settled_number(text, question)
        for sentence in filter(None, [declared, *reversed(sentences)]):
            numbers = numerals(spaced(sentence))
            if ends := [number.end for number in numbers if number.value in reading.values]:
                # A number from the middle of a reply may be a step, or beside the point.
                stands_out = sentence in (declared, sentences[0], *sentences[-2:])
                contested = reading.doubt and reading.contested
                return _up_to(sentence, ends[-1]), stands_out and not contested
    if declared:
        return declared, True
    if box := boxed(text):  # it was corrected, but to nothing that can be read
        return box, False
    return _conclusion(sentences, asked)


def _declared(text: str) -> str:
    """The sentence after the last "the answer is" or "Final answer:"."""
    text = with_english_labels(text)
    labels = [label for label in _LABEL.finditer(text) if not stance.supposed(text, label.start())]
    rest = text[labels[-1].end() :].strip() if labels else ""
    return "" if rest.startswith("not ") else rest[: sentence_spans(rest)[0][1]]


def _up_to(sentence: str, end: int) -> str:
    """A long sentence loses its beginning rather than its number."""
    if len(sentence) <= LONGEST or end < LONGEST - 10:
        return sentence
    return "… " + sentence[end - LONGEST + 40 :].partition(" ")[2]


def _conclusion(sentences: list[str], asked: Question) -> tuple[str, bool]:
    whole = " ".join(sentences)
    if len(whole) <= LONGEST:
        return whole, True
    if closing := [sentence for sentence in sentences[-3:] if _SUMS_UP.match(sentence)]:
        return closing[-1], len(closing[-1]) <= LONGEST
    if _OUTRIGHT.match(sentences[0]):
        return whole, True
    claims = [sentence for sentence in sentences if not _LEAD_IN.match(sentence)] or sentences
    return max([*reversed(claims[-3:]), *claims[:3]], key=asked.coverage), False
