"""The `number` check."""

from __future__ import annotations

import math
from fractions import Fraction

from local_llm_bench.checks.check import Answer, OneValue, check
from local_llm_bench.reading.number.final_answer import settled_number
from local_llm_bench.reading.number.spellings import Value, numerals, same_number, spell
from local_llm_bench.reading.plain_text import plain
from local_llm_bench.records.case import Checked


def _keys(value: object) -> tuple[Value, ...]:
    """The values that a suite's key stands for; none if it isn't a number."""
    if type(value) is int:
        return (value,) if abs(value) < 10**99 else ()
    if type(value) is float:
        return (Fraction(repr(value)),) if math.isfinite(value) else ()
    text = plain(value) if isinstance(value, str) else ""
    found = next(numerals(text), None)
    if not found or text[: found.start].strip("+$€£¥ ") or text[found.end :].strip("%€ "):
        return ()
    return (found.value, Fraction(found.value, 100)) if "%" in text else (found.value,)


def _settle(_: object, reply: Answer) -> str | None:
    values = settled_number(reply.text, reply.question).values
    return spell(values[0]) if values else None


@check(
    'a number, such as 391, 0.25 or "1/3"',
    lambda value: bool(_keys(value)),
    _settle,
    schema=OneValue("number"),
)
def number(value: float | str, reply: Answer) -> Checked:
    keys = _keys(value)
    reading = settled_number(reply.text, reply.question)
    if not reading.values:
        return Checked("number", False, None, f"{reading.why_none}; expected {spell(keys[0])}")
    for given in reading.values:
        if any(same_number(key, given) for key in keys):
            return Checked("number", True, spell(given), f"settles on {spell(given)}")
    found = spell(reading.values[0])
    return Checked("number", False, found, f"settles on {found}, not {spell(keys[0])}")
