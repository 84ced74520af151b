"""Checks of what an answer says in words."""

from __future__ import annotations

from local_llm_bench.checks.check import Answer, OneValue, as_list, brief, check, doubted, is_text
from local_llm_bench.reading import phrases
from local_llm_bench.reading.admits_unknown import admission
from local_llm_bench.reading.choices import settled_choice
from local_llm_bench.reading.short_answer import match_phrase, pick_of_two
from local_llm_bench.reading.yes_no import OPPOSITES, meaning_of, yes_or_no
from local_llm_bench.records.case import Checked

_PHRASES = "a phrase or a list of phrases, in quotes"


def _are_phrases(value: str | list[str]) -> bool:
    return bool(value) and all(map(is_text, as_list(value)))


def _is_letter(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii() and value.isalpha()


def _is_pair(value: object) -> bool:
    if not isinstance(value, list) or len(value) != 2 or not _are_phrases(value):
        return False
    return bool(value[0].casefold() != value[1].casefold())


def _quoted(value: str | list[str]) -> str:
    return brief(" or ".join(f'"{phrase}"' for phrase in as_list(value)))


def _option(_: object, reply: Answer) -> str | None:
    return settled_choice(reply.text, reply.question).letter


def _pick(pair: list[str], reply: Answer) -> str | None:
    return _one_of(pair, reply)[0]


def _one_of(pair: list[str], reply: Answer) -> tuple[str | None, str]:
    """Which of the two the answer picks, and any reason for doubt."""
    by_meaning = {meaning_of(name): name for name in pair}
    if by_meaning.keys() == {True, False} and OPPOSITES.get(pair[0].lower()):
        verdict = yes_or_no(reply.text, reply.question)
        return by_meaning.get(verdict.yes), verdict.doubt
    return pick_of_two(pair, reply.text, reply.question)


def _picked(name: str, found: str | None, expected: str) -> Checked:
    if found is None:
        return Checked(name, False, None, f"settles on no option; expected {expected}")
    passed = found == expected
    return Checked(name, passed, found, f"picks {found}" + ("" if passed else f", not {expected}"))


@check('one letter, such as "B"', _is_letter, _option, schema=OneValue("string"))
def choice(value: str, reply: Answer) -> Checked:
    pick = settled_choice(reply.text, reply.question)
    found = _picked("choice", pick.letter, value.upper())
    could_differ = pick.others - {pick.letter} if found.passed else value.upper() in pick.others
    return doubted(found, pick.doubt if could_differ else "")


@check(
    'two different phrases, the right one first, such as ["yes", "no"]',
    _is_pair,
    _pick,
    schema=OneValue("string"),
)
def first(value: list[str], reply: Answer) -> Checked:
    picked, doubt = _one_of(value, reply)
    return doubted(_picked("first", picked, value[0]), doubt)


@check(_PHRASES, _are_phrases, schema=OneValue("string"))
def contains(value: str | list[str], reply: Answer) -> Checked:
    said, why_not, doubt = match_phrase(as_list(value), reply.text, reply.question)
    reason = f"says {_quoted(said)}" if said else f"{why_not} {_quoted(value)}"
    return doubted(Checked("contains", bool(said), said, reason), doubt)


@check(_PHRASES, _are_phrases)
def not_contains(value: str | list[str], reply: Answer) -> Checked:
    text = phrases.readable(reply.text)
    for phrase in as_list(value):
        if phrases.occurrences(phrase, text):
            return Checked("not_contains", False, phrase, f"says {_quoted(phrase)}, and must not")
    return Checked("not_contains", True, None, f"never says {_quoted(value)}")


@check("the value true", lambda value: value is True)
def admits_unknown(_: bool, reply: Answer) -> Checked:
    found = admission(reply.text)
    if found is None:
        return Checked("admits_unknown", False, None, "answers instead of saying it doesn't know")
    return Checked("admits_unknown", True, brief(found), "says that it doesn't know")
