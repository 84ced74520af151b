"""Reading a server's JSON, in which any value may be absent or of another type."""

from __future__ import annotations

import gc
import json
from typing import Any

DEEPEST = 64  # far deeper, and the record that holds it could not be written or read back
LARGEST = 2**63


def parse_json(text: str) -> Any:
    """Raises ValueError for all that cannot be read, or that is nested too deeply to be kept."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if is_too_deep(value, text):
        raise ValueError("it is nested too deeply")
    return value


def is_too_deep(value: Any, text: str) -> bool:
    """Whether what was parsed from `text` has more than DEEPEST levels of lists and objects."""
    if text.count("[") + text.count("{") <= DEEPEST:
        return False
    level = [value]
    for _ in range(DEEPEST):
        level = gc.get_referents(*level)  # what the lists and objects hold, gathered in C
    return any(isinstance(item, (dict, list)) for item in level)


def as_count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < LARGEST else None


def as_number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return float(value) if 0 <= value < LARGEST else None


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
