"""Checking the values given for a mode's settings."""

from __future__ import annotations

from typing import Any

from local_llm_bench.base.options import checked, find_setting
from local_llm_bench.mode import Mode


def with_defaults(mode: Mode, given: dict[str, Any]) -> dict[str, Any]:
    """A checked value for each of the mode's settings."""
    for name in given:
        find_setting(mode.settings, name, f"{mode.title} mode")
    return {
        s.name: s.default if given.get(s.name) is None else checked(s, given[s.name])
        for s in mode.settings
    }


def applies(when: dict[str, list[Any]], settings: dict[str, Any]) -> bool:
    return all(settings[name] in values for name, values in when.items())
