"""The one JSON value that a reply gives, whether bare, fenced or among prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import NUMBER, STRING, json_values, same

_FENCE = re.compile(r"```(?:json[c5]?|[a-z]*[ \t]*\r?\n)?(.*)```", re.DOTALL | re.IGNORECASE)
_SCALAR = re.compile(rf"true|false|null|{NUMBER}|{STRING}")
_OPENING = re.compile(r"""\{|\[(?=\s*(?:[-\d{\[\]"']|true|false|null))""")
_TOKEN = re.compile(rf"{STRING}?|[{{}}\[\]]", re.DOTALL)
_SURELY_MEANT = re.compile(r"""[\[{\s]+["']""")  # unlike the "[1]" and "{name}" of prose


class NoJsonError(ValueError):
    """The message says why, worded as a check's reason."""


class Found(NamedTuple):
    value: Any
    alone: bool  # the reply has nothing else, a code fence aside


def find_json(text: str) -> Found:
    """The reply's JSON. Raises NoJsonError if it has none, a broken one or two that differ.

    Nothing is repaired, and a sound piece of a broken value does not count. NaN, a key given twice
    and nesting beyond 64 levels are broken. A lone string or number must be the whole reply.
    """
    fenced = _FENCE.fullmatch(text.strip())
    body = (fenced[1] if fenced else text).strip()
    spans = [body] if _SCALAR.fullmatch(body) else list(dict.fromkeys(_bracketed(body)))
    values = [_parse(span) for span in spans if _SURELY_MEANT.match(span)] or _sound(spans)
    if not all(same(values[0], value) for value in values[1:]):
        raise NoJsonError("gives several different JSON values, not one")
    return Found(values[0], alone=spans == [body])


def _bracketed(text: str) -> Iterator[str]:
    """The outermost bracketed stretches. One that is never closed runs to the end."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
            if depth == 0:
                end = token.end()
                break
        yield text[opening.start() : end]


def _sound(spans: list[str]) -> list[Any]:
    """The values of those that parse, of which there must be one."""
    values, fault = [], None
    for span in spans:
        try:
            values.append(_parse(span))
        except NoJsonError as error:
            fault = fault or error
    if not values:
        raise fault or NoJsonError("has no JSON")
    return values


def _parse(span: str) -> Any:
    try:
        return next(json_values(span))[1]
    except InputError as error:
        cause = str(error).partition(". ")[0].rstrip(".")  # the rest is advice to a suite's author
        raise NoJsonError(f"has broken JSON: {cause.replace('the file ends', 'it ends')}") from None
