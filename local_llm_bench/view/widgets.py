"""The plain pieces that views are made of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.record import Photo
from local_llm_bench.view import markdown

Tone = Literal["good", "bad", "warn", "muted"]


def prose(text: str) -> Node:
    """A model's Markdown, formatted."""
    return h("div.prose", *markdown.parse(text))


def verbatim(text: str) -> Node:
    """Text that is shown exactly as it was typed or sent."""
    return h("pre.verbatim", text)


def badge(text: str, tone: Tone = "muted", title: str | None = None) -> Node:
    return h(f"span.badge.{tone}", text, title=title)


def notice(text: str, tone: Tone = "muted") -> Node:
    return h(f"p.notice.{tone}", text)


def footnote(text: str) -> Node:
    return h("p.footnote.muted", text)


def photo_figures(photos: Iterable[Photo]) -> Node:
    """A report embeds each; as text, a photo is just its name."""
    figures = (
        h(
            "figure",
            h("img", src=f"/api/images/{photo.id}", alt=photo.name),
            h("figcaption", photo.name, data_only="html"),
        )
        for photo in photos
    )
    return h("div.photos", *figures)


def section(title: str, *children: Node | None) -> Node:
    return h("section.block", h("h2", title), *children, data_key=title)


def fold(
    title: str,
    *children: Node | None,
    hint: str = "",
    is_open: bool = False,
    kind: str = "plain",
    level: int | None = None,
) -> Node:
    """`hint` follows the title. `level` is the least density at which the fold is open."""
    summary = h("summary", h("span", title), h("span.muted", hint) if hint else None)
    return h(
        f"details.fold.{kind}", summary, *children, open=is_open, data_key=title, data_level=level
    )


def density_buttons(*labels: str, chosen: int) -> Node:
    """Each opens the folds beside it up to its own level, counting from 0, and closes the rest."""
    buttons = [
        h(
            "button",
            label,
            type="button",
            data_action="density",
            data_level=level,
            aria_pressed=str(level == chosen).lower(),
        )
        for level, label in enumerate(labels)
    ]
    return h("div.density", *buttons, role="group", aria_label="How much shows", data_only="page")


def is_long(text: str) -> bool:
    return len(text) > 240 or text.strip().count("\n") >= 4


def clamped(content: Node, text: str) -> Node:
    """A few lines until opened, if its `text` is long. It needs no script, so a report has it."""
    if not is_long(text):
        # The same tag and key, so that the page keeps the element once the text grows long.
        return h("div.clamp", content, data_key="clamp")
    toggle = h("details.more", h("summary", h("span", "Show all")), data_only="html")
    return h("div.clamp", toggle, content, data_key="clamp")


def number_cell(text: str, value: float | None = None) -> Node:
    """`value` is what the column sorts by."""
    return h("td.num", text, data_value=value)


def row(*cells: Node, **attributes: object) -> Node:
    """Anything that is not a cell already is put in one."""
    wrapped = (c if isinstance(c, list) and c[0] in ("td", "th") else h("td", c) for c in cells)
    return h("tr", *wrapped, **attributes)


def table(
    headings: Sequence[str], rows: Iterable[Node], kind: str = "plain", sortable: bool = False
) -> Node:
    """A column whose first cell is a number is aligned right.

    Rows that must stay together when sorted are passed as one `tbody`.
    """
    rows = list(rows)
    grouped = bool(rows) and rows[0][0] == "tbody"
    first: Any = (rows[0][2] if grouped else rows[0])[2:] if rows else []
    numeric = {place for place, cell in enumerate(first) if cell[1].get("class") == "num"}
    head = [
        h("th.num" if place in numeric else "th", heading, scope="col")
        for place, heading in enumerate(headings)
    ]
    body = rows if grouped else [h("tbody", *rows)]
    grid = h(f"table.{kind}", h("thead", h("tr", *head)), *body, data_sortable=sortable)
    return h("div.scroll", grid)


def facts(pairs: Iterable[tuple[str, Node | None]]) -> Node:
    """Names and values; a pair without a value is left out."""
    items = [node for name, value in pairs if value for node in (h("dt", name), h("dd", value))]
    return h("dl.facts", *items)


def reply_box(
    placeholder: str, seat: str | None = None, rounds: int | None = None, button: str = "Send"
) -> Node:
    """A form that the page posts as a Reply. With `rounds`, the text may be left empty."""
    text = h(
        "textarea",
        name="text",
        rows=1,
        placeholder=placeholder,
        aria_label=placeholder,
        required=rounds is None,
    )
    count = h("label", "Rounds", h("input", type="number", name="rounds", min=1, value=rounds))
    return h(
        "form.reply",
        text,
        None if rounds is None else count,
        h("button", button, type="submit"),
        data_action="reply",
        data_seat=seat,
        data_only="page",
        data_key="reply",
    )
