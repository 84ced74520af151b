"""Finding a table's header, or doing without one, and naming each row's cells by it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table.columns import meaning_of

HEADER_WITHIN = 50  # rows
_TOTALS = {"total", "totals", "sum", "grand total"}
_NAME = re.compile(r"[^\W\d][\w.()/#-]*(?: [\w.()/#-]+){0,2}(?<!\.):?|__\w+|#|")

Row = tuple[int, list[str]]  # numbered as a spreadsheet shows it


class Header(NamedTuple):
    certainty: int  # for choosing between separators
    row: int  # 0 when the table has none, and the names are ours
    names: list[str]


def find_header(top: list[Row], wanted: Collection[str] = ()) -> Header:
    """`top` is the table's first rows, and `wanted` the plain names that the user has used."""
    usual = Counter(len(cells) for _, cells in top).most_common(1)[0][0]
    for number, cells in top:
        meanings = set(map(meaning_of, cells))
        named = wanted and set(wanted) <= set(map(plain_name, cells)) and len(cells) >= usual
        if named or ("expected" in meanings and meanings & {"prompt", "context", "images"}):
            return Header(4, number, cells)
    first = top[0][1]
    if len(first) >= 6 and first[5] in ("A", "B", "C", "D"):  # as MMLU's files are
        return Header(3, 0, ["prompt", "A", "B", "C", "D", "expected"])
    if len(first) == 1 and meaning_of(first[0]) in ("prompt", "context"):
        return Header(2, top[0][0], first)
    # A title has fewer cells than the table under it.
    number, cells = next(row for row in top if len(row[1]) >= usual)
    below = [row for place, row in top if place > number]
    recurs = any(
        cell == row[n] for row in below for n, cell in enumerate(cells[: len(row)]) if cell
    )
    if usual > 1 and all(map(_NAME.fullmatch, cells)) and not recurs:
        return Header(3 if any(map(meaning_of, cells)) else 2, number, cells)
    return Header(int(usual > 1), 0, _guessed_names([cells for _, cells in top], usual))


def _guessed_names(rows: list[list[str]], width: int) -> list[str]:
    if width != 2:
        return ["prompt"] if width == 1 else [f"column{n}" for n in range(1, width + 1)]
    first, second = zip(*(row for row in rows if len(row) == 2))
    if len(set(first)) <= len(first) / 2 < len(set(second)):
        return ["label", "text"]
    asks = any("?" in cell or ":" in cell for cell in first)
    return (
        ["prompt", "expected"] if asks or len(set(second)) > len(second) / 2 else ["text", "label"]
    )


def named_rows(
    rows: Iterable[Row], header: Header, separator: str, warnings: list[str]
) -> Iterator[tuple[int, Fields]]:
    """The rows under the header, without a line drawn under it or a closing row of totals."""
    width = max(place for place, name in enumerate(header.names, 1) if name)
    names = header.names[:width]
    if twice := [name for name, count in Counter(names).items() if count > 1 and meaning_of(name)]:
        raise InputError(
            f"row {header.row}: two columns are called {quoted(twice[0])}. Rename one."
        )
    if not header.row:
        read_as = (
            f"its columns are read as {', '.join(names)}" if width > 1 else "each line is a prompt"
        )
        warnings.append(f"It has no header, so {read_as}.")
    # Files that were joined end to end repeat the header.
    body = (row for row in rows if row[0] > header.row and row[1] != header.names)
    last = None
    for number, cells in dropwhile(lambda row: not "".join(row[1]).strip("-:="), body):
        if any(cells[width:]):
            raise InputError(
                f"row {number}: it has more cells than the header's {width}. "
                f"Put quotes around a cell that holds {quoted(separator)}."
            )
        if last:
            yield last
        # The first row has every column, so that one with no cells at all is still known.
        last = number, dict(zip(names, cells if last else cells + [""] * width))
    if last and _is_totals(last[1]):
        warnings.append(f"Row {last[0]} is left out: it holds totals.")
    elif last:
        yield last


def _is_totals(row: Fields) -> bool:
    asked = (cell for name, cell in row.items() if cell and meaning_of(name) == "prompt")
    return next(asked, next(iter(row.values()))).lower().rstrip(":") in _TOTALS
