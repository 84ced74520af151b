"""Expected values that name their own check, as in a column `__expected`: `contains: Lima`."""

from __future__ import annotations

import re
from collections.abc import Callable

from local_llm_bench.base.errors import InputError
from local_llm_bench.records.case import Expect

COLUMN = re.compile(r"__expected\d?")
_PREFIXED = re.compile(r"([a-z][a-z-]*)(?:\([\d.]+\))?:(.*)|(is-json)()", re.DOTALL)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


_CHECKS: dict[str, Callable[[str], Expect]] = {
    "equals": lambda text: {"equals": text},
    "regex": lambda text: {"regex": text},
    "starts-with": lambda text: {"regex": rf"\A{re.escape(text)}"},
    "contains": lambda text: {"contains": text},
    "not-contains": lambda text: {"not_contains": text},
    "contains-any": lambda text: {"contains": _items(text)},
    "contains-all": lambda text: {"all": [{"contains": item} for item in _items(text)]},
    "is-json": lambda text: {"json": {"schema": {}, "alone": True}},
}


def asserted(cell: str) -> Expect | None:
    """None for a plain value. Our checks ignore case, so `icontains` is `contains`."""
    if not (written := _PREFIXED.fullmatch(cell)):
        return None
    name = written[1] or written[3]
    if check := _CHECKS.get(name.replace("icontains", "contains")):
        return check((written[2] or "").strip())
    raise InputError(
        f"the assertion {name}: is not supported. Use one of {', '.join(_CHECKS)}, or grade with "
        "your own code through --check."
    )
