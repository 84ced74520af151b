"""The system's sandboxes, each as the start of a command line."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from local_llm_bench.base.paths import PACKAGE

# The real interpreter, since a virtual environment's link may be in a folder that the sandbox
# hides.
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/nix/store")
_PROFILE = """(version 1)
(allow default)
(deny network* mach-lookup appleevent-send signal file-write*)
(allow signal (target same-sandbox))
(allow file-write* (subpath (param "SCRATCH")) (literal "/dev/null"))
(deny file-read-data (subpath (param "HOME")) (subpath "/Users") (subpath "/Volumes"))
(allow file-read-data (subpath (param "SCRATCH")) (literal (param "ROOT")) {needed})
"""


class Sandbox(NamedTuple):
    label: str  # as a result records it
    command: Callable[[str], list[str]]  # given the scratch folder
    why_none: str = ""


def no_sandbox(why: str) -> Sandbox:
    return Sandbox(f"no sandbox: {why}", lambda scratch: [], why)


def installed() -> Sandbox | None:
    if sys.platform == "darwin":
        name, program, flags = "sandbox-exec", shutil.which("sandbox-exec"), _seatbelt
    else:
        name, program, flags = "bubblewrap", shutil.which("bwrap"), _bubblewrap
    return Sandbox(name, lambda scratch: [program, *flags(scratch)]) if program else None


def _needed() -> list[str]:
    """Python and this package. Not Python's whole prefix, which may be the home folder."""
    prefixes = {sys.base_prefix, sys.base_exec_prefix}
    prefixes |= set(map(os.path.realpath, prefixes))
    parts = ("lib", "lib64", "Python", "Resources")  # the last two are a macOS framework's
    inside = [os.path.join(prefix, part) for prefix in sorted(prefixes) for part in parts]
    wanted = [PYTHON, os.path.join(sys.prefix, "pyvenv.cfg"), *inside, str(PACKAGE)]
    return list(filter(os.path.exists, wanted))


def _bubblewrap(scratch: str) -> list[str]:
    """Only what is bound exists inside, which hides the home folder and local sockets."""
    flags = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--dev", "/dev"]
    for path in _SYSTEM:
        flags += ["--ro-bind-try", path, path]
    for path in _needed():
        if not any(Path(path).is_relative_to(folder) for folder in _SYSTEM):
            flags += ["--ro-bind", path, path]
    flags += ["--bind", scratch, scratch, "--chdir", scratch]
    return [*flags, "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def _seatbelt(scratch: str) -> list[str]:
    """Paths go in as parameters, so that none has to be quoted in the profile."""
    needed = {f"NEEDED{number}": path for number, path in enumerate(_needed())}
    paths = {"SCRATCH": scratch, "HOME": os.path.expanduser("~"), "ROOT": str(PACKAGE.parent)}
    flags = []
    for name, path in {**paths, **needed}.items():
        flags += ["-D", f"{name}={os.path.realpath(path)}"]
    rules = " ".join(f'(subpath (param "{name}"))' for name in needed)
    return [*flags, "-p", _PROFILE.format(needed=rules)]
