"""How far a result has come, and about how long the rest will take."""

from __future__ import annotations

from dataclasses import dataclass

from local_llm_bench.scoring.marking import has_ended
from local_llm_bench.scoring.plan import Rules
from local_llm_bench.scoring.result import Result
from local_llm_bench.view import formats

FEWEST_FOR_AN_ESTIMATE = 2  # calls


@dataclass
class Progress:
    done: int
    total: int
    unit: str
    seconds_left: float | None

    def __str__(self) -> str:
        left = self.seconds_left
        rough = "" if left is None else f"about {_roughly(left)} left"
        parts = (f"{self.done}/{self.total} {self.unit}", rough)
        return " · ".join(filter(None, parts))


def progress(result: Result, rules: Rules) -> Progress:
    """The estimate takes a call's time to grow with its model's size."""
    models = result.setup.models if result.setup else {}
    known = all(model.size for model in models.values())
    weight = {name: model.size or 1 if known else 1 for name, model in models.items()}
    calls, seconds, done, remaining = 0, 0.0, 0.0, 0.0
    for run in result.runs.values():
        made = [call for call in run.calls if call.has_text and not call.reused]
        calls += len(made)
        seconds += sum(call.timing.seconds or 0 for call in made)
        done += sum(weight[call.model] for call in made)
        if not has_ended(run):
            expected = max(rules.mode_of(run).carried(run) + 1 - len(run.calls), 1)
            remaining += expected * sum(weight[seat.model] for seat in run.chain) / len(run.chain)

    if protocol := result.protocol:
        each = protocol.warmups + protocol.samples * len(protocol.prompt_tokens)
        remaining = each * sum(weight[seat.model] for seat in result.chain) - done
        left = seconds / done * remaining if calls >= FEWEST_FOR_AN_ESTIMATE else None
        return Progress(calls, each * len(result.chain), "runs", left)

    trials = len(result.cases) * result.repeats
    begun = len({run_id.rpartition("-")[0] for run_id in result.runs})
    if begun:  # case by case, the later runs do not exist yet
        remaining += (done + remaining) * (trials - begun) / begun
    rows = len(result.setups)
    if result.equal_cost and all(setup.kind != "sampled" for setup in result.setups):
        rows, remaining = rows + 1, 2 * remaining + done
    left = seconds / done * remaining if calls >= FEWEST_FOR_AN_ESTIMATE else None
    unit = f"scored · {formats.counted(calls, 'call')}"
    return Progress(len(result.scores), rows * trials, unit, left)


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
