"""JSON and JSON Lines, without what Python's parser and its `==` would quietly let through."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Hashable, Iterator
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.loose_json import DEEPEST, is_too_deep

_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff]+|(?:#|//|```).*)*")
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"{STRING}(\s*:)?|[{{}}\[\]]|{NUMBER}|-?Infinity|NaN")
_HINTS = (
    (re.compile(r",?\s*[}\]]"), "Look for a comma with nothing after it."),
    (re.compile(r"//|/\*|#"), "JSON has no comments."),
    (re.compile("['“”‘’]"), 'JSON needs straight double quotes (").'),
    (re.compile(r"\\"), "Write a backslash twice."),
)


class _RefusedError(Exception):
    """The parser's hooks are not told where they are; `_find_fault` works that out."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RefusedError
    return found


def _number(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise _RefusedError
    return int(text) if text.lstrip("-").isdigit() else value


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_number, parse_int=_number, parse_constant=_number
)


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. Comment lines and code fences may lie between them."""
    position, line = 0, 1
    while True:
        gap = _BETWEEN_VALUES.match(text, position)
        start = gap.end() if gap else position
        if start == len(text):
            return
        line += text.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error) from None
        except (_RefusedError, RecursionError):
            raise _find_fault(text, start) from None
        if is_too_deep(value, text[start:position]):
            raise _find_fault(text, start)
        yield line, value
        line += text.count("\n", start, position)


def same(a: Any, b: Any) -> bool:
    """JSON's equality: 1.0 is 1, but true is not."""
    return identity(a) == identity(b)


def identity(value: Any) -> Hashable:
    """A key that is equal for values that are the `same`."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("array", *map(identity, value))
    return (isinstance(value, bool), value)


def tidy_number(value: Any) -> Any:
    """391.0 is 391, so that how a number was written leaves no trace."""
    return int(value) if type(value) is float and value.is_integer() else value


def _syntax_error(error: json.JSONDecodeError) -> InputError:
    hint = next((f" {say}" for sign, say in _HINTS if sign.match(error.doc, error.pos)), "")
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    if not error.doc[error.pos :].strip():
        cause = "the file ends too soon"
    return InputError(
        f"line {error.lineno}, column {error.colno}: not valid JSON "
        f"({cause[0].lower()}{cause[1:]}).{hint}"
    )


def _find_fault(text: str, start: int) -> InputError:
    open_keys: list[set[str]] = []
    for token in _TOKEN.finditer(text, start):
        if cause := _fault_in(token, open_keys):
            line = text.count("\n", 0, token.start()) + 1
            return InputError(f"line {line}: {cause}")
    return InputError("it is nested too deeply.")


def _fault_in(token: re.Match[str], open_keys: list[set[str]]) -> str | None:
    word = token[0]
    if word in ("{", "["):
        open_keys.append(set())
        if len(open_keys) > DEEPEST:
            return f"nested more than {DEEPEST} levels deep."
    elif word in ("}", "]"):
        open_keys.pop()
    elif token[1]:
        key = json.loads(word.removesuffix(token[1]))
        if key in open_keys[-1]:
            return f"the key {key[:60]!r} is given twice. Keep one."
        open_keys[-1].add(key)
    elif word[0] != '"' and not math.isfinite(float(word)):
        return f"{word[:20]} is not a number that an answer could equal. Give a finite one."
    return None
