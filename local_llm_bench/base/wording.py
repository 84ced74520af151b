"""Numbers as they are shown. What is unknown is a dash, never a zero."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # --help imports this module
    from local_llm_bench.base.machine import Machine

UNKNOWN = "–"
_DEEPEST = 8


def seconds(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if value < 100:
        return f"{value:.2f} s" if value < 1 else f"{value:.1f} s"
    minutes, rest = divmod(round(value), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def number(value: float | None, digits: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:,.{digits}f}"


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    whole = round(share * 100)
    rounds_to_an_end = whole in (0, 100) and share not in (0, 1)
    return f"{min(max(share * 100, 0.1), 99.9):.1f}%" if rounds_to_an_end else f"{whole}%"


def size(count: float | None) -> str:
    if count is None:
        return UNKNOWN
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval(ends: Iterable[float]) -> str:
    return "–".join(f"{end * 100:.0f}" for end in ends) + "%"


def lineup(members: Iterable[tuple[str, str]]) -> str:
    """Names with their roles: "a, b" if all have one role, else "debaters a, b; moderator a"."""
    by_role: dict[str, list[str]] = {}
    for name, role in members:
        by_role.setdefault(role, []).append(name)
    return "; ".join(
        f"{role}{'s' * (len(names) > 1)} " * (len(by_role) > 1) + ", ".join(names)
        for role, names in by_role.items()
    )


def expectation(check: str, value: object) -> str:
    if check == "first" and isinstance(value, list) and len(value) == 2:  # a pair, not a choice
        return f"{check}: {value[0]}, rather than {value[1]}"
    if check == "label" and isinstance(value, dict):  # the rest are the same in every case
        value = value.get("right")
    if check == "fields" and isinstance(value, dict):  # each is named as "total:money"
        value = {re.sub(r"\s*:\s*([^:]*)$", r" (\1)", name): cell for name, cell in value.items()}
    return f"{check}: {spelled(value)}"


def spelled(value: object, depth: int = 0) -> str:
    """A setting or an expected answer, without JSON's quotes. Inner lists are in brackets."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, (list, dict)):
        return "none" if value is None else str(value)
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, dict):
        items = [f"{name}: {spelled(item, depth + 1)}" for name, item in value.items()]
    else:
        items = [spelled(item, depth + 1) for item in value]
    return f"({'; '.join(items)})" if depth else "; ".join(items)


def settings(given: Mapping[str, object]) -> list[str]:
    return [f"{name.replace('_', ' ')} {spelled(value)}" for name, value in sorted(given.items())]


def machine(facts: Machine | None) -> str:
    if facts is None:
        return "unknown"
    cores = facts.cores and counted(facts.cores, "core")
    memory = facts.memory and f"{facts.memory / 2**30:.0f} GiB"
    known = (facts.cpu or "CPU unknown", cores, memory, facts.gpu or "GPU unknown", facts.os)
    return ", ".join(str(fact) for fact in known if fact)


def moment(created: str) -> str:
    """A record's time, which is saved in UTC."""
    return f"{created[:16].replace('T', ' ')} UTC"


def day(created: str) -> str:
    return created[:10]


def excerpt(text: str, length: int = 120) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def read_share(text: str) -> float | None:
    """0.8, 80 and 80% are all 0.8. None for anything that is not from 0 to 100%."""
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        return None
    if not 0 <= number <= 100:
        return None
    return number / 100 if number > 1 or "%" in text else number


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
