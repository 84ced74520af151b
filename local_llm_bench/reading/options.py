"""The options that a question offers, and which of them an answer gives in words."""

from __future__ import annotations

import re
from string import ascii_uppercase

from local_llm_bench.reading import stance
from local_llm_bench.reading.phrases import asserted_phrase, occurrences, readable
from local_llm_bench.reading.plain_text import abridged, squeezed
from local_llm_bench.reading.question import read_question
from local_llm_bench.reading.sentences import sentence_spans

_OPTION = re.compile(r"(?:^|(?<=\s))[(\[]?([A-Za-z])[.):\]]\s")  # "B. Jupiter"
# "Hens do; cats, dogs and cows don't."
_SECOND_CLAUSE = re.compile(r"(?:, and|, while|, whereas|, followed by|;| because| than) ")
# "The third one."
_BY_PLACE = re.compile(
    r"(?:it's |it is |i \w+ )?the (first|second|third|fourth|fifth|last) (?:one|option|choice)"
    r"(?: is (?:correct|right))?\W*",
    re.I,
)
_PLACES = ("first", "second", "third", "fourth", "fifth")
_NUMBERED = re.compile(r"(?:^|(?<=\s))\(?(\d)[.):] +(.{1,200}?)(?= \(?\d[.):] |$)", re.M)
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much)\b", re.I)
_ITEM = r"[\w'-]{1,30}(?: [\w'-]{1,30}){0,2}?"
_OR_LIST = re.compile(rf"(?:{_ITEM}(?:, |/)){{0,20}}{_ITEM},? or {_ITEM}(?= ?[?.:,;)\n]|$)")
_COMMA_LIST = re.compile(rf"(?<=[(\[:]) ?(?:{_ITEM}(?:, | ?[/|] ?)){{1,30}}{_ITEM}(?=[)\].\n]|$)")
_LIST_GAP = re.compile(r",? or |, | ?[/|] ?")
_LEAD_IN = re.compile(r"^.*\b(?:as|an?|the|is|it|either|with|of|in|be) ", re.I)


def options_in(question: str) -> dict[str, str]:
    """The last run of options A, B, C... in a question, by letter."""
    text = abridged(question)
    runs: list[list[re.Match[str]]] = []
    one_a_line = [m for m in _OPTION.finditer(text) if text[m.start() - 1 : m.start()] == "\n"]
    for mark in one_a_line if len(one_a_line) > 1 else _OPTION.finditer(text):
        index = ascii_uppercase.index(mark[1].upper())
        if index == 0:
            runs.append([mark])
        elif runs and index == len(runs[-1]):
            runs[-1].append(mark)
    run = next((run for run in reversed(runs) if len(run) > 1), [])
    ends = [mark.start() for mark in run[1:]] + [len(text)]
    return {
        mark[1].upper(): text[mark.end() : end].strip().split("\n")[0].strip(" .,;")
        for mark, end in zip(run, ends)
    }


def numbered_options(question: str) -> dict[str, str]:
    """The last run of options 1, 2, 3... in a question, by number."""
    run: dict[str, str] = {}
    for number, words in _NUMBERED.findall(abridged(question)):
        if number == "1":
            run = {}
        if int(number) == len(run) + 1:
            run[number] = words.strip(" .,;")
    return run if len(run) > 1 and not _ASKS_AMOUNT.search(read_question(question).ask) else {}


def offered_with(phrase: str, question: str) -> list[str]:
    """What a question offers besides the phrase: Mars, in "Which is bigger, Mars or Venus?"."""
    text = readable(abridged(question, 600, 600)).replace('"', "")
    for start, end in occurrences(phrase, text)[:5]:
        near = max(0, start - 150)
        for pattern in (_OR_LIST, _COMMA_LIST):
            for listed in pattern.finditer(text, near, end + 150):
                if listed.start() <= start and end <= listed.end():
                    return _other_items(listed[0], text[start:end])
    return []


def _other_items(listed: str, phrase: str) -> list[str]:
    """The list has no clear start, so the first item is cut to the length of the others."""
    items = [_LEAD_IN.sub("", item.strip()) for item in _LIST_GAP.split(listed)]
    items[0] = " ".join(items[0].split()[-max(len(item.split()) for item in items[1:]) :])
    if phrase[0].isupper() and items[-1][:1].isupper():  # not "bigger", in "bigger, Mars or Venus"
        items = [item for item in items if item[:1].isupper()]
    return [item for item in items if item and item.lower() != phrase.lower()]


def option_in_words(text: str, options: dict[str, str], question: str) -> str | None:
    """The option that the closing sentence gives in words, or else the opening one."""
    premises = squeezed(read_question(question).text.rpartition("?")[0] or question)
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    # A comparison that is copied from the question picks neither of its sides.
    own = [s for s in sentences if " than " not in s or squeezed(s) not in premises]
    if not own:
        return None
    text, opening, closing = " ".join(own), own[0], own[-1]
    places = [opening, _SECOND_CLAUSE.split(opening)[0]]
    if stance.CONCLUSION.search(closing):
        places.insert(0, stance.CONCLUSION.split(closing)[-1])
    elif len(options_named(text, options, question)) == 1:  # not a walk through the options
        places.append(closing)
    named = (options_named(place, options, question) for place in places)
    worded = next((letters[0] for letters in named if len(letters) == 1), None)
    place = _BY_PLACE.fullmatch(opening.strip())
    if worded or not (place and options):
        return worded
    return dict(zip(_PLACES, options)).get(place[1].lower(), max(options))


def options_named(text: str, options: dict[str, str], question: str) -> list[str]:
    """The options whose words the text asserts, leaving out any that is part of another."""
    named = {
        letter: words
        for letter, words in options.items()
        if words and asserted_phrase([words, words + "s"], text, question)[0]
    }
    return [
        letter
        for letter, words in named.items()
        if sum(bool(occurrences(words, readable(other))) for other in named.values()) == 1
    ]
