"""Whether shapes add up to a city with depth. Only geometry counts, never what a thing is named."""

from __future__ import annotations

import math
from typing import NamedTuple

from local_llm_bench.checks.svg.geometry import Point, area, edges, encloses
from local_llm_bench.checks.svg.shapes import Picture, Shape

# Lengths and areas are shares of the canvas's longer side, and of its square.
_ROAD_LENGTH, _ROAD_WIDTH = 0.25, 0.008
_BLOCK_AREA = (0.008, 0.25)
_BUILDING_AREA = (0.0003, 0.1)
_SAME_PLACE = 0.002
_SEVERAL = 3
_MOST_COMPARED = 60

Edge = frozenset[tuple[int, int]]


class Sign(NamedTuple):
    found: bool | None  # None: there is something, but only a person can say what
    detail: str


def signs_of_a_city(picture: Picture) -> list[Sign]:
    # Of shapes in the very same place, only the last one shows.
    shapes = {(frozenset(s.corners), bool(s.fill)): s for s in picture.shapes}.values()
    filled = [shape for shape in shapes if shape.fill]
    boxes = _boxes(filled)
    faces = {id(face) for box in boxes for face in box}
    loose = [shape for shape in shapes if id(shape) not in faces]
    signs = [_ground(loose, boxes), _buildings(loose, boxes), _depth(filled, boxes)]
    if not picture.is_partial:
        return signs
    return [
        Sign(None, f"{sign.detail} in the part that could be read") if sign.found is False else sign
        for sign in signs
    ]


def _ground(loose: list[Shape], boxes: list[list[Shape]]) -> Sign:
    roads = len({frozenset(shape.corners) for shape in loose if _is_road(shape)})
    plots = [s.corners for s in loose if len(s.corners) == 4 and _covers(s, _BLOCK_AREA)]
    feet = [_foot(box) for box in boxes[:_MOST_COMPARED]]
    blocks = sum(any(encloses(plot, foot) for foot in feet) for plot in plots[:_MOST_COMPARED])
    if roads >= 2 or blocks >= _SEVERAL:
        seen = f"{roads} long strips" if roads >= 2 else f"{blocks} plots with a building"
        return Sign(True, f"roads or blocks: {seen}")
    patches = [shape for shape in loose if shape.fill and area(shape.corners) >= _BLOCK_AREA[0]]
    wide_lines = [shape for shape in loose if shape.stroke >= _ROAD_WIDTH]
    is_patterned = any(str(shape.fill).startswith("url(") for shape in patches)
    if roads or is_patterned or len(patches + wide_lines) >= 2 or len(loose) >= 12:
        return Sign(None, "roads or blocks: some shapes may be")
    return Sign(False, "roads or blocks: none")


def _buildings(loose: list[Shape], boxes: list[list[Shape]]) -> Sign:
    if len(boxes) >= _SEVERAL:
        return Sign(True, f"several buildings: {len(boxes)} boxes")
    faces = [*loose, *(face for box in boxes for face in box[3:])]  # joined boxes count as one
    possible = len(boxes) + sum(_covers(s, _BUILDING_AREA) and not _is_road(s) for s in faces)
    if possible >= _SEVERAL:
        return Sign(None, f"several buildings: {possible} shapes may be")
    return Sign(False, f"several buildings: {possible} at most")


def _depth(filled: list[Shape], boxes: list[list[Shape]]) -> Sign:
    if boxes:
        return Sign(True, "3D or isometric: walls meet at an angle")
    if any(_is_slanted(shape) for shape in filled):
        return Sign(None, "3D or isometric: slanted shapes, but no box")
    if _has_offset_copies(filled):
        return Sign(None, "3D or isometric: shadows or offset copies, but no box")
    return Sign(False, "3D or isometric: everything is flat")


def _boxes(filled: list[Shape]) -> list[list[Shape]]:
    """A box is a slanted wall and the faces that share an edge with it, set off from each other."""
    sharing: dict[Edge, list[Shape]] = {}
    for shape in filled:
        if len(shape.corners) <= 5 and area(shape.corners) < _BUILDING_AREA[1]:
            for edge in _edge_keys(shape):
                sharing.setdefault(edge, []).append(shape)
    boxes, taken = [], set()
    for wall in filled:
        if id(wall) in taken or not (_is_wall(wall) and _is_slanted(wall)):
            continue
        box = [wall]
        taken.add(id(wall))
        for face in box:  # grows while it is read
            for edge in _edge_keys(face):
                joined = [other for other in sharing.pop(edge, []) if id(other) not in taken]
                box += joined
                taken.update(map(id, joined))
        is_shaded = len({face.fill for face in box}) > 1 or any(face.stroke for face in box)
        is_big = sum(area(face.corners) for face in box) >= _BUILDING_AREA[0]
        if len(box) > 1 and is_shaded and is_big:
            boxes.append(box)
    return boxes


def _edge_keys(shape: Shape) -> list[Edge]:
    return [frozenset(map(_place, edge)) for edge in edges(shape.corners)]


def _place(point: Point) -> tuple[int, int]:
    # The offset keeps round numbers, which drawings are full of, away from where rounding flips.
    return round(point[0] / _SAME_PLACE + 0.137), round(point[1] / _SAME_PLACE + 0.137)


def _slopes(shape: Shape) -> list[float]:
    """Each edge's angle, from 0 (level) to 90 (upright)."""
    sides = edges(shape.corners)
    return [math.degrees(math.atan2(abs(b[1] - a[1]), abs(b[0] - a[0]))) for a, b in sides]


def _is_wall(shape: Shape) -> bool:
    return len(shape.corners) == 4 and sum(slope > 87 for slope in _slopes(shape)) == 2


def _is_slanted(shape: Shape) -> bool:
    return any(5 < slope < 85 for slope in _slopes(shape))


def _is_road(shape: Shape) -> bool:
    longest = max(math.dist(*edge) for edge in edges(shape.corners))
    width = area(shape.corners) / longest if shape.fill else shape.stroke
    return longest >= _ROAD_LENGTH and _ROAD_WIDTH <= width <= longest / 5


def _covers(shape: Shape, bounds: tuple[float, float]) -> bool:
    return shape.fill is not None and bounds[0] <= area(shape.corners) <= bounds[1]


def _foot(box: list[Shape]) -> Point:
    x, y = max((corner for face in box for corner in face.corners), key=lambda corner: corner[1])
    return x, y - _SAME_PLACE


def _has_offset_copies(filled: list[Shape]) -> bool:
    def is_offset(a: Shape, b: Shape) -> bool:
        is_alike = math.isclose(area(a.corners), area(b.corners), rel_tol=0.05)
        return is_alike and a.fill != b.fill and 0 < math.dist(a.corners[0], b.corners[0]) < 0.03

    sized = [shape for shape in filled if _covers(shape, _BUILDING_AREA)]
    return sum(map(is_offset, sized, sized[1:])) >= 2
