"""--reuse: answering a call from a saved result, where asking again would give the same.

The index only says which results hold a call. The answer is always read from the result itself.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.calls import with_own_rule
from local_llm_bench.harness.plan import HarnessModes, new_runs, trials
from local_llm_bench.harness.result import Result, ReviewTaken
from local_llm_bench.harness.review import review_taken
from local_llm_bench.harness.revisions import MIXED
from local_llm_bench.mode import Ask, RunFailedError
from local_llm_bench.record import Call, Note, Origin, Provenance, Run, Seat, Timing
from local_llm_bench.records.conditions import machine_of, reuse_key, weights_on_server
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Listing, SavedFile, stamp_of
from local_llm_bench.records.store import Store

QUICKLY_READ = 4_000_000  # bytes of results that are not indexed yet
READING = "Reading the saved results, to see what they can answer."


@dataclass
class ModelCalls:
    """What the index keeps of one model's calls in one result."""

    result: str
    created: str
    source: str  # the weights, and the server that ran them
    machine: str | None
    keys: str  # with spaces between them
    mean_seconds: float


class SavedCalls:
    """The calls of other results that can stand in for those of `result`."""

    def __init__(self, runs: Path, result: Result, now: Provenance, save: bool) -> None:
        self.wanted = bool(result.options.get("reuse"))
        self._result = result
        self._now = now
        self._save = save
        self._store = Store(Result, runs / "harness")
        self._listing = call_listing(self._store, save)
        self._sources = _sources(result, now)
        self._machines = {source: _machine(now, model) for model, source in self._sources.items()}
        self._holders: dict[str, list[ModelCalls]] = {}  # by key, the best first
        self._opened: dict[str, dict[str, Call]] = {}  # by the result's id, and then by key
        self._reviewed: dict[str, Result] = {}  # those of them that the user has decided on

    def read(self, stop: Stop, on_wait: Callable[[str], None]) -> None:
        """Learn which results hold which calls."""
        size = 0

        def may_open(file: SavedFile) -> bool:
            nonlocal size
            if size <= QUICKLY_READ < (size := size + file.size):
                on_wait(READING)
            # Opening a journal may save it, which --no-save rules out.
            return not stop.asked and bool(file.stamp or self._save)

        if self.wanted:
            self._find_holders(may_open)

    def find(self, run: Run, ask: Ask) -> Call | None:
        """A finished call that asked what this would ask."""
        if not (self.wanted and self._holders and (key := self._key(run, ask))):
            return None
        found = (self._calls_of(held.result).get(key) for held in self._holders.get(key, ()))
        return next(filter(None, found), None)

    def review(self, modes: HarnessModes) -> ReviewTaken | None:
        """What the user decided in the results that a new one takes its answers from."""
        if self._result.runs or not (self.wanted and self._holders):
            return None
        keys = (self._key(*each) for each in self._first_asks(modes))
        sources = sorted({self._holders[key][0].result for key in keys if key in self._holders})
        for result_id in sources:
            self._calls_of(result_id)
        saved = [self._reviewed[name] for name in sources if name in self._reviewed]
        return review_taken(saved, self._result) if saved else None

    def index_result(self) -> None:
        """Index the result once it is saved, so that the next run need not read it back."""
        self._listing.add(self._result, stamp_of(self._store, self._result.id))

    def advice(self, modes: HarnessModes) -> str | None:
        """Before anything is asked: what --reuse would save, or whom it cannot help."""
        if self.wanted:
            unknown = [name for name, model in self._now.models.items() if not model.digest]
            cause = "The server gives no digest to tell its weights by"
            return f"{cause}, so --reuse skips {', '.join(unknown)}." if unknown else None
        room, partly = QUICKLY_READ, any(row.kind == "team" for row in self._result.setups)

        def may_open(file: SavedFile) -> bool:
            nonlocal room, partly
            fits = file.stamp is not None and file.size <= room
            room, partly = room - file.size * fits, partly or not fits
            return fits

        self._find_holders(may_open)
        keys = {self._key(*each) for each in self._first_asks(modes)} if self._holders else set()
        if not (held := [self._holders[key][0] for key in keys if key in self._holders]):
            return None
        took = wording.seconds(sum(calls.mean_seconds for calls in held))
        return (
            f"Saved results already hold {'at least ' * partly}{len(held):,} of these calls, which "
            f"took about {took}. Add --reuse to take them from there."
        )

    def _find_holders(self, may_open: Callable[[SavedFile], bool]) -> None:
        """Find the results that hold each call: this machine's first, and then the newest."""
        if not self._sources:
            return
        entries, _ = self._listing.read(lambda file: file.id != self._result.id and may_open(file))
        ours = [calls for entry in entries for calls in entry if calls.source in self._machines]
        ours.sort(key=lambda c: (self._is_here(c.source, c.machine), c.created, c.result))
        self._holders = {}
        for calls in reversed(ours):
            for key in calls.keys.split():
                self._holders.setdefault(key, []).append(calls)

    def _key(self, run: Run, ask: Ask) -> str | None:
        if not (ask.seat.model in self._sources and _may_share(run, ask.seat)):
            return None
        messages = with_own_rule(ask).messages
        return reuse_key(run, ask.seat, self._now, messages, ask.tools, run.max_tokens)

    def _first_asks(self, modes: HarnessModes) -> Iterator[tuple[Run, Ask]]:
        """The asks that depend on no earlier answer."""
        result = self._result
        for trial in (trial for trial in trials(result) if not trial.repeat):
            runs = {r.id: r for row in result.setups for r in new_runs(result, modes, row, trial)}
            for run in runs.values():
                steps = modes.mode_of(run).run(run)
                with contextlib.suppress(StopIteration, RunFailedError):
                    step = next(steps)
                    while isinstance(step, Note):
                        run.apply(step)
                        step = steps.send([])
                    yield from ((run, ask) for ask in step)

    def _is_here(self, source: str, machine: str | None) -> bool:
        return machine is not None and machine == self._machines.get(source)

    def _calls_of(self, result_id: str) -> dict[str, Call]:
        if result_id not in self._opened:
            self._opened[result_id] = {}
            with contextlib.suppress(InputError):  # deleted or damaged since it was listed
                saved = self._store.open(result_id)
                self._opened[result_id] = dict(self._copies(saved))
                if saved.user_grades or saved.user_keys:
                    self._reviewed[result_id] = saved
        return self._opened[result_id]

    def _copies(self, saved: Result) -> Iterator[tuple[str, Call]]:
        """The reusable calls. They keep their times only if timed under the present conditions."""
        setup, origin = saved.setup or Provenance(""), Origin(saved.id, saved.created)
        timed = {
            model
            for model, source in _sources(saved, setup).items()
            if self._is_here(source, _machine(setup, model))
            and saved.parallel == self._result.parallel
        }
        for key, call in _keyed_calls(saved):
            if call.model in timed:
                timing = replace(call.timing, ended_s=None)
            else:
                timing = Timing(prompt_tokens=call.timing.prompt_tokens, tokens=call.timing.tokens)
            memory, first = call.memory if call.model in timed else None, call.reused_from or origin
            copy = replace(call, timing=timing, memory=memory, retries=0)
            yield key, replace(copy, reused=True, reused_from=first)


