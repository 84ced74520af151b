"""Advances many runs at once, and orders their calls so that models load as seldom as can be."""

from __future__ import annotations

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Optional

from local_llm_bench.backends.connections import SLICE
from local_llm_bench.engine.calls import Caller
from local_llm_bench.mode import Answers, Ask, RunFailedError, Steps
from local_llm_bench.record import BROKEN, CUT, Call, CallEnded, Event, Note, Run, RunEnded
from local_llm_bench.records.conditions import call_key

Emit = Callable[[Run, Event], None]
FindSaved = Callable[[Run, Ask], Optional[Call]]


@dataclass
class ActiveRun:
    """A run in progress: its record, and its mode's generator, paused on some asks."""

    run: Run
    steps: Steps[Answers]
    earlier: list[Call] = field(default_factory=list)  # an interrupted run's calls, to reuse

    def __post_init__(self) -> None:
        self.call_ids = itertools.count(1 + max((call.id for call in self.run.calls), default=-1))
        self.results: list[Call | None] = []  # one for each ask that it is waiting for

    def all_results(self) -> list[Call] | None:
        calls = [call for call in self.results if call]
        return calls if len(calls) == len(self.results) else None


@dataclass
class _Waiting:
    active: ActiveRun
    ask: Ask
    place: int  # its index among the asks that the mode yielded together
    failed: Call | None = None  # the failed first call, if it is to be retried at the end


