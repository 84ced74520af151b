"""Facts about this machine. What cannot be read stays unknown."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Optional


@dataclass
class Machine:
    cpu: Optional[str] = None
    cores: Optional[int] = None
    memory: Optional[int] = None  # bytes
    gpu: Optional[str] = None
    os: Optional[str] = None


def this_machine() -> Machine:
    return Machine(cores=os.cpu_count(), memory=total_memory())


def total_memory() -> int | None:
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, OSError, ValueError):
        return None
