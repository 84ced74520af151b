"""The records of one kind, wherever they are: under way here or elsewhere, saved, or shipped."""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable, Iterator
from typing import Generic

from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import BenchError, NotFoundError
from local_llm_bench.base.nodes import Node
from local_llm_bench.records.listing import stamp_of
from local_llm_bench.records.store import BusyError, R, Store
from local_llm_bench.view.changes import changes
from local_llm_bench.web.examples import Examples, is_example, labelled, refuse_example
from local_llm_bench.web.http import Request, Response, Route, json_response
from local_llm_bench.web.job_queue import Job, Worker
from local_llm_bench.web.page_wording import page_message, page_view

MOST_UNSAVED = 20
MOST_SHOWN = 2  # saved records that stay in memory, as a large one takes seconds to read
KEEP_ALIVE = 10.0  # seconds; writing is the only way to notice a closed tab
TICK = 0.25  # seconds between updates at the least: smooth enough to read
BUSY_SHARE = 0.02  # of one core, for drawing a view
# A browser spends about BROWSER_COST times as long on an update as we do, so slow views are updated
# less often. Its cost grows little with the view's size, so that extra wait ends at SLOW_TICK.
BROWSER_COST = 4
SLOW_TICK = 1.0


class LiveRecords(Generic[R]):
    def __init__(self, store: Store[R], examples: Examples[R], worker: Worker) -> None:
        self.store = store
        self.examples = examples
        self._worker = worker
        self._jobs: dict[str, Job[R]] = {}  # those under way, and those that ended unsaved
        self._lock = threading.Lock()
        self._last_shown = functools.lru_cache(MOST_SHOWN)(lambda name, stamp: store.open(name))

    def routes(self, base: str, view: Callable[[R], Node]) -> list[Route]:
        return [
            Route("GET", f"{base}/*/events", functools.partial(self._events, view)),
            Route("POST", f"{base}/*/stop", self._stop),
            Route("POST", f"{base}/*/delete", self._delete),
            Route("POST", f"{base}/*/restore", self._restore),
        ]

    def start(self, record_id: str, make_job: Callable[[], Job[R]]) -> Response:
        refuse_example(record_id)
        with self._lock:
            if (job := self._jobs.get(record_id)) and not job.ended.is_set():
                raise BusyError("It is still running. Wait for it to end, or stop it.")
            self._worker.check_room()
            self._jobs[record_id] = job = make_job()
            ended = [key for key, other in self._jobs.items() if other.ended.is_set()]
            for key in ended[:-MOST_UNSAVED]:
                del self._jobs[key]
            self._worker.submit(job)
        return json_response({"id": record_id})

    def amend(self, record_id: str, change: Callable[[R], None]) -> None:
        """Change a record that has ended, and save it. This asks no model, so it never queues."""
        with self._lock:
            record = self._ended(record_id)
            change(record)
            self.store.begin(record).finish()  # the journal's lock keeps other programs out
            self._jobs.pop(record_id, None)

    def release(self, record_id: str) -> None:
        """Forget the record's job, so that it is read from its saved file from now on."""
        with self._lock:
            self._jobs.pop(record_id, None)

    def record(self, record_id: str) -> R:
        """A copy that no other thread changes."""
        job = self._jobs.get(record_id)
        if job is None:
            return (self.examples if is_example(record_id) else self.store).open(record_id)
        with job.lock:
            return job.record.snapshot()

    def to_show(self, record_id: str) -> R:
        """Other requests may be given the same object, so it must not be changed."""
        saved = record_id not in self._jobs and not is_example(record_id)
        stamp = stamp_of(self.store, record_id) if saved else None
        return self._last_shown(record_id, stamp) if stamp else self.record(record_id)

    def _ended(self, record_id: str) -> R:
        refuse_example(record_id)
        record, job = self.record(record_id), self._jobs.get(record_id)
        if record.status == "running" or (job and not job.ended.is_set()):
            raise BusyError("It is still running. Wait for it to end.")
        return record

    def _delete(self, request: Request, record_id: str) -> Response:
        with self._lock:
            self._ended(record_id)
            self.store.delete(record_id)
            self._jobs.pop(record_id, None)
        return json_response({"id": record_id})

    def _restore(self, request: Request, record_id: str) -> Response:
        self.store.restore(record_id)
        return json_response({"id": record_id})

    def _stop(self, request: Request, record_id: str) -> Response:
        if job := self._jobs.get(record_id):
            job.ask_to_stop()
        elif self.record(record_id).status == "running":
            raise BusyError("Another program started this run. Stop it there, with Ctrl-C.")
        return json_response({"id": record_id})

    def _events(self, view: Callable[[R], Node], request: Request, record_id: str) -> Response:
        """Each connection opens with the whole view, so reopening and reconnecting are alike."""
        record = self.to_show(record_id)
        if record.status != "running" and request.last_event_id == self._final_id(record_id):
            return Response(b"", "text/event-stream", 204)  # tells a browser to stop trying
        return Response(_ending_on_error(self._stream(record_id, view)), "text/event-stream")

    def _stream(self, record_id: str, view: Callable[[R], Node]) -> Iterator[bytes]:
        shown: Node | None = None
        drawn: object = None
        last_write = time.monotonic()
        yield b"retry: 1000\n\n"
        while True:
            job, cpu = self._jobs.get(record_id), time.thread_time()
            over, warming_up = job is None or job.ended.is_set(), shown is None
            state = _state(job)
            if job is None or drawn != (job.revision, over, state):
                drawn = job and (job.revision, over, state)
                record = self.to_show(record_id)
                ended = over and record.status != "running"
                tree = page_view(labelled(view(record)) if is_example(record_id) else view(record))
                message = {"status": record.status, "ended": ended, **state}
                message["model"] = job and job.model
                message["unsaved"] = bool(ended and job and not self.store.path(record_id).exists())
                message["changes"], shown = changes(shown, tree), tree
                event_id = self._final_id(record_id) if ended else "live"
                yield f"id: {event_id}\ndata: {dumps(message)}\n\n".encode()
                last_write = time.monotonic()
                if ended:
                    return
            elif time.monotonic() - last_write > KEEP_ALIVE:
                yield b":\n\n"
                last_write = time.monotonic()
            owed = 0 if warming_up else (time.thread_time() - cpu) / BUSY_SHARE
            if job:
                _rest(job, state, max(owed, min(owed * BROWSER_COST, SLOW_TICK)))
            else:
                time.sleep(max(owed, SLOW_TICK))

    def _final_id(self, record_id: str) -> str:
        try:
            return f"ended-{self.store.path(record_id).stat().st_mtime_ns}"
        except (OSError, NotFoundError):
            return "ended"


def _rest(job: Job[R], state: dict[str, object], seconds: float) -> None:
    """Sleep for `seconds`, and at least a tick. Wake early if the job ends or its state changes."""
    until = time.monotonic() + seconds
    while not job.ended.wait(TICK) and _state(job) == state and time.monotonic() < until:
        pass


def _ending_on_error(stream: Iterator[bytes]) -> Iterator[bytes]:
    """Send an error as a last event. A browser would take a bare end for a drop, and reconnect."""
    try:
        yield from stream
    except BenchError as error:
        message = {"status": "failed", "ended": True, **_state(None), "model": None, "changes": []}
        yield f"data: {dumps(message | {'error': page_message(str(error))})}\n\n".encode()


def _state(job: Job[R] | None) -> dict[str, object]:
    return {
        "waiting": job and job.waiting and page_message(job.waiting),
        "stopping": bool(job and job.stop.asked),
        "error": job and job.error and page_message(job.error),
    }
