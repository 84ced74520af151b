"""What a job does when a server fails. All of the policy is here, and docs/safety.md describes it.

If the server is down or busy, we wait for it. Any other fault may lie with the prompt, the model or
the server. To find out which, after a few tries we probe: we ask the model for one token, and if
that fails we ask another model.
"""

from __future__ import annotations

import contextlib
import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.connections import watching_silence
from local_llm_bench.backends.interface import ModelInfo, Request
from local_llm_bench.backends.transport import (
    ConnectionLostError,
    ServerError,
    StalledError,
    UnusableServerError,
)
from local_llm_bench.base.errors import BenchError, InputError, NoServerError
from local_llm_bench.base.privacy import without_identity
from local_llm_bench.base.stop import Stop
from local_llm_bench.base.wording import excerpt
from local_llm_bench.engine.context_size import Contexts, message_tokens

PATIENCE = 180.0  # seconds for which one fault is waited out
SETTING = "LLM_BENCH_PATIENCE"
TRIES = 3  # of one call, before the model is probed
MOST_UNANSWERED = 5  # calls, before a model that has answered none of them is set aside
# As shares of the patience, so that one number scales every wait: 1 s, 15 s and 6 s.
FIRST_PAUSE, LONGEST_PAUSE, BEFORE_BLAME = 1 / 180, 1 / 12, 1 / 30

# How long a server may send nothing, in seconds. The rates are those of a very slow machine.
SILENCE = 120.0
TO_LOAD_A_GB, TO_READ_A_TOKEN_PER_GB, TO_READ_A_PHOTO = 40.0, 0.25, 300.0
UNKNOWN_SIZE = 5e9  # bytes
LONGER_AFTER_A_STALL = 4  # multiplies the allowed silence, if a stalled model was only slow

_SHORTAGE = re.compile(
    r"more (?:system |gpu )?memory|(?:out of|insufficient|not enough) (?:\w+ ){0,2}memory"
    r"|(?:failed|unable) to allocate|cannot allocate|allocation failed|malloc failed",
    re.IGNORECASE,
)


def patience() -> float:
    given = os.environ.get(SETTING, "").strip() or PATIENCE
    with contextlib.suppress(ValueError):
        if 0 <= float(given) < math.inf:
            return float(given)
    raise InputError(f"{SETTING} must be a number of seconds, 0 or more, not {given!r}.")


class Retries:
    """One job's knowledge of what has failed."""

    def __init__(self, catalog: Catalog, contexts: Contexts, stop: Stop) -> None:
        self.catalog, self.contexts, self.stop = catalog, contexts, stop
        self.patience = patience()
        self.on_wait: Callable[[str], None] = lambda reason: None
        self.outage: NoServerError | None = None  # set once a server is given up
        self.has_waited = False
        self.last_heard = -math.inf  # when a piece of any reply last came
        self.gone: set[str] = set()  # the servers that are given up
        self.answered: set[str] = set()  # models
        self._unanswered: Counter[str] = Counter()  # calls, by model
        self.set_aside: dict[str, str] = {}  # why, by model
        self.on_last_chance: set[str] = set()  # set aside, taken back, and no answer since

    def note_answer(self, model: ModelInfo) -> None:
        self.answered.add(model.name)
        self.on_last_chance.discard(model.name)
        self.gone.discard(model.server)

    def note_failure(self, model: ModelInfo, fault: BenchError) -> None:
        """Count a failed call whose model passed the probe. It may still fail on every prompt."""
        self._unanswered[model.name] += 1
        if model.name not in self.answered and self._unanswered[model.name] >= MOST_UNANSWERED:
            self.put_aside(model, fault)

    def is_worth_asking_later(self, model: ModelInfo) -> bool:
        for_good = model.name in self.set_aside and model.name in self.on_last_chance
        is_open = not (self.stop.asked or for_good or model.server in self.gone)
        return bool(self.patience) and is_open

    def start_afresh(self) -> None:
        """Before failed calls are asked again: each model has one more chance, at full size."""
        self.take_back(self.set_aside.keys() - self.on_last_chance)
        self.contexts.restore_once()

    def take_back(self, models: set[str]) -> None:
        for name in models:
            del self.set_aside[name], self._unanswered[name]
        self.on_last_chance |= models

    def give_up(self, model: ModelInfo, fault: BenchError, waited_s: float) -> None:
        """Give up on the server, or only on the model if the server still answers with errors."""
        if _is_plain_error(fault):
            self.put_aside(model, fault)
        else:
            waited = f" Gave up after {_duration(waited_s)}." if waited_s else ""
            self.outage = NoServerError(f"{fault}{waited}")
            self.gone.add(model.server)

    def put_aside(self, model: ModelInfo, fault: BenchError) -> None:
        why = f"{model.name} was set aside, since it failed every time: {_words(fault)}"
        self.set_aside[model.name] = why
        self.on_wait(why)


