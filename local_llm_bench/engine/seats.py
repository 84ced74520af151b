"""A seat as the user describes it: how it is typed, checked against its model, and labelled."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar
from urllib.parse import unquote

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import ModelInfo
from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.options import checked, find_setting, from_text
from local_llm_bench.engine.options import SEAT_OPTIONS
from local_llm_bench.record import Seat
from local_llm_bench.records.conditions import spelled_options

MAX_TEMPERATURE = 2
# A client may send a saved seat back unchanged. These keys of it are ignored and derived again.
_DERIVED = {each.name for each in fields(Seat)}
# LM Studio names a quantisation as we do a temperature: model@q4_k_m.
_QUANTISATION = re.compile(r"(?:i?q|b?f|mxfp)\d|\dbit", re.IGNORECASE)


@dataclass
class SeatRequest:
    OTHER_KEYS: ClassVar[str] = "options"  # so that {"model": "m", "think": "on"} is a seat

    model: str
    temperature: Any = None  # a number or "default"; None takes the request's
    name: str = ""
    persona: str = ""
    voice: str = ""
    options: dict[str, Any] = field(default_factory=dict)


def parse_chain(text: str) -> list[SeatRequest]:
    return [parse_seat(part) for part in text.split(",") if part.strip()]


def parse_seat(text: str) -> SeatRequest:
    """Read MODEL[@TEMPERATURE][@KEY=VALUE]..., as in `qwen3:8b@0.7@think=off`."""
    first, *parts = text.strip().split("@")
    if "=" in first and first.partition("=")[0] in (setting.name for setting in SEAT_OPTIONS):
        raise InputError(
            f"{first[:60]!r} is a setting with no model. Join a seat's settings with @, as in "
            "qwen3:8b@think=on@top_p=0.8."
        )
    options: dict[str, Any] = {}
    plain = [first]
    for name, is_keyed, value in (part.partition("=") for part in parts):
        if not is_keyed and all(name != setting.name for setting in SEAT_OPTIONS):
            plain.append(name)
            continue
        setting = find_setting(SEAT_OPTIONS, name.strip(), "A seat")
        if not value.strip():
            raise InputError(f"@{name} needs a value. Write {first}@{name}=VALUE.")
        if setting.name in options:
            raise InputError(f"{first} is given {setting.name} twice. Keep one.")
        options[setting.name] = from_text(setting, unquote(value).strip())
    if len(plain) == 1 or _QUANTISATION.match(plain[-1]):
        return SeatRequest("@".join(plain), options=options)
    return SeatRequest("@".join(plain[:-1]), plain[-1], options=options)


def typed(seat: Seat) -> str:
    """What `parse_seat` would read as this seat."""
    heat = "default" if seat.default_temperature else seat.temperature and f"{seat.temperature:g}"
    options = (f"{name}={value}" for name, value in seat.options.items())
    escaped = (re.sub("[%@,]", lambda mark: f"%{ord(mark[0]):02X}", text) for text in options)
    return "@".join(map(str, filter(None, (seat.model, heat, *escaped))))


def checked_options(wanted: SeatRequest) -> dict[str, Any]:
    """The seat's options that are set, checked and in the order of SEAT_OPTIONS."""
    given = {name: value for name, value in wanted.options.items() if name not in _DERIVED}
    for name in given:
        find_setting(SEAT_OPTIONS, name, "A seat")
    given = {name: value for name, value in given.items() if value not in (None, "")}
    if isinstance(given.get("think"), bool):
        given["think"] = "on" if given["think"] else "off"
    options = {s.name: checked(s, given[s.name]) for s in SEAT_OPTIONS if s.name in given}
    if options.get("think") == "off" and "think_tokens" in options:
        raise InputError(f"{wanted.model} has thinking off, so think_tokens would do nothing.")
    return {name: value for name, value in options.items() if value != ""}


def checked_temperature(value: object) -> float | None:
    """A temperature, or None for the model's own."""
    if isinstance(value, str) and value.strip().lower() == "default":
        return None
    try:
        number = float(value) if isinstance(value, (str, int, float)) else -1.0
    except (ValueError, OverflowError):
        number = -1.0
    if isinstance(value, bool) or not 0 <= number <= MAX_TEMPERATURE:
        raise InputError(
            f"Temperature must be a number from 0 to {MAX_TEMPERATURE} or 'default', "
            f"not {repr(value)[:40]}."
        )
    return number


def think_choices(model: ModelInfo) -> list[str]:
    if not model.may("thinking"):
        return ["off"]
    return list(dict.fromkeys(["on", *(model.think_values or ["off"])]))


def refusal(name: str, model: ModelInfo, catalog: Catalog) -> str | None:
    """Why this model, on its server, can take no value of this option."""
    if name == "think_tokens":
        return None if model.may("thinking") else "it cannot think."
    return None if name == "rule" else catalog.backends[model.server].refusal(name, model)


def check_takes(model: ModelInfo, options: dict[str, Any], catalog: Catalog) -> None:
    """Refuse options that the model can't take.

    A server would ignore most, mislabelling the row.
    """
    for name, value in options.items():
        if reason := refusal(name, model, catalog) or _value_refusal(name, value, model):
            raise InputError(f"{model.name} cannot take {name}={str(value)[:40]}: {reason}")


def _value_refusal(name: str, value: Any, model: ModelInfo) -> str | None:
    if name == "num_ctx" and model.max_context and value > model.max_context:
        return f"its context is at most {model.max_context} tokens."
    choices = think_choices(model)
    if name != "think" or value in choices:
        return None
    if not model.may("thinking"):
        return "it cannot think."
    if value == "off":
        return f"it always thinks. It takes {', '.join(choices)}."
    usual = {"true": "on", "yes": "on", "false": "off", "no": "off"}.get(value.lower(), value)
    return f"it takes {', '.join(choices)}.{did_you_mean(usual, choices)}"


def labels(seats: list[Seat]) -> list[str]:
    """The model's name and its own settings, with " #2" for a copy."""
    copies: Counter[str] = Counter()
    found = []
    for seat in seats:
        own = spelled_options(seat.options)
        alike = (s for s in seats if (s.model, s.options) == (seat.model, seat.options))
        if own and len({other.temperature for other in alike}) > 1:
            heat = "default" if seat.temperature is None else f"{seat.temperature:g}"
            own.append(f"temperature={heat}")
        label = f"{seat.model} ({', '.join(own)})" if own else seat.model
        copies[label] += 1
        found.append(label if copies[label] == 1 else f"{label} #{copies[label]}")
    return found
