"""Grade an answer against a case's `expect`. docs/checks.md describes each check."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from local_llm_bench.errors import InputError, did_you_mean
from local_llm_bench.scoring.case import Checked, Expect, Grade
from local_llm_bench.scoring.checks.check import Check, Context, Reply
from local_llm_bench.thinking import split_thinking

__all__ = ["Context", "combine", "grade", "has_settled_form", "settled", "validate"]

# A check's name -> "module.function" in this package. A module is imported when first needed.
_CHECKS = {
    "number": "number.number",
    "choice": "meaning.choice",
    "contains": "meaning.contains",
    "first": "meaning.first",
    "admits_unknown": "meaning.admits_unknown",
    "not_contains": "meaning.not_contains",
    "equals": "form.equals",
    "regex": "form.regex",
    "decoded": "form.decoded",
    "max_words": "form.max_words",
    "sentences": "form.sentences",
    "question_at": "form.question_at",
    "no_letter": "form.no_letter",
    "fields": "fields.fields",
    "all": "groups.all_of",
    "any": "groups.any_of",
}
_DEFAULT = Context()


def validate(expect: Expect) -> None:
    """Raise InputError unless every check exists and can use its value."""
    if not isinstance(expect, dict):
        raise InputError('expect must be an object of checks, such as {"number": 391}.')
    for name, value in expect.items():
        _check(name).validate(name, value)


def grade(expect: Expect, answer: str, question: str, context: Context = _DEFAULT) -> Grade:
    """Run every check of a validated `expect` on the answer, leaving out its thinking."""
    reply = _reply(answer, question, context)
    if not reply.text:
        reason = "only thinking, no answer" if answer.strip() else "the answer is empty"
        return Grade("fail", None, reason, [Checked(name, False, None, reason) for name in expect])
    return combine([_check(name).run(value, reply) for name, value in expect.items()])


def combine(checks: list[Checked]) -> Grade:
    """One failure fails; otherwise a check that could not run leaves the answer unscored."""
    if not checks:
        return Grade("unscored", None, "the case has nothing to check")
    failed = [found for found in checks if found.passed is False]
    unrun = [found for found in checks if found.passed is None]
    deciding = failed or unrun or checks
    extracted = next((found.extracted for found in deciding if found.extracted is not None), None)
    reason = "; ".join(found.reason for found in deciding)
    return Grade("fail" if failed else "unscored" if unrun else "pass", extracted, reason, checks)


def has_settled_form(expect: Expect) -> bool:
    """Whether answers to this case can be counted as votes."""
    return any(_check(name).settle for name in expect)


def settled(expect: Expect, answer: str, question: str) -> str | None:
    """The number or option that the answer settles on, in one spelling, whether right or wrong."""
    reply = _reply(answer, question, _DEFAULT)
    for name, value in expect.items():
        settle = _check(name).settle
        if settle:
            return settle(value, reply) if reply.text else None
    return None


def _reply(answer: str, question: str, context: Context) -> Reply:
    return Reply(split_thinking(answer)[1].strip(), question, context)


@cache
def _check(name: str) -> Check:
    if name not in _CHECKS:
        hint = did_you_mean(str(name), _CHECKS) or f" The checks are {', '.join(_CHECKS)}."
        raise InputError(f"There is no check called {name!r}.{hint}")
    module, function = _CHECKS[name].split(".")
    found: Check = getattr(import_module(f"{__name__}.{module}"), function)
    return found
