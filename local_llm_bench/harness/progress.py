"""How far a result has come, and about how long the rest will take."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from local_llm_bench.backends.interface import Message
from local_llm_bench.base import wording
from local_llm_bench.engine.context_size import message_tokens
from local_llm_bench.harness.grading import has_ended
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result
from local_llm_bench.mode import Ask, Mode, RunFailedError
from local_llm_bench.record import Call, Note, Run, Trial

FEWEST_FOR_AN_ESTIMATE = 2  # calls
MOST_SIMULATED = 12  # trials, which stand for all that are open
TEAM_COMES_LAST = (
    "The team's scores all come near the end, since calls are grouped by model to save loads. "
    "Asking case by case (--order case) gives them one by one."
)


@dataclass
class Progress:
    done: int
    total: int
    unit: str
    seconds_left: float | None
    seconds_spent: float = 0.0

    @property
    def share(self) -> float:
        """The share that is done. It is by time if known, as a team's rows take far longer."""
        if self.seconds_left is None or not self.seconds_spent:
            return self.done / self.total
        return self.seconds_spent / (self.seconds_spent + max(self.seconds_left, 0))

    def __str__(self) -> str:
        left = self.seconds_left
        rough = "" if left is None else f"about {_roughly(left)} left"
        parts = (f"{self.done}/{self.total} {self.unit}", rough)
        return " · ".join(filter(None, parts))


def calls_made(result: Result) -> list[Call]:
    return [c for run in result.runs.values() for c in run.calls if c.has_text and not c.reused]


def suite_progress(result: Result, modes: HarnessModes) -> Progress:
    made = calls_made(result)
    pace = Pace.so_far(result, made)
    trials, rows = len(result.cases) * result.repeats, len(result.setups)
    owes_samples = result.owes_samples()
    left = None
    if pace:
        begun = len({run.trial for run in result.runs.values()})
        # Case by case, the later runs do not exist yet.
        in_all = (pace.spent + _seconds_for_open_runs(result, modes, pace)) * trials / begun
        left = in_all * (1 + owes_samples) - pace.spent
    unit = f"{'answered' if result.ungraded else 'scored'} · {wording.counted(len(made), 'call')}"
    spent = pace.spent if pace else 0.0
    return Progress(len(result.scores), (rows + owes_samples) * trials, unit, left, spent)


def team_comes_last(result: Result) -> bool:
    has_team = any(setup.kind == "team" for setup in result.setups)
    return has_team and result.order == "model" and len(result.cases) > 1


class Pace:
    """Estimates a call's time from its model's size, and its reading time from its prompt's."""

    def __init__(self, result: Result, made: list[Call]) -> None:
        models = result.setup.models if result.setup else {}
        known = all(model.size for model in models.values())
        self._sizes = {name: model.size or 1 for name, model in models.items() if known}
        self._worked = sum(self._size(call.model) for call in made)
        self.spent = sum(call.timing.seconds or 0 for call in made)
        reading = sum(call.timing.first_token_s or 0 for call in made)
        read = sum(self._size(call.model) * _tokens(call.messages) for call in made)
        self._to_read_a_token = reading / read
        self._to_write = (self.spent - reading) / self._worked
        length = sum(len(call.text) for call in made) // len(made)
        self.usual_answer = "word " * (length // 5 + 1)

    @classmethod
    def so_far(cls, result: Result, made: list[Call]) -> Pace | None:
        return cls(result, made) if len(made) >= FEWEST_FOR_AN_ESTIMATE else None

    def of(self, ask: Ask) -> float:
        reading = self._to_read_a_token * _tokens(ask.messages)
        return self._size(ask.seat.model) * (reading + self._to_write)

    def of_like_calls(self, models: list[str]) -> float:
        """The seconds left, if `models` has an entry for every call, and all calls are alike."""
        return self.spent * (sum(map(self._size, models)) / self._worked - 1)

    def _size(self, model: str) -> int:
        return self._sizes.get(model, 1)


def _seconds_for_open_runs(result: Result, modes: HarnessModes, pace: Pace) -> float:
    by_trial: dict[Trial | None, list[Run]] = {}
    for run in result.runs.values():
        if not has_ended(run):
            by_trial.setdefault(run.trial, []).append(run)
    sample = list(by_trial.values())[:: len(by_trial) // MOST_SIMULATED + 1]
    seconds = 0.0
    for runs in sample:
        # A team and its members alone share the calls that are alike.
        asks = {
            (ask.seat.id, ask.seat.seed, repr(ask.messages)): ask
            for run in runs
            for ask in _still_to_ask(modes.mode_of(run), run, pace.usual_answer)
        }
        seconds += sum(map(pace.of, asks.values()))
    return seconds * len(by_trial) / len(sample) if sample else 0.0


def _still_to_ask(mode: Mode, run: Run, answer: str) -> Iterator[Ask]:
    """Runs the mode to its end, with `answer` standing in for every reply that has not come."""
    known = {(call.step, call.seat): call for call in run.calls if call.finish}
    steps = mode.run(run)
    with contextlib.suppress(StopIteration, RunFailedError):
        step = next(steps)
        while True:
            calls = []
            for ask in [] if isinstance(step, Note) else step:
                if (call := known.get((ask.step, ask.seat.id))) is None:
                    yield ask
                    call = Call(0, ask.seat.id, ask.seat.model, ask.step, ask.messages, text=answer)
                    call.finish = "answered"
                calls.append(call)
            step = steps.send(calls)


def _tokens(messages: list[Message]) -> int:
    return sum(map(message_tokens, messages))


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
