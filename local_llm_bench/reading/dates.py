"""The days that a text names, each in one spelling. Which number is the month is never guessed."""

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
_ENGLISH = [names.split()[0] for names in _MONTHS]
_FIGURES = r"\d\d?(?:st|nd|rd|th)?"
_STOP = r"(?:\.(?= \d))?"  # as in "Jan. 5"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"

# A day as a key may spell it, with its year in full or left out. Only `date_key` says which day.
_KEY_MONTH = f"(?:{'|'.join(name[:3] for name in _ENGLISH)})[a-z]{{0,6}}{_STOP}"
_KEY_YEAR = r"(?:,? \d{4})?"
WRITTEN_DATE = (
    rf"(?i)(?<!\w)(?:{_YEAR_FIRST}|\d\d?[-/.](?:\d\d?|{_KEY_MONTH})[-/.]\d{{4}}"
    rf"|{_FIGURES} (?:of )?{_KEY_MONTH}{_KEY_YEAR}"
    rf"|{_KEY_MONTH} (?:the )?{_FIGURES}{_KEY_YEAR})(?!\w)"
)

# An answer has more ways to write a day, but its month must be whole: "2 marbles" is no date.
_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth"
_NEXT_ELEVEN = (
    "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth "
    "nineteenth twentieth"
)
_TWENTIES = " ".join(f"twenty-{word}" for word in _FIRST_NINE.split())
_DAYS = f"{_FIRST_NINE} {_NEXT_ELEVEN} {_TWENTIES} thirtieth thirty-first".split()
_IN_WORDS = "|".join(word.replace("-", "[- ]") for word in reversed(_DAYS))
_DAY = f"(?:{_FIGURES}|{_IN_WORDS})"
_NAMES = "|".join(f"{name}|{name[:3]}" for name in _ENGLISH if name != "may")
_NAMES += "".join(f"|{name}" for names in _MONTHS for name in names.split()[1:])
_MONTH = rf"(?:{_NAMES}|sept|may(?! (?:have|be|not|or|also|well|seem)\b)){_STOP}"
_YEAR = r"(?:(?:, ?|,? | of | in | de )\d{4})"
_SHORT_YEAR = rf"(\d\d?([-/.])(?:\d\d?|{_MONTH})\2)(\d\d)"
# A lookahead finds those that overlap too, as "17 July" and "July 20" in "at 20:17 July 20".
_SPELLING = re.compile(
    r"(?i)(?<!\w)(?<!\d[:.])(?<!twenty[- ])(?<!thirty[- ])(?=("
    rf"{_YEAR_FIRST}(?:T[\d:]{{5,8}}Z?)?|\d{{4}} 年 \d\d? 月 \d\d?"
    rf"|\d\d?[-/.](?:\d\d?|{_MONTH})[-/.]\d\d(?:\d\d)?|\d{{4}},? {_MONTH} {_DAY}"
    rf"|{_DAY}\.? (?:day )?(?:of |de )?{_MONTH}{_YEAR}?|{_MONTH} (?:the )?{_DAY}{_YEAR}?"
    r")(?!\w))"
)


def written_dates(text: str, century: str = "") -> dict[str, str]:
    """Each spelling with its `date_key`, in order. A year of two digits is put in `century`."""
    keys: dict[str, str | None] = {}
    kept: list[tuple[int, str, str]] = []
    for match in _SPELLING.finditer(text):
        if match[1] not in keys:
            keys[match[1]] = _key(match[1], century)
        if not (key := keys[match[1]]):
            continue
        if kept and match.start() < kept[-1][0]:  # of two that overlap, one with a year wins
            if key.startswith("?") and not kept[-1][2].startswith("?"):
                continue
            kept.pop()
        kept.append((match.end(1), match[1], key))
    return {spelling: key for _, spelling, key in kept}


def _key(spelling: str, century: str) -> str | None:
    if short := re.fullmatch(_SHORT_YEAR, spelling, re.IGNORECASE):
        return date_key(short[1] + century + short[3])
    words = re.search(_IN_WORDS, spelling := spelling.lower())
    day = words and str(_DAYS.index(words[0].replace(" ", "-")) + 1)
    return date_key(spelling.replace(words[0], day) if words and day else spelling)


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


def days_meant(key: str) -> set[str]:
    """The days that a `date_key` may stand for: two, if its order is open."""
    if "/" not in key:
        return {key}
    one, other, year = key.split("/")
    return {f"{year}-{one:0>2}-{other:0>2}", f"{year}-{other:0>2}-{one:0>2}"}


def _month(word: str) -> int | None:
    """The month that the word names or abbreviates, if only one fits."""
    fitting = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 else None


def _spelled(year: str, *month_and_day: int) -> str | None:
    if any(not 1 <= part <= most for part, most in zip(month_and_day, (12, 31))):
        return None
    parts = [f"{part:02}" for part in month_and_day]
    return "-".join([year, *parts, "?", "?"][:3])
