"""Grade an answer against a case's `expect`. docs/checks.md describes each check."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path

from local_llm_bench.errors import InputError, did_you_mean
from local_llm_bench.scoring.case import Checked, Expect, Grade
from local_llm_bench.scoring.checks.check import Check, Context, Reply
from local_llm_bench.thinking import split_thinking

__all__ = ["Context", "combine", "grade", "has_settled_form", "runs_code", "settled", "validate"]

# Looked in first, so that an ordinary suite does not import every module of this package.
_COMMON = ("number", "meaning", "form", "groups")
_DEFAULT = Context()


def validate(expect: Expect) -> None:
    """Raise InputError unless every check exists and can use its value."""
    if not isinstance(expect, dict):
        raise InputError('expect must be an object of checks, such as {"number": 391}.')
    for name, value in expect.items():
        _check(name).validate(value)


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


def runs_code(expect: Expect) -> bool:
    """Whether grading needs the user's consent to run what a model wrote."""
    return any(_check(name).runs_code for name in expect)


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
    known: list[str] = []
    for module in _modules(name):
        for found in vars(import_module(f"{__name__}.{module}")).values():
            if isinstance(found, Check):
                if found.name == name:
                    return found
                known.append(found.name)
    hint = did_you_mean(str(name), known) or f" The checks are {', '.join(sorted(set(known)))}."
    raise InputError(f"There is no check called {name!r}.{hint}")


def _modules(name: str) -> list[str]:
    """This package's modules, those likeliest to hold the named check first."""
    modules = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    return sorted(modules, key=lambda module: (module != name, module not in _COMMON))
