"""A validator for a subset of JSON Schema 2020-12. It refuses a schema that it cannot enforce."""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.strict_json import identity, same
from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.check import as_list, brief

_MAX_DEPTH = 32
_NOTES = ("title", "description", "default", "examples", "$schema", "$comment")


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_integer(value: Any) -> bool:
    return _is_number(value) and value == int(value)


_TYPES: dict[str, Callable[[Any], bool]] = {
    "object": lambda value: isinstance(value, dict),
    "array": lambda value: isinstance(value, list),
    "string": lambda value: isinstance(value, str),
    "number": _is_number,
    "integer": _is_integer,
    "boolean": lambda value: isinstance(value, bool),
    "null": lambda value: value is None,
}
# Keyword -> the type that it bounds, the test, and what a value that fails it is said to be.
_BOUNDS: dict[str, tuple[str, Callable[[Any, Any], bool], str]] = {
    "minimum": ("number", operator.ge, "is below {}"),
    "maximum": ("number", operator.le, "is above {}"),
    "exclusiveMinimum": ("number", operator.gt, "is not above {}"),
    "exclusiveMaximum": ("number", operator.lt, "is not below {}"),
    "minLength": ("string", operator.ge, "has fewer than {} characters"),
    "maxLength": ("string", operator.le, "has more than {} characters"),
    "minItems": ("array", operator.ge, "has fewer than {} items"),
    "maxItems": ("array", operator.le, "has more than {} items"),
}


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _are_types(value: Any) -> bool:
    return bool(value) and _are_names(as_list(value)) and set(as_list(value)) <= set(_TYPES)


