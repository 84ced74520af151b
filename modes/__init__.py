"""The modes. A new one is a file in this folder and its name in _FILES."""

from __future__ import annotations

from importlib import import_module

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.mode import Mode

# In the order of their tabs. The first is the default, in which a model just gets the prompt.
_FILES = ("blind", "vision", "orchestrator", "roundtable", "groupchat", "persona", "workspace")
MODES: tuple[Mode, ...] = tuple(import_module(f"modes.{name}").MODE for name in _FILES)


def find_mode(name: str | None, has_photos: bool = False) -> Mode:
    """The mode of that name. Without a name: the first that suits what was given."""
    if name is None:
        return next((mode for mode in MODES if bool(mode.photos) == has_photos), MODES[0])
    named = {alias: mode for mode in MODES for alias in (mode.name, *mode.aliases)}
    if name.strip().lower() not in named:
        hint = did_you_mean(name, named) or f" The modes are {', '.join(named)}."
        raise InputError(f"There is no mode {name[:40]!r}.{hint}")
    return named[name.strip().lower()]
