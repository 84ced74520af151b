"""An option is declared once. Its flag, its control on the page and its checks come from that."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.wording import read_share

MAX_ITEMS = 50
MAX_TEXT = 10_000

# "number" is a whole number, and "share" a score such as 0.8 or 80%. "model" is an installed
# model's name. "lines" is a list of texts, and "pairs" a list of [text, one of `choices`].
# "names" and "numbers" are lists that are typed with commas.
Kind = Literal[
    "choice",
    "number",
    "decimal",
    "share",
    "switch",
    "text",
    "model",
    "lines",
    "pairs",
    "names",
    "numbers",
]


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    kind: Kind
    default: Any
    help: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # value -> label
    least: int = 0
    most: int = 0  # 0 is no upper limit; for a text it is in characters, and 0 is MAX_TEXT
    when: dict[str, list[Any]] = field(default_factory=dict)  # only for these values of others
    with_chain: bool = False  # the page shows it on top of the chain
    needs: str = ""  # only together with this other option
    blank: str = ""  # what leaving it out means, such as "all"
    # Where a form shows it: in view, in view for a team only, folded away, or not at all.
    shown: Literal["usual", "team", "folded", "never"] = "folded"
    starts_on: bool = False  # a switch that the page turns on at first, whatever its default

    @property
    def flag(self) -> str:
        return flag_of(self.name)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def option(kind: Kind, default: Any, label: str, help: str = "", **more: Any) -> Any:
    """A dataclass's field that is also a Setting, under the field's name."""
    metadata = {"setting": Setting("", label, kind, default, help, **more)}
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@functools.cache
def declared(holder: Any) -> tuple[Setting, ...]:
    """The options of a dataclass."""
    return tuple(replace(f.metadata["setting"], name=f.name) for f in fields(holder) if f.metadata)


def given_options(holder: Any) -> dict[str, Any]:
    """The options that differ from their defaults."""
    values = ((s, getattr(holder, s.name)) for s in declared(holder.__class__))
    return {setting.name: value for setting, value in values if value != setting.default}


def check_options(holder: Any) -> None:
    """Refuse invalid values, and normalise the others in place."""
    given = given_options(holder)
    for setting in declared(holder.__class__):
        if setting.name in given:
            setattr(holder, setting.name, checked(setting, given[setting.name]))


def find_setting(settings: Iterable[Setting], name: str, owner: str) -> Setting:
    known = {setting.name: setting for setting in settings}
    if name not in known:
        listed = f" It has {', '.join(known)}." if known else ""
        hint = did_you_mean(name, known, cutoff=0.6) or listed
        raise InputError(f"{owner} has no setting {name[:60]!r}.{hint}")
    return known[name]


def from_text(setting: Setting, text: str) -> Any:
    """A value as it is typed in the terminal. What can't be read is left for `checked`."""
    if setting.kind in ("names", "numbers"):
        items = [item.strip() for item in text.split(",") if item.strip()]
        each = replace(setting, kind="number" if setting.kind == "numbers" else "text")
        return [from_text(each, item) for item in items]
    with contextlib.suppress(ValueError):
        if setting.kind in ("number", "decimal"):
            return int(text) if setting.kind == "number" else float(text)
    return text


def checked(setting: Setting, value: Any) -> Any:
    return _CHECKS[setting.kind](setting, value)


def _choice(setting: Setting, value: Any) -> str:
    """With no choices declared, they depend on the model and are checked against it."""
    if not isinstance(value, str) or (setting.choices and value not in setting.choices):
        hint = did_you_mean(str(value), setting.choices)
        raise _wrong(setting, f"one of {', '.join(setting.choices) or 'its values'}", value, hint)
    return value


def _number(setting: Setting, value: Any) -> Any:
    whole = setting.kind != "decimal"
    least = setting.least if setting.least or setting.most else -math.inf
    most = setting.most or math.inf
    if type(value) not in ((int,) if whole else (int, float)) or not least <= value <= most:
        limits = f" from {least:,} to {most:,}" if setting.most else f" of {least} or more"
        wanted = f"a {'whole ' * whole}number{limits if math.isfinite(least) else ''}"
        raise _wrong(setting, wanted, value)
    return value if whole else float(value)


def _share(setting: Setting, value: Any) -> float:
    if (share := read_share(str(value))) is None:
        raise _wrong(setting, "a score such as 0.8 or 80%", value)
    return share


def _switch(setting: Setting, value: Any) -> bool:
    if not isinstance(value, bool):
        raise _wrong(setting, "true or false", value)
    return value


def _text(setting: Setting, value: Any) -> str:
    most = setting.most or MAX_TEXT
    if not isinstance(value, str) or len(value) > most:
        raise _wrong(setting, f"text of at most {most:,} characters", value)
    return value.strip()


def _items(setting: Setting, value: Any, most: float = MAX_ITEMS) -> list[Any]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or len(items) > most:
        raise _wrong(setting, f"a list of at most {MAX_ITEMS} entries", value)
    return items


def _pair(setting: Setting, item: Any) -> list[str]:
    """Takes ["total", "money"], "total:money", or "total" for the first of the choices."""
    if isinstance(item, str):
        item = item.rsplit(":", 1) if ":" in item else [item, next(iter(setting.choices))]
    if not isinstance(item, list) or len(item) != 2:
        raise _wrong(setting, "a list of name:kind entries", item)
    return [_text(setting, item[0]), _choice(setting, _text(setting, item[1]))]


def _wrong(setting: Setting, wanted: str, value: object, hint: str = "") -> InputError:
    return InputError(f"{setting.label} must be {wanted}, not {repr(value)[:60]}.{hint}")


_CHECKS: dict[Kind, Callable[[Setting, Any], Any]] = {
    "choice": _choice,
    "number": _number,
    "decimal": _number,
    "share": _share,
    "switch": _switch,
    "text": _text,
    "model": _text,
    "lines": lambda s, value: [line for item in _items(s, value) if (line := _text(s, item))],
    "pairs": lambda s, value: [pair for item in _items(s, value) if (pair := _pair(s, item))[0]],
    "names": lambda s, value: [_text(s, item) for item in _items(s, value, math.inf)],
    "numbers": lambda s, value: [_number(s, item) for item in _items(s, value)],
}
