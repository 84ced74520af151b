"""The modes. A new one is a file in this folder and a line in MODES."""

from __future__ import annotations

from local_llm_bench.errors import InputError, did_you_mean
from local_llm_bench.mode import Mode
from modes import blind, groupchat, orchestrator, persona, roundtable, vision, workspace

MODES: tuple[Mode, ...] = (
    blind.MODE,
    vision.MODE,
    orchestrator.MODE,
    roundtable.MODE,
    groupchat.MODE,
    persona.MODE,
    workspace.MODE,
)


def find_mode(name: str | None, has_photos: bool = False) -> Mode:
    """The mode of that name. Without a name: the first that suits what was given."""
    if name is None:
        return next((mode for mode in MODES if bool(mode.photos) == has_photos), MODES[0])
    named = {alias: mode for mode in MODES for alias in (mode.name, *mode.aliases)}
    if name.strip().lower() not in named:
        hint = did_you_mean(name, named) or f" The modes are {', '.join(named)}."
        raise InputError(f"There is no mode {name[:40]!r}.{hint}")
    return named[name.strip().lower()]