def _is_filled(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


_ONE_SCHEMA = ("items", "additionalProperties", "not")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf")
_Needs = tuple[str, Callable[[Any], bool]]
_SIZE: _Needs = ("a whole number, 0 or more", lambda value: _is_integer(value) and value >= 0)
_KEYWORDS: dict[str, _Needs] = {
    "type": (f"one or a list of {', '.join(_TYPES)}", _are_types),
    "enum": ("a list of values", _is_filled),
    "properties": ("an object of schemas", _TYPES["object"]),
    "required": ("a list of names", _are_names),
    "uniqueItems": ("true or false", _TYPES["boolean"]),
    "pattern": ("a regular expression", safe_regex.is_pattern),
    "multipleOf": ("a number above 0", lambda value: _is_number(value) and value > 0),
    **{
        name: ("a number", _is_number) if kind == "number" else _SIZE
        for name, (kind, _, _) in _BOUNDS.items()
    },
    **dict.fromkeys(_MANY_SCHEMAS, ("a list of schemas", _is_filled)),
    **dict.fromkeys(("const", *_ONE_SCHEMA, *_NOTES), ("", lambda _: True)),
}


def check_schema(schema: Any) -> None:
    """Raise InputError unless `problems` can enforce all of the schema."""
    _check(schema, ["schema"])


def problems(schema: Any, value: Any) -> list[str]:
    """Each way in which the value breaks a checked schema, such as `$.age is below 0`.

    Raises patterns.PatternError if a `pattern` runs away, since nothing is then known.
    """
    return list(_problems(schema, value, "$"))


def refuse_unreachable(faults: list[str]) -> None:
    """Refuse an expected answer that breaks its own schema, since every model would fail."""
    if faults:
        raise InputError(f"The expected answer does not fit its own schema: {faults[0]}.")


def shown(value: Any) -> str:
    """A value as short JSON, to quote in a reason. Half a surrogate pair stays escaped."""
    return brief(json.dumps(value, ensure_ascii=False)).encode(errors="backslashreplace").decode()


def inside(path: str, key: str) -> str:
    """The path of an object's member."""
    return f"{path}.{brief(key)}" if key.isidentifier() else f"{path}[{shown(key)}]"


def _check(schema: Any, trail: list[str]) -> None:
    where = brief(".".join(trail), 120)
    if len(trail) > _MAX_DEPTH:
        raise InputError(f"The schema is nested more than {_MAX_DEPTH} deep. Flatten it.")
    if isinstance(schema, bool):
        return
    if not isinstance(schema, dict):
        raise InputError(f"{where} must be an object, true or false, not {shown(schema)}.")
    for keyword, value in schema.items():
        if keyword not in _KEYWORDS:
            hint = did_you_mean(keyword, _KEYWORDS, 0.85) or " Say it another way, or remove it."
            raise InputError(f"{where} has {shown(keyword)}, which is not supported.{hint}")
        needs, accepts = _KEYWORDS[keyword]
        if not accepts(value):
            raise InputError(f"{where}.{keyword} must be {needs}, not {shown(value)}.")
        if keyword in _ONE_SCHEMA:
            _check(value, [*trail, keyword])
        elif keyword in ("properties", *_MANY_SCHEMAS):
            for name, inner in value.items() if keyword == "properties" else enumerate(value):
                _check(inner, [*trail, f"{keyword}.{name}"])


def _problems(schema: Any, value: Any, path: str) -> Iterator[str]:
    if isinstance(schema, bool):
        yield from [] if schema else [f"{path} is not allowed"]
        return
    for keyword, wanted in schema.items():
        if fault := _fault(keyword, wanted, value):
            yield f"{path} {fault}"
    for inner in schema.get("allOf", ()):
        yield from _problems(inner, value, path)
    if isinstance(value, dict):
        for key in schema.get("required", ()):
            if key not in value:
                yield f"{inside(path, key)} is missing"
        known, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        for key, item in value.items():
            yield from _problems(known.get(key, others), item, inside(path, key))
    elif isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from _problems(schema["items"], item, f"{path}[{index}]")


def _fits(schema: Any, value: Any) -> bool:
    return next(_problems(schema, value, "$"), None) is None


def _fault(keyword: str, wanted: Any, value: Any) -> str | None:
    """What one keyword has against the value as a whole."""
    if keyword in _BOUNDS:
        kind, holds, fault = _BOUNDS[keyword]
        if _TYPES[kind](value) and not holds(value if kind == "number" else len(value), wanted):
            return fault.format(wanted)
    if keyword == "type" and not any(_TYPES[name](value) for name in as_list(wanted)):
        return f"is {shown(value)}, not of type {' or '.join(as_list(wanted))}"
    if keyword == "const" and not same(value, wanted):
        return f"is {shown(value)}, not {shown(wanted)}"
    if keyword == "enum" and identity(value) not in map(identity, wanted):
        return f"is {shown(value)}, not one of {shown(wanted)}"
    if keyword == "pattern" and isinstance(value, str) and not safe_regex.find(wanted, value):
        return f"is {shown(value)}, which does not match /{brief(wanted)}/"
    if keyword == "multipleOf" and _is_number(value) and _decimal(value) % _decimal(wanted):
        return f"is not a multiple of {wanted}"
    if keyword == "uniqueItems" and wanted and _has_twins(value):
        return "has the same item twice"
    return _combined_fault(keyword, wanted, value)


def _combined_fault(keyword: str, wanted: Any, value: Any) -> str | None:
    if keyword in ("anyOf", "oneOf"):
        fitting = sum(_fits(inner, value) for inner in wanted)
        if fitting == 0 or (fitting > 1 and keyword == "oneOf"):
            return f"fits {fitting} of the schemas in {keyword}"
    if keyword == "not" and _fits(wanted, value):
        return f"is {shown(value)}, which is ruled out"
    return None


def _decimal(number: float) -> Fraction:
    """The number as it was written, so that 19.99 is a multiple of 0.01."""
    return Fraction(str(number))


def _has_twins(value: Any) -> bool:
    return isinstance(value, list) and len(set(map(identity, value))) < len(value)
