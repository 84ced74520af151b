"""What was done about a server's faults, which the answers alone would not show."""

from __future__ import annotations

from collections.abc import Iterable

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node
from local_llm_bench.record import Call
from local_llm_bench.view.widgets import notice


def fault_notices(calls: Iterable[Call]) -> list[Node]:
    shrunk: dict[str, list[Call]] = {}
    mended = 0
    for call in calls:
        if call.finish and not call.reused:
            mended += bool(call.retries and call.has_text)
            if call.shrunk_from and (call.memory or call.has_text):
                shrunk.setdefault(call.model, []).append(call)
    nodes = [notice(_shrinking(model, own), "warn") for model, own in shrunk.items()]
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
