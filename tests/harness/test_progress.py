"""The time left, held against a real debate that is played back call by call."""

from dataclasses import replace

import pytest

from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.progress import suite_progress
from local_llm_bench.harness.result import Result
from local_llm_bench.records.store import read_record
from modes import find_mode
from tests.support.data import SAVED


def as_it_stood(result, moment):
    def earlier(run):
        calls = [call for call in run.calls if call.timing.ended_s <= moment]
        return run if calls == run.calls else replace(run, calls=calls, status="running")

    return replace(result, runs={name: earlier(run) for name, run in result.runs.items()})


@pytest.mark.parametrize("calls", [3, 12, 18, 30, 45])
def test_the_long_prompts_of_later_rounds_are_foreseen(calls):
    result = read_record(Result, SAVED / "1/harness/debate.json")
    made = [call.timing for run in result.runs.values() for call in run.calls if not call.reused]
    made.sort(key=lambda timing: timing.ended_s)
    modes = HarnessModes(find_mode(result.mode), find_mode(None))
    so_far = suite_progress(as_it_stood(result, made[calls - 1].ended_s), modes)
    left, whole = (sum(timing.seconds for timing in part) for part in (made[calls:], made))
    assert 0.5 < so_far.seconds_left / left < 2
    assert so_far.share == pytest.approx(1 - left / whole, abs=0.15)
