"""What was done about a server's faults, which the answers alone would not show."""

from __future__ import annotations

from collections.abc import Iterable

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node
from local_llm_bench.record import Call, Run
from local_llm_bench.view.widgets import notice


def fault_notices(runs: Iterable[Run]) -> list[Node]:
    shrunk: dict[str, list[Call]] = {}
    put_off: list[Call] = []
    mended = 0
    for call, status in ((call, run.status) for run in runs for call in run.calls):
        if call.put_off and status == "running":
            put_off.append(call)
        if call.finish and not call.reused:
            mended += bool(call.retries and call.has_text)
            if call.shrunk_from and (call.memory or call.has_text):
                shrunk.setdefault(call.model, []).append(call)
    nodes = [notice(_shrinking(model, own), "warn") for model, own in shrunk.items()]
    if put_off:
        counted, last = wording.counted(len(put_off), "call"), put_off[-1].error or ""
        why = wording.excerpt(last, 300)
        nodes.append(notice(f"{counted} failed, and will be asked again later: {why}", "warn"))
    if mended:
        counted = wording.counted(mended, "call")
        nodes.append(notice(f"{counted} failed at first, and got through on a later try."))
    return nodes


def _shrinking(model: str, calls: list[Call]) -> str:
    full = max(call.shrunk_from or 0 for call in calls)
    sizes = [call.memory.context_length for call in calls if call.memory]
    least = min(filter(None, sizes), default=None)
    to = f" to {least:,}" if least else ""
    return (
        f"{model} was short of memory, so its context was shrunk from {full:,}{to} tokens for "
        f"{wording.counted(len(calls), 'call')}."
    )
