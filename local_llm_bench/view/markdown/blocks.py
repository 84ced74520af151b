"""Lines to blocks: paragraphs, headings, lists, quotes, tables, code and rules.

Each reader takes the lines and a position, and returns its block with the next position, or None
if no such block starts there.
"""

from __future__ import annotations

import re
from typing import Optional

from local_llm_bench.base.nodes import Block, Node, h
from local_llm_bench.view.markdown.formulas import display_end
from local_llm_bench.view.markdown.inline import parse_inline
from local_llm_bench.view.markdown.unfenced import code_runs, indent_of

_Read = Optional[tuple[Node, int]]

_MAX_DEPTH = 8  # deeper quotes and lists stay text; each level reads its lines once more
_MAX_COLUMNS = 40

# These match a line that has been stripped.
_FENCE = re.compile(r"(`{3,})([^`]*)$|(~{3,})([^~]*)$")
_LANGUAGE = re.compile(r"[A-Za-z][\w+#.-]{0,23}")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_RULE = re.compile(r"([-*_])(?: ?\1){2,}$")
_QUOTE = re.compile(r"(?!>>> |>+=)> ?")  # not Python's prompt, nor a comparison
_ITEM = re.compile(r"(?:[-*•]|\+(?!\s+[\d$])|(0|[1-9][0-9]{0,8})[.)])[ \t]+(?=\S)")
_SUM_LINE = re.compile(r"[-+*=x×\s]*[$€£]?\d[\d\s.,]*")
_ALIGNMENT = re.compile(r":?-+:?")
_CELL_PART = re.compile(r"\\.|`[^`]*`|\||[^\\`|]+|.")
_CELL_PART_OR_FORMULA = re.compile(
    r"(?<!\\)\\\((?:[^\\]|\\[^()])*\\\)|\$(?![\d)])[^$]+\$(?!\d)|\\.|`[^`]*`|[^\\`|$]+|."
)


def parse_blocks(lines: list[str], depth: int = 0) -> list[Node]:
    return [block.node for block in _blocks(lines, depth)]


def source_blocks(lines: list[str]) -> list[Block]:
    """The top-level blocks with their lines. Each item of a list is a list of its own."""
    blocks = []
    for node, start, end in _blocks(lines, 0):
        if node[0] not in ("ol", "ul"):
            blocks.append(Block(node, start, end))
            continue
        for item in node[2:]:
            mark = _item_mark(lines[start])
            after = _item_lines(lines, start, mark)[1] if mark else end
            blocks.append(Block(h(node[0], item), start, after))
            start = after
    return blocks


def _blocks(lines: list[str], depth: int) -> list[Block]:
    blocks = []
    code = code_runs(lines)
    at = 0
    while at < len(lines):
        if not lines[at].strip():
            at += 1
            continue
        read = _code(lines, at) or _one_line(lines, at)
        if not read and at in code:
            read = h("pre", h("code", _without_margin(lines[at : code[at]]))), code[at]
        if not read and depth < _MAX_DEPTH:
            read = _quote(lines, at, depth) or _list(lines, at, depth)
        node, end = read or _table(lines, at) or _paragraph(lines, at, code)
        blocks.append(Block(node, at, min(end, len(lines))))
        at = end
    return blocks


def _dedent(line: str, columns: int) -> str:
    cut = column = 0
    while column < columns and line[cut : cut + 1] in (" ", "\t"):
        column += 1 if line[cut] == " " else 4 - column % 4
        cut += 1
    return " " * (column - columns) + line[cut:]  # the rest of a tab that was cut


def _starts_block(line: str) -> bool:
    line = line.strip()
    return any(start.match(line) for start in (_ITEM, _FENCE, _HEADING, _RULE, _QUOTE))


def _closes(fence: str, line: str) -> bool:
    line = line.strip()
    return line.startswith(fence) and not line.strip(fence[0])


def _code(lines: list[str], at: int) -> _Read:
    opening = _FENCE.match(lines[at].strip())
    if not opening:
        return None
    fence, info = opening[1] or opening[3], (opening[2] or opening[4] or "").strip()
    end = at + 1
    while end < len(lines) and not _closes(fence, lines[end]):
        end += 1
    indent = indent_of(lines[at])
    body = [_dedent(line, indent) for line in lines[at + 1 : end]]
    # Small models put the answer itself where the language belongs.
    language = info if _LANGUAGE.fullmatch(info) and any(body) else None
    if info and not language:
        body.insert(0, info)
    code = "\n".join(body).rstrip("\n")
    return h("pre", h("code", code or None, data_lang=language)), end + 1


def _one_line(lines: list[str], at: int) -> _Read:
    line = lines[at].strip()
    if _RULE.match(line):
        return h("hr"), at + 1
    heading = _HEADING.match(line)
    if not heading:
        return None
    marks, title = heading.groups()
    level = min(max(len(marks) + 2, 4), 6)  # models start at ## as often as at #
    return h(f"h{level}", *parse_inline(title.removesuffix(" " + marks).rstrip())), at + 1


def _quote(lines: list[str], at: int, depth: int) -> _Read:
    inner = []
    while at < len(lines) and (mark := _QUOTE.match(lines[at].lstrip())):
        inner.append(lines[at].lstrip()[mark.end() :])
        at += 1
    return (h("blockquote", *parse_blocks(inner, depth + 1)), at) if inner else None


