"""This machine's power draw, where it can be read without privileges."""

from __future__ import annotations

import contextlib
import re
import statistics
import subprocess
import threading
import time
from pathlib import Path

_POWERCAP = Path("/sys/class/powercap")
_RAPL_EVERY = 5.0  # seconds; a counter takes minutes to wrap, so it cannot do so twice unseen
_NVIDIA_SMI = ("--query-gpu=index,power.draw", "--format=csv,noheader,nounits", "--loop-ms=250")


class PowerMeter:
    """Mean watts over a `with` block: all that the parts in `source` drew, idle draw included."""

    def __init__(self) -> None:
        self.watts: float | None = None
        self.source: str | None = None

    def __enter__(self) -> PowerMeter:
        self._gpus, self._packages = _Gpus(), _Packages()
        return self

    def __exit__(self, *_: object) -> None:
        parts = {"CPU (RAPL)": self._packages.finish(), "GPU (nvidia-smi)": self._gpus.finish()}
        read = {source: watts for source, watts in parts.items() if watts}
        self.watts = round(sum(read.values()), 2) if read else None
        self.source = " + ".join(read) or None


class _Gpus:
    """One looping nvidia-smi, since starting it costs far more than a sample does."""

    def __init__(self) -> None:
        self._samples: dict[bytes, list[float]] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        with contextlib.suppress(OSError):
            self._process = subprocess.Popen(
                ["nvidia-smi", *_NVIDIA_SMI],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._reader.start()

    def finish(self) -> float | None:
        if self._process is None:
            return None
        lasted = self._process.poll() is None  # else its samples cover only part of the stretch
        self._process.terminate()
        try:
            self._process.wait(1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):  # stuck in the driver
                self._process.wait(1)
        self._reader.join(1)
        return sum(map(statistics.fmean, self._samples.values())) if lasted else None

    def _read(self) -> None:
        assert self._process and self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                # A card with no sensor gives "[N/A]".
                if sample := re.fullmatch(rb"(\d+), *(\d+(?:\.\d+)?)\r?\n", line):
                    self._samples.setdefault(sample[1], []).append(float(sample[2]))


class _Packages:
    """Linux's energy counters, one for each CPU package. Other zones overlap with these."""

    def __init__(self) -> None:
        self._microjoules = 0
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        try:
            self._counters = {
                zone: int((zone / "energy_uj").read_text())
                for zone in _POWERCAP.glob("intel-rapl:*")
                if (zone / "name").read_text().startswith("package")
            }
        except (OSError, ValueError):
            self._counters = {}
        self._started = time.perf_counter()
        self._watcher.start()

    def finish(self) -> float | None:
        self._done.set()
        self._watcher.join()
        self._count()
        seconds = time.perf_counter() - self._started
        return self._microjoules / 1e6 / seconds if self._counters else None

    def _watch(self) -> None:
        while self._counters and not self._done.wait(_RAPL_EVERY):
            self._count()

    def _count(self) -> None:
        try:
            for zone, before in self._counters.items():
                now = self._counters[zone] = int((zone / "energy_uj").read_text())
                wrap = int((zone / "max_energy_range_uj").read_text()) if now < before else 0
                self._microjoules += now + wrap - before
        except (OSError, ValueError):
            self._counters = {}  # a partial total would be mistaken for the whole
