"""A result's progress in the terminal."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from typing import TextIO

from local_llm_bench.base.wording import excerpt
from local_llm_bench.harness.progress import Progress
from local_llm_bench.harness.result import ResultEvent, RunChanged
from local_llm_bench.record import CallStarted
from local_llm_bench.view.writers.terminal import plain

CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self, progress: Callable[[], Progress], out: TextIO, rewrites: bool) -> None:
        self._progress = progress
        self._out = out
        self._rewrites = rewrites
        self._due = 0.0

    def __call__(self, event: ResultEvent) -> None:
        if not (isinstance(event, RunChanged) and isinstance(event.event, CallStarted)):
            return
        if (now := time.monotonic()) < self._due:
            return
        seat = excerpt(plain(event.event.call.seat))
        line = f"{self._progress()} · {seat}"
        self._write(f"{CLEAR_LINE}{line[:79]}" if self._rewrites else f"{line}\n")
        # Counting a very large result takes a while, and must not slow the run.
        self._due = now + max(0.2 if self._rewrites else 2.0, (time.monotonic() - now) * 100)

    def say(self, message: str) -> None:
        """Print a line that the progress line will not overwrite."""
        self.close()
        self._write(f"{plain(message)}\n")

    def close(self) -> None:
        self._write(CLEAR_LINE if self._rewrites else "")

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._out.write(text)
            self._out.flush()
