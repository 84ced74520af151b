"""Run one probe on one page, in a browser that is started for it and ended after it."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from local_llm_bench.checks.app import games, todo
from local_llm_bench.checks.app.chrome import BrowserError, launched
from local_llm_bench.checks.app.tab import PageError, StuckError, Tab

PROBES = {"snake": games.snake, "tetris": games.tetris, "todo": todo.todo}


class Tried(NamedTuple):
    passed: bool | None
    reason: str
    screenshot: str | None = None


def try_out(probe: str, html: str) -> Tried:
    try:
        with launched() as chrome:
            return _try_in(Tab(chrome, html), probe)
    except (BrowserError, StuckError) as error:  # stuck before the page was even loaded
        return Tried(None, str(error))


def _try_in(tab: Tab, probe: str) -> Tried:
    try:
        tab.load()
        tab.settle()
        tab.refuse_errors("on load")
        tried = Tried(True, f"it loads without errors and draws, and {PROBES[probe](tab)}")
    except StuckError as fault:
        return Tried(False, str(fault))
    except PageError as fault:
        tried = Tried(False, str(fault))
    with contextlib.suppress(BrowserError, StuckError):
        return tried._replace(screenshot=tab.picture(small_file=True))
    return tried
