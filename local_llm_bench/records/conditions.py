"""What a seat is asked under."""

from __future__ import annotations

from local_llm_bench.record import Seat


def shown_temperature(seat: Seat) -> str:
    if seat.temperature is None:
        return "default"
    return f"{seat.temperature:g}{' (default)' if seat.default_temperature else ''}"
