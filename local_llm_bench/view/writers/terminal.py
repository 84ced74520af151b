"""View nodes as text for a terminal or a pipe."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from itertools import chain, groupby, zip_longest
from typing import IO

from local_llm_bench.base.nodes import Node
from local_llm_bench.view.writers.outline import (
    Block,
    Cell,
    Code,
    Items,
    Paragraph,
    Quote,
    Span,
    Table,
    outline,
    plain,
)

__all__ = ["paint", "plain", "to_text", "wants_colour"]

_Line = list[Span]

_ANSI = {"bold": 1, "muted": 2, "italic": 3, "good": 32, "bad": 31, "warn": 33}
# Red and green come last, as they also mean wrong and right.
_ANSI.update({str(seat): code for seat, code in enumerate((94, 35, 36, 93, 95, 96, 92, 91))})
_GAP = "  "
_NEVER_SPLIT = 12
_RULE_WIDTH = 40


def wants_colour(stream: IO[str]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, colour: bool) -> str:
    """Text in a style: "bold", "muted", "good", "bad", "warn", or a seat's colour, "0" to "7"."""
    code = _ANSI[style]
    return f"\x1b[{code}m{text}\x1b[0m" if colour and text else text


def to_text(nodes: list[Node], width: int | None, colour: bool) -> str:
    """The nodes wrapped to `width` columns (None: never wrapped), without a final newline."""
    return "\n".join(_painted(line, colour) for line in _blocks(outline(nodes), width))


def _painted(line: _Line, colour: bool) -> str:
    parts = []
    for styles, group in groupby(line, lambda span: span.styles):
        text = "".join(span.text for span in group)
        for style in reversed(styles):
            if style in _ANSI:
                text = paint(text, style, colour)
        parts.append(text)
    return "".join(parts).rstrip(" ")


def _char_width(char: str) -> int:
    if char == "\ufe0f":  # turns the narrow symbol before it into a wide emoji
        return 1
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def _text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_char_width, text))


def _width(line: _Line) -> int:
    return sum(_text_width(span.text) for span in line)


def _strike(spans: list[Span]) -> list[Span]:
    """Many terminals can't strike text out, and a withdrawn answer must not read as given."""
    marked: list[Span] = []
    for struck, group in groupby(spans, lambda span: "struck" in span.styles):
        marks = [Span("~~")] if struck else []
        marked += [*marks, *group, *marks]
    return marked


def _words(spans: list[Span]) -> list[_Line]:
    """Split into newlines, runs of spaces and words; a word may change style part way."""
    pieces = [
        Span(piece, styles)
        for text, styles in _strike(spans)
        for piece in re.findall(r"\n| +|[^ \n]+", text.expandtabs(4))
    ]
    words: list[_Line] = []
    for in_word, group in groupby(pieces, lambda piece: piece.text[0] not in " \n"):
        run = list(group)
        words += [run] if in_word else [[piece] for piece in run]
    return words


def _wrap(spans: list[Span], width: int | None) -> list[_Line]:
    lines: list[_Line] = [[]]
    spaces: _Line = []
    used = 0
    for word in _words(spans):
        if word[0].text == "\n":
            lines.append([])
            spaces, used = [], 0
        elif word[0].text[0] == " ":
            spaces += word
        else:
            too_long = width is not None and _width(word) > width
            parts = [[Span(c, s)] for text, s in word for c in text] if too_long else [word]
            for part in parts:
                needed = _width(spaces + part)
                if width is not None and needed and used + needed > width:
                    lines += [[]] if lines[-1] else []
                    spaces, used, needed = [], 0, _width(part)
                lines[-1] += spaces + part
                spaces, used = [], used + needed
    return lines


def _blocks(blocks: list[Block], width: int | None, in_item: bool = False) -> list[_Line]:
    lines: list[_Line] = []
    for block in blocks:
        if lines and not (in_item and isinstance(block, Items)):
            lines.append([])
        lines += _block(block, width)
    return lines


