"""From a sheet's rows to the keys of cases."""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.records.case import Expect
from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table import assertions
from local_llm_bench.suites.table.answer_columns import OWN_CHECKS
from local_llm_bench.suites.table.columns import OPTIONS, Rank, meaning_of, rank_of
from local_llm_bench.suites.table.expected_values import ValueColumn
from local_llm_bench.suites.table.fields import FieldColumn, as_object
from local_llm_bench.suites.table.infer_check import plain_text
from local_llm_bench.suites.table.options import ALL_LETTERS, ONE_LETTER, OptionColumns
from local_llm_bench.suites.table.shapes import as_list, flattened
from local_llm_bench.suites.table.sheet import Sheet
from local_llm_bench.suites.table.task import SheetChoices, learn_task
from local_llm_bench.suites.table.template import cell_text

_LIST_KEYS = frozenset({"tags", "attach", "images"})
_LIST_MARK = re.compile("[,;|]")


def as_row(entry: Any) -> Fields | None:
    """An entry's plain columns. None for a case that is written out, with its own checks."""
    if isinstance(entry, str):
        return {"prompt": entry}
    if not isinstance(entry, dict) or _is_written_out(tuple(entry)):
        return None
    row = flattened(entry)
    row.pop("", None)  # an index that a table library wrote
    return row


@functools.lru_cache(maxsize=256)
def _is_written_out(names: tuple[str, ...]) -> bool:
    plain = set(map(plain_name, names))
    has_answer = any(rank_of(name) in (Rank.EXPECTED, Rank.ANSWER) for name in names)
    is_case = plain <= CASE_KEYS or ("prompt" in plain and not has_answer)
    return is_case and not plain.isdisjoint(OWN_CHECKS)


