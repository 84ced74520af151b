"""Units of measure: which one follows a number, and what it is worth in another."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from local_llm_bench.reading.number.spellings import Value

# For each thing measured: a unit's size, then the ways to write it. A plural in -s is implied.
# "pound" is both a weight and money, and a year is both 12 months and 365 days.
_TABLE = {
    "length": "0.000000001 nm nanometre nanometer, 0.001 mm millimetre millimeter,"
    " 0.01 cm centimetre centimeter, 1 m metre meter, 1000 km kilometre kilometer,"
    " 0.0254 inch inches in, 0.3048 ft foot feet, 0.9144 yd yard, 1609.344 mile mi",
    "weight": "0.001 mg milligram, 1 g gram gramme, 1000 kg kilogram kilo, 1000000 tonne ton t,"
    " 28.349523125 oz ounce, 453.59237 lb pound, 6350.29318 stone",
    "volume": "0.001 ml millilitre milliliter cm^3 cc, 0.01 cl, 1 l litre liter,"
    " 1000 m^3, 3.785411784 gallon gal, 0.473176473 pint, 0.2365882365 cup,"
    " 0.01478676478125 tablespoon tbsp, 0.00492892159375 teaspoon tsp",
    "area": "0.0001 cm^2, 1 m^2 sqm, 1000000 km^2, 0.09290304 ft^2, 2589988.110336 mile^2,"
    " 10000 hectare ha, 4046.8564224 acre",
    "time": "0.001 ms millisecond, 1 s sec second, 60 min minute, 3600 h hr hour, 86400 day,"
    " 604800 week, 1209600 fortnight, 31536000 year yr",
    "calendar": "1 month, 12 year yr, 120 decade, 1200 century centuries",
    "speed": "1 km/h kph kmh, 1.609344 mph mile/h, 3.6 m/s, 1.852 knot",
    "data": "1 byte, 1000 kb kilobyte, 1000000 mb megabyte, 1000000000 gb gigabyte,"
    " 1000000000000 tb terabyte",
    "energy": "1 j joule, 1000 kj kilojoule, 4184 kcal, 3600 wh, 3600000 kwh",
    "power": "1 w watt, 1000 kw kilowatt",
    "frequency": "1 hz hertz, 1000 khz, 1000000 mhz, 1000000000 ghz",
    "voltage": "0.001 mv millivolt, 1 v volt, 1000 kv kilovolt",
    "temperature": "1 °c celsius centigrade, 5/9 °f fahrenheit, 1 kelvin",
    "dollars": "1 $ dollar usd buck, 0.01 cent ¢",
    "euros": "1 € euro eur, 0.01 cent",
    "sterling": "1 £ pound gbp, 0.01 pence p penny",
    "yen": "1 ¥ yen jpy 円 yuan 元",
    "rupees": "1 ₹ rupee inr",
}
_ZEROS = {"°f": Fraction(32), "kelvin": Fraction("273.15")}  # what each calls 0 °C
CURRENCY_SIGNS = "$€£¥₹"


class Unit(NamedTuple):
    name: str
    measures: str
    size: Fraction


_UNITS: dict[str, tuple[Unit, ...]] = {}
for _measures, _row in _TABLE.items():
    for _size, *_names in map(str.split, _row.split(",")):
        for _name in _names:
            _UNITS[_name] = (*_UNITS.get(_name, ()), Unit(_names[0], _measures, Fraction(_size)))

# "kg", " degrees F", " square metres", " miles per hour"
_WRITTEN = re.compile(
    r"[ ⟧-]{0,2}(?:(?P<degrees>°|degrees?) ?(?P<scale>[cf])(?:elsius|ahrenheit)?\b"
    r"|(?:(?P<power>square|sq\.?|cubic) )?(?P<name>[^\W\d_]+|[$€£¥₹¢])(?P<raised>\^[23])?"
    r"(?:(?:/| per | an )(?P<per>h|s)(?:ours?|r|ec|econds?)?\b)?)"
)
_INCH = re.compile(r" ?in(?:[.,)]|$)")  # and not "12 in total"


def units_named(name: str) -> tuple[Unit, ...]:
    return _UNITS.get(name) or (len(name) > 2 and _UNITS.get(name.removesuffix("s"))) or ()


def unit_at(tail: str) -> tuple[tuple[Unit, ...], int]:
    """What the unit that opens a lower-case text may be, and where it ends."""
    written = _WRITTEN.match(tail)
    if not written or (written["name"] == "in" and not _INCH.match(tail)):
        return (), 0
    found = units_named(f"°{written['scale']}" if written["degrees"] else written["name"])
    power = written["raised"] or {"s": "^2", "c": "^3"}.get((written["power"] or " ")[0], "")
    if found and power:
        found = units_named(found[0].name + power)
    elif found and written["per"]:  # "$12 per hour" is still dollars
        found = units_named(f"{found[0].name}/{written['per']}") or found
    return found, written.end() if found else 0


def converted(value: Value, given: tuple[Unit, ...], wanted: tuple[Unit, ...]) -> Value | None:
    """None if the two measure different things."""
    pairs = [(old, new) for old in given for new in wanted if old.measures == new.measures]
    if not pairs:
        return None
    old, new = pairs[0]
    return (value - _ZEROS.get(old.name, 0)) * old.size / new.size + _ZEROS.get(new.name, 0)
