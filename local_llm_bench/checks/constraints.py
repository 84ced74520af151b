"""Checks that an answer keeps to instructions on its length, layout and wording."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.checks.check import Answer, as_list, brief, check, is_text, list_of
from local_llm_bench.checks.groups import as_checked
from local_llm_bench.checks.registry import combine, grade, validate
from local_llm_bench.reading import sentences
from local_llm_bench.reading.plain_text import plain, unaccented
from local_llm_bench.records.case import Checked, Expect

_RULE_OR_FENCE = re.compile(r"[-*_= ]{3,}|```[\w+-]*")
_BULLET = re.compile(r"[-*+•][ \t]+(.+)")
_STEP = re.compile(r"(?:\*\*)?\d{1,3}[.)](?:\*\*)?[ \t]+(.+)")
_PLACEHOLDER = re.compile(r"\[[^\[\]\n]+\](?!\()")
_TERM = re.compile(r"[^\W_]+")
_PLACE = re.compile(r"(?:each|last) (\w+)|(\w+) ([1-9][0-9]{0,3})")
_ECHOED_WORDS = 8
_AMOUNT = "an amount, which is 3, [2, 5] or [2, null]"
_PHRASE = "a phrase with a letter or digit, in quotes"


def _rows(text: str) -> list[str]:
    """Every line, trimmed. A horizontal rule or a code fence is left blank."""
    return [
        "" if _RULE_OR_FENCE.fullmatch(row) else row for row in map(str.strip, text.split("\n"))
    ]


def _items(marker: re.Pattern[str]) -> Callable[[str], list[str]]:
    return lambda text: [item[1] for item in map(marker.fullmatch, _rows(text)) if item]


_PIECES: dict[str, Callable[[str], Sequence[str]]] = {
    "character": str,
    "word": sentences.words,
    "sentence": sentences.sentences,
    "line": lambda text: [row for row in _rows(text) if row],
    "paragraph": lambda text: re.findall(r".+(?:\n.+)*", "\n".join(_rows(text))),
    "bullet": _items(_BULLET),
    "step": _items(_STEP),
    "placeholder": _PLACEHOLDER.findall,
}


def _terms(text: str) -> str:
    """The words in lower case, with nothing else but one space before and after each."""
    return f" {' '.join(_TERM.findall(unaccented(text).casefold()))} "


def _is_phrase(value: object) -> bool:
    return isinstance(value, str) and bool(_terms(value).strip())


def _is_amount(value: object) -> bool:
    ends = value if isinstance(value, list) else [value, value]
    if len(ends) != 2 or type(ends[0]) is not int or ends[0] < 0:
        return False
    return ends[0] > 0 if ends[1] is None else type(ends[1]) is int and ends[0] <= ends[1]


def _amounts_of(accepts: Callable[[str], bool]) -> Callable[[object], bool]:
    return lambda value: (
        isinstance(value, dict)
        and bool(value)
        and all(accepts(name) and _is_amount(amount) for name, amount in value.items())
    )


def _is_piece(name: str, ending: str = "s") -> bool:
    known = [piece + ending for piece in _PIECES]
    if name not in known:
        hint = did_you_mean(name, known, 0.7) or f" Use one of {', '.join(known)}."
        raise InputError(f"An answer cannot be split by {brief(name)!r}.{hint}")
    return True


def _against(name: str, found: int, amount: Any, what: str) -> Checked:
    low, high = amount if isinstance(amount, list) else (amount, amount)
    if low <= found and (high is None or found <= high):
        return Checked(name, True, str(found), f"{what}: {found}")
    wanted = f"{low} or more" if high is None else low if low == high else f"{low} to {high}"
    return Checked(name, False, str(found), f"{what}: {found}, not {wanted}")


@check(f'pieces, each with {_AMOUNT}, such as {{"bullets": 3}}', _amounts_of(_is_piece))
def count(value: dict[str, Any], reply: Answer) -> Checked:
    found = [
        _against("count", len(_PIECES[name[:-1]](reply.text)), amount, name)
        for name, amount in value.items()
    ]
    return as_checked("count", combine(found))


@check(f'phrases or marks, each with {_AMOUNT}, such as {{",": 0}}', _amounts_of(is_text))
def times(value: dict[str, Any], reply: Answer) -> Checked:
    text = _terms(reply.text)
    found = []
    for phrase, amount in value.items():
        if phrase[0].isalnum() and phrase[-1].isalnum():
            uses = len(re.findall(re.escape(_terms(phrase).rstrip()) + "(?= )", text))
        else:
            uses = reply.text.count(phrase)
        found.append(_against("times", uses, amount, f'uses of "{brief(phrase)}"'))
    return as_checked("times", combine(found))


@check('"lower" or "upper"', lambda value: value in ("lower", "upper"))
def letter_case(value: str, reply: Answer) -> Checked:
    wrong = str.isupper if value == "lower" else str.islower
    word = next((brief(word) for word in reply.text.split() if any(map(wrong, word))), None)
    if word:
        return Checked("letter_case", False, word, f'"{word}" is not in {value} case')
    passed = reply.text.lower() != reply.text.upper()
    return Checked("letter_case", passed, None, f"is in {value} case" if passed else "has no case")


@check(_PHRASE, _is_phrase)
def starts_with(value: str, reply: Answer) -> Checked:
    passed = _terms(plain(reply.text)).startswith(_terms(value))
    reason = f'{"starts" if passed else "does not start"} with "{brief(value)}"'
    return Checked("starts_with", passed, brief(reply.text), reason)


@check(_PHRASE, _is_phrase)
def ends_with(value: str, reply: Answer) -> Checked:
    passed = _terms(plain(reply.text)).endswith(_terms(value))
    reason = f'{"ends" if passed else "does not end"} with "{brief(value)}"'
    return Checked("ends_with", passed, brief(reply.text[-80:]), reason)


@check("a list of two or more phrases", lambda value: list_of(_is_phrase)(value) and len(value) > 1)
def in_order(value: list[str], reply: Answer) -> Checked:
    text, previous = _terms(reply.text), -1
    for phrase in value:
        place = text.find(_terms(phrase))
        if place <= previous:
            fault = "is missing" if place < 0 else "comes too early"
            return Checked("in_order", False, None, f'"{brief(phrase)}" {fault}')
        previous = place
    return Checked("in_order", True, None, "is in order")


def _are_places(value: object) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    for place, expect in value.items():
        named = _PLACE.fullmatch(place)
        if not (named and expect and _is_piece(named[1] or named[2], ending="")):
            return False
        validate(expect)
    return True


@check('"each line", "line 2" or "last line", say, each with its own checks', _are_places)
def within(value: dict[str, Expect], reply: Answer) -> Checked:
    found = [_at(place, expect, reply) for place, expect in value.items()]
    return as_checked("within", combine(found))


def _at(place: str, expect: Expect, reply: Answer) -> Checked:
    first, second = place.split()
    name = first if second.isdigit() else second
    pieces = list(enumerate(_PIECES[name](reply.text), 1))
    if first != "each":
        pieces = pieces[-1:] if first == "last" else pieces[int(second) - 1 : int(second)]
    if not pieces:
        return Checked("within", False, None, f"has no {place if first == name else name}")
    result = Checked("within", True, None, f"{place} holds")
    for number, piece in pieces:
        found = as_checked("within", grade(expect, piece, reply.question, reply.consent))
        if not found.passed or (result.passed and not found.sure):
            reason = f"{name} {number}: {found.reason}"
            result = Checked("within", found.passed, brief(piece), reason, sure=found.sure)
        if found.passed is False:
            break
    return result


@check(
    'a list of topics, such as ["refund", ["late", "delay"]]',
    list_of(lambda topic: list_of(_is_phrase)(as_list(topic))),
)
def about(value: list[str | list[str]], reply: Answer) -> Checked:
    text = _terms(reply.text)
    opening = " ".join(reply.question.split(maxsplit=_ECHOED_WORDS)[:_ECHOED_WORDS])
    if _is_phrase(opening) and _terms(opening) in text:
        return Checked("about", False, None, "repeats the prompt")
    for topic in value:
        stems = as_list(topic)
        if not any(_terms(stem).rstrip() in text for stem in stems):
            return Checked("about", False, None, f"never mentions {brief(' or '.join(stems))}")
    return Checked("about", True, None, "is on the subject")