class RowReader:
    """Reads the rows of one file, and gathers what its owner should know about the reading."""

    def __init__(self, rows: list[Fields], separator: str, choices: SheetChoices) -> None:
        _merge_synonyms(rows)
        sheet = Sheet(rows)
        self.task = task = learn_task(sheet, choices)
        self._options = OptionColumns(task)
        if task.has_options:
            self._options.learn(list(self._with_readable_options(rows)))
        self._values = ValueColumn(
            sheet.cells[task.expected[0]] if task.expected else [], separator
        )
        cells = [self._field_cells(row) for row in rows] if task.fields else []
        self._fields = {
            name: FieldColumn(name, [each.get(name) for each in cells], separator)
            for name in task.fields
        }
        self._labels = task.label_names
        self._keys = {key: name for key, name in task.keys.items() if key in CASE_KEYS}
        self._has_options, self._shows_options = task.has_options, task.shows_options
        self._has_assertions = any(map(assertions.COLUMN.fullmatch, task.expected[:1]))

    def _with_readable_options(self, rows: list[Fields]) -> Iterator[tuple[Fields, dict[str, str]]]:
        for row in rows:
            with contextlib.suppress(InputError):  # `as_case` names the row
                yield row, self._options.of(row)

    def as_case(self, row: Fields) -> tuple[Fields, Fields]:
        """The case's keys, and the variables that a template or the user's check can use."""
        task = self.task
        keys = {
            key: row[name] for key, name in self._keys.items() if row.get(name) not in ("", None)
        }
        for key in _LIST_KEYS.intersection(keys):
            if isinstance(keys[key], (str, int)):
                keys[key] = list(_items(str(keys[key]), key))
        if task.template.is_empty_for(row):
            raise InputError("the prompt is missing or empty.")
        options = self._options.of(row) if self._has_options else {}
        if options:
            row = row | dict.fromkeys(
                (task.keys.get(OPTIONS, OPTIONS), OPTIONS), self._list(options)
            )
        keys["prompt"] = prompt = task.template.fill(row)
        if task.expected:
            if "expect" in keys:
                raise InputError("it has both an expect and an expected value. Keep one.")
            keys["expect"], reference = self._expect(row, prompt, options)
            keys.setdefault("reference", reference)
        return keys, row

    def warnings(self) -> list[str]:
        of_fields = [text for column in self._fields.values() for text in column.warnings()]
        return [*self.task.warnings, *self._options.warnings, *self._values.warnings(), *of_fields]

    def _list(self, options: dict[str, str]) -> str:
        lines = [f"{letter}. {text}" for letter, text in self._options.lettered(options).items()]
        return "\n".join([*lines, ALL_LETTERS if self._options.asks_several else ONE_LETTER])

    def _field_cells(self, row: Fields) -> Fields:
        columns = self.task.expected
        return (
            {name: row.get(name) for name in columns}
            if columns[1:]
            else as_object(row.get(columns[0]))
        )

    def _expect(self, row: Fields, prompt: str, options: dict[str, str]) -> tuple[Expect, Any]:
        """The checks, and an answer that passes them."""
        task, value = self.task, row.get(self.task.expected[0])
        if self._fields and (cells := self._field_cells(row)):
            wanted = dict(self._fields[name].expected(cell) for name, cell in cells.items())
            said = {
                name: cell_text(as_list(cell)).replace("\n\n", "; ") for name, cell in cells.items()
            }
            lines = [f"{name}: {text}" for name, text in said.items()]
            return {"fields": wanted}, "\n".join(lines)
        if task.labels and (label := task.labels.get(cell_text(value))):
            return {"label": {"right": label, "labels": self._labels}}, label
        if self._has_assertions:
            cells = {
                name: cell_text(row[name]) for name in row if assertions.COLUMN.fullmatch(name)
            }
            checks = [
                assertions.asserted(cell) or self._values.check(cell, prompt)[0]
                for cell in cells.values()
                if cell
            ]
            if checks:
                return {"all": checks} if checks[1:] else checks[0], None
        if name := row.get(task.keys.get("check", "")):
            return self._values.named(plain_name(str(name)), value, prompt)
        if options:
            return self._choice(self._options.meant(value, options), prompt, options)
        return self._values.check(value, prompt, row.get(task.keys.get("aliases", "")))

    def _choice(self, value: Any, prompt: str, options: dict[str, str]) -> tuple[Expect, Any]:
        lettered = self._options.lettered(options)
        picked = value if isinstance(value, list) else [value]
        are_letters = bool(picked) and all(str(item) in lettered for item in picked)
        if are_letters and not self._shows_options:  # a letter means nothing to the model
            checks = [self._values.check(lettered[letter], prompt) for letter in picked]
            return ({"all": [check for check, _ in checks]}, None) if checks[1:] else checks[0]
        if are_letters and self._options.asks_several:
            return {"choices": picked}, ", ".join(picked)
        if are_letters and len(picked) == 1:
            return {"choice": picked[0]}, picked[0]
        expect, reference = self._values.check(value, f"\n{self._list(options)}")
        if "choice" not in expect and not isinstance(value, dict):
            raise InputError(f"{quoted(value)} is not one of the options. Give its letter.")
        return expect, reference


def _merge_synonyms(rows: list[Fields]) -> None:
    """Files that were joined may call one column `question` here and `prompt` there."""
    shapes = dict.fromkeys(map(tuple, rows))
    names = dict.fromkeys(name for shape in shapes for name in shape) if len(shapes) > 1 else {}
    for meaning in set(map(meaning_of, names)) - {None, "context", "note"}:
        first, *others = same = [name for name in names if meaning_of(name) == meaning]
        if others and all(sum(name in shape for name in same) < 2 for shape in shapes):
            for row, name in itertools.product(rows, others):
                if name in row:
                    row[first] = row.pop(name)


@functools.lru_cache(maxsize=256)
def _items(cell: str, key: str) -> tuple[str, ...]:
    items = filter(None, map(str.strip, _LIST_MARK.split(cell)))
    return tuple(plain_text(item).lower().rstrip(".") if key == "tags" else item for item in items)
