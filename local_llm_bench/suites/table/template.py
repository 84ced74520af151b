"""A prompt with {column} for a row's cell."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.strict_json import tidy_number
from local_llm_bench.suites.keys import plain_name
from local_llm_bench.suites.table.columns import listed

_BRACES = re.compile(r"(\{[^{}\n]{1,200}\})")
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")


class Template:
    """Braces around anything but a column or a plain name, such as JSON's, stay as they are."""

    def __init__(self, text: str, columns: Collection[str]) -> None:
        self.text = text
        self._known = list(columns)
        by_name = {plain_name(column): column for column in columns if column}
        self._pieces = _BRACES.split(text)  # every second one is in braces
        inside = [piece[1:-1] for piece in self._pieces[1::2]]
        found = {
            name: name if name in columns else by_name.get(plain_name(name)) for name in inside
        }
        slots = ((2 * n + 1, found[name]) for n, name in enumerate(inside))
        self._slots = [(place, column) for place, column in slots if column]
        self.columns = list(dict.fromkeys(column for _, column in self._slots))
        self.unknown = [name for name in found if not found[name] and _PLAIN_NAME.fullmatch(name)]

    def check(self, answers: Collection[str] = ()) -> None:
        """Refuse a name that is no column, and a column that holds the right answer."""
        if self.unknown:
            name = self.unknown[0]
            raise InputError(
                f"the template has {{{name}}}, which is none of the columns "
                f"{listed(self._known)}.{did_you_mean(name, self._known, cutoff=0.6)}"
            )
        if given_away := [column for column in self.columns if column in answers]:
            raise InputError(f"the template has {{{given_away[0]}}}, which is the right answer.")

    def is_empty_for(self, row: Mapping[str, Any]) -> bool:
        return bool(self.columns) and not any(map(cell_text, map(row.get, self.columns)))

    def fill(self, row: Mapping[str, Any]) -> str:
        filled = self._pieces.copy()
        for place, column in self._slots:
            filled[place] = cell_text(row.get(column))
        return "".join(filled).strip()


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(map(str.strip, value))
    return "" if value is None else json.dumps(tidy_number(value), ensure_ascii=False)
