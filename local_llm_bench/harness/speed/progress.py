"""How far a speed test has come."""

from __future__ import annotations

from local_llm_bench.harness.options import Protocol
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.progress import Pace, Progress, calls_made
from local_llm_bench.harness.result import Result


def speed_progress(result: Result, modes: HarnessModes) -> Progress:
    protocol, made = result.protocol or Protocol(), calls_made(result)
    each = protocol.warmups + protocol.samples * len(protocol.prompt_tokens)
    pace = Pace.so_far(result, made)
    left = pace.of_like_calls([seat.model for seat in result.chain] * each) if pace else None
    return Progress(len(made), each * len(result.chain), "runs", left)
