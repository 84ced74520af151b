"""How large a context each model gets. Any change reloads a model, so it is sized once a job."""

from __future__ import annotations

from local_llm_bench.backends.interface import Message, ModelInfo
from local_llm_bench.engine.thinking_models import room_to_think
from local_llm_bench.record import Run, Task

SMALLEST = 4096
IMAGE_TOKENS = 768  # Ollama's own budget for one image
FRAMING_TOKENS = 256  # a chat template, and a mode's own words
MOST_CARRIED = 12_288  # answers seldom all fill their room, and an overflow only costs a reload


def estimate_tokens(text: str) -> int:
    """On the high side for prose: three bytes a token."""
    return len(text.encode(errors="replace")) // 3 + 1


def message_tokens(message: Message) -> int:
    return estimate_tokens(message["content"]) + 4 + IMAGE_TOKENS * len(message.get("images", ()))


class Contexts:
    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}
        self._ceilings: dict[str, int] = {}  # for models that ran out of memory above them
        self._full_sizes: dict[str, int] = {}  # those models' sizes before shrinking
        self._restored: set[str] = set()

    def reserve(self, model: ModelInfo, tokens: int) -> None:
        size = self._sizes.get(model.name, SMALLEST)
        # Coarse steps let the next job find the model loaded as it needs it.
        while size < tokens:
            size += min(size, 8192)
        self._sizes[model.name] = min(
            size, model.max_context or size, self._ceilings.get(model.name, size)
        )

    def reserve_for(self, task: Task, carried: int, models: dict[str, ModelInfo]) -> None:
        """Make room for a task whose longest prompt may hold `carried` earlier answers."""
        needed = (
            estimate_tokens(task.prompt + task.rule)
            + IMAGE_TOKENS * len(task.images)
            + min(carried * task.max_tokens, MOST_CARRIED)
            + FRAMING_TOKENS
            + task.max_tokens
        )
        for seat in task.chain:
            if (model := models.get(seat.model)) is None or "num_ctx" in seat.options:
                continue
            own = seat.persona + seat.options.get("rule", "") + (model.system_prompt or "")
            self.reserve(model, needed + estimate_tokens(own) + room_to_think(seat, model))

    def keep_sizes_of(self, run: Run, models: dict[str, ModelInfo]) -> None:
        """Keep the context sizes of the run's earlier calls, so that no model is reloaded."""
        for call in run.calls:
            size = call.memory and call.memory.context_length
            if size and call.model in models and "num_ctx" not in run.seat(call.seat).options:
                self.reserve(models[call.model], size)

    def size(self, model: ModelInfo) -> int:
        if model.name not in self._sizes:
            self.reserve(model, SMALLEST)
        return self._sizes[model.name]

    def has(self, model: ModelInfo) -> bool:
        return model.name in self._sizes

    def shrink(self, model: ModelInfo, too_large: int) -> bool:
        """Halve the room, after the server ran out of memory. False at the smallest."""
        if self.size(model) >= too_large > SMALLEST:  # a parallel call may have halved it already
            self._full_sizes.setdefault(model.name, too_large)
            self._sizes[model.name] = self._ceilings[model.name] = max(too_large // 2, SMALLEST)
        return too_large > SMALLEST

    def shrunk_from(self, model: ModelInfo) -> int | None:
        return self._full_sizes.get(model.name)

    def restore(self, model: ModelInfo, size: int) -> None:
        """Raise a shrunk context to `size` again."""
        if model.name in self._full_sizes:
            self._sizes[model.name] = self._ceilings[model.name] = size
            if size >= self._full_sizes[model.name]:
                del self._ceilings[model.name], self._full_sizes[model.name]

    def restore_once(self) -> None:
        """Try each shrunk model at full size again, in case memory was freed. Only once a job."""
        for name in self._full_sizes.keys() - self._restored:
            self._restored.add(name)
            self._sizes[name] = self._full_sizes.pop(name)
            del self._ceilings[name]

    def grow(self, model: ModelInfo, needed: int) -> bool:
        """Make more room after an overflow. False when the model can have no more."""
        size = self.size(model)
        if not model.max_context and size >= 4 * needed:
            return False  # it has a limit that the server does not tell
        self.reserve(model, max(needed, size * 2))
        return self.size(model) > size


def drop_oldest(messages: list[Message], pinned: int, room: int) -> list[Message]:
    """Leave out one old exchange, and more until the rest should fit in `room` tokens.

    The pinned messages and the last stay. Messages go in pairs, so that turns still alternate.
    """
    total = sum(map(message_tokens, messages))
    start = pinned
    while start + 2 < len(messages) and (start == pinned or total > room):
        total -= sum(map(message_tokens, messages[start : start + 2]))
        start += 2
    return messages[:pinned] + messages[start:]
