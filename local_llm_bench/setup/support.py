"""What the steps of setup share: their error, progress lines, free space and logs."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from local_llm_bench.backends.transport import Address
from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.paths import home_folder

Say = Callable[[str], None]

SPARE_BYTES = 200_000_000  # a completely full disk breaks other programs
PROGRESS_STEPS = 5
LONGEST_SILENCE = 15.0


class SetupError(BenchError):
    """A step of setup failed."""


class Progress:
    """Says how far a download is: at each fifth, and more often on a slow line."""

    def __init__(self, name: str, total: int, say: Say) -> None:
        self._name, self._total, self._say = name, max(total, 1), say
        self._step, self._said_at = 0, time.monotonic()

    def show(self, done: int) -> None:
        step, now = done * PROGRESS_STEPS // self._total, time.monotonic()
        if step > self._step or now - self._said_at > LONGEST_SILENCE:
            self._step, self._said_at = step, now
            self._say(f"  {self._name}: {done * 100 // self._total}% of {megabytes(self._total)}")


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def downloads_folder() -> Path:
    return home_folder() / "downloads"


def require_space(folder: Path, size: int, purpose: str) -> None:
    disk = next(place for place in (folder, *folder.absolute().parents) if os.path.exists(place))
    free = shutil.disk_usage(disk).free
    if free < size + SPARE_BYTES:
        raise SetupError(
            f"{purpose} needs {megabytes(size + SPARE_BYTES)} in {folder}, where {megabytes(free)} "
            "is free. Make room, then run --setup again."
        )


def require_model_space(address: Address, size: int, purpose: str) -> None:
    """Check free space, as Ollama does not. A remote server's disk cannot be checked."""
    if address.is_local:
        folder = Path(os.environ.get("OLLAMA_MODELS") or "~/.ollama/models").expanduser()
        require_space(folder, size, purpose)


def last_words(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines() or ["it printed nothing"]
    return f"{lines[-1].strip()[:300]} (see {log})"