def _block(block: Block, width: int | None) -> list[_Line]:
    if isinstance(block, Paragraph):
        bold = ("bold",) if block.heading else ()
        return _wrap([Span(text, (*bold, *styles)) for text, styles in block.spans], width)
    if isinstance(block, Code):
        return [[Span(_GAP), *line] for line in _wrap([Span(block.text)], _less(width, len(_GAP)))]
    if isinstance(block, Quote):
        return [[Span("│ ", ("muted",)), *line] for line in _blocks(block.blocks, _less(width, 2))]
    if isinstance(block, Items):
        return _list(block, width)
    if isinstance(block, Table):
        return _table(block, width)
    return [[Span("─" * min(width or _RULE_WIDTH, _RULE_WIDTH), ("muted",))]]


def _less(width: int | None, columns: int) -> int | None:
    return None if width is None else max(width - columns, 1)


def _list(block: Items, width: int | None) -> list[_Line]:
    lines = []
    for number, blocks in block.items:
        mark = "• " if number is None else f"{number}. "
        first, *rest = _blocks(blocks, _less(width, len(mark)), in_item=True) or [[]]
        lines += [[Span(mark), *first], *([Span(" " * len(mark)), *line] for line in rest)]
    return lines


def _table(table: Table, width: int | None) -> list[_Line]:
    widths = _column_widths(table, width)
    if widths is None:
        return _records(table, width)
    lines: list[_Line] = []
    for index, row in enumerate(table.rows):
        rooms = [_room(cell, widths) for cell in row]
        for parts in zip_longest(*(_wrap(cell.spans, room) for cell, room in zip(row, rooms))):
            line: _Line = []
            for cell, part, room in zip(row, parts, rooms):
                spare = room - _width(part or [])
                alignment = table.alignments[cell.columns.start] if len(cell.columns) == 1 else ""
                left = {"center": spare // 2, "right": spare}.get(alignment, 0)
                line += [Span(" " * left), *(part or []), Span(" " * (spare - left) + _GAP)]
            lines.append(line)
        if index == 0 and table.has_header:
            lines.append([Span(_GAP.join("─" * room for room in rooms), ("muted",))])
    return lines


def _room(cell: Cell, widths: list[int]) -> int:
    return sum(widths[column] + len(_GAP) for column in cell.columns) - len(_GAP)


def _widths_for(table: Table, need: Callable[[list[Span]], int]) -> list[int]:
    """The narrowest columns that give each cell what it needs."""
    widths = [0] * len(table.alignments)
    for cell in sorted(chain(*table.rows), key=lambda cell: len(cell.columns)):
        textual = [column for column in cell.columns if table.alignments[column] == "left"]
        widths[(textual or cell.columns)[-1]] += max(need(cell.spans) - _room(cell, widths), 0)
    return widths


def _column_widths(table: Table, width: int | None) -> list[int] | None:
    """Narrow the widest columns until the table fits; None if it would become unreadable."""
    widths = _widths_for(table, lambda spans: max(map(_width, _wrap(spans, None))))
    if width is None:
        return widths
    # A word is split only if it is very long: half a number or model name misleads.
    longest_whole = max(width // 2, _NEVER_SPLIT)
    floors = _widths_for(
        table, lambda spans: min(max(map(_width, _words(spans)), default=0), longest_whole)
    )
    for cap in range(width, 0, -1):
        fitted = [max(min(full, cap), floor) for full, floor in zip(widths, floors)]
        if sum(fitted) + len(_GAP) * (len(fitted) - 1) <= width:
            return fitted
    return None


def _records(table: Table, width: int | None) -> list[_Line]:
    """A table too wide for the terminal, as one paragraph of "heading: value" lines a row."""
    labelled = table.has_header and len(table.rows) > 1
    header = table.rows[0] if labelled else []
    labels = {column: cell.spans for cell in header for column in cell.columns}
    lines: list[_Line] = []
    for row in table.rows[labelled:]:
        lines.append([])
        for spans, columns in row:
            label = labels.get(columns.start, [])
            if label or spans:
                lines += _wrap([*label, Span(": " if label else ""), *spans], width)
    return lines[1:]