class Tries:
    """The tries of one call."""

    def __init__(self, job: Retries, model: ModelInfo) -> None:
        self.failures = 0
        self._job = job
        self._model = model
        self._errors = 0  # the failures that may have been the prompt's fault
        self._waited_s = self._pause_s = 0.0
        self._has_recovered = False
        self._slowness = 1
        self._full_size: Request | None = None  # as it was before this call shrank its context

    def again(self, fault: BenchError, request: Request, may_shrink: bool) -> bool:
        """Wait if this kind of fault calls for it, and return whether to retry."""
        job, model = self._job, self._model
        self.failures += 1
        if isinstance(fault, UnusableServerError) or _is_turned_away(fault):
            return self.outwait(fault)
        if not may_pass(fault) or model.server in job.gone:
            return False
        self._errors += 1
        if self._errors < TRIES and not isinstance(fault, StalledError) and self._pause(fault):
            return True
        if job.stop.asked:
            return False
        if may_shrink and _SHORTAGE.search(str(fault)):
            self._full_size = self._full_size or request
            if job.contexts.shrink(model, request.context):
                size = job.contexts.size(model)
                job.on_wait(f"{model.name} is short of memory. Trying a context of {size:,}.")
                return True
            request, self._full_size = self._full_size, None
            job.contexts.restore(model, request.context)  # less room did not help
        return bool(job.patience) and self._recover(fault, request)

    def outwait(self, fault: BenchError) -> bool:
        """Pause after a fault that is not the prompt's, and return whether to retry."""
        job = self._job
        if may_pass(fault) and self._model.server not in job.gone and self._pause(fault):
            return True
        if not (job.stop.asked or _is_plain_error(fault) or self._model.server in job.gone):
            job.give_up(self._model, fault, self._waited_s)
        return False

    def loading(self) -> AbstractContextManager[None]:
        return self._allowing(self._model, TO_LOAD_A_GB * _gigabytes(self._model))

    def reading(self, request: Request) -> AbstractContextManager[None]:
        # A server holds a tool call back until all of it is written.
        tokens = sum(map(message_tokens, request.messages))
        tokens += request.max_tokens if request.tools else 0
        photos = sum(len(message.get("images", ())) for message in request.messages)
        seconds = tokens * TO_READ_A_TOKEN_PER_GB * _gigabytes(self._model)
        return self._allowing(self._model, seconds + photos * TO_READ_A_PHOTO)

    def _recover(self, fault: BenchError, request: Request) -> bool:
        """Probe until the model answers, and return whether to retry.

        If it answers the first probe after an error, the prompt was at fault.
        """
        job, model = self._job, self._model
        was_down, is_blame_open = isinstance(fault, StalledError), True
        if was_down:
            job.has_waited = True
            job.on_wait(f"{_words(fault)} Checking whether it has hung.")
        while (found := self._probe(model, request)) and may_pass(found):
            was_down = True
            is_time = self._waited_s >= job.patience * BEFORE_BLAME
            if job.stop.asked:
                return False
            if is_blame_open and is_time and not _is_turned_away(found):
                is_blame_open = False
                if self._is_models_fault(found, request):
                    job.put_aside(model, found)
                    return False
            if not self._pause(found):
                if not job.stop.asked:
                    job.give_up(model, found, self._waited_s)
                return False
        if isinstance(fault, StalledError):
            self._slowness = LONGER_AFTER_A_STALL
        is_first, self._has_recovered = not self._has_recovered, self._has_recovered or was_down
        self._waited_s = self._pause_s = 0.0
        if was_down and is_first:
            return True
        job.note_failure(model, fault)
        return False

    def _is_models_fault(self, fault: BenchError, request: Request) -> bool:
        job, model = self._job, self._model
        near = [m for m in job.catalog.models.values() if m.server == model.server]
        others = [m for m in near if m is not model and m.name not in job.set_aside]
        others = [m for m in others if m.name in job.answered or job.contexts.has(m)]
        if others:
            other = min(others, key=lambda m: (m.name not in job.answered, _gigabytes(m)))
            name, context = job.catalog.locate(other)[1], job.contexts.size(other)
            if not self._probe(other, replace(request, model=name, context=context, think=False)):
                return True
        # Don't wait for minutes on a server that has never answered, or twice on one model.
        has_worked = any(m.name in job.answered for m in near)
        return _is_plain_error(fault) and (not has_worked or model.name in job.on_last_chance)

    def _probe(self, model: ModelInfo, request: Request) -> BenchError | None:
        """Ask for one token. It queues behind any call of ours that the server still works on."""
        request = replace(request.as_probe(), options={})
        backend, started = self._job.catalog.backends[model.server], time.monotonic()
        try:
            with self._allowing(model, TO_LOAD_A_GB * _gigabytes(model), is_probe=True):
                backend.load(request, self._job.stop)
                list(backend.chat(request, self._job.stop))
        except BenchError as fault:
            if isinstance(fault, StalledError):
                self._waited_s += time.monotonic() - started
            return fault
        return None

    def _pause(self, fault: BenchError) -> bool:
        job = self._job
        if (left := job.patience - self._waited_s) <= 0 or job.stop.asked:
            return False
        doubled = max(self._pause_s * 2, job.patience * FIRST_PAUSE)
        self._pause_s = min(doubled, job.patience * LONGEST_PAUSE)
        when = f"in {_duration(self._pause_s)}, and for up to {_duration(left)}"
        job.has_waited = True
        job.on_wait(f"{self._model.name}: {_words(fault)} Trying again {when}.")
        self._waited_s += self._pause_s
        job.stop.sleep(self._pause_s)
        return not job.stop.asked

    def _allowing(
        self, model: ModelInfo, work_s: float, is_probe: bool = False
    ) -> AbstractContextManager[None]:
        """Break off a request whose reply is long overdue, and say so well before."""
        job = self._job
        allowed = max(SILENCE, job.patience * 2 / 3) + work_s
        allowed *= 1 if is_probe else self._slowness
        is_said = False

        def watch(silent_s: float, has_begun: bool) -> None:
            nonlocal is_said
            is_waiting = is_probe or (self.failures and not has_begun)
            if job.stop.at_once or (job.stop.asked and is_waiting):
                raise ConnectionLostError("Stopped.")
            # A call that is queued behind another of ours is silent for as long as that one writes.
            silent_s = min(silent_s, time.monotonic() - job.last_heard)
            if silent_s >= allowed and not has_begun:
                url = job.catalog.backends[model.server].address.url
                raise StalledError(f"{url} sent nothing for {_duration(allowed)}.")
            if silent_s >= SILENCE / 2 and not is_said:
                is_said = True
                job.on_wait(
                    f"{model.name} has sent nothing for {_duration(silent_s)}. It may be loading "
                    "or reading a long prompt, or the server may have hung. Still waiting."
                )

        return watching_silence(watch)


def may_pass(fault: BenchError) -> bool:
    """Whether the fault may be temporary. A request that was refused as invalid is not."""
    if isinstance(fault, ServerError):
        return fault.status is None or fault.status in (408, 429) or fault.status >= 500
    return isinstance(fault, NoServerError) and not isinstance(fault, UnusableServerError)


def _is_turned_away(fault: BenchError) -> bool:
    return isinstance(fault, NoServerError) or getattr(fault, "status", None) in (429, 503)


def _is_plain_error(fault: BenchError) -> bool:
    """Whether the model server itself is there, and has answered with an error."""
    is_lost = isinstance(fault, ConnectionLostError) or getattr(fault, "status", 0) in (502, 504)
    return not (is_lost or _is_turned_away(fault))


def _gigabytes(model: ModelInfo) -> float:
    return (model.size or UNKNOWN_SIZE) / 1e9


def _words(fault: BenchError) -> str:
    return f"{excerpt(without_identity(str(fault)), 300).rstrip('.')}."


def _duration(seconds: float) -> str:
    return f"{math.ceil(round(seconds, 1))} s" if seconds < 59 else f"{round(seconds / 60)} min"
