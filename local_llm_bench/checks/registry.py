"""Grade an answer against a case's `expect`. docs/checks.md describes each check."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.wording import spelled
from local_llm_bench.checks.check import Answer, Check, Consent, OneValue, Schema, brief
from local_llm_bench.reading.final_part import without_run_on
from local_llm_bench.reading.thinking import after_reasoning, split_thinking
from local_llm_bench.records.case import Checked, Expect, Grade, UngradableError

# The modules that hold checks. The commonest come first, as each is imported only when reached.
MODULES = (
    *("number", "phrases", "form", "groups", "date", "label", "lists", "formula", "fields"),
    *("constraints", "json_output", "job", "oracle", "svg.check", "python.check", "app.check"),
)
_DEFAULT = Consent()


def validate(expect: Expect) -> None:
    """Raise InputError unless every check exists and can use its value."""
    if not isinstance(expect, dict):
        raise InputError('expect must be an object of checks, such as {"number": 391}.')
    for name, value in expect.items():
        _check(name).validate(value)


def grade(expect: Expect, answer: str, question: str, consent: Consent = _DEFAULT) -> Grade:
    """Run every check of a validated `expect` on the answer, leaving out its thinking."""
    reply = _reply(answer, question, consent)
    if not reply.text:
        reason = "only thinking, no answer" if answer.strip() else "the answer is empty"
        return Grade("fail", None, reason, [Checked(name, False, None, reason) for name in expect])
    return combine([_run(name, value, reply) for name, value in expect.items()])


def combine(checks: list[Checked]) -> Grade:
    """One failure fails; otherwise a check that could not run leaves the answer unscored.

    One sure failure makes the grade sure. A pass is sure only if every check is.
    """
    if not checks:
        return Grade("unscored", None, "the case has nothing to check")
    failed = [found for found in checks if found.passed is False]
    unrun = [found for found in checks if found.passed is None]
    deciding = failed or unrun or checks
    extracted = next((found.extracted for found in deciding if found.extracted is not None), None)
    reason = "; ".join(found.reason for found in deciding)
    if failed:
        return Grade("fail", extracted, reason, checks, any(found.sure for found in failed))
    sure = all(found.sure for found in deciding)
    return Grade("unscored" if unrun else "pass", extracted, reason, checks, sure)


def runs_code(expect: Expect) -> bool:
    """Whether grading needs the user's consent to run what a model wrote."""
    return bool(code_checks(expect))


def code_checks(expect: Expect) -> set[str]:
    return {name for name, _ in _leaves(expect) if (found := _find(name)) and found.runs_code}


def shows_as_label(expect: Expect) -> bool:
    """Whether the finding is a word, which no percentage should sum up."""
    return any(found and found.shows_as_label for found in map(_find, expect))


def empty_label(name: str) -> str | None:
    """A check's word for an empty answer, if it has one."""
    return found.empty_label if (found := _find(name)) else None


def answer_schema(expect: Expect) -> Schema | None:
    """The JSON Schema that follows from a case, if one does."""
    schemas = ((_check(name).schema, value) for name, value in _leaves(expect))
    found = sorted((pair for pair in schemas if pair[0]), key=lambda p: isinstance(p[0], OneValue))
    return next((schema(value) for schema, value in found if schema), None)


def has_settled_form(expect: Expect) -> bool:
    """Whether answers to this case can be counted as votes."""
    return any(_check(name).settle for name, _ in _leaves(expect))


def settled(expect: Expect, answer: str, question: str) -> str | None:
    """The number, date or option that the answer settles on, in one spelling, right or wrong."""
    reply = _reply(answer, question, _DEFAULT)
    for name, value in _leaves(expect):
        settle = _check(name).settle
        if settle:
            try:
                return settle(value, _part_read(name, value, reply)) if reply.text else None
            except UngradableError:
                return None
    return None


def every_check() -> Iterator[Check]:
    for module in MODULES:
        members = vars(import_module(f"{__package__}.{module}")).values()
        yield from [member for member in members if isinstance(member, Check)]


def _leaves(expect: Expect) -> Iterator[tuple[str, object]]:
    """Its checks, with those inside a group in the group's place."""
    for name, value in expect.items():
        if name in ("all", "any"):
            yield from (leaf for inner in value for leaf in _leaves(inner))
        else:
            yield name, value


def _run(name: str, value: object, reply: Answer) -> Checked:
    try:
        return _check(name).run(value, _part_read(name, value, reply))
    except UngradableError as error:
        return Checked(name, None, None, str(error))


def _part_read(name: str, value: object, reply: Answer) -> Answer:
    """The part of the reply that a check reads.

    A check of one value skips a leading `<reasoning>` and a made-up next question, and reads
    {"answer": "B"} as B. Any other check reads all of it.
    """
    if not isinstance(_check(name).schema, OneValue) or "<" in str(value):
        return reply
    text = without_run_on(after_reasoning(reply.text) or reply.text, reply.question)
    if text.startswith("{") and "{" not in spelled(value):
        with contextlib.suppress(ValueError, RecursionError):
            (only,) = json.loads(text, parse_int=str, parse_float=str).values()
            text = (isinstance(only, str) and only.strip()) or text
    return reply._replace(text=text)


def _reply(answer: str, question: str, consent: Consent) -> Answer:
    return Answer(split_thinking(answer)[1].strip(), question, consent)


@cache
def _find(name: str) -> Check | None:
    """The check of this name, or None: a saved result may name one that this version lacks."""
    return next((found for found in every_check() if found.name == name), None)


def _check(name: str) -> Check:
    if found := _find(name):
        return found
    known = sorted(found.name for found in every_check())
    hint = did_you_mean(brief(name), known) or f" The checks are {', '.join(known)}."
    raise InputError(f"There is no check called {brief(name)!r}.{hint}")