def _item_mark(line: str) -> re.Match[str] | None:
    line = line.strip()
    return None if _RULE.match(line) else _ITEM.match(line)


def _list(lines: list[str], at: int, depth: int) -> _Read:
    mark = _item_mark(lines[at])
    if not mark:
        return None
    start = expected = mark[1]
    items = []
    while mark and bool(mark[1]) == bool(start):
        inner, at = _item_lines(lines, at, mark)
        blocks = parse_blocks(inner, depth + 1)
        if sum(block[0] == "p" for block in blocks) == 1 and blocks[0][0] == "p":
            blocks[:1] = blocks[0][2:]
        # The numbers shown are the ones written, even out of sequence.
        items.append(h("li", *blocks, value=mark[1] if mark[1] != expected else None))
        expected = mark[1] and str(int(mark[1]) + 1)
        mark = _item_mark(lines[at]) if at < len(lines) else None
    return h("ol" if start else "ul", *items, start=start if start != "1" else None), at


def _item_lines(lines: list[str], at: int, mark: re.Match[str]) -> tuple[list[str], int]:
    """One item's lines, without its mark and indent, and the position after them."""
    indent = indent_of(lines[at])
    inner = [lines[at].lstrip()[mark.end() :]]
    opening = _FENCE.match(inner[0])
    fence = opening and (opening[1] or opening[3])
    margin = indent + mark.end()
    formula_end = display_end(lines, at)
    for end in range(at + 1, len(lines)):
        line = lines[end]
        if fence:  # code belongs to the item however it is indented
            fence = None if _closes(fence, line) else fence
        elif line.strip() and end >= formula_end:  # and so does a formula
            formula_end = display_end(lines, end)
            if indent_of(line) < indent + 2:
                return inner, end
            margin = min(margin, indent_of(line))
            opening = _FENCE.match(line.strip())
            fence = opening and (opening[1] or opening[3])
        inner.append(_dedent(line, margin))
    return inner, len(lines)


def _cells_within(line: str, count: int) -> list[str]:
    """A row with too many cells may have bars in a formula: `$|x|$`."""
    cells = _cells(line)
    return cells if len(cells) <= count else _cells(line, _CELL_PART_OR_FORMULA)


def _cells(line: str, pattern: re.Pattern[str] = _CELL_PART) -> list[str]:
    parts = pattern.findall(line.strip().removeprefix("|"))
    cells: list[list[str]] = [[]]
    for part in parts[:-1] if parts[-1:] == ["|"] else parts:
        if part == "|":
            cells.append([])
        else:
            cells[-1].append(part.replace("\\|", "|"))
    return ["".join(cell).strip() for cell in cells]


def _alignments(lines: list[str], at: int) -> list[str]:
    """The class suffix of each column, if a table starts here."""
    if at + 1 >= len(lines) or "|" not in lines[at] or "|" not in lines[at + 1]:
        return []
    marks = _cells(lines[at + 1])
    if not all(map(_ALIGNMENT.fullmatch, marks)):
        return []
    # Models miscount the dashes, so the header decides.
    count = len(_cells_within(lines[at], len(marks)))
    classes = ["" if m[-1] != ":" else ".center" if m[0] == ":" else ".num" for m in marks]
    return (classes + [""] * count)[:count] if count <= _MAX_COLUMNS else []


def _table(lines: list[str], at: int) -> _Read:
    alignments = _alignments(lines, at)
    if not alignments:
        return None

    def row(tag: str, line: str) -> Node:
        cells = _cells_within(line, len(alignments))
        last = len(alignments) - 1
        cells[last:] = [" | ".join(cells[last:])] if cells[last:] else []  # keeps surplus cells
        cells += [""] * (len(alignments) - len(cells))
        contents = (parse_inline(cell, in_cell=True) for cell in cells)
        return h("tr", *(h(tag + a, *content) for a, content in zip(alignments, contents)))

    end = at + 2
    while end < len(lines) and "|" in lines[end] and not _FENCE.match(lines[end].strip()):
        end += 1
    body = h("tbody", *(row("td", line) for line in lines[at + 2 : end]))
    return h("table", h("thead", row("th", lines[at])), body), end


def _paragraph(lines: list[str], at: int, code: dict[int, int]) -> tuple[Node, int]:
    end = display_end(lines, at)
    while end < len(lines) and (line := lines[end].strip()):
        starts_block = _starts_block(line) or end in code or _alignments(lines, end)
        if starts_block and not _continues_sum(lines[end - 1], line):
            break
        end = display_end(lines, end)
    return h("p", *parse_inline(_without_margin(lines[at:end]))), end


def _without_margin(lines: list[str]) -> str:
    margin = min(indent_of(line) for line in lines if line.strip())
    return "\n".join(_dedent(line, margin).rstrip() for line in lines)


def _continues_sum(previous: str, line: str) -> bool:
    """In a sum set out in columns, `- 23` is no bullet and `---` is no rule."""
    return bool(_SUM_LINE.fullmatch(previous) and (_SUM_LINE.fullmatch(line) or _RULE.match(line)))
