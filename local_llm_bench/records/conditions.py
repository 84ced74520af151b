"""The conditions that a seat is asked under, which decide whether two setups are the same.

The driver's call keys, --reuse, --compare, the leaderboard and the arena all use it.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from local_llm_bench.backends.catalog import own_name
from local_llm_bench.backends.interface import ModelInfo, ServerInfo
from local_llm_bench.base import wording
from local_llm_bench.base.codec import dumps
from local_llm_bench.record import Provenance, Run, Seat, Task


@dataclass(frozen=True)
class Conditions:
    server: tuple[str, str | None]  # its name and its kind
    weights: str | tuple[str, str | None]  # the digest, or else the name and the quantisation
    temperature: float | None
    persona: str
    can_think: bool
    thinking: str  # "off", "on" or a level
    options: dict[str, Any]  # the seat's others: its system prompt, sampling, context and format

    def beyond(self, think: bool) -> dict[str, Any]:
        """The options that differ from a plain seat's, given the run's `think` switch.

        Saved keys include them only if there are any, so the keys of plain seats never change.
        """
        usual = "on" if think and self.can_think else "off"
        return self.options | ({} if self.thinking == usual else {"think": self.thinking})

    def described(self) -> dict[str, str]:
        """Each part's value as text, by its display name. Parts that are not set are left out."""
        weights = self.weights[:12] if isinstance(self.weights, str) else self.weights[1]
        parts = {
            "server": self.server[1],
            "digest" if isinstance(self.weights, str) else "quantisation": weights,
            "temperature": "default" if self.temperature is None else f"{self.temperature:g}",
            "persona": self.persona and repr(self.persona),
            "thinking": self.thinking,
            **{
                name: repr(v) if name in ("rule", "template") else str(v)
                for name, v in self.options.items()
            },
        }
        return {name: value for name, value in parts.items() if value}


def thinking_of(seat: Seat, think: bool, model: ModelInfo) -> str:
    """What the user asked for: a seat's own setting outranks the switch for all."""
    return str(seat.options.get("think") or ("on" if think and model.may("thinking") else "off"))


def unheeded_thinking(runs: Iterable[Run], setup: Provenance | None) -> list[str]:
    """A note on the models that were asked to think and never did, if there are any."""
    thought: dict[str, bool] = {}
    for run in runs:
        asked = {s.id for s in run.chain if conditions_of(s, run.think, setup).thinking != "off"}
        for call in run.calls:
            if call.seat in asked and (call.thinking or call.finish == "answered"):
                thought[call.model] = thought.get(call.model) or bool(call.thinking)
    silent = ", ".join(model for model, did in thought.items() if not did)
    note = f"Asked to think, but showed no thinking: {silent}. Its server may ignore the switch."
    return [note] if silent else []


def conditions_of(seat: Seat, think: bool, setup: Provenance | None) -> Conditions:
    model = (setup and setup.models.get(seat.model)) or ModelInfo(seat.model)
    server = setup.servers.get(model.server) if setup else None
    own = seat.options | ({"template": seat.template} if seat.template else {})
    return Conditions(
        server=(model.server, server.kind if server else None),
        weights=model.digest or (own_name(seat.model), model.quantization),
        temperature=None if seat.temperature is None else float(seat.temperature),
        persona=seat.persona,
        can_think=model.may("thinking"),
        thinking=thinking_of(seat, think, model),
        options={name: value for name, value in own.items() if name != "think"},
    )


def call_key(task: Task, seat: Seat, messages: object, tools: object) -> str:
    """Equal for calls of one job that ask the same. It is saved, and resuming goes by it."""
    asked = [seat.model, seat.temperature, seat.seed, task.think, messages, tools]
    if seat.options:
        own = conditions_of(seat, task.think, None)
        asked += [own.thinking, own.options, task.schema]
    return hashlib.blake2b(dumps(asked).encode(), digest_size=12).hexdigest()


def weights_on_server(setup: Provenance, name: str) -> str | None:
    """Identifies the weights and their server. None without a digest, as a name can be reused."""
    model = setup.models.get(name)
    server = model and setup.servers.get(model.server)
    if not (model and model.digest and server):
        return None
    return f"{model.digest} {server.kind} {server.version} {server.url}"


def reuse_key(
    task: Task, seat: Seat, setup: Provenance, messages: object, tools: object, max_tokens: int
) -> str:
    """Equal for calls of any jobs that ask the same at temperature 0, where a seed does nothing.

    `messages` are as sent, so they hold the seat's persona, system prompt and template.
    """
    own = conditions_of(seat, task.think, setup)
    options = sorted(item for item in own.options.items() if item[0] not in ("rule", "template"))
    schema = task.schema if own.options.get("format") == "schema" else None
    source = weights_on_server(setup, seat.model)
    asked = [source, own.temperature, own.thinking, options, schema, max_tokens, messages, tools]
    return hashlib.blake2b(json.dumps(asked).encode(), digest_size=12).hexdigest()


def machine_of(server: ServerInfo | None) -> str | None:
    """The machine that the times were measured on.

    It leaves out what an update of the system changes.
    """
    if server and not server.local:
        return f"remote server {server.url}, hardware unknown"
    if server is None or server.machine is None:
        return None
    system = re.split("[ ,]", server.machine.os or "")[0]
    return wording.machine(replace(server.machine, os=system))


def traits(seats: Sequence[Seat], think: bool, setup: Provenance | None) -> list[str]:
    """How these seats were asked, where that is not the usual way."""
    all_of = [conditions_of(seat, think, setup) for seat in seats]
    thinks = any(each.thinking != "off" for each in all_of)
    heats = [each.described()["temperature"] for each in all_of]
    found = []
    if any(each.temperature != 0 for each in all_of):
        found.append(f"temperature {', '.join(heats if len(set(heats)) > 1 else heats[:1])}")
    found += ["thinking"] * thinks
    for seat, each in zip(seats, all_of):
        whose = f"{seat.model}: " if len(seats) > 1 else ""
        named = {"system prompt" if k == "rule" else k: v for k, v in each.beyond(thinks).items()}
        found += [whose + text for text in spelled_options(named)]
    return found + [f"as {s.name or wording.excerpt(s.persona, 30)}" for s in seats if s.persona]


def spelled_options(options: dict[str, Any]) -> list[str]:
    def short(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else wording.excerpt(str(value), 24)

    return [f"{name}={short(value)}" for name, value in options.items()]


def shown_temperature(seat: Seat) -> str:
    if seat.temperature is None:
        return "default"
    return f"{seat.temperature:g}{' (default)' if seat.default_temperature else ''}"
