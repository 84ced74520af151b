"""A case's key as a person would type it, and the key that follows from what they type."""

from __future__ import annotations

import contextlib
import json
from dataclasses import replace
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import json_values
from local_llm_bench.checks.registry import validate
from local_llm_bench.records.case import Case, Expect
from local_llm_bench.suites.table.infer_check import infer_check, named_check
from local_llm_bench.suites.table.locale_numbers import NumberReader


def key_text(case: Case) -> str:
    """The value of its one check. Several checks, or parts, are given as JSON."""
    if case.parts or len(case.expect) > 1:
        total = {} if case.total is None else {"total": case.total}
        return _text(case.expect | {part.name: part.expect for part in case.parts} | total)
    for name, value in case.expect.items():
        if name == "label":
            return str(value["right"])
        if name == "first":
            return str(value[0])
        if name == "contains" and isinstance(value, list):
            return " | ".join(map(str, value))
        if name == "choices":
            return ", ".join(value)
        return _text(value)
    return ""


def with_key(case: Case, typed: str) -> Case:
    """`typed` takes the place of its `key_text`."""
    if not typed.strip():
        raise InputError("The key is empty. Type the right answer.")
    if typed.strip() == key_text(case):
        return case
    try:
        expect, reference = _read_key(case, typed.strip())
        validate(expect)
    except InputError as error:
        raise InputError(f"That key cannot be used: {error}") from None
    return replace(case, expect=expect, reference=reference)


def _read_key(case: Case, typed: str) -> tuple[Expect, str | None]:
    if len(case.expect) > 1:
        values = [value for _, value in json_values(typed)]
        if len(values) != 1 or not values[0]:
            raise InputError("it should be one JSON object of checks.")
        return values[0], None
    ((name, value),) = case.expect.items()
    if name == "label":
        labels = sorted(value["labels"], key=lambda label: label != typed)
        if right := next((each for each in labels if each.casefold() == typed.casefold()), None):
            return {name: value | {"right": right}}, right
        raise InputError(f"the labels are {', '.join(value['labels'])}.")
    numbers = NumberReader(list)
    if name == "first" and typed.casefold() == str(value[1]).casefold():
        return {name: value[::-1]}, typed
    if _was_inferred(case) or name == "first" or (name == "contains" and "|" in typed):
        return infer_check(typed, case.prompt, numbers)
    return named_check(name, typed, case.prompt, numbers)


def _was_inferred(case: Case) -> bool:
    """Whether the check was inferred from its value. If not, a new value keeps the same check."""
    with contextlib.suppress(InputError):
        return infer_check(key_text(case), case.prompt, NumberReader(list))[0] == case.expect
    return False


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
