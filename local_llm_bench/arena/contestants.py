"""Who is rated: a model, or a team, together with whatever changes its answers."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Optional

from local_llm_bench.backends.catalog import same_model
from local_llm_bench.backends.interface import ModelInfo
from local_llm_bench.base import wording
from local_llm_bench.record import Provenance, Seat
from local_llm_bench.records.conditions import conditions_of, traits


@dataclass
class Contestant:
    key: str  # the same for copies, for other names of the same weights, and on any machine
    name: str
    models: dict[str, Optional[str]] = field(default_factory=dict)  # each one's digest, by name

    def includes(self, model: ModelInfo) -> bool:
        own = (ModelInfo(name, digest=digest) for name, digest in self.models.items())
        return any(same_model(model, each) for each in own)


def fingerprint(*values: object) -> str:
    text = json.dumps(values, default=vars, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def alone(seat: Seat, setup: Provenance | None, think: bool = False) -> Contestant:
    return _contestant(seat.model, [], [seat], setup, think)


def team(
    title: str, method: object, seats: list[Seat], setup: Provenance | None, think: bool
) -> Contestant:
    """`method` is how it works: its mode, its settings and which of its answers this is."""
    name = f"{title} of {wording.lineup((seat.model, seat.role) for seat in seats)}"
    return _contestant(name, [method, [seat.role for seat in seats]], seats, setup, think)


def distinct_names(contestants: Iterable[Contestant]) -> dict[str, str]:
    """By key. Two that go by one name, as a model does when it is updated, are told apart."""
    names = {one.key: one.name for one in sorted(contestants, key=lambda c: c.name, reverse=True)}
    uses = Counter(names.values())
    return {key: f"{name} [{key[:6]}]" if uses[name] > 1 else name for key, name in names.items()}


def _contestant(
    name: str, method: list[object], seats: list[Seat], setup: Provenance | None, think: bool
) -> Contestant:
    each = [conditions_of(seat, think, setup) for seat in seats]
    thinks = any(one.thinking != "off" for one in each)
    weights, heats = [one.weights for one in each], [one.temperature for one in each]
    parts = [method, weights, heats, [one.persona for one in each], thinks]
    if any(own := [one.beyond(thinks) for one in each]):
        parts.append(own)
    known = setup.models if setup else {}
    unusual = traits(seats, think, setup)
    return Contestant(
        fingerprint(*parts),
        f"{name} ({', '.join(unusual)})" if unusual else name,
        {seat.model: known[seat.model].digest if seat.model in known else None for seat in seats},
    )
