"""Cells that hold more than one plain value: a list, or JSON."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import json_values
from local_llm_bench.reading.question import read_question
from local_llm_bench.records.case import Expect

_ASKS_JSON = re.compile(r"\bjson\b", re.I)
_ASKS_ORDER = re.compile(
    r"\b(?:sort\w*|order\w*|arrange|rank|reverse|sequence|next (?:two|three|four|five|\d+))\b", re.I
)
# As a request, and not as in "the greatest love of all".
_ASKS_LIST = re.compile(
    r"(?:^|[.:,?] |\b(?:a|please|and) )list\b|\b(?:array|extract)\b"
    r"|\b(?:name|give|find|select|identify|return|write|are)(?: me| down)? all\b",
    re.I | re.M,
)
_ASKS_SEVERAL = re.compile(
    r"\b(?:list|array|extract|all|both|(?:which|what|name|the|give) (?:two|three|four|five|\d)"
    r"|(?:what|who) (?:are|were)|(?:which|name the) (?:\w+ )?\w+[^s\W]s)\b",
    re.I,
)
_GAP = re.compile(r",? (?:and|&) |[,;] |;|(?<!\d),|,(?!\d{3}\b)")
_BRACKETS = re.compile(r"[()\[\]{}<> ]+")


def structure_in(cell: str, prompt: str) -> Any:
    """The list or object that a cell spells in JSON or as Python prints it; else the cell."""
    text = cell.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or "interval" in prompt.lower():
        return cell
    with contextlib.suppress(InputError, ValueError):
        ((_, value),) = json_values(text)
        return value or cell
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(text), allow_nan=False)) or cell
    return cell


def structured_check(value: Any, prompt: str) -> tuple[Expect, str] | None:
    """None for a list that the prompt does not ask for, which holds alternatives."""
    if not isinstance(value, (list, dict)) or not value:
        return None
    flat = isinstance(value, list) and all(type(item) in (str, int, float) for item in value)
    if isinstance(value, dict) or _ASKS_JSON.search(prompt) or (not flat and len(value) > 1):
        return {"json": {"schema": {}, "value": value}}, json.dumps(value, ensure_ascii=False)
    if not flat or len(value) < 2:
        return None
    items, ask = [str(item) for item in value], read_question(prompt).ask
    if _ASKS_ORDER.search(ask) or not any(isinstance(item, str) for item in value):
        return {"sequence": items}, ", ".join(items)
    return ({"items": items}, ", ".join(items)) if _ASKS_LIST.search(ask) else None


def list_check(text: str, prompt: str) -> Expect | None:
    """For `apple fig pear` or `red, green and blue`, where the prompt asks for several things."""
    if _BRACKETS.fullmatch(text) and text not in ("<", ">"):
        return {"sequence": list(text.replace(" ", ""))}
    items = [item.strip() for item in _GAP.split(text) if item.strip()]
    if len(items) == 1:
        items = text.split()
        if len(items) > 2 and all(item.lstrip("-").isdigit() for item in items):
            return {"sequence": items}
        if len(items) < 2 or not _ASKS_ORDER.search(prompt):  # most cells; spares the slow reading
            return None
        given = set(re.findall(r"[\w'&-]+", prompt.lower()))
        rearranged = given.issuperset(map(str.lower, items)) or all(map(str.isdigit, items))
        is_order = rearranged and _ASKS_ORDER.search(read_question(prompt).ask)
        return {"sequence": items} if is_order else None
    if not items or any(len(item.split()) > 4 for item in items):
        return None
    ask = read_question(prompt).ask
    if _ASKS_ORDER.search(ask):
        return {"sequence": items}
    return {"items": items} if _ASKS_SEVERAL.search(ask) else None
