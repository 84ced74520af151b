"""Numbers as they are shown. What is unknown is a dash, never a zero."""

from __future__ import annotations

from local_llm_bench.machine import Machine
from local_llm_bench.record import Seat

UNKNOWN = "–"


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


def temperature(seat: Seat) -> str:
    if seat.temperature is None:
        return "default"
    return f"{seat.temperature:g}{' (default)' if seat.default_temperature else ''}"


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


def excerpt(text: str, length: int = 120) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"
