"""CSV and TSV as spreadsheets and people save them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import islice

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields
from local_llm_bench.suites.table.header import (
    HEADER_WITHIN,
    Certainty,
    Row,
    find_header,
    named_rows,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"  # in a table of one column, a comma is only a comma
_QUOTED = re.compile(r'"[^"]*"')
# A comma in a sentence, "Peru, which", or in a number, "is 1,000 a"
_IN_A_CELL = re.compile(r"\w, +[^\W\d]|[^\W\d] \d{1,3},\d{3}[ ?]")


def read_table(
    text: str, warnings: list[str], wanted: Collection[str] = (), is_plain_text: bool = False
) -> tuple[str, Iterator[tuple[int, Fields]]]:
    """The separator, and the rows under the header, each with its number."""
    text = _without_fence(text.replace("\xa0", " ")) + "\n"
    stated = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    if stated:
        text = text[text.index("\n") :]
    marks = stated[1] if stated else _SEPARATORS
    tops = {mark: list(islice(_split(text, mark), HEADER_WITHIN)) for mark in marks}
    headers = {mark: find_header(top, wanted) for mark, top in tops.items() if top}
    if not headers:
        return ",", iter(())
    # With no header to go by, tabs are surer than commas, which sentences have too.
    unsure = max(header.certainty for header in headers.values()) < Certainty.KNOWN_PAIR
    separator = max(headers, key=lambda mark: (headers[mark].certainty, unsure and mark == "\t"))
    header = headers[separator]
    if is_plain_text and header.certainty < Certainty.KNOWN_NAME and separator != "\t":
        header = find_header(list(islice(_split(text, _NO_SEPARATOR), HEADER_WITHIN)), wanted)
    if len(header.names) == 1:
        return ",", named_rows(_lines(text, is_plain_text), header, ",", warnings)
    if separator == ",":
        warnings += _stray_commas(text, header.row)
    return separator, named_rows(_closed(_split(text, separator)), header, separator, warnings)


def _lines(text: str, is_plain_text: bool) -> Iterator[Row]:
    if not is_plain_text:
        return _closed(_split(text, _NO_SEPARATOR))
    return ((n, [line.strip()]) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _closed(rows: Iterator[Row]) -> Iterator[Row]:
    for number, cells in rows:
        if _Unclosed in map(type, cells):
            raise InputError(
                f'row {number}: a cell opens a quote (") and does not close it. '
                'Inside quotes, write a quote twice ("").'
            )
        yield number, cells


def _stray_commas(text: str, header_row: int) -> list[str]:
    """Warn of commas that seem to be inside a cell. If the header has ", " too, we can't tell."""
    lines = _QUOTED.sub('""', text).split("\n")
    if header_row and ", " in "".join(lines[header_row - 1 : header_row]):
        return []
    questions = enumerate((line.partition("?,")[0] for line in lines), 1)
    split = [n for n, text in questions if n > header_row and _IN_A_CELL.search(text)]
    more = f" (and {len(split) - 1} more)" if len(split) > 1 else ""
    advice = "may be split at a comma that belongs in a cell. Put quotes around that cell."
    return [f"Row {split[0]}{more} {advice}"] if split else []


def _without_fence(text: str) -> str:
    """A table copied out of a chat comes inside a code fence."""
    if not text.startswith("```") or not text.rstrip().endswith("\n```"):
        return text
    return text[text.index("\n") : text.rindex("```")]


def _split(text: str, separator: str) -> Iterator[Row]:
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
