"""Find the numbers in a plain text, however they are written, and compare them exactly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, Union

Value = Union[int, Fraction]

_FLOAT_ERROR = Fraction(1, 10**14)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PARTS = "third fourth fifth sixth seventh eighth ninth tenth"
_UNITS = {word: value for value, word in enumerate(_SMALL.split())}
_UNITS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_UNITS |= {f"{word}th": value for word, value in _UNITS.items() if 10 < value < 20}
_UNITS |= {"twelfth": 12, "twentieth": 20}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12}
_DENOMINATORS = {word: value for value, word in enumerate(_PARTS.split(), 3)}
_ORDINALS = _DENOMINATORS | {"first": 1, "second": 2}
_DENOMINATORS |= {"half": 2, "quarter": 4}

_TOKEN = re.compile(r"(?<![\w.])\.\d+|\d\w*|[^\W\d]\w*")
_DIGITS = re.compile(
    r"(?:(?P<mixed>\d{1,9}) (?:and )?(?=\d{1,2}/\d))?"
    r"(?:(?P<dotted>[1-9]\d{0,2}(?:(?:\.\d{3}){2,9}(?:,\d\d?)?|\.\d{3},\d\d?))(?!\d)"
    r"|(?P<grouped>[1-9]\d{0,2}(?:(?:[,'_]\d{3}){1,20}|(?:,\d\d){1,3},\d{3}|(?: \d{3}){1,9})(?!\d)"
    r"(?:\.\d{1,60})?)|(?P<comma>\d{1,9},\d\d?)(?!,?\d)|(?P<simple>\d{0,99}\.\d{1,60}|\d{1,99}))"
    r"(?:/(?P<under>\d{1,30})(?![.,/]?\d)"
    r"|(?:e|\ ?[×x]\ ?10\^)[({]?(?P<tens>[-+]?\d\d?)[)}]?(?!\d)"
    r"|\^[({]?(?P<power>\d\d?)[)}]?(?![./]?\d))?"
    r"(?P<half> and a half\b)?(?P<scale>(?: (?:dozen|hundred|thousand|million|billion|trillion)"
    r"|(?-i:k|M|bn))\b)?",
    re.I,
)
_DATE = re.compile(r"(\d{4})-\d\d-\d\d\b|\d\d?[/.]\d\d?[/.](\d{4})\b")
_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_NEXT_WORD = re.compile(r"(?:(?<=thousand),|(?<=illion),)?[ -](?:(and) )?([a-z]+)", re.I)
_FRACTION_TAIL = re.compile(
    r" and a half\b| point((?: (?:zero|one|two|three|four|five|six|seven|eight|nine)\b){1,9})"
    r"|[ -](half|quarter|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)s?\b",
    re.I,
)
_SIGN = re.compile(
    r"(?:(?<![\w)%°-])-[$€£¥]?|\b(?:negative|minus) [$€£¥]?|(?<=(?:is|'s| =) )- )\Z", re.I
)
_TERM_END = re.compile(rf"(?:[\d)]|\b(?:{'|'.join([*_UNITS, *_SCALES])})) \Z", re.I)
_NAME_PREFIX = re.compile(r"[\^_]\(?-?\Z|[A-Z]-\Z|\d[.:]\Z")
_BELOW_ZERO = re.compile(r"(?: ?°[CF]?| degrees(?: \w+)?)? below zero", re.I)


class Numeral(NamedTuple):
    value: Value
    start: int
    end: int
    places: int = 0  # decimals as written
    scale: int = 1  # a million, in "2.5 million"


def numerals(text: str) -> Iterator[Numeral]:
    position = 0
    for token in _TOKEN.finditer(text):
        start, word = token.start(), token[0].lower()
        if start < position:
            continue
        if word[-1].isdecimal() or word[0].isdecimal():
            found = _in_digits(text, start)
        elif word in _UNITS or word in _SCALES:
            found = _in_words(text, word, start, token.end())
        else:
            continue
        if found:
            position = found.end
            yield _signed(text, found)


def spell(value: Value) -> str:
    """One spelling for each value: 34, 0.375, 1/3."""
    if value.denominator == 1:
        return str(value.numerator)
    places = decimal_places(value)
    if places is None:
        return str(value)
    digits = str(int(abs(value) * 10**places)).zfill(places + 1)
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def decimal_places(value: Value) -> int | None:
    """How many decimals it takes to write the value; None if they never end."""
    bottom = value.denominator
    return next((n for n in range(bottom.bit_length()) if 10**n % bottom == 0), None)


def same_number(key: Value, given: Value) -> bool:
    """Equal, or one is plainly the other rounded. A whole number only ever equals itself."""
    if key == given:
        return True
    key_places, places = decimal_places(key), decimal_places(given)
    if key_places is None or key_places >= 10:  # 1/3, or a float's attempt at it
        float_error = key_places is not None and abs(1 - given / Fraction(key)) < _FLOAT_ERROR
        return float_error or _rounds_to(key, given, digits=2)
    if places is None or places >= key_places + 2:
        return _rounds_to(given, key, digits=3)
    return key_places >= 4 and _rounds_to(key, given, digits=3)


def _rounds_to(exact: Value, rounded: Value, digits: int) -> bool:
    """Whether `rounded` is `exact` to two or more decimals and at least `digits` digits."""
    places = decimal_places(rounded) or 0
    step = Fraction(1, 10**places)
    precise = places >= 2 and len(str(abs(rounded // step))) >= digits
    return precise and -step / 2 <= exact - rounded <= step / 2


def _in_digits(text: str, start: int) -> Numeral | None:
    match = _DIGITS.match(text, start)
    if not match or _NAME_PREFIX.search(text, max(0, start - 3), start):
        return None
    date = _DATE.match(text, start)
    if date:
        return Numeral(int(date[1] or date[2]), start, date.end())
    continental = match["dotted"] or match["comma"] or ""
    written = match["simple"] or continental.replace(".", "").replace(",", ".")
    written = written or re.sub("[,'_ ]", "", match["grouped"])
    whole, _, decimals = written.partition(".")
    value: Value = Fraction(int(whole + decimals), 10 ** len(decimals)) if decimals else int(whole)
    if match["under"]:
        if not int(match["under"]):
            return None
        value = int(match["mixed"] or 0) + Fraction(value, int(match["under"]))
    elif match["tens"]:
        value *= Fraction(10) ** int(match["tens"])
    elif match["power"] and len(written) < 10:
        value **= int(match["power"])
    scale = (_SCALES | _SUFFIXES).get(match["scale"].strip().lower(), 1) if match["scale"] else 1
    half = Fraction(1, 2) if match["half"] else 0
    return Numeral((value + half) * scale, start, match.end(), len(decimals), scale)


def _in_words(text: str, word: str, start: int, end: int) -> Numeral:
    total, group = 0, _UNITS.get(word, _SCALES.get(word, 0))
    for _ in range(24):  # longer than any number that people spell out
        following = _NEXT_WORD.match(text, end)
        if not following:
            break
        joined, next_word = following[1], following[2].lower()
        if next_word in _SCALES and not joined and group:
            group *= _SCALES[next_word]
            if _SCALES[next_word] >= 1000:
                total, group = total + group, 0
        elif word in _TENS.split() and following[0][0] == "-" and next_word in _ORDINALS:
            return Numeral(total + group + _ORDINALS[next_word], start, following.end())
        elif not total and 10 < group <= 20 and not joined and _UNITS.get(next_word, 0) >= 10:
            total, group = 100 * group, _UNITS[next_word]  # a year: nineteen sixty-nine
        elif next_word in _UNITS and (
            word in _SCALES or (not joined and _UNITS[word] >= 20 and 0 < _UNITS[next_word] < 10)
        ):
            group += _UNITS[next_word]
        else:
            break
        word, end = next_word, following.end()
    return _with_fraction(text, Numeral(total + group, start, end))


def _with_fraction(text: str, whole: Numeral) -> Numeral:
    tail = _FRACTION_TAIL.match(text, whole.end)
    if not tail:
        return whole
    if tail[1]:
        digits = "".join(str(_UNITS.get(word, 0)) for word in tail[1].lower().split())
        value = whole.value + Fraction(f"0.{digits}")
    elif tail[2]:
        value = Fraction(whole.value, _DENOMINATORS.get(tail[2].lower(), 1))
        if tail[2].lower() == "quarter" and whole.value > 3:  # coins
            return whole
    else:
        value = whole.value + Fraction(1, 2)
    following = _NEXT_WORD.match(text, tail.end())
    if following and following[2] in _SCALES:
        scale = _SCALES[following[2]]
        return Numeral(value * scale, whole.start, following.end(), scale=scale)
    return Numeral(value, whole.start, tail.end())


def _signed(text: str, number: Numeral) -> Numeral:
    sign = _SIGN.search(text, max(0, number.start - 10), number.start)
    if sign and not (
        sign[0][0] in "mM" and _TERM_END.search(text, max(0, sign.start() - 12), sign.start())
    ):
        return number._replace(value=-number.value, start=sign.start())
    below = _BELOW_ZERO.match(text, number.end)
    return number._replace(value=-number.value, end=below.end()) if below else number
