"""The `date` check."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import Answer, OneValue, check
from local_llm_bench.reading import phrases
from local_llm_bench.reading.dates import WRITTEN_DATE, date_key, written_dates
from local_llm_bench.records.case import Checked

_MOST_SPELLINGS = 20  # each is looked for in the whole answer


def _is_date(value: object) -> bool:
    is_written = isinstance(value, str) and re.fullmatch(WRITTEN_DATE, value)
    return bool(is_written) and "/" not in (date_key(str(value)) or "/")


def _settle(_: object, reply: Answer) -> str | None:
    """The last day named that the question did not supply."""
    asked = set(written_dates(reply.question).values())
    named = [
        key for key in written_dates(phrases.readable(reply.text)).values() if key not in asked
    ]
    with_year = [key for key in named if not key.startswith("?")]
    return next(reversed(with_year or named), None)


@check(
    'a date that can be read one way only, such as "1969-07-20" or "14 March"',
    _is_date,
    _settle,
    schema=OneValue("string"),
)
def date(value: str, reply: Answer) -> Checked:
    year, month, day = str(date_key(value)).split("-")
    year = year.replace("?", "")  # so that any year will do
    readable = phrases.readable(reply.text)
    keys = written_dates(readable, century=year[:2])
    endings = [f"{year}-{month}-{day}"]
    if re.search(rf"\b{year}\b", f"{readable} {reply.question}"):  # "In 1969, on July 20"
        endings.append(f"?-{month}-{day}")
    right = [text for text, key in keys.items() if key.endswith(tuple(endings))]
    found, why_not = phrases.asserted_phrase(right[:_MOST_SPELLINGS], reply.text, reply.question)
    if found:
        return Checked("date", True, found, f"says {found}")
    either_way = (f"{int(month)}/{int(day)}/{year}", f"{int(day)}/{int(month)}/{year}")
    if unclear := next((text for text, key in keys.items() if key.startswith(either_way)), None):
        return Checked("date", None, unclear, f"in {unclear}, either number could be the month")
    return Checked("date", False, None, f"{why_not} {value}")
