"""Suites that are built from a seed when they are loaded. See docs/generated-suites.md."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# A generator's name -> the module in this package that has its `cases(seed)`.
GENERATORS = {"reasoning": "reasoning", "long-context": "long_context"}


def generate(name: str, seed: int) -> list[dict[str, Any]]:
    """Cases as a JSON suite would hold them."""
    cases: list[dict[str, Any]] = import_module(f"{__name__}.{GENERATORS[name]}").cases(seed)
    return cases
