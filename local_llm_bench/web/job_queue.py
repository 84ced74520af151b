"""The page's work, done one job at a time on a thread of its own."""

from __future__ import annotations

import queue
import threading
import traceback
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.stop import Stop
from local_llm_bench.record import CallStarted, Event, TextArrived
from local_llm_bench.records.store import BusyError

T = TypeVar("T")

MOST_WAITING = 50


class Job(Generic[T]):
    """Work on one record, which is changed only while `lock` is held."""

    def __init__(self, record: T, work: Callable[[Job[T]], None]) -> None:
        self.record = record
        self.stop = Stop()
        self.lock = threading.Lock()
        self.revision = 0  # goes up with each change to the record
        self.waiting: str | None = None  # what it waits for, until its work begins
        self.model: str | None = None  # the last that began to write, and so is in memory
        self.error: str | None = None
        self.shut_down = False  # stopped because the server is ending, not by the user
        self.ended = threading.Event()
        self._work = work
        self._asked: str | None = None
        self._claimed = threading.Lock()

    def wait_for(self, reason: str) -> None:
        self.waiting = reason

    def track_model(self, event: Event) -> None:
        if isinstance(event, CallStarted):
            self._asked = event.call.model
        elif isinstance(event, TextArrived) and self.model != self._asked:
            self.model, self.revision = self._asked, self.revision + 1

    def ask_to_stop(self) -> None:
        """The first time lets the call under way finish. The second time does not."""
        if self.stop.asked:
            self.stop.now()
        else:
            self.stop.after_this_call()
        self.run_once()  # a job that is still queued ends at once

    def run_once(self) -> None:
        if not self._claimed.acquire(blocking=False):
            return
        self.waiting = None
        try:
            self._work(self)
        except BenchError as error:
            self.error = str(error)
        except Exception as error:
            traceback.print_exc()
            self.error = f"A fault in Local LLM Bench: {error!r}"
        finally:
            self.ended.set()


class Worker:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Job[Any]] = queue.SimpleQueue()
        self._jobs: list[Job[Any]] = []
        self._lock = threading.Lock()
        threading.Thread(target=self._work, name="jobs", daemon=True).start()

    def check_room(self) -> None:
        if sum(not job.ended.is_set() for job in self._jobs) >= MOST_WAITING:
            raise BusyError(f"{MOST_WAITING} runs are waiting already. Try again later.")

    def submit(self, job: Job[Any]) -> None:
        with self._lock:
            self._jobs = [earlier for earlier in self._jobs if not earlier.ended.is_set()]
            job.waiting = "Waiting for an earlier run to end." if self._jobs else None
            self._jobs.append(job)
        self._queue.put(job)

    def shut_down(self) -> None:
        """End every job now, giving each the time to save what it has."""
        with self._lock:
            jobs = list(self._jobs)
        for job in jobs:
            job.shut_down = not job.stop.asked
            job.stop.now()
        for job in jobs:
            job.ended.wait(10)

    def _work(self) -> None:
        while True:
            self._queue.get().run_once()
