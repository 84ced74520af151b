"""The times of day that a text names."""

from __future__ import annotations

import re
from typing import NamedTuple

_CLOCK = "one two three four five six seven eight nine ten eleven twelve"
_HOURS = _CLOCK.split()
_SHIFTS = {"half past": 30, "quarter past": 15, "quarter to": -15}
_MINUTES = {"fifteen": 15, "thirty": 30, "forty-five": 45}
_TIME = re.compile(
    rf"(?<![\w:.])(?:(?P<shift>{'|'.join(_SHIFTS)}) )?(?P<hour>[012]?\d|{'|'.join(_HOURS)})"
    r"(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
    rf"|[ -](?P<worded>{'|'.join(_MINUTES)}))?(?P<clock> o'clock| uhr)?"
    r"(?: ?(?P<half>[ap])\.?m| (?:in the|at) (?P<part>morning|afternoon|evening|night))?(?!\w)"
    r"|\b(?P<named>noon|midday|midnight)\b",
    re.I,
)
_HALF_DAY = 12 * 3600


class Time(NamedTuple):
    seconds: int  # since midnight
    either_half: bool  # "3:30" may be in the morning or the afternoon

    def fits(self, other: Time) -> bool:
        period = _HALF_DAY if self.either_half or other.either_half else 2 * _HALF_DAY
        return (self.seconds - other.seconds) % period == 0

    def __str__(self) -> str:
        return f"{self.seconds // 3600:02}:{self.seconds // 60 % 60:02}"


def written_times(text: str) -> dict[str, Time]:
    """Each spelling with its time, in order: "3 PM", "15:00", "half past three"."""
    return {match[0]: time for match in _TIME.finditer(text) if (time := _time(match))}


def _time(match: re.Match[str]) -> Time | None:
    said = {name: (text or "").lower() for name, text in match.groupdict().items()}
    if said["named"]:
        return Time(0 if said["named"] == "midnight" else _HALF_DAY, False)
    half = said["half"] or said["part"]
    if not (half or said["shift"] or said["clock"] or said["mark"] in (":", "h")):
        return None  # a plain number
    hour = int(said["hour"]) if said["hour"].isdecimal() else _HOURS.index(said["hour"]) + 1
    if hour > 24:
        return None
    either_half = not half and 1 <= hour <= 12 and not said["hour"].startswith("0")
    if half and hour <= 12:
        early = half in ("a", "morning") or (half == "night" and hour % 12 < 5)
        hour = hour % 12 + (0 if early else 12)
    minute = int(said["minute"] or _MINUTES.get(said["worded"], 0)) + _SHIFTS.get(said["shift"], 0)
    seconds = hour * 3600 + minute * 60 + int(said["second"] or 0)
    return Time(seconds % (2 * _HALF_DAY), either_half)
