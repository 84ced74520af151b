"""View nodes as GitHub-flavoured Markdown, in which text can only ever be text."""

from __future__ import annotations

import re
from itertools import groupby

from local_llm_bench.base.nodes import Node, h, text_of
from local_llm_bench.view.writers.headings import with_headings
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
)

_MARKS = {"bold": "**", "italic": "*", "struck": "~~"}
_ALIGNMENTS = {"left": "---", "right": "---:", "center": ":---:"}
# A text's neighbours are unknown, so at its ends anything that could combine into markup is
# escaped.
_SPECIAL = re.compile(
    r"""` | \\(?![^\W_]|[ ]\S) | <(?![ ]|=[ ]) | &(?=\#?\w+;) | (?<=\])[(:]
    | (?<![ ])[*~] | [*~](?![ ])
    | (?<![^\W_])_ | _(?![^\W_])""",
    re.VERBOSE,
)
_BLOCK_START = re.compile(
    r"""\#{1,6}(?!\S) | > | [-+*](?!\S) | ~~~ | [-=:|][-=:|\s]*$
    | \[(?:[ xX]\] | ! | (?![^\]`\\]*\]))  # a task, an alert, or perhaps a link's definition
    | (?P<number>[0-9]{1,9})[.)](?!\S)""",
    re.VERBOSE,
)
# Backslashes don't stop every renderer from linking an address; a code span does.
_ADDRESS = re.compile(r"://|(?<![^\W_])//\S|www\.|[\w.+-]@[\w.-]", re.IGNORECASE)
# What Markdown would act on before a formula is read. GitHub has a code form for such formulas.
_UNSAFE_IN_FORMULA = re.compile(r"[`*~$]|\\[^A-Za-z ]|<[^ =0-9]|&#?\w+;|\][(:\[]|(?<![^\W_])_")


def to_markdown(nodes: list[Node]) -> str:
    """The document, ending in a newline unless it is empty."""
    text = _blocks(outline(map(_as_written, with_headings(nodes))))
    return text and text + "\n"


def _as_written(node: Node, in_cell: bool = False) -> Node:
    """The tree with each formula as its LaTeX, and each break in a cell as Markdown's `<br>`."""
    if isinstance(node, str):
        return node
    tag, attributes, *children = node
    if tag == "math":
        code = h("code.latex", " ".join(_latex(node).split()) or text_of(node))
        return h("pre", code, data_lang="math") if "display" in attributes else code
    if tag == "br" and in_cell:
        return h("span.markup", "<br>")
    in_cell = tag in ("td", "th") or (in_cell and tag in ("strong", "em", "del"))
    return [tag, attributes, *(_as_written(child, in_cell) for child in children)]


def _latex(node: Node) -> str:
    if isinstance(node, str):
        return ""
    return text_of(node) if node[0] == "annotation" else "".join(map(_latex, node[2:]))


def _is_plain_formula(latex: str) -> bool:
    return not (_UNSAFE_IN_FORMULA.search(latex) or _ADDRESS.search(latex) or "\n" in latex)


def _blocks(blocks: list[Block], in_item: bool = False) -> str:
    parts: list[str] = []
    other_marks = False
    for previous, block in zip([None, *blocks], blocks):
        if isinstance(block, Items):
            # Two lists in a row would merge unless their marks differ.
            text, other_marks = _list(block, isinstance(previous, Items) and not other_marks)
            first = block.items[0]
            tight = in_item and isinstance(previous, Paragraph) and first.number in (None, 1)
            parts += ["\n" if tight and first.blocks else "\n\n", text]
        else:
            parts += ["\n\n", _block(block)]
    return "".join(parts[1:])


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        if block.heading:
            title = re.sub(r"(?<!\S)(?=#+$)", r"\\", _one_line(block.spans, without="bold"))
            return f"{'#' * block.heading} {title}"
        lines = map(_keep_indent, _inline(block.spans).split("\n"))
        return "\n\n".join(
            "  \n".join(map(_escape_start, group)) for full, group in groupby(lines, bool) if full
        )
    if isinstance(block, Code):
        is_formula = block.language == "math" and _is_plain_formula(block.text)
        if is_formula and block.text.strip() and not _BLOCK_START.match(block.text.strip()):
            return f"$$\n{block.text}\n$$"
        fence = _ticks(block.text, 3)
        language = re.sub(r"[^\w+#.-]", "", block.language)
        return f"{fence}{language}\n{block.text}\n{fence}"
    if isinstance(block, Quote):
        return "\n".join(f"> {line}" if line else ">" for line in _blocks(block.blocks).split("\n"))
    return _table(block) if isinstance(block, Table) else "___"  # dashes would join a bullet


