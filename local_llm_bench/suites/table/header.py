"""Finding a table's header, or doing without one, and naming each row's cells by it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import dropwhile
from typing import NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table.columns import Rank, meaning_of, rank_of
from local_llm_bench.suites.table.sheet import is_photo

HEADER_WITHIN = 50  # rows
_SURE_QUESTIONS = {Rank.PROMPT, Rank.QUESTION, Rank.INPUT}
_SURE_ANSWERS = {Rank.EXPECTED, Rank.ANSWER}
_TOTALS = {"total", "totals", "sum", "grand total"}
_NAME = re.compile(r"[^\W\d][\w.()/#-]*(?: [\w.()/#-]+){0,2}(?<!\.):?|__\w+|#|")

Row = tuple[int, list[str]]  # numbered as a spreadsheet shows it


class Certainty(IntEnum):
    """How certain it is that a row is the header. The most certain one decides the separator."""

    ONE_COLUMN = 0
    NO_HEADER = 1
    LOOKS_LIKE_NAMES = 2  # english,french
    KNOWN_NAME = 3  # tweet,stance
    KNOWN_PAIR = 4  # text,label
    LETTERED = 5  # no header, but a question, four options and a letter, as in MMLU's files
    QUESTION_AND_ANSWER = 6


class Header(NamedTuple):
    certainty: Certainty
    row: int  # 0 when the table has none, and the names are ours
    names: list[str]


def find_header(top: list[Row], wanted: Collection[str] = ()) -> Header:
    """`top` is the table's first rows, and `wanted` the plain names that the user has used."""
    usual = Counter(len(cells) for _, cells in top).most_common(1)[0][0]
    for number, cells in top:
        named = wanted and set(wanted) <= set(map(plain_name, cells)) and len(cells) >= usual
        ranks = set(map(rank_of, cells))
        if named or (ranks & _SURE_QUESTIONS and ranks & _SURE_ANSWERS):
            return Header(Certainty.QUESTION_AND_ANSWER, number, cells)
    first = top[0][1]
    if len(first) >= 6 and first[5] in ("A", "B", "C", "D") and not _is_known_pair(first):
        return Header(Certainty.LETTERED, 0, ["prompt", "A", "B", "C", "D", "expected"])
    for number, cells in top:
        if _is_known_pair(cells):
            return Header(Certainty.KNOWN_PAIR, number, cells)
    photos = [is_photo(cells[0]) for _, cells in top]
    heads_photos = photos[1:] and all(photos[1:]) and not photos[0] and _NAME.fullmatch(first[0])
    if len(first) == 1 and (heads_photos or meaning_of(first[0]) in ("prompt", "context")):
        return Header(Certainty.LOOKS_LIKE_NAMES, top[0][0], first)
    # A title has fewer cells than the table under it, or only one that is filled.
    wide = [row for row in top if len(row[1]) >= usual]
    number, cells = next((row for row in wide if sum(map(bool, row[1])) > 1), wide[0])
    known = sum(len(meaning_of(cell) or "") > 1 for cell in cells)
    if usual > 1 and (known > 1 or _look_like_names(cells, (r for n, r in top if n > number))):
        return Header(Certainty.KNOWN_NAME if known else Certainty.LOOKS_LIKE_NAMES, number, cells)
    certainty = Certainty.NO_HEADER if usual > 1 else Certainty.ONE_COLUMN
    return Header(certainty, 0, _guessed_names([cells for _, cells in top], usual))


def _is_known_pair(cells: list[str]) -> bool:
    meanings = set(map(meaning_of, cells))
    return "expected" in meanings and not meanings.isdisjoint({"prompt", "context", "images"})


def _look_like_names(cells: list[str], below: Iterable[list[str]]) -> bool:
    """`ham,Call me` is no header if `ham` comes again under it."""
    recurs = any(name and name == cell for row in below for name, cell in zip(cells, row))
    return not recurs and all(map(_NAME.fullmatch, cells))


def _distinct(header: Header, width: int) -> list[str]:
    """A second `notes` becomes `notes 2`. With a second `answer`, we can't tell which is meant."""
    seen: Counter[str] = Counter()
    names = []
    for name in header.names[:width]:
        seen[name] += bool(name)
        is_spare = meaning_of(name) in (None, "note", "context") or rank_of(name) > Rank.ANSWER
        if seen[name] > 1 and not is_spare:
            raise InputError(
                f"row {header.row}: two columns are called {quoted(name)}. Rename one."
            )
        names.append(f"{name} {seen[name]}" if seen[name] > 1 else name)
    return names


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
    rows: Iterable[Row], header: Header, separator: str | None, warnings: list[str]
) -> Iterator[tuple[int, Fields]]:
    """The rows under the header, without a line drawn under it or a closing row of totals."""
    width = max(place for place, name in enumerate(header.names, 1) if name)
    names = _distinct(header, width)
    if not header.row:
        read_as = (
            f"its columns are read as {', '.join(names)}" if width > 1 else "each line is a prompt"
        )
        warnings.append(f"It has no header, so {read_as}.")
    # Files that were joined end to end repeat the header.
    heading = header.names[:width]
    body = (row for row in rows if row[0] > header.row and row[1][:width] != heading)
    last = None
    for number, cells in dropwhile(lambda row: not "".join(row[1]).strip("-:="), body):
        if any(cells[width:]):
            quote = f"Put quotes around a cell that holds {quoted(separator)}."
            cure = quote if separator else "Give every column a name."
            raise InputError(f"row {number}: it has more cells than the header's {width}. {cure}")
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
