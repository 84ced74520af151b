"""A number in a cell, as any locale writes it. Where it could be two numbers, we don't guess."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import tidy_number
from local_llm_bench.reading.number.spellings import spell
from local_llm_bench.reading.number.units import CURRENCY_SIGNS, converted, unit_at, units_named
from local_llm_bench.reading.plain_text import plain
from local_llm_bench.suites.keys import quoted

_LONGEST = 100  # characters
_CURRENCY = "[$€£¥₹]"
_UNIT = "%|°[CF]?|[kcm]?m|[km]?g|m?[lL]|km/h|mph|lbs?|oz|ft|min|ms|USD|EUR|GBP|dollars?|euros?"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?)(?P<money>{_CURRENCY} ?)?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]?\d+)?(?P<last_sign>-?)"
    rf"(?(money)|(?: ?(?:{_CURRENCY}|{_UNIT}))?)\.?"  # the m of $3m is no unit
)
_WITH_UNIT = re.compile(
    r"([-−]?[\d.,'/ ]{0,40}\d)( [^\d].{0,30}?|(?!s$|M$)[^\d\s.,].{0,9}?)\.?"
)  # not 1960s
_TWO_UNITS = re.compile(r"(\d{1,9}) ?([a-z]+),? (?:and )?(\d{1,9}) ?([a-z]+)")
_FRACTION = re.compile(r"([-−]?)(?:(\d{1,15}) )?(\d{1,15})/([1-9]\d{0,14})")
_WHOLE = re.compile(r"0|-?[1-9]\d{0,20}")
_SIGNS = str.maketrans("−–’", "--'")
_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"(0?|[1-9]\d*|[1-9]\d{{0,2}}(?:(?:[{group}' ]\d{{3}})+|(?:,\d\d)+,\d{{3}}))"
        rf"(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}


class NumberReader:
    """Reads `1,234` and `1.234` the way that the rest of their column is written."""

    def __init__(self, column: Callable[[], Iterable[str]], separator: str = ",") -> None:
        self._column = column
        self._separator = separator
        self.assumed: list[str] = []  # values read on the strength of the separator alone

    def read(self, text: str) -> float | str | None:
        """The value for a number check. A fraction or a percentage stays text, to stay exact."""
        if text[:1].isalpha():
            return None
        if _WHOLE.fullmatch(text):
            return int(text)
        if fraction := _FRACTION.fullmatch(text):
            sign, whole, above, below = fraction.groups()
            return f"{'-' if sign else ''}{int(whole or 0) * int(below) + int(above)}/{below}"
        number = self._decimal(text)
        return f"{written_out(number)}%" if number is not None and "%" in text else number

    def quantity(self, text: str) -> float | str | None:
        """The same, with its unit or currency if it has one: "12 kg", "$4.5"."""
        if parts := _TWO_UNITS.fullmatch(text.lower()):  # 1 hour 30 minutes
            large, small = units_named(parts[2]), units_named(parts[4])
            whole = converted(int(parts[1]), large, small)
            return f"{spell(whole + int(parts[3]))} {parts[4]}" if whole else None
        written = _WITH_UNIT.fullmatch(text)
        if written and written[2].strip() not in CURRENCY_SIGNS:
            tail = plain(written[2]).lower()
            unit, end = unit_at(tail)
            named = written[2].strip()[:1].isupper() and len(tail) > 3  # 50 Cent
            if (
                unit
                and end == len(tail)
                and not named
                and (number := self.read(written[1])) is not None
            ):
                return f"{written_out(number)} {written[2].strip()}"
        number = self.read(text)
        sign = next((sign for sign in CURRENCY_SIGNS if sign in text), None)
        if number is None or not sign:
            return number
        return f"{sign}{written_out(number)}".replace(f"{sign}-", f"-{sign}")

    def _decimal(self, text: str) -> float | None:
        readings = _readings(text)
        if len(set(readings.values())) > 1:
            return readings[self._decimal_mark(text, readings)]
        if not readings and text[:1] + text[-1:] == "()" and _readings(text[1:-1]):
            raise InputError(f"{quoted(text)} may or may not be negative. Drop the brackets.")
        return next(iter(readings.values()), None)

    @functools.cached_property
    def _marks_in_use(self) -> set[str]:
        every = map(_readings, self._column())
        return {mark for readings in every if len(readings) == 1 for mark in readings}

    def _decimal_mark(self, text: str, readings: dict[str, float]) -> str:
        if len(self._marks_in_use) == 1:
            return min(self._marks_in_use)
        # Locales with a decimal comma separate cells with semicolons. Tabs are used in any locale.
        usual = self._separator == "," or (self._separator != ";" and "," not in text)
        if usual and not self._marks_in_use:
            if "," in text:
                self.assumed.append(text)
            return "."
        small, large = sorted(readings.values(), key=abs)
        raise InputError(
            f"{quoted(text)} could be {large} or {small}. Write it as {large} or {small:.4f}."
        )


def written_out(number: float | str) -> str:
    """Without an exponent."""
    if isinstance(number, str):
        return number
    text = str(tidy_number(number))
    return format(Decimal(text), "f") if "e" in text else text


def _readings(text: str) -> dict[str, float]:
    """What it is if a point marks decimals, and if a comma does."""
    if len(text) > _LONGEST:
        return {}
    written = _WRITTEN.fullmatch(text.translate(_SIGNS))
    if not written:
        return {}
    sign = "-" if "-" in written.group("sign", "late_sign", "last_sign") else ""
    readings = {}
    for mark, pattern in _BY_DECIMAL_MARK.items():
        if digits := pattern.fullmatch(written["digits"]):
            whole = sign + ("".join(filter(str.isdecimal, digits[1])) or "0")
            rest = (f".{digits[2]}" if digits[2] else "") + (written["exponent"] or "")
            value = tidy_number(float(whole + rest)) if rest else int(whole)
            if math.isfinite(value):
                readings[mark] = value
    return readings