def _keep_indent(line: str) -> str:
    """Markdown drops the spaces that start a line, but not no-break ones."""
    text = line.strip()
    indent = len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
    return "\xa0" * indent + text if text and indent > 1 else text


def _list(block: Items, other_marks: bool) -> tuple[str, bool]:
    """The list, and whether it ended on the second style of mark."""
    lines = []
    expected = block.items[0].number
    for number, blocks in block.items:
        if number != expected:  # a renderer would renumber it, so start a new list
            other_marks = not other_marks
        expected = None if number is None else number + 1
        mark = "-+"[other_marks] if number is None else f"{number}{'.)'[other_marks]}"
        first, *rest = _blocks(blocks, in_item=True).split("\n")
        lines.append(f"{mark} {first}" if first else mark)
        lines += [line and " " * (len(mark) + 1) + line for line in rest]
    return "\n".join(lines), other_marks


def _table(table: Table) -> str:
    def texts(row: list[Cell], without: str = "") -> list[str]:
        return [
            _one_line(spans, without).replace("|", "\\|") if column == columns.start else ""
            for spans, columns in row
            for column in columns
        ]

    rows = [
        texts(table.rows[0], "bold") if table.has_header else [""] * len(table.alignments),
        [_ALIGNMENTS[alignment] for alignment in table.alignments],
        *map(texts, table.rows[table.has_header :]),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _one_line(spans: list[Span], without: str = "") -> str:
    return _inline(
        [
            Span(text.replace("\n", " "), tuple(style for style in styles if style != without))
            for text, styles in spans
        ]
    )


def _inline(spans: list[Span], applied: tuple[str, ...] = ()) -> str:
    """Group the spans by their outermost mark that is still to be written, and recurse."""

    def next_style(span: Span) -> str | None:
        return next((s for s in span.styles if s in _MARKS and s not in applied), None)

    parts = []
    for style, group in groupby((span for span in spans if span.text), next_style):
        if style is None:
            parts.append(_unmarked(list(group)))
            continue
        lines = _inline(list(group), (*applied, style)).split("\n")
        parts.append("\n".join(_marked(line, _MARKS[style]) for line in lines))
    return "".join(parts)


def _marked(line: str, mark: str) -> str:
    core = line.strip()
    return line.replace(core, mark + core + mark, 1) if core else line


def _unmarked(spans: list[Span]) -> str:
    parts = []
    has_formula = any("latex" in span.styles for span in spans)
    for special, group in groupby(spans, lambda span: {"latex", "markup"} & set(span.styles)):
        run = list(group)
        text = " ".join(span.text for span in run)
        if "latex" in special:
            parts.append(f"${text if _is_plain_formula(text) else _code_span(text)}$")
        else:
            parts.append(text if special else _text_and_code(run, has_formula))
    return "".join(parts)


def _text_and_code(spans: list[Span], beside_formula: bool) -> str:
    pieces: list[tuple[bool, str]] = []
    for is_code, group in groupby(spans, lambda span: "code" in span.styles):
        text = "".join(span.text for span in group)
        if is_code or not _ADDRESS.search(text):
            pieces.append((is_code, text))
            continue
        for word in re.split(r"(\s+)", text):
            core = word.strip("()<>\"',;:.!?")
            if _ADDRESS.search(word):
                before, core, after = word.partition(core if _ADDRESS.search(core) else word)
                pieces += [(False, before), (True, core), (False, after)]
            else:
                pieces.append((False, word))

    def escape(text: str) -> str:  # a price's $ would pair with the formula's
        return _escape(text).replace("$", "\\$") if beside_formula else _escape(text)

    # Neighbours of a kind are written as one, since two code spans cannot touch.
    return "".join(
        (_code_span if is_code else escape)("".join(text for _, text in run))
        for is_code, run in groupby((piece for piece in pieces if piece[1]), lambda p: p[0])
    )


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _escape_start(line: str) -> str:
    start = _BLOCK_START.match(line)
    if not start:
        return line
    at = len(start["number"] or "")
    return f"{line[:at]}\\{line[at:]}"


def _code_span(text: str) -> str:
    text = text.replace("\n", " ")
    ticks = _ticks(text, 1)
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
