"""From what a user asked for, on the page or by flags, to a checked Task."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Optional

from local_llm_bench import __version__
from local_llm_bench.backends.catalog import Catalog, unsuited, unusable
from local_llm_bench.backends.interface import ModelInfo
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.machine import this_machine
from local_llm_bench.base.options import check_options
from local_llm_bench.engine.mode_settings import applies, with_defaults
from local_llm_bench.engine.options import MAX_PROMPT, RunOptions
from local_llm_bench.engine.seats import (
    SeatRequest,
    check_takes,
    checked_options,
    checked_temperature,
    labels,
)
from local_llm_bench.mode import MAX_SEATS, Mode, Role, derive_seed
from local_llm_bench.record import DEFAULT_MAX_TOKENS, Photo, Provenance, Seat, Task


@dataclass
class RunRequest(RunOptions):
    """The body of `POST /api/runs`, and what the flags add up to."""

    prompt: str = ""
    mode: Optional[str] = None
    chain: Optional[list[SeatRequest]] = None  # None has the mode choose
    moderator: Optional[SeatRequest] = None
    settings: dict[str, Any] = field(default_factory=dict)
    images: list[Photo] = field(default_factory=list)
    temperature: Any = 0


def check_request(mode: Mode, request: RunRequest) -> None:
    """Find the mistakes that can be found without a server. `check_question` does the prompt."""
    with_defaults(mode, request.settings)
    for wanted in filter(None, [*(request.chain or []), request.moderator]):
        checked_options(wanted)
        if wanted.temperature is not None:
            checked_temperature(wanted.temperature)
    checked_temperature(request.temperature)
    check_options(request)
    if request.chain is not None and not 1 <= len(request.chain) <= MAX_SEATS:
        raise InputError(f"A chain holds 1 to {MAX_SEATS} models, not {len(request.chain)}.")


def check_question(mode: Mode, prompt: str, photos: int) -> None:
    if mode.prompt_needed and not prompt.strip():
        raise InputError(f"The {mode.prompt_label.lower()} is empty. Type one and try again.")
    if len(prompt) > MAX_PROMPT:
        raise InputError(f"The prompt is longer than {MAX_PROMPT:,} characters. Shorten it.")
    if photos and not mode.photos:
        raise InputError(f"{mode.title} mode takes no photos. Leave them out, or change the mode.")
    least = int(bool(mode.photos) and mode.photos_needed)
    if not least <= photos <= mode.photos:
        raise InputError(f"{mode.title} mode takes {least} to {mode.photos} photos, not {photos}.")


def make_task(mode: Mode, request: RunRequest, catalog: Catalog) -> Task:
    check_request(mode, request)
    check_question(mode, request.prompt, len(request.images))
    settings = with_defaults(mode, request.settings)
    seed = derive_seed(os.urandom(8)) if request.seed is None else request.seed
    task = Task(
        mode=mode.name,
        prompt=request.prompt,
        chain=seeded(make_chain(mode, request, settings, catalog), seed),
        rule=request.rule.strip(),
        settings=settings,
        images=request.images,
        max_tokens=request.max_tokens or DEFAULT_MAX_TOKENS,
        think=request.think,
        seed=seed,
    )
    if seat := next((s for s in task.chain if s.options.get("format") == "schema"), None):
        raise InputError(
            f"{seat.id}: a schema follows from a case's expected answer, so only the harness has "
            "one. Use format=json."
        )
    mode.check(task)
    return task


def make_chain(
    mode: Mode, request: RunRequest, settings: dict[str, Any], catalog: Catalog, many: bool = False
) -> list[Seat]:
    """The seats in the chain's order, then the moderator if the mode has one.

    `many` lifts the mode's limit on seats, for when each will be run by itself.
    """
    seats = []
    for wanted, role in _cast(mode, request, settings, catalog, many):
        model = catalog.find(wanted.model)
        if reason := unusable(model, role.needs):
            raise InputError(f"{model.name} cannot be used here: {reason}. Choose another model.")
        options = checked_options(wanted)
        check_takes(model, options, catalog)
        heat = request.temperature if wanted.temperature is None else wanted.temperature
        chosen = checked_temperature(heat)
        seat = Seat("", model.name, role.name, model.temperature if chosen is None else chosen)
        seat.default_temperature, seat.voice = chosen is None, wanted.voice
        seat.name, seat.persona = wanted.name.strip(), wanted.persona.strip()
        seat.capabilities, seat.options = model.capabilities, options
        seats.append(seat)
    return [replace(seat, id=label) for seat, label in zip(seats, labels(seats))]


def seeded(chain: list[Seat], seed: int) -> list[Seat]:
    return [replace(seat, seed=derive_seed(seed, seat.id)) for seat in chain]


def provenance(chain: list[Seat], catalog: Catalog) -> Provenance:
    models = {seat.model: catalog.models[seat.model] for seat in chain}
    servers = {}
    for name in dict.fromkeys(model.server for model in models.values()):
        server = catalog.servers[name]
        servers[name] = replace(server, machine=this_machine() if server.local else None)
    return Provenance(__version__, servers, models)


def check_same_models(setup: Provenance | None, names: Iterable[str], catalog: Catalog) -> None:
    """Refuse to add to a record with a model that is gone, or is no longer the one it names."""
    for name in names:
        model, recorded = catalog.find(name), setup and setup.models.get(name)
        if reason := unusable(model):
            raise InputError(f"{name} cannot be used: {reason}.")
        if recorded and recorded.digest != model.digest:
            raise InputError(
                f"{name} has changed since this was saved (digest {str(recorded.digest)[:12]} is "
                f"now {str(model.digest)[:12]}), so the answers cannot be mixed. Start a new run."
            )


def _cast(
    mode: Mode, request: RunRequest, settings: dict[str, Any], catalog: Catalog, many: bool
) -> list[tuple[SeatRequest, Role]]:
    roles = {role.place: role for role in mode.roles}
    rest, first, apart = roles["rest"], roles.get("first"), roles.get("apart")
    requested = (
        _spelled_out(request.chain, rest, catalog)
        if request.chain
        else _default_seats(mode, rest, catalog)
    )
    cast = [(requested[0], first)] if first else []
    others = requested[len(cast) :]
    if not others:
        raise InputError(
            f"{mode.title} mode needs a second seat, as {rest.label.lower()}. "
            "The same model can take both."
        )
    if len(others) > rest.most and not many:
        seats = "one model" if rest.most == 1 else f"at most {rest.most} models"
        raise InputError(f"{mode.title} mode takes {seats}, not {len(others)}. Shorten the chain.")
    cast += [(wanted, rest) for wanted in others]
    if apart and applies(apart.when, settings):
        members = [catalog.find(wanted.model) for wanted in requested]
        able = [m for m in members if not unsuited(m, apart.needs)] or catalog.suited(apart.needs)
        largest = max(able or members, key=lambda model: model.size or 0)
        cast.append((request.moderator or SeatRequest(largest.name), apart))
    elif request.moderator:
        why = " with these settings" if apart else ""
        raise InputError(f"{mode.title} mode has no moderator{why}. Leave it out.")
    return cast


def _spelled_out(chain: list[SeatRequest], role: Role, catalog: Catalog) -> list[SeatRequest]:
    """`all` is every model that can take part, unless a model is called that."""
    if {"all", "all:latest"} & catalog.models.keys() or all(s.model != "all" for s in chain):
        return chain
    every = [model.name for model in _suited(role, catalog)]
    return [
        replace(s, model=name) for s in chain for name in (every if s.model == "all" else [s.model])
    ]


def _default_seats(mode: Mode, role: Role, catalog: Catalog) -> list[SeatRequest]:
    return [SeatRequest(model.name) for model in mode.default_chain(_suited(role, catalog))]


def _suited(role: Role, catalog: Catalog) -> list[ModelInfo]:
    if not (models := catalog.suited(role.needs)):
        kind = role.needs or "chat"
        raise InputError(f"No {kind} model is installed. {catalog.how_to_get_models()}")
    return models
