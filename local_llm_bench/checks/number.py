"""The `number` check."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

from local_llm_bench.checks.check import Answer, OneValue, check, doubted
from local_llm_bench.reading.number import units
from local_llm_bench.reading.number.final_answer import settled_number
from local_llm_bench.reading.number.spellings import (
    Value,
    decimal_places,
    numerals,
    same_number,
    spell,
)
from local_llm_bench.reading.number.values import Reading
from local_llm_bench.reading.options import numbered_options, option_in_words
from local_llm_bench.reading.plain_text import plain
from local_llm_bench.records.case import Checked

_ROUNDED = Fraction(1, 50)  # how far a conversion may be off: 5 km is "3.1 miles"


class _Key(NamedTuple):
    values: tuple[Value, ...]  # 25% is both 25 and 0.25
    unit: tuple[units.Unit, ...]

    def equals(self, given: Value) -> bool:
        return any(same_number(value, given) for value in self.values)

    def __str__(self) -> str:
        return _with_unit(self.values[0], self.unit)


def _key(value: object) -> _Key | None:
    """What a suite's value stands for, if it is a number."""
    if type(value) is int:
        return _Key((value,), ()) if abs(value) < 10**99 else None
    if type(value) is float:
        return _Key((Fraction(repr(value)),), ()) if math.isfinite(value) else None
    text = plain(value) if isinstance(value, str) else ""
    found = next(numerals(text), None)
    if not found or text[: found.start].strip(f"+ {units.CURRENCY_SIGNS}"):
        return None
    tail = text[found.end :].lower()
    if tail.strip() == "%":
        return _Key((found.value, Fraction(found.value, 100)), ())
    unit, end = units.unit_at(tail)
    sign = next((sign for sign in units.CURRENCY_SIGNS if sign in text), "")
    return None if tail[end:].strip() else _Key((found.value,), unit or units.units_named(sign))


def _with_unit(value: Value, unit: tuple[units.Unit, ...]) -> str:
    name = unit[0].name if unit else ""
    return name + spell(value) if name in units.CURRENCY_SIGNS else f"{spell(value)} {name}"


def _read(value: object, reply: Answer) -> Reading:
    """Where the question numbers its options, an option's words stand for its number."""
    reading = settled_number(reply.text, reply.question)
    options = numbered_options(reply.question) if type(value) is int else {}
    if str(value) not in options:
        return reading
    if reading.values and not reading.doubt and spell(reading.values[0]) in options:
        return reading
    worded = option_in_words(plain(reply.text), options, reply.question)
    if not worded:
        return reading
    doubt = "it gives no option's number" if len(reply.text) > 200 else ""
    return Reading((int(worded),), doubt=doubt, unread=True)


def _settle(value: object, reply: Answer) -> str | None:
    reading, key = _read(value, reply), _key(value)
    if not reading.values:
        return None
    same_unit = key and units.converted(reading.amount, reading.unit, key.unit)
    return spell(same_unit or reading.values[0])


@check(
    'a number, such as 391, 0.25, "1/3" or "12 kg"',
    lambda value: bool(_key(value)),
    _settle,
    schema=OneValue("number"),
)
def number(value: float | str, reply: Answer) -> Checked:
    key = _key(value)
    assert key
    reading = _read(value, reply)
    found = _in_units(key, reading) if key.unit and reading.unit else _bare(key, reading)
    # A guess matters only if another guess would have changed the grade.
    could_differ = reading.contested if found.passed else any(map(key.equals, reading.others))
    return doubted(found, reading.doubt if could_differ or reading.unread else "")


def _bare(key: _Key, reading: Reading) -> Checked:
    if not reading.values:
        return Checked("number", False, None, f"{reading.why_none}; expected {key}")
    right = next(filter(key.equals, reading.values), None)
    said = spell(reading.values[0] if right is None else right)
    passed = right is not None
    found = Checked(
        "number", passed, said, f"settles on {said}" + ("" if passed else f", not {key}")
    )
    if passed and key.unit and reading.noun:
        return doubted(found, f'"{reading.noun}" cannot be compared with {key.unit[0].name}')
    return doubted(found, "its unit is not the one asked for" if reading.other_unit else "")


def _in_units(key: _Key, reading: Reading) -> Checked:
    said = _with_unit(reading.amount, reading.unit)
    right = Checked("number", True, said, f"settles on {said}")
    wrong = Checked("number", False, said, f"settles on {said}, not {key}")
    given = units.converted(reading.amount, reading.unit, key.unit)
    if given is None:
        return doubted(wrong, "the units cannot be compared")
    if key.equals(given):
        return right
    if reading.unit[0].name == key.unit[0].name:
        return wrong
    inexact = decimal_places(given) not in (0, 1) or decimal_places(reading.amount) != 0
    close = (
        inexact and abs(Fraction(given - key.values[0])) <= abs(Fraction(key.values[0])) * _ROUNDED
    )
    return doubted(right, f"that is only close to {key}") if close else wrong
