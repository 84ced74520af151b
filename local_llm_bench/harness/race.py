"""Asking in growing blocks, and no longer asking the setups that are out of the running."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.engine.context_size import IMAGE_TOKENS, estimate_tokens
from local_llm_bench.harness.grading import has_ended
from local_llm_bench.harness.looks import after_look
from local_llm_bench.harness.plan import HarnessModes, new_runs, run_names
from local_llm_bench.harness.progress import Progress, calls_made
from local_llm_bench.harness.result import RaceChanged, Result, Row
from local_llm_bench.harness.runner import SuiteRunner
from local_llm_bench.record import DEFAULT_MAX_TOKENS, Trial
from local_llm_bench.records.case import Case
from local_llm_bench.records.race import Race
from local_llm_bench.stats.racing import next_look

TIMED_FIRST = 2  # cases that show how long a setup takes, when there is a time limit
_SPARE = 0.9  # of the time that is left, a block is planned to take this share


def race_progress(result: Result, modes: HarnessModes) -> Progress:
    race = result.race or Race()
    still_in = len(result.setups) - len(race.dropped)
    calls = wording.counted(len(calls_made(result)), "call")
    unit = f"cases compared · {still_in} of {len(result.setups)} setups still in · {calls}"
    return Progress(race.asked, len(result.cases), unit, None)


class RaceRunner(SuiteRunner):
    progress = staticmethod(race_progress)
    _deadline: float | None = None

    @property
    def _race(self) -> Race:
        return self._result.race or Race()

    def _ask_everything(self) -> None:
        result, stop = self._result, self._caller.stop
        self._driver.remember(call for run in result.runs.values() for call in run.calls)
        # The context is sized for the longest case now, or a later block would reload the model.
        longest = Trial(max(enumerate(result.cases), key=lambda pair: _size(pair[1]))[0], 0)
        self._reserve(
            r for row in result.setups for r in new_runs(result, self._modes, row, longest)
        )
        with self._time_limit() as is_up:
            if self._deadline and not result.scores:
                self._ask_up_to(min(TIMED_FIRST, len(result.cases)))
            if self._race.asked == len(result.cases) and not self._race.ended:
                self._ask_up_to(len(result.cases))  # resumed for its gaps, with no block left
                if not stop.asked:
                    self._change(replace(self._race, ended="all_asked"))
            while not (self._race.ended or stop.asked):
                if (end := self._block_end()) <= self._race.asked:
                    is_up.set()
                    break
                self._ask_up_to(end)
                if not stop.asked:
                    self._change(after_look(result, self._race, end))
        if is_up.is_set() and not self._race.ended:
            self._end_for_time()
        if result.judge and not stop.asked:
            self._judge()

    def _is_complete(self) -> bool:
        return bool(self._race.ended) and not self._unjudged()

    @contextlib.contextmanager
    def _time_limit(self) -> Iterator[threading.Event]:
        """Blocks are planned to fit, and a call that overruns all the same is broken off."""
        is_up = threading.Event()

        def break_off() -> None:
            is_up.set()
            self._caller.stop.now()

        timer = threading.Timer(60 * (self._race.minutes or 0), break_off)
        if self._race.minutes:
            self._deadline = time.monotonic() + timer.interval
            timer.start()
        try:
            yield is_up
        finally:
            timer.cancel()

    def _still_in(self) -> list[Row]:
        return [row for row in self._result.setups if not self._race.drop_of(row.name)]

    def _block_end(self) -> int:
        result, asked = self._result, self._race.asked
        end = next_look(asked, len(result.cases))
        if self._deadline is None:
            return end
        done, rows = self._asked_of_all(), [row for row in self._still_in() if row.kind != "vote"]
        seconds: dict[str, list[float]] = {row.name: [] for row in rows}
        for score in result.scores:
            if score.setup in seconds and score.seconds is not None:
                seconds[score.setup].append(0 if score.reused else score.seconds)
        a_case = result.repeats * sum(sum(own) / len(own) for own in seconds.values() if own)
        loads = {
            call.model: call.timing.load_s for call in calls_made(result) if call.timing.load_s
        }
        models = {seat.model for seat in result.chain for row in rows if seat.id in row.seats}
        loading = sum(loads.get(model) or 0 for model in models) if len(models) > 1 else 0
        left = _SPARE * (self._deadline - time.monotonic()) - loading
        return min(end, done + max(int(left / a_case), 0)) if a_case else end

    def _ask_up_to(self, end: int) -> None:
        """Ask the first `end` cases, the loaded model first. Models set aside get another try."""
        result, retries = self._result, self._caller.retries
        retries.take_back(set(retries.set_aside))
        loaded = {seat.id for seat in result.chain if seat.model == self._caller.last_model}
        rows = sorted(self._still_in(), key=lambda row: loaded.isdisjoint(row.seats))
        self._ask(rows, [Trial(n, repeat) for repeat in range(result.repeats) for n in range(end)])

    def _asked_of_all(self) -> int:
        """How many cases, from the first on, every setup that is still in has been asked."""
        result, rows = self._result, self._still_in()
        for number in range(self._race.asked, len(result.cases)):
            trials = (Trial(number, repeat) for repeat in range(result.repeats))
            names = (name for t in trials for row in rows for name in run_names(result, row, t))
            if not all(has_ended(result.runs.get(name)) for name in names):
                return number
        return len(result.cases)

    def _end_for_time(self) -> None:
        with self._lock:  # a call that we broke off is no gap in the result
            for run in self._result.runs.values():
                run.calls = [call for call in run.calls if call.finish != "stopped"]
        asked, race = self._asked_of_all(), self._race
        looks = [*race.looks, asked] if asked > race.asked else race.looks
        self._change(replace(race, looks=looks, ended="out_of_time"))

    def _change(self, race: Race) -> None:
        self.record(RaceChanged(race))
        self._checkpoint()


def _size(case: Case) -> int:
    room = case.max_tokens or DEFAULT_MAX_TOKENS
    return estimate_tokens(case.question() + case.rule) + IMAGE_TOKENS * len(case.images) + room
