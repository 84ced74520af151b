"""The limits that the child process puts on itself before an answer runs."""

from __future__ import annotations

import _thread
import sys
import time
from collections.abc import Callable

_IDLE_SHARE = 0.01  # of a core; code that used less was blocked, not starved by a busy machine


def out_of_time(cpu_seconds: float) -> str:
    return f"used more than {cpu_seconds:g} s of CPU time"


def out_of_memory(memory_mb: int) -> str:
    return f"needed more than {memory_mb} MB of memory"


def watch(
    cpu_seconds: float, wall_seconds: float, memory_mb: int, end: Callable[[bool | None, str], None]
) -> None:
    """Call `end` from another thread once a limit is passed."""
    cpu_clock, wall_clock, sleep = time.process_time, time.monotonic, time.sleep
    cpu_start, wall_start = cpu_clock(), wall_clock()

    def keep_watch() -> None:
        while wall_clock() - wall_start < wall_seconds:
            sleep(0.1)
            if cpu_clock() - cpu_start > cpu_seconds:
                end(False, out_of_time(cpu_seconds))
            if sys.platform == "darwin":  # macOS does not enforce a limit on memory
                import resource

                if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > memory_mb << 20:
                    end(False, out_of_memory(memory_mb))
        if cpu_clock() - cpu_start < wall_seconds * _IDLE_SHARE:
            end(False, f"still waiting after {wall_seconds:g} s")
        end(None, f"the machine was too busy to give it its CPU time within {wall_seconds:g} s")

    _thread.start_new_thread(keep_watch, ())


def restrict(cpu_seconds: float, memory_mb: int, file_mb: int) -> None:
    """Set the system's limits, which hold even while one long operation blocks `watch`."""
    if sys.platform == "win32":
        import ctypes
        import struct

        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION. The job closes when this process ends.
        job_memory, kill_on_close, extended_limits = 0x200, 0x2000, 9
        basic = (0, 0, job_memory | kill_on_close, 0, 0, 0, 0, 0, 0)
        limits = struct.pack("qqINNINII6Q4N", *basic, *[0] * 6, 0, memory_mb << 20, 0, 0)
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))
        kernel.AssignProcessToJobObject(job, handle(kernel.GetCurrentProcess()))
    else:
        import resource

        cpu = int(time.process_time() + cpu_seconds) + 1
        wanted = {
            resource.RLIMIT_CPU: (cpu, cpu + 1),
            resource.RLIMIT_FSIZE: (file_mb << 20, file_mb << 20),
            resource.RLIMIT_CORE: (0, 0),
        }
        if sys.platform != "darwin":
            wanted[resource.RLIMIT_AS] = (memory_mb << 20, memory_mb << 20)
        for kind, (soft, hard) in wanted.items():
            most = resource.getrlimit(kind)[1]
            most = hard if most == resource.RLIM_INFINITY else min(most, hard)
            resource.setrlimit(kind, (min(soft, most), most))
