"""One sheet of an .xlsx workbook, with its cells as a clean CSV would have them.

A workbook is a zip of XML parts. Tags are matched without their namespace, which is all that
sets strict workbooks apart from ordinary ones, dates aside.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, iterparse

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import quoted
from local_llm_bench.suites.table.number_formats import BUILT_IN, cell_text, iso_text

MOST_UNPACKED = 100_000_000  # bytes, in the parts that are read
MOST_CELLS = 5_000_000  # the empty ones between others count

_SAVE_AS = "Open it and save it as .xlsx or CSV."
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # how an .xls file starts, and any with a password
_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")  # _x000D_ is a carriage return
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, NotImplementedError)
_BAD_VALUE = (LookupError, ValueError, ArithmeticError)


class Workbook(NamedTuple):
    sheet: str  # the one that was read
    sheets: list[str]  # every visible one
    rows: list[tuple[int, list[str]]]  # numbered as a spreadsheet shows them; none is empty


@dataclass
class _Sheet:
    name: str
    cells: dict[int, dict[int, str]] = field(default_factory=dict)  # by row, then column from 0
    formulas: dict[str, str | None] = field(default_factory=dict)  # saved values, by address
    errors: list[str] = field(default_factory=list)  # such as "B2 (#DIV/0!)"
    hidden_rows: int = 0

    def likeness_to_a_table(self) -> int:
        """2 for rows and columns, 1 for a list in one column, 0 for a title alone."""
        wide_rows = sum(len(row) > 1 for row in self.cells.values())
        return 2 if wide_rows > 1 else int(len(self.cells) > 1)


def read_workbook(data: bytes, sheet: str | None, warnings: list[str]) -> Workbook:
    """The named sheet, or else the first visible one that holds a table."""
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("the workbook has a password. Save a copy without one.")
        raise InputError(f"it is an old .xls workbook, which cannot be read. {_SAVE_AS}")
    try:
        book = _Book(zipfile.ZipFile(io.BytesIO(data)))
        found = book.first_table() if sheet is None else book.sheet(book.name_like(sheet))
    except (*_DAMAGE, *_BAD_VALUE):
        raise InputError(f"it is damaged, or is not an .xlsx workbook. {_SAVE_AS}") from None
    _require_saved_values(found, book.never_calculated)
    if not found.cells:
        raise InputError(f"the sheet {quoted(found.name)} is empty.")
    if sheet is None and (others := [name for name in book.visible if name != found.name]):
        warnings.append(
            f"Only the sheet {quoted(found.name)} was read, not {_some(others)}. "
            "--sheet picks another."
        )
    if found.errors:
        warnings.append(f"Some cells hold an error in place of a value: {_some(found.errors)}.")
    if found.hidden_rows:
        warnings.append(f"Hidden or filtered rows are read too: {found.hidden_rows:,} of them.")
    return Workbook(found.name, book.visible, _rows(found))


class _Book:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in archive.filelist}
        self._unpacked = 0
        main = self._main_part()
        links = list(self._links(main))
        self._by_kind = {kind: path for _, kind, path in links}
        worksheets = {key: path for key, kind, path in links if kind == "worksheet"}
        self._paths: dict[str, str] = {}
        self.visible: list[str] = []
        self._from_1904 = self.never_calculated = False
        for tag, element in self._elements(main, "sheet", "workbookPr", "calcPr"):
            given = {_local(key): value for key, value in element.attrib.items()}
            self._from_1904 |= _is_on(given.get("date1904"))
            self.never_calculated |= _is_on(given.get("fullCalcOnLoad"))
            if tag == "sheet" and given["id"] in worksheets:  # a chart may have a sheet too
                self._paths[given["name"]] = worksheets[given["id"]]
                self.visible += [given["name"]] * (given.get("state", "visible") == "visible")

    def name_like(self, wanted: str) -> str:
        alike = (name for name in self._paths if name.strip().lower() == wanted.strip().lower())
        if name := wanted if wanted in self._paths else next(alike, None):
            return name
        raise InputError(f"it has no sheet {quoted(wanted)}, only {_some(self.visible, 20)}.")

    def first_table(self) -> _Sheet:
        seen = []
        for name in self.visible:
            seen.append(self.sheet(name))
            if seen[-1].likeness_to_a_table() == 2:
                break
        return max(seen, key=lambda sheet: (sheet.likeness_to_a_table(), len(sheet.cells)))

    def sheet(self, name: str) -> _Sheet:
        sheet, number = _Sheet(name), 0
        merged = []
        for tag, element in self._elements(self._paths[name], "row", "mergeCell"):
            if tag == "mergeCell":
                merged.append(element.attrib["ref"])
                continue
            number = int(element.get("r", number + 1))
            if cells := dict(self._cells(element, number, sheet)):
                sheet.cells[number] = cells
                sheet.hidden_rows += _is_on(element.get("hidden"))
        _fill_down(sheet, merged)
        return sheet

    def _cells(self, row: Element, number: int, sheet: _Sheet) -> Iterator[tuple[int, str]]:
        column = -1
        for cell in row.iterfind("{*}c"):
            address = cell.get("r")
            column = _place(address)[1] if address else column + 1
            address = address or f"row {number}"
            inside = {_local(child.tag): child for child in cell}
            stored = inside["v"].text if "v" in inside else None
            kind = cell.get("t", "n")
            if "f" in inside:  # one that gives "" saves an empty text
                sheet.formulas[address] = stored or ("" if kind == "str" else None)
            if kind == "e" and stored:
                sheet.errors.append(f"{address} ({stored})")
            if "is" in inside:
                text = _rich_text(inside["is"])
            else:
                text = self._value(kind, stored, cell, "f" in inside) if stored else ""
            if text := _tidy(text):
                yield column, text

    def _value(self, kind: str, stored: str, cell: Element, is_formula: bool) -> str:
        if kind == "s":
            return self._shared_strings[int(stored)]
        if kind == "b":
            return "TRUE" if _is_on(stored) else "FALSE"
        number_format = self._number_formats.get(int(cell.get("s", 0)), "")
        if kind == "d":
            return iso_text(stored, number_format)
        if kind != "n":
            return stored
        if "TRUE" in number_format:  # how LibreOffice shows a number as a boolean
            return "TRUE" if float(stored) else "FALSE"
        return cell_text(stored, number_format, self._from_1904, is_formula)

    @cached_property
    def _shared_strings(self) -> list[str]:
        return [
            _rich_text(item) for _, item in self._elements(self._by_kind["sharedStrings"], "si")
        ]

    @cached_property
    def _number_formats(self) -> dict[int, str]:
        """By the number of a cell's style."""
        if "styles" not in self._by_kind:
            return {}
        codes, used = dict(BUILT_IN), []
        for tag, group in self._elements(self._by_kind["styles"], "numFmts", "cellXfs"):
            numbers = [int(item.get("numFmtId", 0)) for item in group]
            if tag == "cellXfs":
                used = numbers
            else:
                codes.update(zip(numbers, (item.get("formatCode", "") for item in group)))
        return {style: codes.get(number, "") for style, number in enumerate(used)}

    def _main_part(self) -> str:
        if "content.xml" in self._parts:
            raise InputError(f"it is an OpenDocument (.ods) file, which cannot be read. {_SAVE_AS}")
        links = self._links("") if "_rels/.rels" in self._parts else ()
        main = next((path for _, kind, path in links if kind == "officeDocument"), "")
        if not main.endswith(".xml") or main.startswith(("word/", "ppt/")):
            raise InputError(f"it is a zip file, but not an .xlsx workbook. {_SAVE_AS}")
        return main

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and path of each part that this one refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        for _, link in self._elements(listing, "Relationship"):
            path = posixpath.normpath(posixpath.join(folder, unquote(link.attrib["Target"])))
            yield link.attrib["Id"], link.attrib["Type"].rpartition("/")[2], path.lstrip("/")

    def _elements(self, part: str, *tags: str) -> Iterator[tuple[str, Element]]:
        """Yield the elements with these tags.

        Each is cleared after use, so that a long sheet is never held whole.
        """
        info = self._parts[part.lower()]
        if info.flag_bits & 1:
            raise InputError("the file has a password. Save a copy without one.")
        self._unpacked += info.file_size
        if self._unpacked > MOST_UNPACKED:
            raise InputError(
                f"it unpacks to more than {MOST_UNPACKED // 10**6} MB. "
                "Copy the rows that you need into a new workbook."
            )
        with self._archive.open(info) as packed:
            xml = packed.read(info.file_size)  # no more than the stated size, which may be false
        # No spreadsheet writes one, and its entities could unpack past the limit.
        if b"<!DOCTYPE" in xml.replace(b"\0", b""):
            raise ValueError(part)
        for _, element in iterparse(io.BytesIO(xml)):
            if (tag := _local(element.tag)) in tags:
                yield tag, element
                element.clear()


