"""Checks made of other checks."""

from __future__ import annotations

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import Answer, check
from local_llm_bench.checks.registry import combine, grade, validate
from local_llm_bench.records.case import Checked, Expect, Grade

_NEEDS = 'a list of checks, such as [{"contains": "a"}, {"contains": "b"}]'
_MAX_DEPTH = 10


def _are_expects(value: object) -> bool:
    if not _is_group(value, depth=1):
        return False
    for expect in value if isinstance(value, list) else ():
        validate(expect)
    return True


def _is_group(value: object, depth: int) -> bool:
    if depth > _MAX_DEPTH:
        raise InputError(f"all and any are nested more than {_MAX_DEPTH} deep. Flatten them.")
    if not isinstance(value, list) or not value:
        return False
    return all(
        isinstance(item, dict)
        and bool(item)
        and all(_is_group(item[name], depth + 1) for name in ("all", "any") if name in item)
        for item in value
    )


def as_checked(name: str, result: Grade) -> Checked:
    """A whole grade as one finding."""
    passed = None if result.outcome == "unscored" else result.outcome == "pass"
    metrics = {key: score for found in result.checks for key, score in found.metrics.items()}
    artifacts = [artifact for found in result.checks for artifact in found.artifacts]
    return Checked(
        name, passed, result.extracted, result.reason, metrics, artifacts, sure=result.sure
    )


@check(_NEEDS, _are_expects, name="all")
def all_of(value: list[Expect], reply: Answer) -> Checked:
    return as_checked("all", combine([c for each in value for c in grade(each, *reply).checks]))


@check(_NEEDS, _are_expects, name="any")
def any_of(value: list[Expect], reply: Answer) -> Checked:
    found = []
    for expect in value:
        found.append(as_checked("any", grade(expect, *reply)))
        if found[-1].passed and found[-1].sure:
            return found[-1]
    if passed := next((each for each in found if each.passed), None):
        return passed
    unrun = [each for each in found if each.passed is None]
    result = combine(unrun or found)
    result.sure = bool(unrun) or all(each.sure for each in found)  # any of them might have held
    return as_checked("any", result)
