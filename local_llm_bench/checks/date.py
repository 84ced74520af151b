"""The `date` and `time` checks."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import Answer, OneValue, check, doubted
from local_llm_bench.reading import phrases
from local_llm_bench.reading.dates import WRITTEN_DATE, date_key, written_dates
from local_llm_bench.reading.language import NOT_ENGLISH, is_english
from local_llm_bench.reading.times import written_times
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
    wrong = Checked("date", False, None, f"{why_not} {value}")
    return doubted(wrong, "" if keys or is_english(readable) else NOT_ENGLISH)


def is_time(value: object) -> bool:
    return isinstance(value, str) and list(written_times(value)) == [value.rstrip(".")]


def _settle_time(_: object, reply: Answer) -> str | None:
    """The last time named that the question did not supply."""
    asked = written_times(reply.question).values()
    named = written_times(phrases.readable(reply.text)).values()
    return next((str(each) for each in reversed(named) if each not in asked), None)


@check('a time of day, such as "15:30" or "3 PM"', is_time, _settle_time, schema=OneValue("string"))
def time(value: str, reply: Answer) -> Checked:
    (key,) = written_times(value).values()
    text = phrases.readable(reply.text)
    named = written_times(text)
    right = [spelling for spelling, each in named.items() if each.fits(key)]
    found, why_not = phrases.asserted_phrase(right[:_MOST_SPELLINGS], reply.text, reply.question)
    if not found:
        wrong = Checked("time", False, next(reversed(named), None), f"{why_not} {value}")
        return doubted(wrong, "" if named else "it gives no time in a form that the rules know")
    passed = Checked("time", True, found, f"says {found}")
    asked = written_times(reply.question).values()
    new = [each for each in named.values() if not any(map(each.fits, asked))]
    if new and not new[-1].fits(key):
        return doubted(passed, "it names several times")
    vague = key.seconds >= 13 * 3600 and all(named[each].either_half for each in right)
    return doubted(passed, "it does not say which half of the day" if vague else "")
