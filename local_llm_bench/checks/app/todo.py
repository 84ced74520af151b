"""Whether a to-do list adds, completes and deletes, whatever its controls are called."""

from __future__ import annotations

from typing import Any

from local_llm_bench.checks.app.tab import PageError, Tab

_ITEMS = ("Water the ferns", "Ring the plumber", "Return the ladder")
_TARGET = _ITEMS[1]  # the middle one, so that acting on the first or the last will not do
_MOST_CONTROLS = 10

Looks = dict[str, Any]  # by item: how its text looks, or None if it is not shown


def todo(tab: Tab) -> str:
    """Click each thing in one item's row, on a fresh list each time, and see what comes of it."""
    if tab.ask("isBlank", tab.picture()):
        raise PageError("it draws nothing")
    completes = deletes = False
    for place in range(_MOST_CONTROLS):
        before = _fill(tab)
        tab.hover(*tab.ask("row", _TARGET, _ITEMS))  # some buttons only show under the pointer
        tab.settle()
        controls = tab.ask("controls", _TARGET, _ITEMS)
        if place < len(controls):
            tab.click(*controls[place])
            after = _looks(tab, "when an item is clicked")
            completes = completes or _is_completed(before, after)
            deletes = deletes or [item for item in _ITEMS if not after[item]] == [_TARGET]
        if completes and deletes:
            return "an item is added, completed and deleted"
        if place + 1 >= len(controls):
            break
    lacking = [
        word for word, works in (("completed", completes), ("deleted", deletes)) if not works
    ]
    raise PageError(f"an item cannot be {' or '.join(lacking)}")


def _fill(tab: Tab) -> Looks:
    tab.load()
    tab.settle()
    looks: Looks = {}
    for item in _ITEMS:
        field = tab.ask("entryField")
        if not field:
            raise PageError("there is no field to type an item in")
        tab.click(*field)
        tab.ask("selectEntry")
        tab.write(item)
        tab.press("Enter")
        looks = _looks(tab, "when an item is added")
        if not looks[item] and (button := tab.ask("addButton")):
            tab.click(*button)
            looks = _looks(tab, "when an item is added")
        if not looks[item]:
            raise PageError("an item cannot be added")
    if not all(looks.values()):
        raise PageError("adding an item loses an earlier one")
    return looks


def _looks(tab: Tab, when: str) -> Looks:
    """The items, once the page has had time to react."""
    tab.ask("blur")
    for milliseconds in (500, 5000):  # for a fade to end, and then a message that names the item
        tab.wait(milliseconds)
        tab.settle()
    tab.refuse_errors(when)
    if tab.tried_to_leave():  # a form was really submitted: only what was stored survives
        tab.load(keep_storage=True)
        tab.settle()
    return {item: tab.ask("look", item) for item in _ITEMS}


def _is_completed(before: Looks, after: Looks) -> bool:
    """It alone is struck through or has changed its shade, and not because it is being edited."""
    was, now = before[_TARGET], after[_TARGET]
    changed = [item for item in _ITEMS if before[item] != after[item]]
    return changed == [_TARGET] and now is not None and now["editing"] == was["editing"]
