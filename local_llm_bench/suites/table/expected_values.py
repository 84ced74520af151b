"""A column of expected values. How one is read depends on all the others."""

from __future__ import annotations

import re
from typing import Any

from local_llm_bench.records.case import Expect
from local_llm_bench.suites.keys import quoted
from local_llm_bench.suites.table.date_order import DateOrder, is_day_count
from local_llm_bench.suites.table.infer_check import (
    infer_check,
    named_check,
    plain_text,
    several_answers,
)
from local_llm_bench.suites.table.locale_numbers import NumberReader
from local_llm_bench.suites.table.shapes import as_list

# Values that are doubtful as phrases to look for. Few right answers repeat a whole paragraph, a
# list, a remark or an amount's exact wording, and most wrong ones contain an "a".
_DOUBTFUL = re.compile(
    r"(?:\S+ ){12}|(?:about |approx\S* |roughly |ca\. |~ ?|[$€£]|usd )\d|[\d.,]+ \S+$|[aiyn]$"
    r"|\d+[-:]|.*(?:[,;/(]| or )"
)
_ASKS_DATE = re.compile(r"\bwhen (?:is|was|did|does|will)\b|\b(?:what|which|the) date\b", re.I)
# How spreadsheets save a whole number of 12 digits or more.
_SHORTENED = re.compile(r"\d[.,]\d{5}E\+\d\d")
_WHOLE = re.compile(r"-?\d+|(-?\d{1,3}(?:,\d{3})+)")
_PADDED = re.compile(r"0\d\d?")  # 025


class ValueColumn:
    def __init__(self, cells: list[Any], separator: str) -> None:
        items = (item for cell in cells for item in (cell if type(cell) is list else [cell]))
        texts = list(map(plain_text, dict.fromkeys(i for i in items if isinstance(i, str))))
        wholes = list(map(_WHOLE.fullmatch, texts))
        if separator == "\t" and all(wholes) and not all(whole and whole[1] for whole in wholes):
            separator = ","  # among whole numbers, 2,125 is one too
        self._numbers = NumberReader(lambda: texts, separator)
        self._dates = DateOrder(texts)
        self._is_maths = any("\\" in text for text in texts) or (len(cells) > 1 and all(wholes))
        self._doubtful: list[str] = []
        self._guesses: dict[str, str] = {}  # a warning, and the first value that it is about

    def named(self, name: str, value: Any, prompt: str) -> tuple[Expect, Any]:
        return named_check(name, value, prompt, self._numbers)

    def check(self, value: Any, prompt: str, aliases: Any = None) -> tuple[Expect, Any]:
        """The check that follows from a value and its other names, and an answer that passes."""
        if isinstance(value, dict):
            return value, None
        expect, reference = self._check(value, prompt)
        if "contains" in expect and (others := _aliases(aliases)):
            own = (
                expect["contains"] if isinstance(expect["contains"], list) else [expect["contains"]]
            )
            return {"contains": list(dict.fromkeys([*own, *others]))}, reference
        if guess := _guess_in(str(value), prompt, expect):
            self._guesses.setdefault(guess, quoted(value))
        elif "contains" in expect and _DOUBTFUL.match(reference.lower()):
            self._doubtful.append(reference)
        return expect, reference

    def _check(self, value: Any, prompt: str) -> tuple[Expect, str]:
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, str):
            text = value.strip()
            if self._is_maths and _PADDED.fullmatch(text):
                return {"number": int(text)}, str(int(text))
            value = self._dates.settled(text) if text[-4:].isdecimal() else text
        return infer_check(value, prompt, self._numbers)

    def warnings(self) -> list[str]:
        notes = [f"{value} {note}" for note, value in self._guesses.items()]
        if assumed := self._numbers.assumed:
            notes.append(f"The comma in {quoted(assumed[0])} is read as marking thousands.")
        if self._doubtful:
            notes.append(
                f"Answers must hold the expected value word for word, which may misjudge "
                f"{len(self._doubtful)} of the cases, such as {quoted(self._doubtful[0])}. "
                "Give a few telling words, part alternatives with |, or name a check."
            )
        return notes


def _aliases(cell: Any) -> list[str]:
    items = as_list(cell)
    items = re.split("[;|]", items) if isinstance(items, str) else items
    texts = (plain_text(str(item)) for item in items) if isinstance(items, list) else ()
    return [text for text in texts if text]


def _guess_in(cell: str, prompt: str, expect: Expect) -> str | None:
    """What to say of a cell that may not mean what it is read as."""
    if len(several_answers(cell)) > 1:
        return "is read as several answers, of which any will do."
    if _SHORTENED.fullmatch(cell):
        return "may have lost digits in a spreadsheet. Format the column as text, and retype it."
    if is_day_count(cell) and "number" in expect and _ASKS_DATE.search(prompt):
        return "is read as a number. If it was a date, write it like 2024-01-31."
    return None
