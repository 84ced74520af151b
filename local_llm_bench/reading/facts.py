"""Which facts a short piece of work states, and which label it gives with what confidence."""

from __future__ import annotations

import re
from collections.abc import Sequence

from local_llm_bench.reading import stance
from local_llm_bench.reading.number.spellings import numerals
from local_llm_bench.reading.phrases import Span, occurrences, readable

_MONTH = (
    r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
# In this order: each may rely on those before it.
_SPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\d),(?=\d{3}\b)|(?<=\d)(?:\.00|st|nd|rd|th)\b", ""),
        (r"(?<=\d)(?=[A-Za-z])", " "),
        (r"(?i)(?<=\d)(?::00)? ([ap])\.?m\b", r" \1m"),
        (rf"\b(\d\d?) (?:of )?{_MONTH}", r"\1 \2"),
        (rf"(?<!\d ){_MONTH}\.? (\d\d?)\b", r"\2 \1"),
    )
]
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever|\bnon)[ -](?:(?:an?|the|on|in|at) )?[$€£]?\Z")
_SET_ASIDE_BEFORE = re.compile(
    r"(?:\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|earlier|old(?:er)?"
    r"|outdated|unconfirmed|used to|no longer|instead of|rather than|replac(?:es|ed|ing)|last year"
    r"|lived|worked|left|dropped|removed|stopped|quit|declined|not|never)|n't)\b"
    r"(?:(?!\b(?:now|to|by|with|but|new|current(?:ly)?)\b)[^;])*\Z"
    r"|\bfrom (?:(?!to )\S+ ){0,3}\W?\Z|\b(?:was|were|before):? \W?\Z"
)
_SET_ASIDE_AFTER = re.compile(
    r"[^\s,;]*(?: [^\s,;]+){0,2} ?(?:→|-+>|=>)|(?: [^\s,;]+){0,2} (?:changed|moved) to | to "
    r"|[^,;]*\b(?:outdated|out of date|superseded|replaced|removed|no longer|error|typo|mistake)\b"
)
_LABEL_LINE = re.compile(r"\b(?:label|answer|category)\"? ?(?:[:=]|is\b)\s{0,3}(.{0,200})", re.I)
_FIGURE = r"(?<![\d.-])(\d{1,3}(?:\.\d{1,6})?)(?!\.?\d|%? ?(?:-|to |or ) ?\d)"
_CONFIDENCES = (
    re.compile(
        rf"confidence(?: level| score)?[\s\":=(<~]{{0,5}}(?:(?:is|of|about) ){{0,2}}{_FIGURE}"
        r"(?: ?(%|percent)| ?(?:/|out of) ?(\d{1,3}))?",
        re.I,
    ),
    re.compile(rf"{_FIGURE} ?(%)()(?= (?:confiden|sure|certain)|\)?\.?$)", re.I | re.M),
)


class Statements:
    """A text in which 1,500 is 1500, three is 3, 45kg is 45 kg and March 14th is 14 March."""

    def __init__(self, text: str) -> None:
        self._text = _respelled(text)

    def mentions(self, phrase: str) -> bool:
        return bool(self._places(phrase))

    def gives(self, phrase: str) -> bool:
        """Whether it is there, other than straight after a "not"."""
        return any(
            not _NEGATED.search(stance.before(self._text, start))
            for start, _ in self._places(phrase)
        )

    def holds_to(self, phrase: str) -> bool:
        """Whether it is there without being denied or put in the past, as in "up from $12"."""
        return any(
            not _SET_ASIDE_BEFORE.search(stance.before(self._text, start))
            and not _SET_ASIDE_AFTER.match(stance.after(self._text, end))
            for start, end in self._places(phrase)
        )

    def _places(self, phrase: str) -> list[Span]:
        singular = _respelled(phrase)
        endings = ("", "s", "es") if singular[-1:].isalpha() else ("",)
        return [span for ending in endings for span in occurrences(singular + ending, self._text)]


def _respelled(text: str) -> str:
    text = readable(text) or text
    pieces, done = [], 0
    for number in numerals(text):
        if text[number.start].isalpha() and number.start >= done and number.value in range(100):
            pieces += [text[done : number.start], str(number.value)]
            done = number.end
    text = "".join([*pieces, text[done:]])
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    return text


def stated_label(labels: Sequence[str], answer: str) -> str | None:
    """The one label named after "Label:"; without that, on the first line or in the whole text."""
    text = readable(answer)
    declared = _LABEL_LINE.findall(text)
    for stretch in declared[-1:] or [text.partition("\n")[0], text]:
        named = [label for label in labels if _is_named(label, stretch)]
        # "spam" is not named by "not spam" or "spam report", where those are labels too.
        named = [a for a in named if not any(a != b and occurrences(a, b) for b in named)]
        if len(named) == 1:
            return named[0]
    return None


def _is_named(label: str, text: str) -> bool:
    return any(not _NEGATED.search(stance.before(text, at)) for at, _ in occurrences(label, text))


def stated_confidence(answer: str) -> float | None:
    """From 0 to 1, given as 90%, 90, 0.9 or 9/10. A word, a range or a bare 1 says too little."""
    text = readable(answer)
    found = next(filter(None, (pattern.findall(text) for pattern in _CONFIDENCES)), None)
    if not found or found[-1] == ("1", "", ""):
        return None
    figure, percent, out_of = found[-1]
    whole = int(out_of) if out_of else 100 if percent or float(figure) > 1 else 1
    return float(figure) / whole if whole and float(figure) <= whole else None
