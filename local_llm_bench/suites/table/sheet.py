"""A sheet's columns, and what their cells look like."""

from __future__ import annotations

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, plain_name
from local_llm_bench.suites.table.columns import listed, meaning_of, rank_of
from local_llm_bench.suites.table.template import cell_text

_SAMPLE = 1000  # rows are enough to tell what is typical
_PHOTO = re.compile(r"(?!\w+://).+\.(?:jpe?g|png|webp|heic)", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")  # Chinese has no spaces


class Sheet:
    def __init__(self, rows: list[Fields]) -> None:
        self.rows = rows
        cells: dict[str, list[Any]] = defaultdict(list)
        for row in rows:
            for name, value in row.items():
                cells[name].append(value)
        # By column, in the file's order, without the empty ones.
        self.cells = {
            name: [value for value in values if value is not None and value != ""]
            for name, values in cells.items()
        }
        by_name = set(map(meaning_of, self.cells))
        self._meanings = {name: self._meaning(name, by_name) for name in self.cells}

    def _meaning(self, column: str, by_name: set[str | None]) -> str | None:
        """What its name says, unless its cells or the other columns say otherwise."""
        meaning, cells = meaning_of(column), self.cells[column]
        # Beside a question, an `id` or a `source` such as scan1.png only says where it is from.
        may_be_photos = meaning in (None, "context") or (
            meaning in ("id", "note", "prompt") and "prompt" not in by_name - {meaning}
        )
        if may_be_photos and cells and all(map(is_photo, cells)):
            return "images" if meaning != "prompt" or self.words(column) == 1 else meaning
        if meaning == "total" and "parts" not in by_name:  # of an invoice
            return None
        if meaning == "rule" and plain_name(column) == "system" and self.words(column) == 1:
            return None  # such as Windows
        if meaning and len(meaning) == 1 and not {"A", "B"} <= by_name:  # a lone letter
            return None
        return meaning

    def named(self, meaning: str | None, among: Iterable[str] | None = None) -> list[str]:
        """The columns with this meaning, the surest first. None is those with an unknown name."""
        names = self.cells if among is None else among
        found = (name for name in names if self._meanings[name] == meaning)
        return sorted(found, key=lambda name: (rank_of(name), plain_name(name) != meaning))

    def filled(self, columns: Iterable[str]) -> list[str]:
        return [name for name in columns if self.cells[name]]

    def texts(self, column: str) -> list[str]:
        return list(map(cell_text, self.cells[column]))

    def words(self, column: str) -> float:
        """In a typical cell."""
        texts = map(cell_text, self.cells[column][:_SAMPLE])
        return statistics.median([len(_WORD.findall(text[:2000])) for text in texts] or [0])

    def holds_questions(self, column: str) -> bool:
        texts = self.texts(column)
        return sum(text.endswith(("?", "？")) for text in texts) > len(texts) / 2

    def holds_figures(self, column: str) -> bool:
        texts = self.texts(column)[:_SAMPLE]
        return sum(bool(re.match(r"[-$€£]?\d", text)) for text in texts) > len(texts) / 2

    def is_always_inside(self, column: str, other: str) -> bool:
        return all(_inside(self.rows, column, other))

    def is_mostly_inside(self, column: str, other: str) -> bool:
        """As a `vendor` is in the `text` that it was taken from."""
        inside = list(_inside(self.rows[:_SAMPLE], column, other))
        return sum(inside) > len(inside) / 2

    def refusal(self, problem: str, cure: str) -> InputError:
        return InputError(f"{problem} Its columns are {listed(self.cells)}. {cure}")


def _inside(rows: list[Fields], column: str, other: str) -> Iterator[bool]:
    for row in rows:
        if cell := cell_text(row.get(column)):
            yield cell.casefold() in cell_text(row.get(other)).casefold()


def is_photo(value: Any) -> bool:
    return isinstance(value, str) and bool(_PHOTO.fullmatch(value))
