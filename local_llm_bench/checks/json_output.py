"""Checks of JSON and of function calls, which score a sound form apart from the right content."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from local_llm_bench.base.strict_json import same
from local_llm_bench.checks.check import Answer, Schema, check, object_schema
from local_llm_bench.checks.json_schema import (
    check_schema,
    inside,
    problems,
    refuse_unreachable,
    shown,
)
from local_llm_bench.reading.json_value import Found, NoJsonError, find_json
from local_llm_bench.records.case import Checked

_Faults = Callable[[Found], list[str]]
_FAULTS_SHOWN = 3


def _is_json_key(key: object) -> bool:
    if not isinstance(key, dict) or "schema" not in key or set(key) - {"schema", "value", "alone"}:
        return False
    check_schema(key["schema"])
    if "value" in key:
        refuse_unreachable(problems(key["schema"], key["value"]))
    return isinstance(key.get("alone", False), bool)


def _is_call_key(key: object) -> bool:
    if not isinstance(key, dict) or set(key) - {"arguments"} != {"tools", "name"}:
        return False
    if not all(isinstance(each, dict) for each in (key["tools"], key.get("arguments", {}))):
        return False
    for schema in key["tools"].values():
        check_schema(schema)
    refuse_unreachable(_call_problems(key["tools"], _expected_call(key)))
    return True


def _call_schema(key: dict[str, Any]) -> Schema:
    tools = key["tools"] | {None: {"type": "object", "additionalProperties": False}}
    calls = [{"name": {"enum": [name]}, "arguments": schema} for name, schema in tools.items()]
    return {"anyOf": [object_schema(each) for each in calls]}


@check(
    '{"schema": {...}}, and perhaps "value" and "alone": true',
    _is_json_key,
    name="json",
    schema=lambda key: key["schema"],
)
def json_value(key: dict[str, Any], reply: Answer) -> Checked:
    def invalid(found: Found) -> list[str]:
        wrapped = key.get("alone") and not found.alone
        return problems(key["schema"], found.value) + (["text is around it"] if wrapped else [])

    tests: dict[str, _Faults] = {"valid": invalid}
    if "value" in key:
        tests["right"] = lambda found: list(_differences(key["value"], found.value, "$"))
    return _graded("json", tests, reply)


@check(
    '{"tools": {NAME: SCHEMA}, "name": NAME or null, "arguments": {...}}',
    _is_call_key,
    schema=_call_schema,
)
def call(key: dict[str, Any], reply: Answer) -> Checked:
    tests: dict[str, _Faults] = {
        "valid": lambda found: _call_problems(key["tools"], found.value),
        "right": partial(_call_differences, _expected_call(key)),
    }
    return _graded("call", tests, reply)


def _graded(name: str, tests: dict[str, _Faults], reply: Answer) -> Checked:
    """Each test gives a part-score, whatever becomes of the others."""
    try:
        found = find_json(reply.text)
        faults = {metric: test(found) for metric, test in tests.items()}
    except NoJsonError as error:
        return Checked(name, False, None, str(error), dict.fromkeys(tests, 0.0))
    metrics = {metric: float(not listed) for metric, listed in faults.items()}
    reason = " and ".join(tests)
    if failed := next((metric for metric in tests if faults[metric]), None):
        more = len(faults[failed]) - _FAULTS_SHOWN
        listed = faults[failed][:_FAULTS_SHOWN] + ([f"and {more} more"] if more > 0 else [])
        reason = f"{'not valid' if failed == 'valid' else 'valid but wrong'}: {'; '.join(listed)}"
    return Checked(name, not failed, shown(found.value), reason, metrics)


def _expected_call(key: dict[str, Any]) -> dict[str, Any]:
    return {"name": key["name"], "arguments": key.get("arguments", {})}


def _arguments(given: dict[str, Any]) -> Any:
    return {} if given.get("arguments") is None else given["arguments"]


def _call_problems(tools: dict[str, Any], given: Any) -> list[str]:
    envelope = {
        "type": "object",
        "required": ["name"],
        "properties": {"name": {"enum": [*tools, None]}, "arguments": {"type": ["object", "null"]}},
        "additionalProperties": False,
    }
    if faults := problems(envelope, given):
        return faults
    schema = tools.get(given["name"], {"additionalProperties": False})
    return problems({"properties": {"arguments": schema}}, {"arguments": _arguments(given)})


def _call_differences(expected: dict[str, Any], found: Found) -> list[str]:
    given = found.value
    if not isinstance(given, dict) or "name" not in given:
        return ["names no tool"]
    if given["name"] != expected["name"]:
        called = "no tool" if given["name"] is None else shown(given["name"])
        return [f"calls {called}, but should call {expected['name'] or 'none'}"]
    return list(_differences(expected["arguments"], _arguments(given), "$.arguments"))


def _differences(expected: Any, given: Any, path: str) -> Iterator[str]:
    """Where two values differ, apart from the case and spacing of strings."""
    if isinstance(expected, dict) and isinstance(given, dict):
        for name, item in expected.items():
            if name in given:
                yield from _differences(item, given[name], inside(path, name))
            else:
                yield f"{inside(path, name)} is missing"
        yield from (f"{inside(path, name)} is extra" for name in given if name not in expected)
    elif isinstance(expected, list) and isinstance(given, list) and len(expected) == len(given):
        for index, item in enumerate(expected):
            yield from _differences(item, given[index], f"{path}[{index}]")
    elif not same(_folded(expected), _folded(given)):
        yield f"{path} is {shown(given)}, not {shown(expected)}"


def _folded(value: Any) -> Any:
    return " ".join(value.casefold().split()) if isinstance(value, str) else value
