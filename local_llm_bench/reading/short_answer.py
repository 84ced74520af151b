"""Whether an answer gives an expected phrase, and how sure that is.

The same words pass. Some of the words are a near match, which is never sure. No words in common
is a sure miss only for a name, since anything else can be put in other words.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from local_llm_bench.reading.final_part import boxed, declared
from local_llm_bench.reading.language import NOT_ENGLISH, has_negation, is_english
from local_llm_bench.reading.options import numbered_options, offered_with, options_in
from local_llm_bench.reading.phrases import asserted_phrase, first_named, occurrences, readable
from local_llm_bench.reading.plain_text import abridged, ends
from local_llm_bench.reading.question import read_question, topic
from local_llm_bench.reading.words import Word, forms_of, places, words_of

_BRIEF = 6  # words: an answer this short says one thing
_REMARK = re.compile(r" \([^()]*\)$")  # "Paris (France)"
_ASKS_FOR_FORM = re.compile(r"\b(?:plural|singular|spell\w*|tense|letters?|conjugat\w+)\b", re.I)
_NEAR = "it has only some of the expected words"


class Match(NamedTuple):
    found: str | None  # the words in which the answer gives the phrase
    why_not: str = ""  # or what it does instead, such as "denies"
    doubt: str = ""


def match_phrase(phrases: Sequence[str], answer: str, question: str) -> Match:
    """Any one of the phrases will do."""
    text = readable(read_question(question).without_echo(answer))
    options = options_in(question) or numbered_options(question)
    box = boxed(text)
    if option := options.get((box or text).strip("(). ").upper()):
        answer = text = readable(option)
    elif box and len(box) > 1:
        answer = text = box
    words = words_of(abridged(text))
    text = abridged(text)
    keys = [readable(phrase) for phrase in phrases]
    exact = bool(_ASKS_FOR_FORM.search(read_question(question).ask))
    respelled = [] if exact else _respellings(keys, text, words)
    found, why_not = asserted_phrase([*phrases, *respelled], answer, question)
    if found:
        return _among_rivals(found, phrases, text, question)
    if why_not != "never says":
        return Match(None, why_not, "it mentions that too" if len(words) > 3 * _BRIEF else "")
    if exact or not words:
        return Match(None, why_not)
    return _near_match(keys, text, words, question)


def _respellings(keys: list[str], text: str, words: list[Word]) -> list[str]:
    """How the text writes the keys, where that is the same words in another form."""
    found = (
        text[start:end]
        for key in keys
        if not re.search(r"[^\w\s.,'\"!?&():-]|^-|\d", key)  # "-5" and "$5" are more than words
        for start, end in ends(places(forms_of(_REMARK.sub("", key)), words), 5)
    )
    return list(dict.fromkeys(found))


def _among_rivals(found: str, phrases: Sequence[str], text: str, question: str) -> Match:
    """Where the question offers a choice, naming the phrase is not yet picking it."""
    accepted = [forms_of(readable(phrase)) for phrase in phrases]
    offered = offered_with(found, question)
    rivals = [
        name for name in offered if forms_of(name) not in accepted and occurrences(name, text)
    ]
    if rivals:
        picked = first_named([found, *rivals], text, question)
        stated = declared(text) or text.partition(".")[0]
        clear = [name for name in [found, *rivals] if occurrences(name, stated)] == [picked]
        doubt = "" if clear else "it names several of the options"
        return Match(found, "", doubt) if picked == found else Match(None, "does not pick", doubt)
    if not is_english(text) and has_negation(text):
        start = occurrences(found, text)[:1]
        around = text[max(0, start[0][0] - 12) : start[0][1] + 5] if start else ""
        if has_negation(around.partition(found)[0]) or (
            not around[-4:].isascii() and has_negation(around)
        ):
            return Match(None, "seems to deny", NOT_ENGLISH)
        return Match(found, "", NOT_ENGLISH)
    return Match(found)


def _near_match(keys: list[str], text: str, words: list[Word], question: str) -> Match:
    asked = set(forms_of(readable(read_question(question).text)))
    shares = [_shared(key, text, words, asked) for key in keys]
    share, near = max(shares, key=lambda pair: (bool(pair[1]), pair[0]))
    if near and asserted_phrase([near], text, question)[0]:
        return Match(near, "", _NEAR)
    if share:
        return Match(None, "never says", _NEAR)
    if any(
        name for key in keys[:3] for name in offered_with(key, question) if occurrences(name, text)
    ):
        return Match(None, "never says")  # it picks another of the options
    if not is_english(text) and len(words) > _BRIEF:
        return Match(None, "never says", NOT_ENGLISH)
    named = any(map(_is_name, keys))
    return Match(None, "never says", "" if named else "it may say the same in other words")


def _shared(key: str, text: str, words: list[Word], asked: set[str]) -> tuple[float, str]:
    """How much of the key is there, and the words that stand for it, if they seem to."""
    own = [word for word in words_of(key) if topic(key[word.start : word.end])]
    telling = [word for word in own if word.form not in asked] or own
    forms = {word.form: place for place, word in reversed(list(enumerate(words)))}
    hits = {word: place for word in telling if (place := _place(word.form, forms)) is not None}
    if not hits:
        return 0, ""
    share = len(hits) / len(telling)
    missing = [word for word in telling if word not in hits]
    if share < 0.5 or any(not word.form.isalpha() for word in missing):
        return share, ""
    for word, place in hits.items():
        for side in (-1, 1):  # "sperm whale" is not most of "blue whale"
            beside = own[max(0, own.index(word) + side) :][:1]
            if beside and beside[0] in missing and _is_replaced(text, words, place, side):
                return share, ""
    last = words[max(hits.values())]
    return share, text[last.start : last.end]


def _place(form: str, forms: dict[str, int]) -> int | None:
    """Where the word is, or one that is spelled almost like it."""
    if form in forms or len(form) < 6 or not form.isalpha():
        return forms.get(form)
    alike = (other for other in forms if other[:2] == form[:2] and abs(len(other) - len(form)) < 2)
    close = (other for other in alike if SequenceMatcher(None, form, other).ratio() > 0.88)
    return next((forms[other] for other in close), None)


def _is_replaced(text: str, words: list[Word], place: int, side: int) -> bool:
    """Whether another telling word of the same case stands right beside this one."""
    if not 0 <= place + side < len(words):
        return False
    left, right = sorted((words[place], words[place + side]), key=lambda word: word.start)
    other = text[words[place + side].start : words[place + side].end]
    same_case = text[left.start].isupper() == text[right.start].isupper() or not left.start
    return text[left.end : right.start] in (" ", "-") and same_case and bool(topic(other))


def _is_name(key: str) -> bool:
    """A few words in capitals, or a code: Ana Bell, H2O, 東京."""
    telling = [word for word in key.split() if topic(word)]
    return len(telling) <= 4 and not any(word[0].islower() for word in telling)
