"""What to send a model about thinking, and how to tell that it thinks whatever it is told.

Newer Ollamas say which models always think. Elsewhere, a reply that was cut off with no sign of
thinking is tried once more, briefly, with thinking on. A model that ignores the switch begins with
the same words, and is asked again with room. Names count only where a server has no switch.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.backends.catalog import short_name
from local_llm_bench.backends.interface import ModelInfo
from local_llm_bench.engine.options import THINKING_ROOM
from local_llm_bench.record import Seat
from local_llm_bench.records.conditions import thinking_of

TRIAL_TOKENS = 32
_SAME_START = 40  # characters
# The name is used only if the server reports no thinking capability, so that no trial is possible.
_NAMED_AS_THINKER = re.compile(
    r"deepseek-r1|gpt-oss|qwq|thinking|thinker|reasoning|exaone-deep|deepscaler", re.IGNORECASE
)


class Thinking(NamedTuple):
    switch: bool | str  # as sent: on, off or a level
    room: int  # tokens, on top of the answer's
    unasked: bool  # it is expected to think although the user did not ask it to


def room_to_think(seat: Seat, model: ModelInfo) -> int:
    """The most that this seat could need. A context is sized before it is known who thinks."""
    may = "thinking" in model.capabilities or "think" in seat.options or _is_named_so(model)
    return int(seat.options.get("think_tokens", THINKING_ROOM)) if may else 0


def _is_named_so(model: ModelInfo) -> bool:
    named = _NAMED_AS_THINKER.search(short_name(model.name))
    return bool(named) and "thinking" not in model.capabilities


class Thinkers:
    """What one job has found out about its models."""

    def __init__(self) -> None:
        self._always: dict[str, bool] = {}

    def plan(self, seat: Seat, think: bool, model: ModelInfo) -> Thinking:
        wanted = thinking_of(seat, think, model)
        room = seat.options.get("think_tokens", THINKING_ROOM)
        on = model.think_default or True
        if wanted != "off":
            return Thinking(on if wanted == "on" else wanted, room, False)
        if self._always.get(model.name, model.always_thinks or _is_named_so(model)):
            # Ollama separates thinking from the answer only when it is switched on.
            return Thinking("thinking" in model.capabilities and on, room, True)
        return Thinking(False, 0, False)

    def is_in_doubt(self, model: ModelInfo) -> bool:
        """Whether a reply that was cut off could be thinking that no tag marks."""
        known = model.think_values or model.name in self._always
        return "thinking" in model.capabilities and not known

    def learn(self, model: ModelInfo, always: bool) -> None:
        self._always[model.name] = always


def is_same_start(answer: str, thinking: str) -> bool:
    """A model that ignores the switch writes the same words with it off as with it on."""
    one, other = (" ".join(text.split())[:_SAME_START] for text in (answer, thinking))
    return bool(one and other) and (one.startswith(other) or other.startswith(one))
