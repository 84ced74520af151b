"""Whether a column's dates put the day or the month first."""

from __future__ import annotations

import re
from collections.abc import Iterable

from local_llm_bench.reading.dates import date_key

_IN_DIGITS = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)")
_DAY_COUNTS = range(10_000, 60_000)


def is_day_count(text: str) -> bool:
    """Whether it could be a spreadsheet's serial number for a date from 1927 to 2064."""
    return len(text) == 5 and text.isdecimal() and int(text) in _DAY_COUNTS


class DateOrder:
    """One date that can be read only one way, such as 25/4/2018, settles all the others."""

    def __init__(self, column: Iterable[str]) -> None:
        dates = (m for m in map(_IN_DIGITS.fullmatch, column) if m and date_key(m[0]))
        self._day_first = {int(m[1]) > 12 for m in dates if max(int(m[1]), int(m[3])) > 12}

    def settled(self, text: str) -> str:
        """An ambiguous date as 2018-03-06, if the column shows its order.

        Other text is unchanged.
        """
        key = date_key(text) if len(self._day_first) == 1 and _IN_DIGITS.fullmatch(text) else None
        if not key or "/" not in key:
            return text
        one, other, year = map(int, key.split("/"))
        day, month = (one, other) if True in self._day_first else (other, one)
        return f"{year}-{month:02}-{day:02}"
