"""Checking the values given for a mode's settings."""

from __future__ import annotations

from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.mode import Mode, Setting

MAX_ITEMS = 50
MAX_TEXT = 10_000


def with_defaults(mode: Mode, given: dict[str, Any]) -> dict[str, Any]:
    """A checked value for each of the mode's settings."""
    known = {setting.name: setting for setting in mode.settings}
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known, cutoff=0.7)
            raise InputError(f"{mode.title} mode has no setting {name!r}.{hint}")
    return {
        name: setting.default if given.get(name) is None else _checked(setting, given[name])
        for name, setting in known.items()
    }


def applies(when: dict[str, list[Any]], settings: dict[str, Any]) -> bool:
    return all(settings[name] in values for name, values in when.items())


def _checked(setting: Setting, value: Any) -> Any:
    if setting.kind == "choice":
        return _choice(setting, value)
    if setting.kind == "number":
        if type(value) is not int or not setting.least <= value <= setting.most:
            raise _wrong(setting, f"a whole number from {setting.least} to {setting.most}", value)
        return value
    if setting.kind == "switch":
        if not isinstance(value, bool):
            raise _wrong(setting, "true or false", value)
        return value
    if setting.kind == "text":
        return _text(setting, value)
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise _wrong(setting, f"a list of at most {MAX_ITEMS} entries", value)
    if setting.kind == "lines":
        return [line for item in items if (line := _text(setting, item))]
    return [pair for item in items if (pair := _pair(setting, item))[0]]


def _choice(setting: Setting, value: Any) -> str:
    if not isinstance(value, str) or value not in setting.choices:
        raise _wrong(setting, f"one of {', '.join(setting.choices)}", value)
    return value


def _text(setting: Setting, value: Any) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise _wrong(setting, f"text of at most {MAX_TEXT:,} characters", value)
    return value.strip()


def _pair(setting: Setting, item: Any) -> list[str]:
    """Takes ["total", "money"], "total:money", or "total" for the first of the choices."""
    if isinstance(item, str):
        item = item.rsplit(":", 1) if ":" in item else [item, next(iter(setting.choices))]
    if not isinstance(item, list) or len(item) != 2:
        raise _wrong(setting, "a list of name:kind entries", item)
    return [_text(setting, item[0]), _choice(setting, _text(setting, item[1]))]


def _wrong(setting: Setting, wanted: str, value: object) -> InputError:
    return InputError(f"{setting.label} must be {wanted}, not {repr(value)[:60]}.")
