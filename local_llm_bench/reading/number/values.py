"""The value, the unit and the other readings of the number that an answer settles on."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from local_llm_bench.reading.number.roles import Mention
from local_llm_bench.reading.number.spellings import Value, numerals
from local_llm_bench.reading.number.units import (
    CURRENCY_SIGNS,
    Unit,
    converted,
    unit_at,
    units_named,
)
from local_llm_bench.reading.question import Question, stem, topic

# "Half."
_HALF = re.compile(r"(?:\A|\bis |\b[Ii]t's )(?:([Hh]alf)|[Aa] (half|third|quarter))\W*\Z")
_SINGLE = re.compile(r"\ba single (\w+)", re.I)  # "A single moon."
_ONE_UNIT = re.compile(r"\b(half )?an? (\w+)( and a half)?\.?\Z", re.I)
_TIMES = re.compile(r"\b(?:once|twice)\b", re.I)  # "She won twice."
_NOTHING = re.compile(r"\Anone\b(?! of)|\b(?:has|have|are|is) no (\w+)", re.I)  # "None."
# "1250 dollars and 50 cents"
_AND_CENTS = re.compile(r" (?:dollars?|euros?) and ([\w-]+) cents?\b")
_ODDS = re.compile(r" (?:in|out of) (\w+)")  # "1 in 4."
# "How many moons has Earth?"
_ASKS_UNIT = re.compile(
    r"\bhow many (?:more |fewer |of (?:\w+ )?)?([^\W\d]+(?: [^\W\d]+)?)|\bnumber of (\w+)"
    r"|\bin ([a-z]+s|[kcm]?[mg]|ml)\b|\b(percent|celsius|fahrenheit)",
    re.I,
)


class Reading(NamedTuple):
    values: tuple[Value, ...] = ()  # the number, then any other fair reading: 25% is also 0.25
    why_none: str = "gives no number as its answer"
    doubt: str = ""  # why the reading is a guess, if it is one
    others: frozenset[Value] = frozenset()  # the other numbers that the answer puts forward
    contested: bool = False  # whether one of those could well be its answer
    unread: bool = False  # whether it may give a number in words that the rules don't know
    unit: tuple[Unit, ...] = ()  # what its unit may be: "pounds" is a weight, or money
    amount: Value = 0  # in that unit: 90 for "1 hour 30 minutes"
    noun: str = ""  # the word after it, if that is no known unit
    other_unit: bool = False  # whether the question asked for another unit


def reading_of(chosen: Mention, found: list[Mention], question: Question, english: bool) -> Reading:
    values = _readings(chosen, question)
    if not english and chosen.number.places == 3:  # "12.000 Euro"
        values = (*values, chosen.value * 1000)
    amount, unit = _quantity(chosen, found)
    asked = [each for word in _ASKS_UNIT.findall(question.ask) for each in _named("".join(word))]
    money = len(values) > 1 or values[0] != chosen.value  # cents, which `_readings` has converted
    other_unit = bool(unit and asked and not money) and converted(1, unit, tuple(asked)) not in (
        None,
        1,
    )
    noun = chosen.unit if english and not unit and topic(chosen.unit) - {"degre"} else ""
    return Reading(values, unit=unit, amount=amount, noun=noun, other_unit=other_unit)


def _named(words: str) -> tuple[Unit, ...]:
    return unit_at(words.lower())[0]


def _quantity(chosen: Mention, found: list[Mention]) -> tuple[Value, tuple[Unit, ...]]:
    """Its amount and unit, together with a neighbour in another unit: "5 feet 10 inches"."""
    place = found.index(chosen)
    for large, small in zip(found[max(0, place - 1) :], found[max(1, place) : place + 2]):
        (one, end), (other, _) = unit_at(large.tail), unit_at(small.tail)
        gap = large.tail[end : small.number.start - large.number.end]
        whole = converted(large.value, one, other)
        if gap in (" ", " and ", ", ") and whole and whole > max(large.value, small.value):
            return whole + small.value, other
    sign = chosen.lead[-1:]
    unit = units_named(sign) if sign and sign in CURRENCY_SIGNS else unit_at(chosen.tail)[0]
    return chosen.value, unit


def with_single_units(text: str) -> str:
    """A reply that ends in "half an hour" or "a year", with that in digits."""
    single = _ONE_UNIT.search(text[-60:])
    if not single or not units_named(single[2].lower()) or any(numerals(text)):
        return text
    amount = "0.5" if single[1] else "1.5" if single[3] else "1"
    return f"{text.removesuffix(single[0])}{amount} {single[2]}"


def implied(text: str, question: Question) -> tuple[Value, ...]:
    """The number in a reply that has no numeral: "Half.", "None.", "It has no moons."."""
    part = _HALF.search(text)
    if part:
        return (Fraction(1, {"third": 3, "quarter": 4}.get(part[2], 2)),)
    times = _TIMES.search(text) if stem("times") in asked_units(question) else None
    if times:
        return (1 if times[0].lower() == "once" else 2,)
    single = _SINGLE.search(text)
    if single and stem(single[1]) in asked_units(question):
        return (1,)
    nothing = _NOTHING.search(text)
    return (0,) if nothing and (not nothing[1] or stem(nothing[1]) in asked_units(question)) else ()


@lru_cache(maxsize=16)
def asked_units(question: Question) -> set[str]:
    """What the answer is to be counted in."""
    return topic(" ".join(map("".join, _ASKS_UNIT.findall(question.ask))))


def _readings(mention: Mention, question: Question) -> tuple[Value, ...]:
    value, unit, asked = mention.value, mention.unit, question.raw[-1_000:].lower()
    if unit in ("%", "percent") or mention.tail.startswith(" per cent"):
        if "percent" in asked or "per cent" in asked:
            return (value,)
        return (value, Fraction(value, 100)) if "%" in asked else (Fraction(value, 100), value)
    odds = _ODDS.match(mention.tail)
    if odds and re.search("chance|probab|fraction|proportion", asked):
        return tuple(Fraction(value, n.value) for n in numerals(odds[1]) if n.value) or (value,)
    cents = _AND_CENTS.match(mention.tail)
    if cents:
        return (value + Fraction(sum(number.value for number in numerals(cents[1])), 100),)
    in_cents = re.search(r"\b(?:in|many) (?:cents|pence)", asked)
    if unit in ("cent", "cents", "¢", "pence") and not in_cents:
        in_dollars = re.search(r"\b(?:in|many) (?:dollars|euros|pounds)", asked)
        return (Fraction(value, 100),) if in_dollars or value < 1 else (Fraction(value, 100), value)
    if in_cents and (mention.lead.endswith(("$", "€", "£")) or unit.startswith("dollar")):
        return (value * 100,)
    if mention.number.scale > 1 and re.search(rf"\b(?:in|many) {_scale_name(mention)}", asked):
        return (Fraction(value, mention.number.scale), value)
    return (value,)


def _scale_name(mention: Mention) -> str:
    return {12: "dozen", 100: "hundred", 1000: "thousand"}.get(mention.number.scale, r"\w+illion")
