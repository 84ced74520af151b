"""Dataclasses to JSON and back, checked against their annotations."""

from __future__ import annotations

import dataclasses
import functools
import json
import sys
from collections.abc import Callable
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from local_llm_bench.base.errors import InputError

T = TypeVar("T")
_Reader = Callable[[Any], Any]

_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


class _ShapeError(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path = ""

    def under(self, step: str) -> _ShapeError:
        self.path = step + self.path
        return self


# Escaping to ASCII keeps half a surrogate pair, which a model can send, from failing a write.
_encode = json.JSONEncoder(
    default=vars, separators=(",", ":"), check_circular=False, allow_nan=False
).encode


def dumps(value: object) -> str:
    """NaN and infinity, which a model can send but JSON cannot hold, are written as unknown."""
    try:
        return _encode(value)
    except ValueError:
        return _encode(json.loads(json.dumps(value, default=vars), parse_constant=lambda _: None))


def loads(data: bytes, what: str) -> Any:
    """Parse JSON in any Unicode encoding, as an editor or a shell may have saved it."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a number")

    try:
        return json.loads(data, parse_constant=refuse)
    except RecursionError:
        raise InputError(f"{what} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from None


def decode(kind: type[T], data: object, what: str) -> T:
    """Build `kind` from parsed JSON. Keys that it does not know are passed over.

    If a dataclass sets OTHER_KEYS to the name of a dict field, unknown keys go into that field.
    """
    try:
        return cast(T, _reader(cast(Any, kind))(data))
    except _ShapeError as error:
        raise InputError(f"{what}: {error.path.lstrip('.') or 'it'} {error}.") from None


@functools.cache
def _reader(kind: Any) -> _Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if origin is Union:  # only Optional is used
        present = _reader(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is Literal:
        return functools.partial(_read_choice, arguments)
    if origin is list:
        return functools.partial(_read_list, _reader(arguments[0]))
    if origin is dict:
        return functools.partial(_read_dict, _reader(arguments[1]))
    if dataclasses.is_dataclass(kind):
        return _dataclass_reader(kind)
    return _read_number if kind is float else functools.partial(_read_exactly, kind)


def _read_exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise _ShapeError(f"should be {_KINDS.get(kind, 'an object')}")
    return value


def _read_number(value: Any) -> Any:
    if type(value) not in (int, float) or not abs(value) <= sys.float_info.max:
        raise _ShapeError("should be a number")
    return value


def _read_choice(choices: tuple[str, ...], value: Any) -> Any:
    if value not in choices:
        raise _ShapeError(f"should be one of {', '.join(choices)}")
    return value


def _read_list(read: _Reader, value: Any) -> list[Any]:
    items: list[Any] = []
    for item in _read_exactly(list, value):
        try:
            items.append(read(item))
        except _ShapeError as error:
            raise error.under(f"[{len(items)}]") from None
    return items


def _read_dict(read: _Reader, value: Any) -> dict[str, Any]:
    items = {}
    for key, item in _read_exactly(dict, value).items():
        try:
            items[key] = read(item)
        except _ShapeError as error:
            raise error.under(f".{key}") from None
    return items


def _dataclass_reader(kind: Any) -> _Reader:
    hints = get_type_hints(kind)
    fields = dataclasses.fields(kind)
    readers = {field.name: _reader(hints[field.name]) for field in fields}
    required = {f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING}

    def read(value: Any) -> Any:
        values = {}
        for name, item in _read_exactly(dict, value).items():
            if name in readers:
                try:
                    values[name] = readers[name](item)
                except _ShapeError as error:
                    raise error.under(f".{name}") from None
        if others := getattr(kind, "OTHER_KEYS", None):
            unknown = {name: item for name, item in value.items() if name not in readers}
            values[others] = values.get(others, {}) | unknown
        if missing := required.difference(values):
            raise _ShapeError("is missing").under(f".{min(missing)}")
        return kind(**values)

    return read
