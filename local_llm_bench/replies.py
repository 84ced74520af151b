"""Reading a server's JSON, in which any value may be absent or of another type."""

from __future__ import annotations

from typing import Any


def as_count(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
