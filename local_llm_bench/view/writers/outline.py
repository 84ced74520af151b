"""A view tree reduced to the few kinds of block that Markdown and a terminal can show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, Union

from local_llm_bench.base.nodes import Node, text_of

_Element = list[Any]


class Span(NamedTuple):
    text: str  # a newline is a line break
    styles: tuple[str, ...] = ()  # outermost first


class Paragraph(NamedTuple):
    spans: list[Span]
    heading: int = 0


class Code(NamedTuple):
    text: str
    language: str


class Quote(NamedTuple):
    blocks: list[Block]


class Item(NamedTuple):
    number: int | None
    blocks: list[Block]


class Items(NamedTuple):
    items: list[Item]


class Cell(NamedTuple):
    spans: list[Span]
    columns: range


class Table(NamedTuple):
    rows: list[list[Cell]]  # each covers every column
    alignments: list[str]  # "left", "right" or "center"
    has_header: bool


class Rule(NamedTuple):
    pass


Block = Union[Paragraph, Code, Quote, Items, Table, Rule]

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = frozenset(
    {"a", "br", "button", "code", "del", "em", "img", "input", "label", "small", "span", "strong"}
)
_TAG_STYLES = {"code": "code", "del": "struck", "em": "italic", "small": "muted"}
_TAG_STYLES.update(dict.fromkeys(("strong", "summary", "dt", "caption"), "bold"))
_CLASS_STYLES = ("muted", "good", "bad", "warn", "latex", "markup")
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]",
)
_DOT = " · "


def plain(text: str) -> str:
    """Text that is safe to print: no control characters but newline and tab, no bidi overrides.

    It works a character at a time, so fragments of a stream may be passed one by one. An escape
    sequence loses its ESC, and the rest of it shows as ordinary text.
    """
    return _UNPRINTABLE.sub(lambda found: _stand_in(found[0]), text)


def _stand_in(char: str) -> str:
    if char in "\x0b\x0c\x85\u2028\u2029":
        return "\n"
    return "\ufffd" if char >= "\ud800" else ""


def outline(nodes: Iterable[Node], styles: tuple[str, ...] = ()) -> list[Block]:
    blocks: list[Block] = []
    for inline, group in groupby(_shown(nodes), _is_inline):
        if inline:
            blocks += _paragraph([span for node in group for span in _spans(node, styles)])
        else:
            blocks += [block for node in group for block in _blocks(list(node), styles)]
    return blocks


def _shown(nodes: Iterable[Node]) -> list[Node]:
    return [
        node
        for node in nodes
        if isinstance(node, str)
        or not ("hidden" in node[1] or node[1].get("data-only") in ("page", "html"))
    ]


def _elements(parent: _Element) -> list[_Element]:
    return [node for node in _shown(parent[2:]) if not isinstance(node, str)]


def _is_inline(node: Node) -> bool:
    if isinstance(node, str):
        return True
    if node[0] == "math":
        return "display" not in node[1]
    return node[0] in _INLINE and all(map(_is_inline, _shown(node[2:])))


def _classes(element: _Element) -> list[str]:
    return str(element[1].get("class", "")).split()


def _is_dotted(element: _Element) -> bool:
    return element[0] in ("header", "summary") or "meta" in _classes(element)


def _styled(element: _Element, styles: tuple[str, ...]) -> tuple[str, ...]:
    own = [
        _TAG_STYLES.get(element[0]),
        None if _is_container(element) else element[1].get("data-colour"),
        *(name for name in _classes(element) if name in _CLASS_STYLES),
    ]
    return tuple(dict.fromkeys((*styles, *filter(None, own))))


def _is_container(element: _Element) -> bool:
    return not _is_dotted(element) and not all(map(_is_inline, _elements(element)))


def _children(element: _Element) -> list[Node]:
    """A card's or row's colour goes to its name, which comes first, and not to all within it."""
    children = _shown(element[2:])
    if "data-colour" in element[1] and _is_container(element):
        first = children[0]
        if not isinstance(first, str) and first[0] in (*_HEADINGS, "header", "summary", "th", "td"):
            children[0] = [
                first[0],
                {"data-colour": element[1]["data-colour"], **first[1]},
                *first[2:],
            ]
    return children


def _number(element: _Element, name: str, default: int) -> int:
    value = element[1].get(name, "")
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else default


def _spans(node: Node, styles: tuple[str, ...]) -> list[Span]:
    """Any node as running text; blocks within it are set apart by line breaks."""
    if isinstance(node, str):
        return [Span(plain(node), styles)]
    tag, attributes = node[:2]
    if tag in ("br", "hr"):
        return [Span("\n")]
    styles = _styled(node, styles)
    if tag == "math":
        return _spans(text_of(node), styles)
    if tag in ("img", "svg"):
        return _spans(attributes.get("alt") or attributes.get("aria-label", ""), styles)
    if tag in ("ul", "ol"):
        parts = [
            [Span("• " if number is None else f"{number}. ", styles), *_spans(item, styles)]
            for number, item in _numbered(node)
        ]
        return _join(parts, Span("\n"))
    if _is_dotted(node) or tag == "tr":
        return _dotted(_shown(node[2:]), styles)
    spans = _flatten(node[2:], styles)
    address = plain(attributes.get("title", "")) if "link" in _classes(node) else ""
    if address and address != "".join(span.text for span in spans):
        spans += [Span(" (", styles), Span(address, (*styles, "code")), Span(")", styles)]
    return spans


def _flatten(nodes: list[Node], styles: tuple[str, ...]) -> list[Span]:
    parts: list[list[Span]] = []
    for inline, group in groupby(_shown(nodes), _is_inline):
        each = [_spans(node, styles) for node in group]
        parts += [[span for spans in each for span in spans]] if inline else each
    return parts[0] if len(parts) == 1 else _join(parts, Span("\n"))


def _dotted(nodes: Iterable[Node], styles: tuple[str, ...]) -> list[Span]:
    return _join((_spans(node, styles) for node in nodes), Span(_DOT, styles))


def _join(parts: Iterable[list[Span]], separator: Span) -> list[Span]:
    return [span for part in map(_trim, parts) if part for span in (separator, *part)][1:]


def _trim(spans: list[Span]) -> list[Span]:
    filled = [index for index, span in enumerate(spans) if span.text.strip()]
    if not filled:
        return []
    spans = spans[filled[0] : filled[-1] + 1]
    spans[0] = Span(spans[0].text.lstrip(), spans[0].styles)
    spans[-1] = Span(spans[-1].text.rstrip(), spans[-1].styles)
    return spans


def _paragraph(spans: list[Span], heading: int = 0) -> list[Block]:
    spans = _trim(spans)
    return [Paragraph(spans, heading)] if spans else []


def _blocks(element: _Element, inherited: tuple[str, ...]) -> list[Block]:
    tag, styles = element[0], _styled(element, inherited)
    if tag in _HEADINGS or tag == "svg":
        return _paragraph(_spans(element, inherited), _HEADINGS.get(tag, 0))
    if tag == "hr":
        return [Rule()]
    if tag == "math":
        return [Code(plain(text_of(element)), "")]
    if tag in ("pre", "textarea"):
        languages = [each[1].get("data-lang", "") for each in (element, *_elements(element))]
        return [Code("".join(span.text for span in _flatten(element[2:], ())), max(languages))]
    if tag == "blockquote":
        return [Quote(outline(element[2:], styles))]
    if tag in ("ul", "ol"):
        items = [Item(number, outline([item], styles)) for number, item in _numbered(element)]
        return [Items(items)] if items else []
    if tag == "dl":
        return _definitions(element, styles)
    if tag == "table":
        return _table(element, styles)
    return _header(element, styles) if _is_dotted(element) else outline(_children(element), styles)


def _header(element: _Element, styles: tuple[str, ...]) -> list[Block]:
    blocks: list[Block] = []
    children = _shown(element[2:])
    for heading, group in groupby(children, lambda n: not isinstance(n, str) and n[0] in _HEADINGS):
        run = list(group)
        blocks += outline(run, styles) if heading else _paragraph(_dotted(run, styles))
    return blocks


def _numbered(element: _Element) -> Iterator[tuple[int | None, Node]]:
    number = _number(element, "start", 1)
    for item in _shown(element[2:]):
        if not isinstance(item, str):
            number = _number(item, "value", number)
        yield number if element[0] == "ol" else None, item
        number += 1


def _unwrapped(element: _Element, wrappers: tuple[str, ...]) -> Iterator[Node]:
    for child in _shown(element[2:]):
        if not isinstance(child, str) and child[0] in wrappers:
            yield from _shown(child[2:])
        else:
            yield child


def _definitions(element: _Element, styles: tuple[str, ...]) -> list[Block]:
    """A list of "term: value" items."""
    items: list[Item] = []
    after_term = False
    for child in _unwrapped(element, ("div",)):
        blocks = outline([child], styles)
        is_term = not isinstance(child, str) and child[0] == "dt"
        if is_term or not items:
            items.append(Item(None, []))
        entry = items[-1].blocks
        if after_term and entry and blocks:
            term, value = entry[-1], blocks[0]
            if isinstance(term, Paragraph) and isinstance(value, Paragraph) and not value.heading:
                colon = " " if term.spans[-1].text.endswith(":") else ": "
                term.spans.extend([Span(colon, styles), *value.spans])
                del blocks[0]
        entry += blocks
        after_term = is_term
    return [Items(items)] if items else []


def _table(element: _Element, styles: tuple[str, ...]) -> list[Block]:
    captions: list[Node] = []
    rows: list[list[Cell]] = []
    alignments: dict[int, str] = {}
    has_header = False
    for row in _unwrapped(element, ("thead", "tbody", "tfoot")):
        if isinstance(row, str) or row[0] != "tr":
            captions.append(row)
            continue
        cells = [["td", {}, cell] if isinstance(cell, str) else cell for cell in _children(row)]
        if not rows:
            has_header = all(cell[0] == "th" for cell in cells)
        rows.append([])
        for cell in cells:
            start = _covered(rows[-1])
            columns = range(start, start + max(_number(cell, "colspan", 1), 1))
            for name, alignment in (("num", "right"), ("center", "center")):
                if len(columns) == 1 and name in _classes(cell):
                    alignments.setdefault(start, alignment)
            bold = ("bold",) if cell[0] == "th" else ()
            rows[-1].append(Cell(_trim(_spans(cell, (*_styled(row, styles), *bold))), columns))
    # As in a browser, a span doesn't make columns in which no cell starts.
    count = max((cells[-1].columns.start + 1 for cells in rows if cells), default=0)
    padded = [
        [Cell(spans, range(count)[columns.start : columns.stop]) for spans, columns in cells]
        + [Cell([], range(at, at + 1)) for at in range(_covered(cells), count)]
        for cells in rows
    ]
    table = Table(padded, [alignments.get(at, "left") for at in range(count)], has_header)
    return [*outline(captions, styles), *([table] if count else [])]


def _covered(cells: list[Cell]) -> int:
    return cells[-1].columns.stop if cells else 0
