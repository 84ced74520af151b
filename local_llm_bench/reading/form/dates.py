"""One spelling for a date. Which number is the day and which the month is never guessed."""

from __future__ import annotations

import re
import unicodedata

_MONTHS = (  # English, French, German, Spanish, Italian and Portuguese, without accents
    "january janvier januar enero gennaio janeiro",
    "february fevrier februar febrero febbraio fevereiro",
    "march mars marz marzo marco",
    "april avril abril aprile",
    "may mai mayo maggio maio",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_TIME = (
    r"(?<!\d)\d{1,2}(?::\d\d){1,2}(?:\.\d+)?(?:[+-]\d\d:?\d\d)?"
    r"|(?<!\d)\d{1,2}(?:\.\d\d)? ?[ap]\.?m\b"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:,? \d{4})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?:\.(?= \d))?"
# A day as a key may spell it, with its year in full or left out. Only `date_key` says which day.
WRITTEN_DATE = (
    rf"(?i)(?<!\w)(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](?:\d\d?|{_MONTH})[-/.]\d{{4}}"
    rf"|{_DAY} (?:of )?{_MONTH}{_YEAR}|{_MONTH} (?:the )?{_DAY}{_YEAR})(?!\w)"
)


def date_key(value: str) -> str | None:
    """2018-03-06, with ? for a part left out. None when it is not one date.

    6/3/2018 could be in March or June, so it keeps its order and equals only other spellings of it.
    """
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", value.lower()) if not unicodedata.combining(c)
    )
    plain = re.sub(r"\b(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", re.sub(_TIME, " ", plain))
    numbers = re.findall(r"\d+", plain)
    months = {month for word in re.findall("[a-z]{3,}", plain) if (month := _month(word))}
    if len(months) > 1 or any(len(number) not in (1, 2, 4) for number in numbers):
        return None
    years = [number for number in numbers if len(number) == 4]
    rest = [number for number in numbers if len(number) < 4]
    year_first = bool(years) and numbers[0] == years[0]
    if not years and len(rest) + len(months) == 3:
        short = int(rest.pop())
        years = [str(short + (2000 if short < 69 else 1900))]
    parts = [*months, *map(int, rest)]
    if len(years) > 1 or len(parts) > 2 or len(years) + len(parts) < (1 if years else 2):
        return None
    year = years[0] if years else "?"
    if months or year_first or len(parts) < 2:
        return _spelled(year, *parts)
    readings = {_spelled(year, *parts), _spelled(year, *reversed(parts))} - {None}
    if len(readings) > 1:
        return f"{parts[0]}/{parts[1]}/{year}"
    return readings.pop() if readings else None


def _month(word: str) -> int | None:
    """The month that the word names or abbreviates, if only one fits."""
    fitting = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 else None


def _spelled(year: str, *month_and_day: int) -> str | None:
    if any(not 1 <= part <= most for part, most in zip(month_and_day, (12, 31))):
        return None
    parts = [f"{part:02}" for part in month_and_day]
    return "-".join([year, *parts, "?", "?"][:3])
