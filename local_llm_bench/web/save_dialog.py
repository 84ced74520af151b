"""The Mac's own Save dialog, for Safari, which gives pages none."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from local_llm_bench.web.http import HttpError

# The name arrives as an argument, so it is never read as AppleScript.
_SCRIPT = """on run argv
activate
POSIX path of (choose file name with prompt "Save as .md or .html" default name (item 1 of argv))
end run"""
_CANCELLED = "(-128)"


def choose_file(suggested: str) -> Path | None:
    """Where the user wants to save, or None if they cancelled."""
    if sys.platform != "darwin":
        raise HttpError(501, "There is no Save dialog on this system.")
    chosen = subprocess.run(
        ["osascript", "-e", _SCRIPT, suggested], capture_output=True, encoding="utf-8", check=False
    )
    if _CANCELLED in chosen.stderr:
        return None
    if chosen.returncode:
        raise HttpError(501, f"The Save dialog did not open: {chosen.stderr.strip()}")
    return Path(chosen.stdout.removesuffix("\n"))
