"""Facts about this machine. What cannot be read stays unknown."""

from __future__ import annotations

import os


def total_memory() -> int | None:
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, OSError, ValueError):
        return None
