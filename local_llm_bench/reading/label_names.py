"""The ways in which a reply may write each label of a closed set, and where it does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from local_llm_bench.reading.plain_text import abridged, plain, unaccented

_YES, _NO = ("yes", "true"), ("no", "false")
# These answer a yes-or-no question only where they stand alone: "Correct, whales are mammals."
_YES_ALONE = ("correct", "absolutely", "yeah", "yep")
_NO_ALONE = ("incorrect", "absolutely not", "nope")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Thai, Japanese and Chinese put no space between words, and Korean none before an ending.
_LETTER = r"[^\W_\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff]"
# card_arrival, non-toxic and PlayMusic are two words each. The dash of "-1" or "A-" is no gap.
_GAP = re.compile(r"[\s_]+|(?<=\w)-(?=\w)|(?<=[a-z])(?=[A-Z])")
_WRAPPING = " \n\"'.!:;,()[]«»「」。"


class Mention(NamedTuple):
    start: int
    end: int
    label: str
    weak: bool  # also an everyday word or number, so that it counts only when given as an answer


def readable(text: str) -> str:
    return unaccented(plain(text))


def spelling(text: str) -> str:
    """What "Card Arrival", "card_arrival" and "`card-arrival`." have in common."""
    bare = readable(text).strip(_WRAPPING) or text.strip()
    return _GAP.sub("", bare).casefold()


class LabelNames:
    def __init__(self, labels: Sequence[str], question: str) -> None:
        self.labels = labels
        own = {spelling(label): label for label in reversed(labels)}
        self.yes = next((own[word] for word in _YES if word in own), None)
        self.no = next((own[word] for word in _NO if word in own), None)
        names = [(label, label, _is_weak(label)) for label in labels]
        names += [(name, label, False) for name, label in _described(labels, question)]
        if self.yes and self.no:
            names += [(word, self.yes, word not in _YES) for word in (*_YES, *_YES_ALONE)]
            names += [(word, self.no, word != "false") for word in (*_NO, *_NO_ALONE)]
        names += [(word, own[str(n)], True) for n, word in enumerate(_NUMBERS) if str(n) in own]
        self._by_spelling = {spelling(name): label for name, label, _ in reversed(names)}
        # The longest first, so that "not spam" is never read as "spam".
        self._names = sorted(names, key=lambda name: -len(spelling(name[0])))
        self._pattern = re.compile("|".join(f"({_pattern(n)})" for n, _, _ in self._names), re.I)

    def whole(self, text: str) -> str | None:
        """The label that a text is, with nothing else in it."""
        if text.strip() in self.labels:
            return text.strip()
        return self._by_spelling.get(spelling(text)) if len(text) < 500 else None

    def mentions(self, text: str) -> list[Mention]:
        """In a readable text, in order."""
        found = []
        for match in self._pattern.finditer(text):
            name, label, weak = self._names[(match.lastindex or 1) - 1]
            # The label "IT" is not the word "it", nor "A" the word "a".
            if not (name.isupper() and len(name) <= 2 and name != "NO" and match[0] != name):
                found.append(Mention(*match.span(), label, weak))
        return found

    def opposite(self, label: str) -> str | None:
        """The label that denying this one gives: "not spam" for "spam", "false" for "true"."""
        if len(self.labels) == 2 and self.yes and self.no:
            return self.no if label == self.yes else self.yes
        denials = (prefix + spelling(label) for prefix in ("not", "non", "no", "un", "in"))
        return next(filter(None, map(self._by_spelling.get, denials)), None)


@lru_cache(maxsize=16)
def label_names(labels: tuple[str, ...], question: str) -> LabelNames:
    return LabelNames(labels, question)


def _is_weak(label: str) -> bool:
    word = spelling(label)
    is_short = len(word) == 1 and word.isascii()
    return is_short or word.lstrip("-").isdigit() or word in ("no", "other", "none")


def _described(labels: Sequence[str], question: str) -> list[tuple[str, str]]:
    """What the question says that a number or letter stands for: "2. Dolphin", "0 = negative"."""
    if not all(len(label) == 1 or label.isdigit() for label in labels):
        return []
    asked, found = abridged(question), []
    for label in labels:
        code = re.escape(label)
        as_line = rf"^\W?{code}[.):] +([^\n]{{2,120}})$"
        in_line = (
            rf"(?<![\w.]){code} ?(?:=|for |\() ?([^\W\d][\w -]{{1,30}}?)(?=[,.:;)\n]| or | and |$)"
        )
        meanings = re.findall(as_line, asked, re.M) or re.findall(in_line, asked)
        found += [(meaning.strip(_WRAPPING), label) for meaning in meanings[-1:]]
    is_whole = len({spelling(name) for name, _ in found if name}) == len(labels)
    return found if is_whole else []


def _pattern(name: str) -> str:
    text = readable(name).strip() or name.strip()
    words = [word for word in _GAP.split(text) if word] or [text]
    body = r"[ _-]?".join("(?:&|and)" if w in ("&", "and") else re.escape(w) for w in words)
    if text[-1].isdigit():  # 4 is not in 4.5 or 14, nor 1 in -1
        return rf"(?<!{_LETTER})(?<!\d[.,])(?<!(?<!\d)-){body}(?:\.0)?(?!{_LETTER}|[.,]\d)"
    before = rf"(?<!{_LETTER})(?<!\w['_])" if re.match(_LETTER, text) else ""
    plural = "s?" if len(text) > 3 else ""
    after = rf"{plural}(?!{_LETTER}|_\w|[+#])" if re.match(_LETTER, text[-1]) else ""
    return before + body + after
