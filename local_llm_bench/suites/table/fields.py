"""Columns that are fields to extract: their names, and the type that all their values share."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import validate
from local_llm_bench.reading.dates import WRITTEN_DATE, date_key
from local_llm_bench.suites.keys import Fields
from local_llm_bench.suites.table.date_order import DateOrder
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
    def __init__(self, name: str, cells: list[Any], separator: str) -> None:
        filled = [as_list(cell) for cell in cells if cell not in ("", None)]
        texts = [cell_text(cell) for cell in filled]
        self._numbers = NumberReader(lambda: texts, separator)
        self._dates = DateOrder(texts)
        if any(isinstance(cell, list) for cell in filled):
            self._kind = "list"
        elif texts and all(re.fullmatch(WRITTEN_DATE, t) and date_key(t) for t in texts):
            self._kind = "date"
        elif texts and all(map(self._is_number, texts)):
            self._kind = "money" if re.search("[$€£¥₹]", "".join(texts)) else "number"
        else:
            self._kind = "text"
        self.label = f"{name}:{self._kind}"

    def _is_number(self, text: str) -> bool:
        return not _IDENTIFIER.match(text) and isinstance(self._numbers.read(text), (int, float))

    def expected(self, cell: Any) -> Any:
        """As the `fields` check takes it."""
        text = cell_text(cell)
        if not text:
            return None
        if self._kind == "list":
            return [*map(cell_text, items)] if isinstance(items := as_list(cell), list) else [text]
        if self._kind == "date":  # a model may copy it as it is written, or spell it out
            return list(dict.fromkeys([text, self._dates.settled(text)]))
        return text if self._kind == "text" else written_out(self._numbers.read(text) or 0)
