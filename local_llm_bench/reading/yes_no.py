"""Whether an answer says yes or no, in whichever words: true, correct, ja, はい."""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.final_part import declared
from local_llm_bench.reading.language import NOT_ENGLISH, is_english, with_english_labels
from local_llm_bench.reading.phrases import first_named, occurrences, readable
from local_llm_bench.reading.plain_text import ends, unaccented, within_reach
from local_llm_bench.reading.question import Question, read_question, topic
from local_llm_bench.reading.sentences import sentence_spans

_PAIRS = (
    "yes:no true:false ja:nein oui:non sí:no sì:no sim:não да:нет はい:いいえ 是:否 네:아니요"
    " evet:hayır wahr:falsch vrai:faux verdadero:falso vero:falso verdadeiro:falso"
)
OPPOSITES = {
    one: other
    for pair in reversed(_PAIRS.split())
    for one, other in (pair.split(":"), pair.split(":")[::-1])
}
_YES = (
    "y yeah yep correct right indeed absolutely definitely certainly sure course affirmative"
    " tak 是的 对 예"
)
_NO = "n nope incorrect wrong negative nee nie 不是 不"
_MEANINGS = {
    unaccented(word): meaning
    for meaning, words in ((True, _YES), (False, _NO))
    for word in [*words.split(), *(pair.split(":")[not meaning] for pair in _PAIRS.split())]
}
_ENGLISH = ("yes", "no", "true", "false")
# "Correct, whales are mammals", "That's right.", "Of course not!"
_OPENING = re.compile(
    r"\W{0,4}(?:that(?:'s| is) |of (?=course))?(not )?(\w+)( not)?\"?"
    r"(?:[.,!:;。、\n]| [-—(]|—|$)",
    re.I,
)
_OBLIGES = ("sure", "certainly", "course", "absolutely")  # "Sure! The answer…" is only polite
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence),? (yes|no)(?:[.,!]|$)", re.I)
_RESULT = re.compile(r"(?:\b(?:is|to|be|gets?|gives|returns)|=) (true|false)\b", re.I)
_NO_AS_ANSWER = re.compile(r"\bno\b(?![ -][a-z])|\bno (?:it|i|the|that|they|because|since)\b", re.I)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|none)\b|n't", re.I)
_EVADES = re.compile(r"\b(?:i|depends|maybe|perhaps|might|whether|unclear|if)\b|\?", re.I)


class Verdict(NamedTuple):
    yes: bool | None
    doubt: str = ""


def meaning_of(word: str) -> bool | None:
    """True for a word that means yes, False for one that means no."""
    return _MEANINGS.get(unaccented(word).lower())


def yes_or_no(answer: str, question: str) -> Verdict:
    asked = read_question(question)
    text = with_english_labels(readable(within_reach(asked.without_echo(answer)))).strip()
    stated = _opening(declared(text) or "")
    corrected = stance.last_correction(text)
    if not corrected:
        concluded = [meaning_of(word) for word in _CONCLUDES.findall(text)]
        for found in (stated, *concluded[-1:]):
            if found is not None:
                return Verdict(found)
    opening, named = _opening(text), _named(text)
    if not is_english(text):
        return Verdict(opening, NOT_ENGLISH if opening is None else "")
    if opening is not None and named <= {opening} and not corrected:
        return Verdict(opening)
    picked = first_named(_ENGLISH, answer, question) if named else None
    if picked is None:
        return Verdict(None, "it picks neither") if named else _restated(text, asked)
    yes = meaning_of(picked)
    if yes == opening or len(named) == 1:
        return Verdict(yes)
    results = _RESULT.findall(text) if opening is None else []  # working names both on the way
    return Verdict(meaning_of(results[-1]) if results else yes, "it says both")


def _opening(text: str) -> bool | None:
    word = _OPENING.match(text)
    meaning = meaning_of(word[2]) if word else None
    if not word or meaning is None:
        return None
    if word[2].lower() in _OBLIGES and not word[3] and len(text.split()) > 4:
        return None
    return meaning != bool(word[1] or word[3])


def _named(text: str) -> set[bool | None]:
    """Whether it has a yes, and a no other than that of "no doubt"."""
    text = text.lower().replace("not true", "false")
    named = {meaning_of(word) for word in ("yes", "true", "false") if occurrences(word, text)}
    return named | {False} if _NO_AS_ANSWER.search(text) else named


def _restated(text: str, question: Question) -> Verdict:
    """A reply may say no by repeating the question: "A whale is not a mammal"."""
    sentences = [text[start:end] for start, end in ends(sentence_spans(text), 2)]
    first = stance.CONCLUSION.split(max(sentences, key=question.coverage))[-1] or text[:200]
    first = first.partition(", not ")[0]  # "a mammal, not a fish"
    if _EVADES.search(first):
        return Verdict(None)
    doubt = "it says neither yes nor no outright"
    if question.negative or (question.coverage(first) < 0.75 and topic(first) - {"not", "isn"}):
        return Verdict(None, doubt)
    return Verdict(not _NEGATION.search(first), doubt) if " " in first else Verdict(None)
