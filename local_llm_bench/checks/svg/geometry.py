"""SVG's numbers, transforms and outlines. A curve counts as the line between its ends."""

from __future__ import annotations

import math
import re

from local_llm_bench.checks.svg.document import Element

Point = tuple[float, float]
Matrix = tuple[float, float, float, float, float, float]

IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_TRANSFORM = re.compile(r"(matrix|translate|scale|rotate|skewX|skewY) ?\(([^()]*)\)")
_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*)", re.IGNORECASE | re.ASCII)
_ARGUMENTS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7}
_LARGEST = 1e9


def numbers(text: str) -> list[float]:
    return [max(-_LARGEST, min(float(found), _LARGEST)) for found in _NUMBER.findall(text)]


def length(text: str | None, whole: float, default: float = 0) -> float:
    found = numbers(text or "")
    if not (text and found):
        return default
    return found[0] * whole / 100 if text.endswith("%") else found[0]


def moved(matrix: Matrix, point: Point) -> Point:
    a, b, c, d, e, f = matrix
    return a * point[0] + c * point[1] + e, b * point[0] + d * point[1] + f


def transformed(matrix: Matrix, transform: str) -> Matrix:
    for name, arguments in _TRANSFORM.findall(transform):
        a, b, c, d, e, f = _matrix(name, numbers(arguments))
        turn = (*matrix[:4], 0, 0)
        matrix = (*moved(turn, (a, b)), *moved(turn, (c, d)), *moved(matrix, (e, f)))
    return matrix


def _matrix(name: str, given: list[float]) -> Matrix:
    if not given:
        return IDENTITY
    a, b, c, d, e, f = [*given, 0, 0, 0, 0, 0][:6]
    angle = math.radians(a)
    cos, sin, tan = math.cos(angle), math.sin(angle), math.tan(angle)
    matrices: dict[str, Matrix] = {
        "matrix": (a, b, c, d, e, f),
        "translate": (1, 0, 0, 1, a, b),
        "scale": (a, 0, 0, b if len(given) > 1 else a, 0, 0),
        "rotate": (cos, sin, -sin, cos, b - b * cos + c * sin, c - b * sin - c * cos),
        "skewX": (1, 0, tan, 1, 0, 0),
        "skewY": (1, tan, 0, 1, 0, 0),
    }
    return matrices[name]


def outlines(element: Element, width: float, height: float) -> list[list[Point]]:
    """The corners of each piece that the element itself draws, on a canvas of that size."""
    get = element.attributes.get

    def point(x: str, y: str) -> Point:
        return length(get(x), width), length(get(y), height)

    if element.tag == "rect":
        (x, y), (w, h) = point("x", "y"), point("width", "height")
        return [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)]] if w > 0 and h > 0 else []
    if element.tag == "line":
        return [[point("x1", "y1"), point("x2", "y2")]]
    if element.tag in ("polygon", "polyline"):
        values = numbers(get("points", ""))
        return [list(zip(values[::2], values[1::2]))]
    return _path(get("d", "")) if element.tag == "path" else []


def _path(data: str) -> list[list[Point]]:
    pieces: list[list[Point]] = [[]]
    x = y = 0.0
    for letter, arguments in _COMMAND.findall(data):
        kind, values = letter.lower(), numbers(arguments)
        if kind == "z":
            x, y = pieces[-1][0] if pieces[-1] else (x, y)
            pieces.append([(x, y)])
            continue
        count = _ARGUMENTS[kind]
        if kind == "m":
            pieces.append([])
        for end in range(count, len(values) + 1, count):
            from_x, from_y = (x, y) if letter.islower() else (0, 0)
            if kind != "v":
                x = from_x + values[end - (1 if kind == "h" else 2)]
            if kind != "h":
                y = from_y + values[end - 1]
            pieces[-1].append((x, y))
    return pieces


def edges(corners: list[Point]) -> list[tuple[Point, Point]]:
    return list(zip(corners, [*corners[1:], *corners[:1]]))


def area(corners: list[Point]) -> float:
    return abs(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges(corners))) / 2


def encloses(corners: list[Point], point: Point) -> bool:
    x, y = point
    crossings = sum(
        (y1 > y) != (y2 > y) and x < x1 + (x2 - x1) * (y - y1) / (y2 - y1)
        for (x1, y1), (x2, y2) in edges(corners)
    )
    return crossings % 2 == 1
