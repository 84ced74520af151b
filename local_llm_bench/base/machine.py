"""Facts about this machine. What cannot be read stays unknown, and nothing names its owner."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

_ROOT = Path("/")
# Other makers' cards run no models.
_GPU_MAKERS = {"10de": "NVIDIA", "1002": "AMD", "8086": "Intel"}
_PCI_NAMES = ("usr/share/hwdata/pci.ids", "usr/share/misc/pci.ids")


@dataclass
class Machine:
    cpu: Optional[str] = None
    cores: Optional[int] = None  # logical
    memory: Optional[int] = None  # bytes
    gpu: Optional[str] = None  # None when none was found, which does not show that there is none
    os: Optional[str] = None


def this_machine() -> Machine:
    return replace(_survey())


def total_memory() -> int | None:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, then the total
        return status[1] if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else None
    try:
        return max(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), 0) or None
    except (OSError, ValueError):
        return None


@functools.cache
def _survey() -> Machine:
    import platform

    system = platform.system()
    machine = {"Linux": _linux, "Darwin": _mac, "Windows": _windows}.get(system, Machine)()
    machine.cpu = " ".join((machine.cpu or "").split()) or None
    machine.cores, machine.memory = os.cpu_count(), total_memory()
    machine.os = ", ".join(filter(None, (machine.os or system, platform.machine()))) or None
    return machine


def _linux() -> Machine:
    cpuinfo = _read(_ROOT / "proc/cpuinfo")
    # ARM names only the board.
    names = (_field(cpuinfo, key) for key in ("model name", "Model", "Hardware"))
    release = _read(_ROOT / "etc/os-release") or _read(_ROOT / "usr/lib/os-release")
    return Machine(
        cpu=next(filter(None, names), None),
        gpu=_listed(_linux_gpus()),
        os=_field(release, "PRETTY_NAME"),
    )


def _linux_gpus() -> list[str]:
    cards = sorted(_ROOT.glob("proc/driver/nvidia/gpus/*/information"))
    names = [name for card in cards if (name := _field(_read(card), "Model"))]
    # WSL has nvidia-smi, but neither the driver's files nor the card on its bus.
    names = names or _output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()
    makers = _GPU_MAKERS.keys() - ({"10de"} if names else set())
    for device in sorted(_ROOT.glob("sys/bus/pci/devices/*")):
        if _read(device / "class").startswith("0x03"):
            maker, model = (_read(device / key).removeprefix("0x") for key in ("vendor", "device"))
            if maker in makers:
                names.append(f"{_GPU_MAKERS[maker]} {_pci_name(maker, model)}")
    return names


def _pci_name(maker: str, model: str) -> str:
    table = next(filter(None, (_read(_ROOT / path) for path in _PCI_NAMES)), "")
    lines = table.partition(f"\n{maker}  ")[2].splitlines()[1:]
    for line in itertools.takewhile(lambda line: line.startswith(("\t", "#")), lines):
        if line.startswith(f"\t{model}  "):
            return line.partition("  ")[2]
    return f"device {model}"


def _mac() -> Machine:
    import platform

    chip = _output("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
    gpu = None
    if chip.startswith("Apple"):  # one chip is sold with several sizes of GPU
        registry = _output("/usr/sbin/ioreg", "-r", "-d", "1", "-c", "AGXAccelerator")
        cores = _field(registry, '"gpu-core-count"')
        gpu = f"{chip} ({cores} cores)" if cores else chip
    return Machine(cpu=chip, gpu=gpu, os=f"macOS {platform.mac_ver()[0]}".strip())


def _windows() -> Machine:
    import platform

    # This map is rebuilt at each boot, so it holds no card that has been taken out.
    outputs = _registry(r"HARDWARE\DEVICEMAP\VIDEO").values()
    keys = (re.sub(r"(?i)^\\Registry\\Machine\\", "", output) for output in outputs)
    # A card has a numbered key for each of its outputs.
    cards = {key.rpartition("\\")[0]: _registry(key).get("DriverDesc", "") for key in keys}
    return Machine(
        cpu=_registry(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0").get("ProcessorNameString"),
        gpu=_listed(name for name in cards.values() if not name.startswith("Microsoft")),
        os=f"Windows {platform.version()}".strip(),
    )


def _registry(path: str) -> dict[str, str]:
    """The text values of a key under HKEY_LOCAL_MACHINE."""
    values: dict[str, str] = {}
    if sys.platform == "win32":
        import winreg

        with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
            for index in itertools.count():  # OSError marks the end
                name, value, _ = winreg.EnumValue(key, index)
                if isinstance(value, str):
                    values[name] = value
    return values


def _listed(names: Iterable[str]) -> str | None:
    counts = Counter(filter(None, names))
    return ", ".join(name if n == 1 else f"{n} × {name}" for name, n in counts.items()) or None


def _field(text: str, key: str) -> str | None:
    """The value on the first `key: value` or `key=value` line."""
    found = re.search(rf"^[ |]*{re.escape(key)}[ \t]*[:=](.*)", text, re.MULTILINE)
    return (found[1].strip(" \t\"'") or None) if found else None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def _output(*command: str) -> str:
    import subprocess

    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=2, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
