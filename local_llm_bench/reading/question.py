"""What a question asks for, as far as that helps to find its answer in a reply."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

from local_llm_bench.reading.plain_text import abridged, plain
from local_llm_bench.reading.sentences import sentence_spans, word_set

_WORD = re.compile(r"[^\W_]+")
_FILLER = word_set(
    "a an the of in on at to for by with from and or is are was were be been do does did has have"
    " had will would can could it its he she they his her their them him i you we what which who"
    " whom when where why how many much this that these those there s t if as find calculate"
)
_ASKS = re.compile(r"\?|\b(?:how|what|which|find|calculate|compute|determine|work out)\b", re.I)
_NEGATIVE = re.compile(
    r"\b(?:not|never|except|false|incorrect|wrong|untrue|(?:second|third)[ -](?:\w+est|most))\b"
    r"|n't",
    re.I,
)


def stem(word: str) -> str:
    """Enough of a word to match its plural or its past tense."""
    word = word.lower()
    if word.isdigit():
        return word
    return word.removesuffix("s").removesuffix("ed").removesuffix("e")[:6] or word


def topic(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word) for word in _WORD.findall(text.lower()) if word not in _FILLER}


class Question:
    """Each view is worked out on first use, since most replies need none."""

    def __init__(self, raw: str) -> None:
        self.raw = raw

    @cached_property
    def text(self) -> str:
        return plain(abridged(self.raw, 1_000, 3_000))

    @cached_property
    def ask(self) -> str:
        """The sentence that asks."""
        found = [self.text[start:end] for start, end in sentence_spans(self.text)]
        asking = [s for s in found if "?" in s] or [s for s in found if _ASKS.search(s)]
        return asking[-1] if asking else self.text

    @cached_property
    def topic(self) -> set[str]:
        return topic(self.ask)

    @cached_property
    def negative(self) -> bool:
        """Whether it asks what is not so, which makes a denial the answer."""
        return bool(_NEGATIVE.search(self.ask))

    def coverage(self, sentence: str) -> float:
        """How much of what is asked a sentence repeats, from 0 to 1."""
        return len(self.topic & topic(sentence)) / max(1, len(self.topic))

    def without_echo(self, answer: str) -> str:
        asked = self.raw.strip()
        return answer.replace(asked, "\n", 1) if " " in asked else answer


@lru_cache(maxsize=16)
def read_question(raw: str) -> Question:
    return Question(raw)
