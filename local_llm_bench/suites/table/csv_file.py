"""CSV and TSV as spreadsheets and people save them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, located, quoted
from local_llm_bench.suites.table.columns import columns_by_meaning, meaning_of, missing_column
from local_llm_bench.suites.table.public_sets import header_for

_HEADER_WITHIN = 50  # rows
_SEPARATORS = ",;\t|"
_NEEDED = {"prompt", "expected"}
_TOTALS = {"total", "totals", "sum", "grand total"}

_Row = tuple[int, list[str]]  # numbered as a spreadsheet shows it


def read_table(text: str, warnings: list[str]) -> tuple[str, Iterator[tuple[int, Fields]]]:
    """The separator, and the rows under the header, each with its number."""
    text = _without_fence(text.replace("\xa0", " ")) + "\n"
    stated = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    if stated:
        text = text[text.index("\n") :]
    separator, (header_row, header) = _find_header(text, stated[1] if stated else _SEPARATORS)
    try:
        columns = columns_by_meaning(header)
    except InputError as error:
        raise located(f"row {header_row}", error) from None
    width = max(place for place, name in enumerate(header, 1) if name)
    names, used = header[:width], list(columns.values())
    rows = (
        (number, _named(number, cells, names, used, separator))
        for number, cells in _split(text, separator)
        if number > header_row and cells != header  # files joined end to end repeat it
    )
    return separator, _without_trimmings(rows, columns["prompt"], warnings)


def _without_trimmings(
    rows: Iterator[tuple[int, Fields]], prompt_column: str, warnings: list[str]
) -> Iterator[tuple[int, Fields]]:
    """Without a line drawn under the header, and a closing row of totals."""
    rows = dropwhile(lambda row: not "".join(row[1].values()).strip("-:="), rows)
    last = next(rows, None)
    if last is None:
        return
    for row in rows:
        yield last
        last = row
    if _is_totals(last[1], prompt_column):
        warnings.append(f"Row {last[0]} is left out: it holds totals.")
    else:
        yield last


def _without_fence(text: str) -> str:
    """A table copied out of a chat comes inside a code fence."""
    if not text.startswith("```") or not text.rstrip().endswith("\n```"):
        return text
    return text[text.index("\n") : text.rindex("```")]


def _split(text: str, separator: str) -> Iterator[_Row]:
    """The rows that hold something.

    The csv module would drop the quotes of `"To be" is from which play?`, refuse a long cell,
    and let an unclosed quote swallow the rows below it.
    """
    ends = re.escape(separator) + "\n"
    cell = re.compile(f'(?: *"([^"]*(?:""[^"]*)*)" *|([^{ends}]*))([{ends}])')
    number = start = 0
    while start < len(text):
        number += 1
        end = text.index("\n", start)
        if '"' in (line := text[start:end]):
            cells, start = _cells_with_quotes(cell.finditer(text, start))
        else:
            cells, start = [*map(str.strip, line.split(separator))], end + 1
        if any(cells):
            yield number, cells


def _cells_with_quotes(matches: Iterator[re.Match[str]]) -> tuple[list[str], int]:
    """One row, which may span lines, and where the next begins."""
    cells = []
    for match in matches:
        in_quotes, bare, end = match.groups()
        cell = (in_quotes.replace('""', '"') if bare is None else bare).strip()
        unclosed = bare and cell.startswith('"') and cell.count('"') % 2
        cells.append(_Unclosed(cell) if unclosed else cell)
        if end == "\n":
            break
    return cells, match.end()


class _Unclosed(str):
    """A cell whose opening quote never closes; a fault only once the separator is certain."""


def _find_header(text: str, separators: str) -> tuple[str, _Row]:
    tops = {mark: list(islice(_split(text, mark), _HEADER_WITHIN)) for mark in separators}
    nearest: tuple[int, list[str], set[str]] | None = None
    for separator, rows in tops.items():
        for number, cells in rows:
            lacks = _NEEDED.difference(map(meaning_of, cells))
            if not lacks:
                return separator, (number, cells)
            if len(lacks) == 1 and (nearest is None or len(cells) > len(nearest[1])):
                nearest = number, cells, lacks
    for separator, rows in tops.items():
        if header := header_for([cells for _, cells in rows]):
            return separator, (0, header)
    if nearest:
        raise located(f"row {nearest[0]}", missing_column(min(nearest[2]), nearest[1]))
    raise InputError(
        f"there is no header in the first {_HEADER_WITHIN} rows. Above the questions, add a row "
        "that names the columns prompt and expected."
    )


def _named(
    number: int, cells: list[str], names: list[str], used: list[str], separator: str
) -> Fields:
    width = len(names)
    if _Unclosed in map(type, cells):
        raise InputError(
            f'row {number}: a cell opens a quote (") and does not close it. '
            'Inside quotes, write a quote twice ("").'
        )
    if any(cells[width:]):
        raise InputError(
            f"row {number}: it has more cells than the header's {width}. "
            f"Put quotes around a cell that holds {quoted(separator)}."
        )
    row = dict(zip(names, cells))
    return row if len(cells) >= width else row | {name: "" for name in used if name not in row}


def _is_totals(row: Fields, prompt_column: str) -> bool:
    label = row[prompt_column] or next(iter(row.values()))
    return label.lower().rstrip(":") in _TOTALS
