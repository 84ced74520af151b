"""Suites that are built from a seed when they are loaded.

A generator is a module with `cases(seed)`, listed in GENERATORS. A reasoning template is a function
from dice and a level to a `Puzzle`, listed in its kind's TEMPLATES, with a solver of the same name
in tests/suites/solvers.py. Draw only from `Dice`, whose sequence is the same on every Python.
A change to a template changes the suite's hash, which tests/suites/test_generators.py pins.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

# A generator's name -> the module in this package that has its `cases(seed)`.
GENERATORS = {"reasoning": "reasoning", "long-context": "long_context"}


def generate(name: str, seed: int) -> list[dict[str, Any]]:
    """Cases as a JSON suite would hold them."""
    cases: list[dict[str, Any]] = import_module(f"{__name__}.{GENERATORS[name]}").cases(seed)
    return cases
