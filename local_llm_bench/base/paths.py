"""Where the product's own files are, and where the user's go."""

from __future__ import annotations

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
INSTALLED = (PACKAGE / "_app").is_dir()
APP = PACKAGE / "_app" if INSTALLED else PACKAGE.parent
STATIC = APP / "static"
SUITES = APP / "suites"


def home_folder() -> Path:
    """Holds what belongs to the user rather than to one checkout."""
    return Path(os.environ.get("LLM_BENCH_HOME") or "~/.local-llm-bench").expanduser()


def runs_folder(flag: str | None = None) -> Path:
    chosen = flag or os.environ.get("LLM_BENCH_RUNS")
    if chosen:
        return Path(os.path.expanduser(chosen))
    return home_folder() / "runs" if INSTALLED else APP / "runs"


def command(program: str) -> str:
    """How this copy's `server`, `bench`, `harness` or `report` is started, for messages."""
    if not INSTALLED:
        return f"{'py' if sys.platform == 'win32' else 'python3'} {program}.py"
    return "local-llm-bench " + {"server": "serve", "bench": "ask"}.get(program, program)
