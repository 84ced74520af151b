"""Checks of how an answer is written."""

from __future__ import annotations

from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.check import Answer, OneValue, brief, check, is_count, is_text
from local_llm_bench.reading import sentences as prose
from local_llm_bench.reading.plain_text import plain, squeezed, unaccented
from local_llm_bench.records.case import Checked

_COUNT = "a whole number above 0"


def _bare(text: str) -> str:
    line = " ".join((plain(text) or text).casefold().split())
    return line.rstrip(".!").strip("\"'⟦⟧").rstrip(".!") or line


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@check("text, in quotes", is_text, schema=OneValue("string"))
def equals(value: str, reply: Answer) -> Checked:
    passed = _bare(reply.text) == _bare(value)
    reason = f'{"is" if passed else "is not"} "{brief(value)}"'
    return Checked("equals", passed, brief(reply.text), reason)


@check("a regular expression, in quotes", safe_regex.is_pattern)
def regex(value: str, reply: Answer) -> Checked:
    found = safe_regex.find(value, reply.text)
    if not found:
        return Checked("regex", False, None, f"does not match /{brief(value)}/")
    start, end = found[0]
    return Checked("regex", True, brief(reply.text[start:end]), f"matches /{brief(value)}/")


@check("the message, in quotes", lambda value: is_text(value) and bool(squeezed(value)))
def decoded(value: str, reply: Answer) -> Checked:
    if squeezed(value) in squeezed(reply.text):
        return Checked("decoded", True, value, "has the message")
    return Checked("decoded", False, None, f'does not have the message "{brief(value)}"')


@check(_COUNT, is_count)
def max_words(value: int, reply: Answer) -> Checked:
    count = len(prose.words(reply.text))
    reason = f"{_counted(count, 'word')}, with a limit of {value}"
    return Checked("max_words", 0 < count <= value, str(count), reason)


@check(_COUNT, is_count)
def sentences(value: int, reply: Answer) -> Checked:
    count = len(prose.sentences(reply.text))
    reason = _counted(count, "sentence") + ("" if count == value else f", not {value}")
    return Checked("sentences", count == value, str(count), reason)


@check(_COUNT, is_count)
def question_at(value: int, reply: Answer) -> Checked:
    found = prose.sentences(reply.text)
    if len(found) < value:
        return Checked("question_at", False, None, f"has no sentence {value}")
    sentence = found[value - 1]
    passed = sentence.rstrip("\"')]! ").endswith("?")
    reason = f"sentence {value} is {'' if passed else 'not '}a question"
    return Checked("question_at", passed, brief(sentence), reason)


@check(
    'one letter, such as "e"',
    lambda value: isinstance(value, str) and len(value) == 1 and value.isalpha(),
)
def no_letter(value: str, reply: Answer) -> Checked:
    text = (unaccented(reply.text) if value.isascii() else reply.text).lower()
    offender = next((word for word in text.split() if value.lower() in word), None)
    if offender:
        return Checked("no_letter", False, brief(offender), f'"{brief(offender)}" has "{value}"')
    if not any(map(str.isalpha, text)):
        return Checked("no_letter", False, None, "has no words")
    return Checked("no_letter", True, None, f'has no "{value}"')
