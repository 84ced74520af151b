"""Where a debater stands, in a few of its own words. It is for showing, and is never graded.

That is its box, its "the answer is", the option or number that it settles on, or its conclusion.
What it reports of other speakers is passed over.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.base import wording
from local_llm_bench.reading import stance
from local_llm_bench.reading.attribution import AGREES, STANDS_BY, own_sentences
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
LONGEST_REMARK = 400

_LABEL = re.compile(
    rf"{stance.ANSWER_LABEL}(?: still\b| indeed\b)?|^(?:my |final )*answer$", re.I | re.M
)
# "That answer is correct" judges an answer, and gives none.
_JUDGES = re.compile(r" (?:still |\w+ly |indeed |also )?(?:(?:in)?correct|right|wrong)\b", re.I)
_AFTER_POINTER = re.compile(
    r"(?: as (?:it was )?(?:before|in \w+ \w+)| from round \d+|'s(?: \w+)?)?\W*", re.I
)
_CONCLUDES = re.compile(
    r"^\W{0,4}(?:my |final )*(?:conclusion|position|recommendation|verdict|bottom line|TL;DR)"
    r"(?::\s*|\n)(?=\S)",
    re.I | re.M,
)
_WANTS_NUMBER = re.compile(r"\d|\bhow (?:many|much|long|old|far)\b|\b(?:what|which) year", re.I)
# "Let's work it out:" repeats the question as much as an answer does.
_LEAD_IN = re.compile(r"(?:to \w+|let(?:'s| us| me)|okay|sure|here)\b|.*[:?]$", re.I)
# "Is 91 prime?" has a number in it, and wants none.
_WANTS_WORDS = re.compile(
    r"(?:is|are|was|does|do|did|can|should|will|would|who|why|where)\b(?!.*\bhow m)", re.I
)
_OUTRIGHT = re.compile(r"(?:Yes|No)[,.]|(?!Okay|Sure|Alright)\w+\.$")  # "No, …", "Canberra."
_TURN_NAME = re.compile(r"\b(?:speakers?|in round) \d{1,2}\b(?: and \d{1,2}\b)?", re.I)
# "Check: …", or what is left of "Changed my mind: yes, from 60 to 72"
_CHECKS = re.compile(r"\W{0,3}(?:to |let's |double-)?(?:check|verif)|\W{1,3}from ", re.I)
_SUMS_UP = re.compile(
    r"(?:so|therefore|thus|hence|overall|ultimately|in (?:conclusion|summary|short))\b", re.I
)


class Position(NamedTuple):
    text: str
    sure: bool


def read_position(answer: str, question: str) -> Position:
    """Its box, its "the answer is", the option or number that it settles on, or its conclusion."""
    text = plain(abridged(without_run_on(answer, question)))
    own = [sentence for sentence in own_sentences(text) if not _only_points(sentence)]
    words, sure = _settled(own or [text[a:b].strip() for a, b in sentence_spans(text)], question)
    words = words.replace(BOX_OPEN, "").replace(BOX_CLOSE, "")
    return Position(wording.excerpt(words, LONGEST), sure and bool(own))


def lacks_number(answer: str, earlier: str, question: str) -> bool:
    """Whether a short turn has no number, though one is asked for and the earlier position had it.

    Such a turn is a remark, whatever its words and its language.
    """
    if len(answer) > LONGEST_REMARK or options_in(question) or not _wants_number(question):
        return False
    now, before = (numerals(spaced(_unnumbered(plain(text)))) for text in (answer, earlier))
    return any(before) and not any(now)


def _wants_number(question: str) -> bool:
    in_words = _WANTS_WORDS.match(read_question(question).ask)
    return bool(_WANTS_NUMBER.search(question)) and not in_words


def _only_points(sentence: str) -> bool:
    """Such as "My answer is the same as in round 0", which is not what the answer is."""
    pointer = STANDS_BY.search(sentence) or AGREES.search(sentence)
    return bool(pointer and _AFTER_POINTER.fullmatch(sentence, pointer.end()))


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
    if _wants_number(question) and (not declared or any(map(str.isdigit, declared))):
        reading = settled_number(_unnumbered(text), question)
        checks_first = sorted(sentences, key=lambda each: not _CHECKS.match(each))
        for sentence in filter(None, [declared, *reversed(checks_first)]):
            numbers = numerals(spaced(_unnumbered(sentence)))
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


def _unnumbered(text: str) -> str:
    """Of the same length, and with no number in "Speaker 1" or "round 0"."""
    return _TURN_NAME.sub(lambda name: re.sub(r"\d", "x", name[0]), text)


def _declared(text: str) -> str:
    """The sentence after the last "the answer is" or "Final answer:"."""
    text = with_english_labels(text)
    labels = [label for label in _LABEL.finditer(text) if not stance.supposed(text, label.start())]
    labels = [label for label in labels if ":" in label[0] or not _JUDGES.match(text, label.end())]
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
    *before, after = _CONCLUDES.split("\n".join(sentences))
    if before:
        first = after[: sentence_spans(after)[0][1]]
        return first, len(first) <= LONGEST
    if closing := [sentence for sentence in sentences[-3:] if _SUMS_UP.match(sentence)]:
        return closing[-1], len(closing[-1]) <= LONGEST
    if _OUTRIGHT.match(sentences[0]):
        return whole, True
    claims = [sentence for sentence in sentences if not _LEAD_IN.match(sentence)] or sentences
    return max([*reversed(claims[-3:]), *claims[:3]], key=asked.coverage), False
