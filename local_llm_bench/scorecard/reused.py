"""Saying which answers came from saved results, and from when."""

from __future__ import annotations

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node
from local_llm_bench.harness.result import Result
from local_llm_bench.view.widgets import notice


def reuse_notices(result: Result) -> list[Node]:
    calls = {
        call.key: call for run in result.runs.values() for call in run.calls if call.reused_from
    }
    if not calls:
        return []
    days = sorted({wording.day(c.reused_from.created) for c in calls.values() if c.reused_from})
    when = days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
    share = f"{len(calls):,} of {wording.counted(len(calls) + result.totals.calls, 'call')}"
    text = f"Reused {share} from results saved {when}, and graded them afresh."
    if untimed := sum(call.timing.seconds is None for call in calls.values()):
        text += (
            f" The times of {untimed:,} are left out, as they were taken on another machine, or "
            "with another number of calls in flight."
        )
    return [notice(text)]
