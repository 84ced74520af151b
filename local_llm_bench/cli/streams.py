"""Getting standard output and standard error ready for any text, in any terminal or pipe."""

from __future__ import annotations

import codecs
import errno
import io
import os
import sys

_STAND_INS = {"✓": "+", "✗": "x", "·": "-", "–": "-", "─": "-", "…": "..."}
_ANSI_MODE = 0x4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING


def prepare_streams() -> None:
    codecs.register_error("stand_in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe a code page that holds little of what models write.
            as_utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if as_utf8 else None, errors="stand_in")
            if stream.isatty():
                _switch_ansi_on(stream)


def is_closed_pipe(error: OSError) -> bool:
    as_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or as_on_windows


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_STAND_INS.get(c, "?") for c in error.object[error.start : error.end]), error.end


def _switch_ansi_on(stream: io.TextIOWrapper) -> None:
    """Windows' old console prints colour codes as text until it is told otherwise."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        is_console = kernel.GetConsoleMode(handle, ctypes.byref(mode))
        if is_console and not kernel.SetConsoleMode(handle, mode.value | _ANSI_MODE):
            os.environ["TERM"] = "dumb"
