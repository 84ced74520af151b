"""The straight-edged shapes that an SVG shows, in painting order, on a canvas one unit across."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from local_llm_bench.checks.svg import geometry
from local_llm_bench.checks.svg.document import Document, Element, beyond_bounds
from local_llm_bench.checks.svg.geometry import Matrix, Point

Style = dict[str, str]

_GROUPS = ("svg", "g", "a", "switch", "use")
_INHERITED = ("fill", "fill-opacity", "stroke", "stroke-width", "visibility")
_PROPERTIES = (*_INHERITED, "display", "opacity", "transform")
_UNPAINTED = ("none", "transparent")
_SIMPLE_SELECTOR = re.compile(r"[.#]?[\w-]+")
_MOST_CHARACTERS_COPIED = 2_000_000


@dataclass
class Shape:
    corners: list[Point]
    fill: str | None  # only for comparing with other fills
    stroke: float  # its width, or 0


@dataclass
class Picture:
    shapes: list[Shape]
    is_partial: bool  # it uses something that is not followed here, so more may be in view


def read_picture(document: Document) -> Picture:
    return _Reader(document).picture


class _Reader:
    def __init__(self, document: Document) -> None:
        self.picture = Picture([], is_partial=False)
        self._document = document
        self._characters = 0
        self._rules: dict[str, Style] = {}
        self._read_rules(document.style_sheet())
        left, top, self._width, self._height = self._canvas(document.root)
        self._unit = max(self._width, self._height)
        matrix = (1 / self._unit, 0, 0, 1 / self._unit, -left / self._unit, -top / self._unit)
        self._visit(document.root, matrix, {})

    def _canvas(self, root: Element) -> list[float]:
        box = geometry.numbers(root.attributes.get("viewBox", ""))
        if len(box) == 4 and min(box[2:]) > 1e-6:
            return box
        sides = (geometry.length(root.attributes.get(side), 1000) for side in ("width", "height"))
        return [0, 0, *(side if side >= 1 else 1000 for side in sides)]

    def _read_rules(self, sheet: str) -> None:
        first, *commented = sheet.split("/*")
        for rule in (first + "".join(part.partition("*/")[2] for part in commented)).split("}"):
            selectors, _, body = rule.partition("{")
            style = _declarations(body)
            for selector in map(str.strip, selectors.split(",")):
                self._rules.setdefault(selector, {}).update(style)
                self.picture.is_partial |= bool(style) and not _SIMPLE_SELECTOR.fullmatch(selector)

    def _style(self, element: Element) -> Style:
        given = element.attributes
        style = {name: given[name] for name in _PROPERTIES if name in given}
        classes = (f".{name}" for name in given.get("class", "").split())
        for selector in (element.tag, *classes, f"#{given.get('id')}"):
            style |= self._rules.get(selector, {})
        style |= _declarations(given.get("style", ""))
        self._characters += sum(map(len, [*given.values(), *style.values()]))
        if self._characters > _MOST_CHARACTERS_COPIED:
            raise beyond_bounds("copies too much of itself")
        is_viewport = element is not self._document.root and "viewBox" in given
        is_restyled = style.get("transform") != given.get("transform")
        self.picture.is_partial |= is_viewport or is_restyled
        self.picture.is_partial |= element.tag in ("image", "foreignObject")
        return style

    def _visit(self, element: Element, matrix: Matrix, inherited: Style) -> None:
        style = inherited | self._style(element)
        if style.get("display") == "none" or geometry.length(style.get("opacity"), 1, 1) <= 0:
            return
        matrix = geometry.transformed(matrix, style.get("transform", ""))
        if element.tag not in (*_GROUPS, "symbol"):
            for corners in geometry.outlines(element, self._width, self._height):
                self._add(corners, matrix, style)
            return
        x, y = (geometry.length(element.attributes.get(name), self._unit) for name in "xy")
        if element.tag in ("use", "svg"):
            matrix = (*matrix[:4], *geometry.moved(matrix, (x, y)))
        for child in self._document.inside(element):
            if child.tag != "symbol" or element.tag == "use":
                self._visit(child, matrix, {k: style[k] for k in _INHERITED if k in style})

    def _add(self, outline: list[Point], matrix: Matrix, style: Style) -> None:
        corners = list(dict.fromkeys(geometry.moved(matrix, point) for point in outline))
        if len(corners) < 2 or style.get("visibility") == "hidden":
            return
        xs, ys = zip(*corners)
        right, bottom = self._width / self._unit, self._height / self._unit
        is_in_view = min(xs) <= right and max(xs) >= 0 and min(ys) <= bottom and max(ys) >= 0
        if not (is_in_view and all(abs(value) < 1e6 for value in (*xs, *ys))):
            return
        colour = style.get("fill", "black")
        opacity = math.prod(
            geometry.length(style.get(k), 1, 1) for k in ("opacity", "fill-opacity")
        )
        is_filled = colour not in _UNPAINTED and opacity > 0 and geometry.area(corners) > 0
        stroke = 0.0
        if style.get("stroke", "none") not in _UNPAINTED:
            scale = math.sqrt(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))
            stroke = scale * geometry.length(style.get("stroke-width"), self._unit, 1)
        if is_filled and opacity >= 1 and re.fullmatch(r"[a-z]+|#(?:\w{3}){1,2}", colour):
            frame = [(right * x, bottom * y) for x in (0.01, 0.99) for y in (0.01, 0.99)]
            if all(geometry.encloses(corners, point) for point in frame):
                self.picture.shapes.clear()  # a background, painted over all that came before
                return
        if is_filled or stroke:
            fill = f"{colour} {opacity}" if is_filled else None
            self.picture.shapes.append(Shape(corners, fill, stroke))


def _declarations(text: str) -> Style:
    pairs = (declaration.partition(":") for declaration in text.split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if name.strip() in _PROPERTIES}
