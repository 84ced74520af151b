"""Columns that are fields to extract: their names, and the type that all their values share."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import validate
from local_llm_bench.reading.dates import WRITTEN_DATE, date_key
from local_llm_bench.reading.form.values import Field, normalise
from local_llm_bench.suites.keys import Fields, quoted
from local_llm_bench.suites.table.date_order import DateOrder, is_day_count
from local_llm_bench.suites.table.infer_check import NO_VALUE, SHORT_YEAR, plain_text
from local_llm_bench.suites.table.locale_numbers import NumberReader, written_out
from local_llm_bench.suites.table.shapes import as_list
from local_llm_bench.suites.table.template import cell_text

_IDENTIFIER = re.compile(r"0\d|\+|\d+(?: \d+)+$|\d{10}")  # a postcode, or a telephone number


def field_names(columns: list[list[Any]], names: list[str]) -> list[str]:
    """Those of several expected columns, or of the objects that fill a single one."""
    if len(names) != 1:
        return names
    objects = [as_object(cell) for cell in columns[0]]
    if not all(objects) or all(map(_is_expect, columns[0])):
        return []
    return list(dict.fromkeys(name for each in objects for name in each))


def as_object(cell: Any) -> Fields:
    """A cell's JSON object, if it has plain values. Else nothing."""
    if isinstance(cell, str) and cell.startswith("{"):
        with contextlib.suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if not isinstance(cell, dict):
        return {}
    items = (
        item for value in cell.values() for item in (value if type(value) is list else [value])
    )
    return {} if any(isinstance(item, (list, dict)) for item in items) else cell


def _is_expect(cell: Any) -> bool:
    """An object in JSON Lines may name its checks: {"number": 391}."""
    with contextlib.suppress(InputError):
        validate(cell)
        return True
    return False


class FieldColumn:
    """Its type is that of most of its cells. A cell that is not of it is compared as text."""

    def __init__(self, name: str, cells: list[Any], separator: str) -> None:
        self._name = name
        texts = list(filter(None, map(_value_in, cells)))
        self._numbers = NumberReader(lambda: texts, separator)
        self._dates = DateOrder(texts)
        self._odd: list[str] = []
        self._is_day_counts = (
            "date" in name.lower() and bool(texts) and all(map(is_day_count, texts))
        )
        if any(isinstance(as_list(cell), list) for cell in cells):
            self._kind = "list"
        elif sum(map(_is_date, texts)) > len(texts) / 2:
            self._kind = "date"
        elif self._are_numbers(texts):
            self._kind = "money" if re.search("[$€£¥₹]", "".join(texts)) else "number"
        else:
            self._kind = "text"

    def _are_numbers(self, texts: list[str]) -> bool:
        figures, half = [text for text in texts if not text[0].isalpha()], len(texts) / 2
        if len(figures) <= half or any(map(_IDENTIFIER.match, figures)):
            return False
        return sum(map(self._is_number, figures)) > half

    def _is_number(self, text: str) -> bool:
        return isinstance(self._numbers.read(text), (int, float))

    def expected(self, cell: Any) -> tuple[str, Any]:
        """Its label and value, as the `fields` check takes them."""
        label, text = f"{self._name}:{self._kind}", _value_in(cell)
        if not text:
            return label, None
        if NO_VALUE.fullmatch(text):
            raise InputError(
                f"{self._name} is {quoted(text)}, which marks a missing value or a failed formula. "
                "Fill it in, or leave it empty."
            )
        if self._kind == "list":
            items = as_list(cell)
            return label, [*map(cell_text, items)] if isinstance(items, list) else [text]
        if self._kind == "text":
            return label, text
        if self._kind == "date" and _is_date(text):  # a model may copy it, or spell it out
            settled = self._dates.settled(text)
            return label, text if settled == text else [text, settled]
        if self._kind != "date" and self._is_number(text):
            return label, written_out(self._numbers.read(text) or 0)
        self._odd.append(text)
        return f"{self._name}:text", text

    def warnings(self) -> list[str]:
        column = f"The column {quoted(self._name)}"
        if self._is_day_counts:
            return [f"{column} is read as numbers. If they were dates, write them like 2024-01-31."]
        kind = "dates" if self._kind == "date" else "numbers"
        odd = [quoted(text) for text in self._odd[:1]]
        return [
            f"{column} holds {kind}, but a cell such as {text} is read as text." for text in odd
        ]


def _value_in(cell: Any) -> str:
    """Empty for `n/a` or a dash, which are taken for empty in an answer too."""
    text = plain_text(cell_text(cell))
    return text if normalise(Field(""), text) or text.startswith("#") else ""


def _is_date(text: str) -> bool:
    return bool((re.fullmatch(WRITTEN_DATE, text) or SHORT_YEAR.fullmatch(text)) and date_key(text))
