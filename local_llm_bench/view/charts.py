"""Interval bars and scatter plots, as SVG nodes that static/run.css colours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from local_llm_bench.base.nodes import Node, h

BAR_WIDTH = 120
WIDTH, HEIGHT = 640, 280
RADIUS = 5
LEFT, RIGHT, TOP, BOTTOM = 52, 20, 14, 42
_LETTER, _LINE = 6.4, 14  # about how wide and how high a label's text is drawn
_LONGEST_LABEL = 40


@dataclass
class Point:
    name: str
    colour: int
    x: float
    y: float
    interval: Sequence[float] | None = None


def interval_bar(rate: float, interval: Sequence[float], colour: int) -> Node:
    def x(share: float) -> float:
        return round(4 + share * (BAR_WIDTH - 8), 1)

    return h(
        "svg.bar",
        h("line.track", x1=x(0), x2=x(1), y1=7, y2=7),
        h("line.interval", x1=x(interval[0]), x2=x(interval[1]), y1=7, y2=7),
        h("circle.point", cx=x(rate), cy=7, r=3.5),
        viewBox=f"0 0 {BAR_WIDTH} 14",
        width=BAR_WIDTH,
        height=14,
        aria_hidden="true",
        data_colour=colour,
        data_only="html",
    )


def plot(
    points: Sequence[Point], x_label: str, y_label: str, top: float | None = None
) -> Node | None:
    """Both axes start at 0. Points of one name are joined by a line."""
    if len(points) < 2:
        return None
    x_ticks = _ticks(max(point.x for point in points))
    y_ticks = _ticks(top or max((point.interval or [point.y])[-1] for point in points))

    def x(value: float) -> float:
        return round(LEFT + value / x_ticks[-1] * (WIDTH - LEFT - RIGHT), 1)

    def y(value: float) -> float:
        return round(HEIGHT - BOTTOM - value / y_ticks[-1] * (HEIGHT - TOP - BOTTOM), 1)

    axes = [
        *(h("line.rule", x1=LEFT, x2=WIDTH - RIGHT, y1=y(tick), y2=y(tick)) for tick in y_ticks),
        *(_label(f"{tick:g}", LEFT - 8, y(tick) + 4, "end") for tick in y_ticks),
        *(_label(f"{tick:g}", x(tick), HEIGHT - BOTTOM + 17) for tick in x_ticks),
        _label(x_label, (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 5),
        h("g", _label(y_label, -(TOP + HEIGHT - BOTTOM) / 2, 13), transform="rotate(-90)"),
    ]
    series: dict[str, list[Point]] = {}
    for point in points:
        series.setdefault(point.name, []).append(point)
    undrawn = [(x(p.x), y(p.y)) for own in series.values() for p in own]
    marks, legend = [], []
    for name, own in series.items():
        shapes = [h("polyline.trend", points=" ".join(f"{x(p.x)},{y(p.y)}" for p in own))]
        for p in own:
            if p.interval:
                low, high = map(y, p.interval)
                shapes.append(h("line.interval", x1=x(p.x), x2=x(p.x), y1=low, y2=high))
            tip = h("title", f"{name}: {p.y:.3g} at {p.x:.3g}")
            # A point that later ones would hide is drawn larger, and shows as a ring around them.
            here = undrawn.pop(0)
            over = sum(math.dist(here, later) < RADIUS for later in undrawn)
            shapes.append(h("circle.point", tip, cx=here[0], cy=here[1], r=RADIUS + 3 * over))
        marks.append(h("g", *shapes, data_colour=own[0].colour))
        legend.append(h("span.seat", name, data_colour=own[0].colour))
    is_labelled = len(series) == len(points)
    if is_labelled:
        marks += _point_labels([(p.name, x(p.x), y(p.y)) for p in points])
    described = f"{y_label} against {x_label}. The table has the same figures."
    picture = h(
        "svg", *axes, *marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=described
    )
    caption = h("figcaption", *legend)
    return h("figure.plot", picture, caption, data_only="html", data_labelled=is_labelled)


def _point_labels(points: list[tuple[str, float, float]]) -> list[Node]:
    """Each name goes in the nearest free place, with a line to its point if that is far."""
    taken = [(x - RADIUS, x + RADIUS, y) for _, x, y in points]
    nodes = []
    for name, x, y in sorted(points, key=lambda point: point[2]):
        text = name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}"
        width = len(text) * _LETTER
        places = [
            (left, left + width, y + lines * _LINE)
            for lines in sorted(range(-16, 17), key=abs)
            for left in (x + 2 * RADIUS, x - 2 * RADIUS - width)
            if LEFT <= left <= WIDTH - width and TOP - 6 <= y + lines * _LINE <= HEIGHT - BOTTOM
        ]
        free = (
            (left, right, at)
            for left, right, at in places
            if not any(left < b and a < right and abs(at - y2) < _LINE - 1 for a, b, y2 in taken)
        )
        left, right, at = next(free, places[0])
        taken.append((left, right, at))
        near, anchor = (left, "start") if left > x else (right, "end")
        leader = h("line.rule", x1=x, y1=y, x2=round(near, 1), y2=round(at, 1)) if at != y else None
        nodes.append(h("g.name", leader, _label(text, round(near, 1), round(at + 4, 1), anchor)))
    return nodes


def _label(text: str, x: float, y: float, anchor: str = "middle") -> Node:
    return h("text", text, x=x, y=y, text_anchor=anchor)


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to at least `most`."""
    most = most or 1
    unit = 10.0 ** math.floor(math.log10(most / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= most)
    return [round(step * n, 10) for n in range(math.ceil(most / step - 1e-9) + 1)]