def call_listing(store: Store[Result], save: bool = True) -> Listing[Result, list[ModelCalls]]:
    return Listing(store, _model_calls, Index(store.folder.parent, "calls", save))


def _model_calls(result: Result) -> list[ModelCalls]:
    by_model: dict[str, dict[str, float]] = {}
    for key, call in _keyed_calls(result):
        by_model.setdefault(call.model, {})[key] = call.timing.seconds or 0
    setup = result.setup or Provenance("")
    sources = _sources(result, setup)
    return [
        ModelCalls(
            result.id,
            result.created,
            sources[model],
            _machine(setup, model),
            " ".join(seconds),
            sum(seconds.values()) / len(seconds),
        )
        for model, seconds in by_model.items()
    ]


def _keyed_calls(result: Result) -> Iterator[tuple[str, Call]]:
    """Each call that could stand in for another."""
    setup = result.setup or Provenance("")
    sources = _sources(result, setup)
    for run in result.runs.values():
        for call in run.calls:
            seat = run.seat(call.seat)
            if call.model in sources and _may_share(run, seat) and _is_settled(call):
                yield reuse_key(run, seat, setup, call.messages, call.tools, call.max_tokens), call


def _is_settled(call: Call) -> bool:
    """Whether its ending was the model's doing, and not that of the context that it was given."""
    room = call.options.get("num_predict", call.options.get("max_tokens"))
    used_its_room = type(room) is int and (call.timing.tokens or 0) >= room
    was_cramped = call.dropped or call.shrunk_from
    return call.has_text and not was_cramped and (call.finish != "cut_off" or used_its_room)


def _may_share(run: Run, seat: Seat) -> bool:
    """Later repeats are independent draws, as is any call above temperature 0."""
    return run.trial is not None and not run.trial.repeat and seat.temperature == 0


def _sources(result: Result, setup: Provenance) -> dict[str, str]:
    """Each model's `weights_on_server`. Empty for the speed test and --cold, which time calls."""
    if result.protocol or result.cold:
        return {}
    return {
        name: source
        for name, model in setup.models.items()
        if (source := weights_on_server(setup, name))
        # A result that was resumed on another server cannot say which one gave an answer.
        and not any(warning.endswith(MIXED) for warning in setup.servers[model.server].warnings)
    }


def _machine(setup: Provenance, model: str) -> str | None:
    return machine_of(setup.servers[setup.models[model].server])
