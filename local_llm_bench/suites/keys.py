"""Reading the values of a suite's objects, with errors that say where and what."""

from __future__ import annotations

import functools
from collections.abc import Collection
from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.strict_json import tidy_number

Fields = dict[str, Any]


def located(place: str, error: InputError) -> InputError:
    return type(error)(f"{place}: {error}")


def quoted(value: object) -> str:
    """A user's value in a message: short, on one line, and without control characters."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


@functools.lru_cache(maxsize=256)
def plain_name(name: str) -> str:
    """`Max Tokens` and `max-tokens` are both `max_tokens`."""
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split()).rstrip(":")


def with_plain_names(value: Any, what: str) -> Fields:
    if not isinstance(value, dict):
        raise InputError(f"{what} should be an object, {{...}}, not {quoted(value)}.")
    fields = dict(zip(map(plain_name, value), value.values()))
    if len(fields) < len(value):
        raise InputError(f"{what} has two keys that differ only in case or spacing. Keep one.")
    return fields


def known_fields(value: Any, known: frozenset[str], what: str) -> Fields:
    if isinstance(value, dict) and known.issuperset(value):
        return value
    fields = with_plain_names(value, what)
    for key in fields:
        if key not in known:
            raise InputError(f"{what} has no key {quoted(key)}.{_nearest_or_all(key, known)}")
    return fields


def _nearest_or_all(word: str, known: Collection[str]) -> str:
    return (
        did_you_mean(word[:100], known, cutoff=0.7) or f" Use one of: {', '.join(sorted(known))}."
    )


def text_of(fields: Fields, key: str) -> str:
    """Missing and null are empty."""
    value = fields.get(key, "")
    if type(value) is str and value.isascii():
        return value
    return "" if value is None else _text(value, key)


def texts_of(fields: Fields, key: str) -> list[str]:
    """One text may stand for a list of one."""
    value = fields.get(key)
    if value is None:
        return []
    return [_text(item, key) for item in (value if isinstance(value, list) else [value])]


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} should be text, not {quoted(value)}.")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise InputError(f"{key} holds half of a \\u escape pair. Retype it.") from None
    return value


def count_of(fields: Fields, key: str) -> int | None:
    value = fields.get(key)
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        value = int(value)
    value = tidy_number(value)
    if value is None or (type(value) is int and value > 0):
        return value
    raise InputError(f"{key} should be a whole number above 0, not {quoted(value)}.")