class _Queue:
    """The keys of the calls that wait for one loaded model, served seat by seat.

    A server keeps the start of its last prompt. If seats took turns, it would read each one's
    system prompt again for every call, and time it as slower than it is in use.
    """

    def __init__(self) -> None:
        self._by_seat: dict[str, deque[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_seat)

    def add(self, seat_id: str, key: str) -> None:
        self._by_seat.setdefault(seat_id, deque()).append(key)

    def take(self) -> str:
        seat_id, keys = next(iter(self._by_seat.items()))
        if len(keys) == 1:
            del self._by_seat[seat_id]
        return keys.popleft()


class Driver:
    """`emit` must apply each event to its run. It is never called by two threads at once.

    `checkpoint` is called whenever all that has been emitted so far is safe to keep.
    `find_saved` may answer an ask with another job's call, and then no model is asked.
    """

    def __init__(
        self,
        caller: Caller,
        emit: Emit,
        checkpoint: Callable[[], None] = lambda: None,
        parallel: int = 1,
        find_saved: FindSaved = lambda run, ask: None,
    ) -> None:
        self._caller = caller
        self._emit_unlocked = emit
        self._checkpoint = checkpoint
        self._parallel = parallel
        self._find_saved = find_saved
        self._emitting = threading.Lock()
        self._known: dict[str, Call] = {}
        self._waiting: dict[str, list[_Waiting]] = {}  # by key: identical asks share one call
        # Keys by the model and context size that they need loaded, the longest wait first.
        self._queues: dict[tuple[str, int], _Queue] = {}
        self._put_off: list[str] = []  # the keys of failed calls, which are asked again last

    def remember(self, calls: Iterable[Call]) -> None:
        """Answer identical asks from these calls instead of asking again."""
        self._known.update((call.key, call) for call in calls if call.has_text)

    def drive(self, actives: Iterable[ActiveRun], is_last: bool = True) -> None:
        """Drive the runs until all have ended. After a stop, the unfinished ones are left running.

        Failed calls are retried at the end of the drive that `is_last`. Until then their runs wait.
        """
        for active in actives:
            self._advance(active, None)
            if self._caller.stop.asked:  # saved answers are graded here, which can take long
                break
        self._keep()
        while (self._queues or (is_last and self._put_off)) and not self._caller.stop.asked:
            if not self._queues:
                self._caller.retries.start_afresh()
                # In reverse, so that the prompts which got a model set aside come last.
                for key in reversed(self._put_off):
                    self._queue(key)
                self._put_off = []
            load, queue = next(iter(self._queues.items()))
            # Asks for this model that arrive meanwhile are served too, before another is loaded.
            if self._parallel > 1:
                self._serve_in_parallel(queue)
            while queue and not self._caller.stop.asked:
                key = queue.take()
                self._deliver(key, self._call(self._waiting[key][0]))
            del self._queues[load]

    def _serve_in_parallel(self, queue: _Queue) -> None:
        from concurrent import futures

        in_flight: dict[futures.Future[Call], str] = {}
        with futures.ThreadPoolExecutor(self._parallel) as pool:
            while in_flight or (queue and not self._caller.stop.asked):
                while queue and len(in_flight) < self._parallel and not self._caller.stop.asked:
                    key = queue.take()
                    in_flight[pool.submit(self._call, self._waiting[key][0])] = key
                # Windows would not handle Ctrl-C during one long wait.
                for done in futures.wait(in_flight, SLICE, futures.FIRST_COMPLETED).done:
                    self._deliver(in_flight.pop(done), done.result())

    def _call(self, waiting: _Waiting) -> Call:
        run, failed = waiting.active.run, waiting.failed
        if failed and self._caller.would_end_alike(failed, waiting.ask.seat):
            return replace(failed)
        call_id = failed.id if failed else next(waiting.active.call_ids)
        call = self._caller.call(run, waiting.ask, call_id, lambda event: self._emit(run, event))
        call.retries += failed.retries + 1 if failed and failed.was_sent else 0
        return call

    def _deliver(self, key: str, call: Call) -> None:
        call.key, first = key, self._waiting[key][0]
        call.put_off = call.put_off and not first.failed
        if call.put_off:
            first.failed = call  # it is recorded, but its mode waits for the retry
            self._put_off.append(key)
            self._emit(first.active.run, CallEnded(call))
            self._keep()
            return
        self.remember([call])
        for number, waiting in enumerate(self._waiting.pop(key)):
            self._record(waiting, self._copy(call, waiting) if number else call)
            if call.finish != "stopped" and (calls := waiting.active.all_results()):
                self._advance(waiting.active, calls)
        self._keep()

    def _advance(self, active: ActiveRun, calls: list[Call] | None) -> None:
        """Run the mode until it waits on a model, or ends."""
        while True:
            try:
                step = next(active.steps) if calls is None else active.steps.send(calls)
            except StopIteration as end:
                return self._emit(active.run, _ending(end.value))
            except RunFailedError as error:
                return self._emit(active.run, RunEnded("failed", error=str(error)))
            if isinstance(step, Note):
                self._emit(active.run, step)
                calls = []
                continue
            active.results = [None] * len(step)
            for place, ask in enumerate(step):
                self._enqueue(_Waiting(active, ask, place))
            if (calls := active.all_results()) is None:
                return None

    def _enqueue(self, waiting: _Waiting) -> None:
        active, ask = waiting.active, waiting.ask
        key = call_key(active.run, ask.seat, ask.messages, ask.tools)
        own = next((call for call in active.earlier if call.key == key), None)
        if own and still_good(own, active.run.max_tokens):
            self.remember([own])
            self._record(waiting, replace(own, id=next(active.call_ids), step=ask.step))
        elif (known := self._known.get(key)) and still_good(known, active.run.max_tokens):
            self._record(waiting, self._copy(known, waiting))
        elif key in self._waiting:
            self._waiting[key].append(waiting)
        elif saved := self._find_saved(active.run, ask):
            self._record(
                waiting, self._copy(replace(saved, key=key, model=ask.seat.model), waiting)
            )
        else:
            self._waiting[key] = [waiting]
            self._queue(key)

    def _queue(self, key: str) -> None:
        seat = self._waiting[key][0].ask.seat
        load = (seat.model, self._caller.context_of(seat))
        self._queues.setdefault(load, _Queue()).add(seat.id, key)

    def _copy(self, call: Call, waiting: _Waiting) -> Call:
        """The answering time counts for each run that needed the call; the load, only once."""
        return replace(
            call,
            id=next(waiting.active.call_ids),
            seat=waiting.ask.seat.id,
            step=waiting.ask.step,
            timing=replace(call.timing, load_s=None, cold=False),
            reused=True,
        )

    def _record(self, waiting: _Waiting, call: Call) -> None:
        waiting.active.results[waiting.place] = call
        self._emit(waiting.active.run, CallEnded(call))

    def _emit(self, run: Run, event: Event) -> None:
        with self._emitting:
            self._emit_unlocked(run, event)

    def _keep(self) -> None:
        with self._emitting:
            self._checkpoint()


def still_good(call: Call, max_tokens: int) -> bool:
    """Whether the call can be reused: it finished, or was cut off with at least this much room."""
    return call.finish == "answered" or (call.finish in CUT and call.max_tokens >= max_tokens)


def _ending(answers: Answers) -> RunEnded:
    endings = {name: answer.finish or "failed" for name, answer in answers.items()}
    texts = {name: answer.text for name, answer in answers.items() if endings[name] not in BROKEN}
    if answers and not texts:
        return RunEnded("failed", endings=endings, error=f"No answer: {', '.join(answers)} failed.")
    return RunEnded("done", texts, endings)
