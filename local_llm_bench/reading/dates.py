"""The days that an answer names, however it spells them."""

from __future__ import annotations

import re

from local_llm_bench.reading.form.dates import date_key

_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth"
_NEXT_ELEVEN = (
    "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth "
    "nineteenth twentieth"
)
_TWENTIES = " ".join(f"twenty-{word}" for word in _FIRST_NINE.split())
_DAYS = f"{_FIRST_NINE} {_NEXT_ELEVEN} {_TWENTIES} thirtieth thirty-first".split()
_IN_WORDS = "|".join(word.replace("-", "[- ]") for word in reversed(_DAYS))
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{_IN_WORDS})"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|may(?! (?:have|be|not|or|also|well|seem)\b))"
    r"(?:\.(?= \d))?"
)
_YEAR = r"(?:(?:, ?|,? | of | in )\d{4})"
_SHORT_YEAR = rf"(\d\d?([-/.])(?:\d\d?|{_MONTH})\2)(\d\d)"
# A lookahead finds those that overlap too, as "17 July" and "July 20" in "at 20:17 July 20".
_SPELLING = re.compile(
    r"(?i)(?<!\w)(?<!\d[:.])(?<!twenty[- ])(?<!thirty[- ])(?=("
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:]{5,8}Z?)?"
    rf"|\d\d?[-/.](?:\d\d?|{_MONTH})[-/.]\d\d(?:\d\d)?|\d{{4}},? {_MONTH} {_DAY}"
    rf"|{_DAY}\.? (?:day )?(?:of )?{_MONTH}{_YEAR}?|{_MONTH} (?:the )?{_DAY}{_YEAR}?"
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
