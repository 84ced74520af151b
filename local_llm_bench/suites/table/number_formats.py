"""A workbook stores dates, times and percentages as plain numbers. The cell's format says which.

45366 in `dd/mm/yyyy` is 2024-03-15, 0.25 in `0%` is 25%, and 501 in `00000` is 00501.
"""

from __future__ import annotations

import calendar
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

# The formats that a workbook names by number alone. Those left out show a plain number.
BUILT_IN = {
    **dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0"),
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00"),
    **dict.fromkeys((14, 15, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((*range(18, 22), *range(32, 36)), "h:mm"),
    9: "0%",
    10: "0.00%",
    12: "# ?/?",
    13: "# ??/??",
    16: "d-mmm",
    17: "mmm-yy",
    22: "yyyy-mm-dd h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
}
_DAY = 86_400_000  # milliseconds
_DIGITS = Context(prec=15)  # all that a spreadsheet keeps; the rest is noise, as in 0.1 + 0.2
# Quoted text, an escaped character, padding, and a colour, locale or condition in brackets.
_NOT_CODES = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[(?![hms]+\])(?:\$([^\]-]*))?[^\]]*\]', re.I)
_MOMENT = re.compile("[ymdhs]")
_CURRENCY = re.compile("[$€£¥₹]")
_GROUPED_DIGITS = re.compile(r"\(?[0#]+(?:\)? ?[- ][0#]+)+")  # 000-00-0000, (000) 000-0000


class _Format(NamedTuple):
    codes: str  # in lower case, with no literal text
    shown: str  # with it
    unit: str  # the words that follow the number, as in 0.0 "kg"


def cell_text(stored: str, number_format: str, from_1904: bool, is_formula: bool) -> str:
    """Raises ArithmeticError or ValueError if what is stored is no number.

    A typed number keeps every digit. A formula's is rounded as the sheet shows it, since nobody
    has seen the rest.
    """
    number, form = _DIGITS.create_decimal(stored.strip()), _parsed(number_format)
    if not number.is_finite() or abs(number.adjusted()) > 400:
        raise ValueError(stored)
    if _MOMENT.search(form.codes) and 0 <= number < 2_957_000:  # up to the year 9999
        # Excel counts a 29 February 1900, which did not exist.
        start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (number < 60))
        return _moment(round(number * _DAY), form.codes, start)
    if "?/" in form.codes and (fraction := _fraction(number)):
        return fraction
    if _GROUPED_DIGITS.fullmatch(form.shown) and number >= 0 and number == int(number):
        return _grouped(str(int(number)), form.shown)
    return _number(number, form, is_formula)


def iso_text(stored: str, number_format: str) -> str:
    """Strict workbooks store a date as text: 2024-03-15T00:00:00 is 2024-03-15."""
    day, _, time = stored.rstrip("Z").rpartition("T") if ":" in stored else (stored, "", "")
    hours, minutes, *seconds = map(float, (time or "0:0").split(":"))
    days = (datetime.fromisoformat(day or "1899-12-30") - datetime(1899, 12, 30)).days
    elapsed = days * _DAY + round((hours * 3600 + minutes * 60 + sum(seconds)) * 1000)
    codes = _parsed(number_format).codes
    usual = "yyyy-mm-dd h:mm" if day else "h:mm"
    return _moment(elapsed, codes if _MOMENT.search(codes) else usual, datetime(1899, 12, 30))


@lru_cache(maxsize=256)
def _parsed(number_format: str) -> _Format:
    codes = _NOT_CODES.sub("", number_format).lower().split(";")[0].replace("general", "")
    shown = _NOT_CODES.sub(lambda m: m[1] or m[2] or m[3] or "", number_format).split(";")[0]
    unit = re.search(r"[0#]( ?(?:[^\W\d]|[°%])[^0#]*)\Z", shown)
    # In 0.0,,"M" the commas scale the number, which is given in full here.
    is_kept = unit and "%" not in codes and not codes.rstrip().endswith(",")
    return _Format(codes, shown.strip(), unit[1].rstrip() if unit and is_kept else "")


def _number(number: Decimal, form: _Format, is_formula: bool) -> str:
    digits = None if "e" in form.codes else re.search(r"([0#,]*[0#])(?:\.([0#]+))?", form.codes)
    whole, decimals = digits.groups("") if digits else ("", "")
    percent = "%" * ("%" in form.codes)
    number = number.scaleb(2) if percent else number
    if is_formula and digits and number.adjusted() < 15 and not form.codes.rstrip().endswith(","):
        step = Decimal(1).scaleb(-min(len(decimals), 12))
        number = number.quantize(step, ROUND_HALF_UP)
    before, _, after = f"{abs(number).normalize():f}".partition(".")
    after = after.ljust(decimals.count("0"), "0")
    text = before.zfill(whole.count("0")) + (f".{after}" if after else "")
    currency = None if form.unit else _CURRENCY.search(form.shown)
    return f"{'-' * (number < 0)}{currency[0] if currency else ''}{text}{percent}{form.unit}"


def _fraction(number: Decimal) -> str | None:
    near = Fraction(number).limit_denominator(999)
    return str(near) if abs(near - Fraction(number)) < 1e-12 else None


def _grouped(digits: str, shown: str) -> str:
    places = len(re.findall("[0#]", shown))
    if len(digits) > places:
        return digits
    rest = iter(digits.zfill(places))
    return re.sub("[0#]", lambda _: next(rest), shown)


def _moment(milliseconds: int, codes: str, start: datetime) -> str:
    codes = re.sub("am/pm|a/p", "", codes)
    has_time = bool(re.search("[hs]|\\[m", codes))
    if has_time and not re.search("[yd]", codes):
        if "h" not in codes:  # a lap time, such as 1:30
            minutes, rest = divmod(milliseconds, 60_000)
            return f"{minutes}:{_seconds(rest)}"
        return _clock(milliseconds if "[" in codes else milliseconds % _DAY)
    days, time = divmod(milliseconds, _DAY)
    day = _day(start + timedelta(days), codes)
    return f"{day} {_clock(time)}" if has_time and time else day


def _day(day: datetime, codes: str) -> str:
    """Without the parts that the format hides: typing "14 March" stores this year too."""
    has_year, has_month = "y" in codes, "m" in codes
    if re.search("(?<!d)dd?(?!d)", codes):
        month = calendar.month_name[day.month]
        return day.date().isoformat() if has_year else f"{day.day} {month}"
    if has_year and "d" not in codes:
        return f"{day.year}-{day.month:02}" if has_month else str(day.year)
    if has_year:  # the system's long date
        return day.date().isoformat()
    return calendar.month_name[day.month] if has_month else calendar.day_name[day.weekday()]


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{_seconds(rest)}" if rest else "")


def _seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
