"""Whether an answer says yes or no, in whichever words: true, correct, ja, はい."""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.final_part import declared
from local_llm_bench.reading.language import NOT_ENGLISH, is_english, with_english_labels
from local_llm_bench.reading.phrases import first_named, occurrences, readable
from local_llm_bench.reading.plain_text import unaccented, within_reach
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
_YES = "y yeah yep correct indeed absolutely definitely affirmative tak 是的 对 예"
_NO = "n nope incorrect wrong negative nee nie 不是 不"
_MEANINGS = {
    unaccented(word): meaning
    for meaning, words in ((True, _YES), (False, _NO))
    for word in [*words.split(), *(pair.split(":")[not meaning] for pair in _PAIRS.split())]
}
_ENGLISH = ("yes", "no", "true", "false")
_OPENING = re.compile(r"\W{0,4}(\w+)\"?(?:[.,!:;。、\n]| [-—(]|—|$)")  # "Correct, whales are…"
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence),? (yes|no)(?:[.,!]|$)", re.I)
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
    if stance.last_correction(text) == 0:
        concluded = [meaning_of(word) for word in _CONCLUDES.findall(text)]
        for found in (stated, *concluded[-1:]):
            if found is not None:
                return Verdict(found)
    opening = _opening(text)
    if not is_english(text) or (opening is not None and not _named(text)):
        return Verdict(opening, NOT_ENGLISH if opening is None else "")
    named = _named(text)
    picked = first_named(_ENGLISH, answer, question) if named else None
    if picked is None:
        return _restated(text, asked) if named <= {False} else Verdict(None, "it picks neither")
    yes = meaning_of(picked)
    if yes == opening or len(named) == 1:
        return Verdict(yes)
    if opening is None and picked in ("true", "false"):  # working names both before it concludes
        last = first_named(_ENGLISH, text[sentence_spans(text)[-1][0] :], question)
        yes = meaning_of(last) if last else yes
    return Verdict(yes, "it says both")


def _opening(text: str) -> bool | None:
    word = _OPENING.match(text)
    return meaning_of(word[1]) if word else None


def _named(text: str) -> set[bool | None]:
    return {meaning_of(word) for word in _ENGLISH if occurrences(word, text)}


def _restated(text: str, question: Question) -> Verdict:
    """ "A whale is not a mammal" says no by repeating the question, and "It is." says yes."""
    first = text[: sentence_spans(text)[0][1]]
    if _EVADES.search(first):
        return Verdict(None)
    doubt = "it says neither yes nor no outright"
    if question.negative or (question.coverage(first) < 0.75 and topic(first) - {"not", "isn"}):
        return Verdict(None, doubt)
    return Verdict(not _NEGATION.search(first), doubt) if " " in first else Verdict(None)
