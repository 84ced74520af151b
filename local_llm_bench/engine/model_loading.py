"""Getting a model into memory before a call, so that loading is never timed as answering."""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass

from local_llm_bench.backends.interface import Backend, Loaded, Request
from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.timing import WARM_OVERHEAD

TRUSTED_FOR = 1.0  # seconds before the server is asked again what it has loaded

# Calls that were broken off, by server. It may still be reading their prompts, across jobs too.
_abandoned: dict[str, Request] = {}


@dataclass
class Readiness:
    cold: bool | None = None  # None when the server does not say what is loaded
    load_s: float | None = None
    loaded: Loaded | None = None


class Memory:
    """One server's memory, as one job has seen it."""

    def __init__(self, backend: Backend, stop: Stop) -> None:
        self._backend = backend
        self._stop = stop
        self._preloaded: set[tuple[str, int]] = set()
        self._last_used: tuple[str, int] | None = None
        self._last: tuple[tuple[str, int], float, Readiness] | None = None

    def prepare(self, request: Request) -> Readiness:
        wanted = (request.model, request.context)
        if self._last and self._last[0] == wanted and time.monotonic() < self._last[1]:
            return self._last[2]
        before = self._backend.loaded()
        self._outwait_abandoned(before)
        entry = _find(before, request.model)
        # The first use in a job always preloads: /api/ps does not show every option that reloads.
        # A server that does not say what is loaded may have swapped models since.
        still_there = self._last_used == wanted if before is None else self._fits(entry, request)
        self._last_used = wanted
        if wanted in self._preloaded and still_there:
            readiness = Readiness(None if before is None else False, None, entry)
        else:
            readiness = self._load(request, before)
            self._preloaded.add(wanted)
        warm = Readiness(None if before is None else False, None, readiness.loaded)
        self._last = (wanted, time.monotonic() + TRUSTED_FOR, warm)
        return readiness

    def forget(self) -> None:
        """After a failure or an unload, nothing is known about what is loaded."""
        self._last = None
        self._preloaded.clear()

    def abandon(self, request: Request) -> None:
        _abandoned[self._backend.address.url] = request

    def _load(self, request: Request, before: list[Loaded] | None) -> Readiness:
        started = time.perf_counter()
        self._backend.load(request, self._stop)
        seconds = time.perf_counter() - started
        after = self._backend.loaded()
        if before is None or after is None:
            return Readiness()
        # Names that share weights share one entry, so look for any new entry, not for this name.
        known = {(entry.model, entry.context_length) for entry in before}
        cold = any((entry.model, entry.context_length) not in known for entry in after)
        # An option that /api/ps does not show can reload it too, so a slow preload proves nothing.
        sure = cold or seconds < WARM_OVERHEAD
        return Readiness(
            cold if sure else None, seconds if cold else None, _find(after, request.model)
        )

    def _fits(self, entry: Loaded | None, request: Request) -> bool:
        if entry is None:
            return False
        return not self._backend.sets_context or entry.context_length in (None, request.context)

    def _outwait_abandoned(self, loaded: list[Loaded] | None) -> None:
        """Wait for an abandoned call to end, by asking for one token, so no timed call waits."""
        request = _abandoned.pop(self._backend.address.url, None)
        if request and (loaded is None or _find(loaded, request.model)):
            with contextlib.suppress(BenchError):
                list(self._backend.chat(request.as_probe(), self._stop))


def _find(loaded: list[Loaded] | None, model: str) -> Loaded | None:
    return next((entry for entry in loaded or [] if entry.model == model), None)
