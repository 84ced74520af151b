"""Whether an answer gives an expected phrase, and how sure that is.

The same words pass. Some of the words are a near match, which is never sure. No words in common
is a sure miss only for a name, since anything else can be put in other words.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from local_llm_bench.reading.final_part import boxed, declared
from local_llm_bench.reading.label import picked_label
from local_llm_bench.reading.language import CJK, NOT_ENGLISH, has_negation, is_english
from local_llm_bench.reading.options import numbered_options, offered_with, options_in
from local_llm_bench.reading.phrases import asserted_phrase, first_named, occurrences, readable
from local_llm_bench.reading.plain_text import abridged, ends
from local_llm_bench.reading.question import read_question, topic
from local_llm_bench.reading.sentences import word_set
from local_llm_bench.reading.words import Word, forms_of, places, words_of

_BRIEF = 6  # words: an answer this short says one thing
_REMARK = re.compile(r" \([^()]*\)$")  # "Paris (France)"
_ASKS_FOR_FORM = re.compile(r"\b(?:plural|singular|spell\w*|tense|letters?|conjugat\w+)\b", re.I)
_MOST_KEYS = 20  # to try as abbreviations
_MORE_THAN_WORDS = re.compile(r"[^\w\s.,'\"!?&():-]|^[-.]|^[\W\d]*$")  # "$5", ".NET", "3:2"
_ASKS_PLACE = re.compile(r"\bwhere\b", re.I)
_NAME = re.compile(r"\b(?!The )[A-Z][\w.]{0,20}(?: (?:of |and |for )?[A-Z]\w{1,20}){0,6}\b")
_QUALIFIERS = word_set("new north south east west central upper lower not non")
_TITLES = word_set("president sir dame doctor mr ms lord general professor mount junior sr")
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
    elif box and len(box) > 1 and not any("<" in phrase for phrase in phrases):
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
        plainly = why_not == "denies" and len(words) <= 3 * _BRIEF
        return Match(None, why_not, "" if plainly or len(words) <= _BRIEF else "it mentions it")
    if exact or not words:
        return Match(None, why_not)
    return _near_match(keys, text, words, question)


def pick_of_two(pair: Sequence[str], answer: str, question: str) -> tuple[str | None, str]:
    """Which of two things the answer picks, and any reason for doubt."""
    picked, text = first_named(pair, answer, question), readable(answer)
    named = [name for name in pair if occurrences(name, text)]
    if len(named) < 2:
        return picked, "" if is_english(text) or not has_negation(text) else NOT_ENGLISH
    stated = declared(text) or text.partition(".")[0]
    alone = [name for name in pair if occurrences(name, stated)] == [picked]
    clear = alone or forms_of(stated) == forms_of(picked or "")
    return picked, "" if clear else "it names both and states no answer"


def _respellings(keys: list[str], text: str, words: list[Word]) -> list[str]:
    """How the text writes the keys, where that is the same words in another form."""
    found = (
        text[start:end]
        for key in keys
        if not _MORE_THAN_WORDS.search(key)
        for start, end in ends(places(forms_of(_REMARK.sub("", key)), words), 5)
    )
    return list(dict.fromkeys(found))


def _among_rivals(found: str, phrases: Sequence[str], text: str, question: str) -> Match:
    """Where the question offers a choice, naming the phrase is not yet picking it."""
    accepted = [forms_of(readable(phrase)) for phrase in phrases]
    offered = [name for name in offered_with(found, question) if forms_of(name) not in accepted]
    if not any(occurrences(name, text) for name in offered):
        if not is_english(text):
            return _in_another_language(found, text)
        ask = readable(read_question(question).ask)
        echoes = not offered and ask.endswith("?") and len(text.split()) > _BRIEF
        stated = occurrences(found, declared(text) or "")
        echoes = echoes and bool(occurrences(found, ask)) and not stated
        return Match(found, "", "the question has those words too" if echoes else "")
    if len(offered) > 1:
        picked, doubt, _ = picked_label([found, *offered], text, question)
    else:
        picked, doubt = pick_of_two([found, *offered], text, question)
    return Match(found, "", doubt) if picked == found else Match(None, "does not pick", doubt)


def _in_another_language(found: str, text: str) -> Match:
    """A "not" stands just before what it denies, or in Japanese and Korean just after."""
    before, _, after = (unicodedata.normalize("NFC", part) for part in text.partition(found))
    if has_negation(before[-12:]) or (has_negation(after[:6]) and re.match(f" ?[{CJK}]", after)):
        return Match(None, "seems to deny", NOT_ENGLISH)
    return Match(found, "", NOT_ENGLISH if has_negation(text) else "")


def _near_match(keys: list[str], text: str, words: list[Word], question: str) -> Match:
    if any(occurrences(name, text) for name in offered_with(keys[0], question)):
        return Match(None, "never says")  # it picks another of the options
    asked = set(forms_of(readable(read_question(question).text)))
    first_places = {word.form: place for place, word in reversed(list(enumerate(words)))}
    shares = [_shared(key, text, words, first_places, asked) for key in keys]
    share, near = max(shares, key=lambda pair: (bool(pair[1]), pair[0]))
    if near and asserted_phrase([near], text, question)[0]:
        return Match(near, "", _NEAR)
    if share:
        return Match(None, "never says", _NEAR)
    if short := next(filter(None, (_abbreviation(key, text) for key in keys[:_MOST_KEYS])), None):
        return Match(short, "", "one seems to be short for the other")
    if not is_english(text) and len(words) > 2:
        return Match(None, "never says", NOT_ENGLISH)
    if len(words) == 1 and words[0].form in asked:
        return Match(None, "never says")  # it picks something else that the question names
    # A place has several true names: a town, its region, its country.
    place = _ASKS_PLACE.search(read_question(question).ask) and len(words) > _BRIEF
    sure = any(map(_is_name, keys)) and not place and len(words) < 5 * _BRIEF
    return Match(None, "never says", "" if sure else "it may say the same in other words")


def _abbreviation(key: str, text: str) -> str | None:
    """WHO for the World Health Organization, or the other way round."""
    wanted = {_initials(key), key.replace(".", "")}
    for name in ends(_NAME.finditer(text), 20):
        if len(name[0]) > 1 and ({_initials(name[0]), name[0].replace(".", "")} & wanted):
            return name[0] if (" " in name[0]) != (" " in key) else None
    return None


def _initials(name: str) -> str:
    letters = "".join(word[0] for word in name.removeprefix("The ").split() if word[0].isupper())
    return letters if len(letters) > 1 else name


def _shared(
    key: str, text: str, words: list[Word], first_places: dict[str, int], asked: set[str]
) -> tuple[float, str]:
    """How much of the key is there, and the words that stand for it, if they seem to."""
    own = [word for word in words_of(key) if topic(key[word.start : word.end])]
    own = [word for word in own if word.form not in _TITLES] or own
    own = [word for word in own if key[word.end : word.end + 1] != "." or word is own[-1]]
    telling = [word for word in own if word.form not in asked] or own
    hits = {w: place for w in telling if (place := _place(w.form, first_places)) is not None}
    if not hits:
        return 0, ""
    share = len(hits) / len(telling)
    missing = [word for word in telling if word not in hits]
    essential = any(not word.form.isalpha() or word.form in _QUALIFIERS for word in missing)
    lacks_surname = _is_name(key) and "," not in key and own[-1] in missing
    if share < 0.5 or essential or lacks_surname or _MORE_THAN_WORDS.search(key[:1] + "a"):
        return share, ""
    forms = {word.form for word in own}
    for word, place in hits.items():
        for side in (-1, 1):  # "sperm whale" is not most of "blue whale"
            inside = 0 <= own.index(word) + side < len(own)
            other = _beside(text, words, place, side)
            if inside and other and other not in forms and other not in _TITLES:
                spelled_out = not missing and _is_name(key) and _together(list(hits.values()))
                if not spelled_out:
                    return share, ""
    if (
        len(hits) == len(own) == 2
        and not _together(list(hits.values()))
        and len(words) < 2 * _BRIEF
    ):
        return share, ""
    found = [words[place] for place in sorted(hits.values())]
    start = found[0].start if _together(list(hits.values())) else found[-1].start
    return share, text[start : found[-1].end]


def _together(places_found: list[int]) -> bool:
    """Whether they make one name, with at most a middle name or two between them."""
    return max(places_found) - min(places_found) <= len(places_found)


def _place(form: str, forms: dict[str, int]) -> int | None:
    """Where the word is, or one that is spelled almost like it."""
    if form not in forms and len(form) > 4 and "а" <= form[-1] <= "я":  # Москва, в Москве
        return next((forms[other] for other in forms if other.startswith(form[:-1])), None)
    if form in forms or len(form) < 6 or not form.isalpha():
        return forms.get(form)
    alike = (other for other in forms if other[:2] == form[:2] and other[-1] == form[-1])
    close = (other for other in alike if SequenceMatcher(None, form, other).ratio() > 0.88)
    return next((forms[other] for other in close), None)


def _beside(text: str, words: list[Word], place: int, side: int) -> str | None:
    """A content word in the same letter case that stands right beside this one."""
    if not 0 <= place + side < len(words):
        return None
    other = words[place + side]
    left, right = sorted((words[place], other), key=lambda word: word.start)
    same_case = text[left.start].isupper() == text[right.start].isupper()
    same_case = same_case or not left.start  # any sentence opens in capitals
    joined = text[left.end : right.start] in (" ", "-")
    return other.form if joined and same_case and topic(text[other.start : other.end]) else None


def _is_name(key: str) -> bool:
    """A few words in capitals, or a code: Ana Bell, H2O, 東京."""
    telling = [word for word in key.split() if topic(word)]
    return len(telling) <= 4 and not any(word[0].islower() for word in telling)
