"""Several readings of the same fields side by side, with those that differ marked."""

from __future__ import annotations

from typing import Any

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.reading.form.values import Field, normalise
from local_llm_bench.record import Photo
from local_llm_bench.view.widgets import badge, photo_figures, row, table


def field_grid(
    fields: list[Field],
    majority: dict[str, dict[str, Any]],
    voters: int,
    columns: dict[str, dict[str, str] | None],
) -> Node:
    """`majority` has each field's value, votes and ties. A column of None could not be read."""
    rows = []
    for field in fields:
        count = majority[field.name]
        values = ((read or {}).get(field.name) for read in columns.values())
        cells = (_cell(field, value, count) for value in values)
        rows.append(row(h("th", field.name, scope="row"), _picked(count, voters), *cells))
    return table(["Field", "Most common", *columns], rows, kind="fields")


def beside_photos(photos: list[Photo], grid: Node) -> Node:
    """The photos, which open to full size without a script, next to the values read from them."""
    full_size = h("label", h("input", type="checkbox"), " Full size")
    toggle = h("details.zoom", h("summary", h("span", "Enlarge")), full_size, data_only="html")
    return h("div.beside", h("div.source", toggle, photo_figures(photos)), grid)


def _picked(count: dict[str, Any], voters: int) -> Node:
    if count["value"] is None:
        return badge("tie", "warn") if count["tied"] else wording.UNKNOWN
    votes = h("span.muted", f" ({count['votes']} of {voters})")
    return h("td", h("strong", count["value"] or "(empty)"), votes)


def _cell(field: Field, value: str | None, count: dict[str, Any]) -> Node:
    if value is None:
        return h("td.muted", wording.UNKNOWN)
    shown, key = wording.excerpt(value, 300) or "(empty)", normalise(field, value)
    if key is None:
        wanted = "date" if field.kind == "date" else "number"
        return h("td.differs", shown, h("small", f" (not one {wanted})"))
    if key in (normalise(field, tied) for tied in count["tied"]):
        return h("td.differs", shown, h("small", " (tied)"))
    if count["tied"] or (count["value"] is not None and key != normalise(field, count["value"])):
        return h("td.differs", shown, h("small", " (differs)"))
    return h("td" if value else "td.muted", shown)