def _fill_down(sheet: _Sheet, merged: list[str]) -> None:
    """A cell merged over several rows belongs to each. Across columns, it stays in the first."""
    numbers, filled = sorted(sheet.cells), 0
    for area in merged:
        (top, column), (bottom, _) = _place(area.split(":")[0]), _place(area.split(":")[-1])
        if text := sheet.cells.get(top, {}).get(column):
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                sheet.cells[number][column] = text
                filled += 1
        _require_room(sheet, filled)


def _rows(sheet: _Sheet) -> list[tuple[int, list[str]]]:
    columns = range(1 + max(map(max, sheet.cells.values())))
    _require_room(sheet, len(columns) * len(sheet.cells))
    by_number = sorted(sheet.cells.items())
    return [(number, [row.get(column, "") for column in columns]) for number, row in by_number]


def _require_room(sheet: _Sheet, cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"the sheet {quoted(sheet.name)} spans more than {MOST_CELLS:,} cells. "
            "Copy the rows and columns that you need into a new workbook."
        )


def _require_saved_values(sheet: _Sheet, never_calculated: bool) -> None:
    """A program that writes formulas without working them out leaves no value, or 0 in each."""
    missing = [address for address, value in sheet.formulas.items() if value is None]
    if never_calculated and set(sheet.formulas.values()) == {"0"}:
        missing = list(sheet.formulas)
    if missing:
        raise InputError(
            f"in the sheet {quoted(sheet.name)}, a formula has no saved value ({_some(missing)}). "
            "Open the workbook in Excel or LibreOffice, recalculate it and save it."
        )


def _rich_text(item: Element) -> str:
    """Its runs joined, without the reading aids that Japanese text carries."""
    texts = [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]
    return "".join(text.text or "" for text in texts)


def _tidy(text: str) -> str:
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()


def _place(address: str) -> tuple[int, int]:
    """B7 is row 7 and column 1."""
    (letters, row), column = _ADDRESS.findall(address.upper())[0], 0
    for letter in letters:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(row), column - 1


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _is_on(value: str | None) -> bool:
    return value in ("1", "true")


def _some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
