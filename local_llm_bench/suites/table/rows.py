"""From a row (a prompt and an expected value, under any usual names) to a case's keys."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.records.case import Expect
from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import Fields, plain_name, quoted, text_of
from local_llm_bench.suites.table.columns import columns_by_meaning, meaning_of, missing_column
from local_llm_bench.suites.table.infer_check import (
    infer_check,
    named_check,
    plain_text,
    several_answers,
)
from local_llm_bench.suites.table.locale_numbers import NumberReader
from local_llm_bench.suites.table.public_sets import from_known_layout

_OPTION_KEYS = frozenset({"options", *ascii_uppercase})
# Few right answers hold a whole paragraph, a list, a remark or an amount's exact wording; most
# wrong ones hold an "a".
_DOUBTFUL = re.compile(
    r"(?:\S+ ){12}|(?:about |approx\S* |roughly |ca\. |~ ?|[$€£]|usd )\d|[\d.,]+ \S+$|[aiyn]$"
    r"|\d+[-:]|.*(?:[,;/(]| or )"
)
_ASKS_DATE = re.compile(r"\bwhen (?:is|was|did|does|will)\b|\b(?:what|which|the) date\b", re.I)
_DAY_COUNTS = range(10_000, 60_000)  # how spreadsheets hold the dates from 1927 to 2064
_SHORTENED = re.compile(r"\d[.,]\d{5}E\+\d\d")  # as they save a whole number of 12 digits or more
_LIST_KEYS = frozenset({"tags", "attach", "images"})
_LIST_MARK = re.compile("[,;|]")


class RowReader:
    """Reads the rows of one file, and gathers what its owner should know about the reading."""

    def __init__(self, rows: list[Any], separator: str) -> None:
        self._numbers = NumberReader(lambda: _expected_texts(rows), separator)
        self._columns: dict[tuple[str, ...], dict[str, str] | None] = {}
        self._unused: dict[str, None] = {}
        self._doubtful: list[str] = []
        self._guesses: dict[str, str] = {}  # a warning, and the first value that it is about

    def as_case(self, row: Any) -> Any:
        """Whatever is not a row comes back as it is, to be checked as a case."""
        if not isinstance(row, dict) or CASE_KEYS.issuperset(row):
            return row
        row = from_known_layout(row)
        names = tuple(row)
        if names not in self._columns:
            self._columns[names] = self._read_names(names)
        columns = self._columns[names]
        if columns is None:
            return row
        fields = {key: row[name] for key, name in columns.items() if row[name] not in ("", None)}
        for key in _LIST_KEYS.intersection(fields):
            if isinstance(fields[key], (str, int)):
                fields[key] = list(_items(str(fields[key]), key))
        if "expected" in columns:
            self._add_check(fields)
        return fields

    def warnings(self) -> list[str]:
        notes = [
            f"The column {quoted(name)} is not used.{did_you_mean(name, CASE_KEYS, cutoff=0.75)}"
            for name in list(self._unused)[:10]
        ]
        notes += [f"{value} {note}" for note, value in self._guesses.items()]
        if assumed := self._numbers.assumed:
            notes.append(f"The comma in {quoted(assumed[0])} is read as marking thousands.")
        if self._doubtful:
            notes.append(
                f"Answers must hold the expected value word for word, which may misjudge "
                f"{len(self._doubtful)} of the cases, such as {quoted(self._doubtful[0])}. "
                "Give a few telling words, part alternatives with |, or name a check."
            )
        return notes

    def _read_names(self, names: tuple[str, ...]) -> dict[str, str] | None:
        columns = columns_by_meaning(names)
        if "expected" not in columns and plain_name(columns.get("prompt", "prompt")) == "prompt":
            return None
        if "prompt" not in columns:
            raise missing_column("prompt", names)
        if columns.keys().isdisjoint({"expected", "expect", "parts", "settings"}):
            raise missing_column("expected", names)
        used = set(columns.values())
        self._unused.update(dict.fromkeys(name for name in names if name and name not in used))
        return columns

    def _add_check(self, fields: Fields) -> None:
        value, name = fields.pop("expected", ""), fields.pop("check", "")
        if "expect" in fields:
            raise InputError("it has both an expect and an expected value. Keep one.")
        prompt = text_of(fields, "prompt")
        if not prompt.strip():
            raise InputError("the prompt is missing or empty.")
        has_options = not _OPTION_KEYS.isdisjoint(fields)
        if has_options:
            prompt = fields["prompt"] = _with_options(prompt, fields)
        reference: str | None = None
        if name:
            expect, reference = named_check(plain_name(str(name)), value, prompt, self._numbers)
        elif isinstance(value, dict):
            expect = value
        else:
            expect, reference = infer_check(value, prompt, self._numbers)
            if has_options and "choice" not in expect:
                raise InputError(f"{quoted(value)} is not one of the options. Give its letter.")
            if guess := _guess_in(str(value), prompt, expect):
                self._guesses.setdefault(guess, quoted(value))
            elif "contains" in expect and _DOUBTFUL.match(reference.lower()):
                self._doubtful.append(reference)
        fields["expect"] = expect
        fields.setdefault("reference", reference)


def _guess_in(cell: str, prompt: str, expect: Expect) -> str | None:
    """What to say of a cell that may not mean what it is read as."""
    if len(several_answers(cell)) > 1:
        return "is read as several answers, of which any will do."
    if _SHORTENED.fullmatch(cell):
        return "may have lost digits in a spreadsheet. Format the column as text, and retype it."
    if cell.isdecimal() and expect.get("number", 0) in _DAY_COUNTS and _ASKS_DATE.search(prompt):
        return "is read as a number. If it was a date, write it like 2024-01-31."
    return None


def _expected_texts(rows: list[Any]) -> Iterator[str]:
    for row in rows:
        for name, value in row.items() if isinstance(row, dict) else ():
            if isinstance(value, str) and meaning_of(name) == "expected":
                yield plain_text(value)


@functools.lru_cache(maxsize=256)
def _items(cell: str, key: str) -> tuple[str, ...]:
    items = filter(None, map(str.strip, _LIST_MARK.split(cell)))
    return tuple(plain_text(item).lower().rstrip(".") if key == "tags" else item for item in items)


def _with_options(prompt: str, fields: Fields) -> str:
    """Moves the options out of the fields and into the prompt."""
    options = {letter: fields.pop(letter) for letter in ascii_uppercase if letter in fields}
    listed = fields.pop("options", None)
    if listed is not None:
        if not isinstance(listed, list) or len(listed) > len(ascii_uppercase):
            raise InputError("options should be a list of up to 26, or columns named A, B, C.")
        options = dict(zip(ascii_uppercase, listed))
    lines = [f"{letter}. {option}" for letter, option in options.items() if option is not None]
    return "\n".join([prompt.strip(), *lines, "Answer with the letter of the right option."])
