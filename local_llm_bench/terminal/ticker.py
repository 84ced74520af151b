"""A result's progress in the terminal."""

from __future__ import annotations

import contextlib
import time
from typing import TextIO

from local_llm_bench.formats import excerpt
from local_llm_bench.record import CallStarted
from local_llm_bench.scoring.plan import Rules
from local_llm_bench.scoring.progress import progress
from local_llm_bench.scoring.result import Result, ResultEvent, RunChanged
from local_llm_bench.writers.terminal import plain

CLEAR_LINE = "\r\x1b[K"


class Ticker:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self, result: Result, rules: Rules, out: TextIO, rewrites: bool) -> None:
        self._result = result
        self._rules = rules
        self._out = out
        self._rewrites = rewrites
        self._due = 0.0

    def __call__(self, event: ResultEvent) -> None:
        if not (isinstance(event, RunChanged) and isinstance(event.event, CallStarted)):
            return
        if (now := time.monotonic()) < self._due:
            return
        seat = excerpt(plain(event.event.call.seat))
        line = f"{progress(self._result, self._rules)} · {seat}"
        self._write(f"{CLEAR_LINE}{line[:79]}" if self._rewrites else f"{line}\n")
        # Counting a very large result takes a while, and must not slow the run.
        self._due = now + max(0.2 if self._rewrites else 2.0, (time.monotonic() - now) * 100)

    def close(self) -> None:
        self._write(CLEAR_LINE if self._rewrites else "")

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._out.write(text)
            self._out.flush()
