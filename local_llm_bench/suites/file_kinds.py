"""Telling a file's format, and splitting it into the suite's own keys and its entries."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeVar

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.strict_json import json_values
from local_llm_bench.base.text_encoding import decode_text, unpack
from local_llm_bench.suites.generators import GENERATORS, generate
from local_llm_bench.suites.keys import (
    Fields,
    count_of,
    known_fields,
    quoted,
    text_of,
    with_plain_names,
)
from local_llm_bench.suites.table.columns import meaning_of
from local_llm_bench.suites.table.csv_file import read_table
from local_llm_bench.suites.table.header import HEADER_WITHIN, find_header, named_rows
from local_llm_bench.suites.table.shapes import is_chat
from local_llm_bench.suites.table.task import SheetChoices
from local_llm_bench.suites.table.xlsx import read_workbook

VERSION = 1
MAX_CASES = 200_000

_Case = TypeVar("_Case")
_SUITE_KEYS = frozenset(
    {"version", "name", "about", "mode", "author", "rule", "max_tokens", "cases", "generator"}
) | {"include"}
_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".tab")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Document:
    head: Fields
    unit: str  # what the entries' numbers count: case, line or row
    entries: list[tuple[int, Any]]
    separator: str = ","
    sheet: str | None = None  # of a workbook
    sheets: list[str] = field(default_factory=list)


def unpacked_name(filename: str) -> PurePath:
    name = PurePath(filename)
    return PurePath(name.stem) if name.suffix.lower() == ".gz" else name


def up_to_the_limit(cases: Iterable[_Case]) -> list[_Case]:
    """Stops at the first one too many, since a file may hold millions."""
    taken = list(islice(cases, MAX_CASES + 1))
    if len(taken) > MAX_CASES:
        raise InputError(f"it has more than {MAX_CASES:,} cases. Split it into smaller files.")
    return taken


def read_document(
    data: bytes, filename: str, warnings: list[str], seed: int, choices: SheetChoices
) -> Document:
    suffix = unpacked_name(filename).suffix.lower()
    data = unpack(data)
    if suffix in _WORKBOOKS or data.startswith(_WORKBOOK_STARTS):
        return _from_workbook(data, warnings, choices)
    if suffix not in (*_JSON, *_TABLES, ".txt", ""):
        raise InputError(
            "a suite is a .json, .jsonl, .csv, .tsv, .txt or .xlsx file. Save it as one of those."
        )
    if choices.sheet:
        raise InputError("it is not a workbook, so it has no sheets. Leave --sheet out.")
    text = decode_text(data, warnings)
    if not text.strip():
        raise InputError("the file is empty.")
    if suffix in _JSON or (suffix not in _TABLES and re.match(r"\s*[\[{]", text)):
        return _from_json(up_to_the_limit(json_values(text)), seed)
    separator, rows = read_table(text, warnings, choices.names(), suffix not in _TABLES)
    return Document({}, "row", up_to_the_limit(rows), separator)


def _from_workbook(data: bytes, warnings: list[str], choices: SheetChoices) -> Document:
    book = read_workbook(data, choices.sheet or None, warnings)
    # Saved as CSV, every row would be as wide as the widest.
    top = book.rows[:HEADER_WITHIN]
    width = max(len(cells) for _, cells in top)
    top = [(number, cells + [""] * (width - len(cells))) for number, cells in top]
    header = find_header(top, choices.names())
    rows = named_rows(top + book.rows[HEADER_WITHIN:], header, None, warnings)
    return Document({}, "row", up_to_the_limit(rows), sheet=book.sheet, sheets=book.sheets)


def _from_json(values: list[tuple[int, Any]], seed: int) -> Document:
    if len(values) != 1:
        return Document({}, "line", values)
    value = values[0][1]
    if isinstance(value, list):
        return Document({}, "case", up_to_the_limit(enumerate(value, 1)))
    head = with_plain_names(value, "a suite")
    if head.keys().isdisjoint({"cases", "generator", "include"}):
        if any(_is_question(*item) for item in head.items()):
            return Document({}, "line", values)
        if len(lists := list(filter(_is_list_of_rows, head.values()))) == 1:
            return Document({}, "case", up_to_the_limit(enumerate(lists[0], 1)))
    if (count_of(head, "version") or VERSION) > VERSION:
        raise InputError(
            f"it is a version {head['version']} suite, and this Local LLM Bench reads up to "
            f"version {VERSION}. Update Local LLM Bench."
        )
    cases = known_fields(head, _SUITE_KEYS, "a suite").get("cases", [])
    if "generator" in head:
        cases = _generated(head, seed)
    if not isinstance(cases, list):
        raise InputError(f"cases should be a list, not {quoted(cases)}.")
    return Document(head, "case", up_to_the_limit(enumerate(cases, 1)))


def _generated(head: Fields, seed: int) -> list[Fields]:
    if "cases" in head:
        raise InputError("it has both cases and a generator. Keep one.")
    name = text_of(head, "generator")
    if name not in GENERATORS:
        hint = did_you_mean(name[:100], GENERATORS) or f" Use one of: {', '.join(GENERATORS)}."
        raise InputError(f"there is no generator {quoted(name)}.{hint}")
    return generate(name, seed)


def _is_question(key: str, value: Any) -> bool:
    return is_chat(value) or (isinstance(value, str) and meaning_of(key) in ("prompt", "context"))


def _is_list_of_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)
