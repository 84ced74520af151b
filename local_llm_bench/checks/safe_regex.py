"""Run a user's regular expression without letting it hang the program.

Python cannot interrupt a match from another thread. So a match that is sure to be quick runs here,
and any other runs in one long-lived child process. The child's watchdog ends it when time is up,
which works on every platform, and even if this process has been killed meanwhile.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import re
import sys
import threading
import warnings
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import brief
from local_llm_bench.records.case import UngradableError

if TYPE_CHECKING:
    from subprocess import Popen

TIMEOUT = 2.0  # seconds
_QUICK_STEPS = 50_000_000
_CHILD = """
import faulthandler, itertools, json, re, sys
for line in sys.stdin:
    pattern, text, flags, limit, seconds = json.loads(line)
    faulthandler.dump_traceback_later(seconds, exit=True)
    spans = [m.span() for m in itertools.islice(re.finditer(pattern, text, flags), limit)]
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(spans), flush=True)
"""


class PatternError(UngradableError):
    """A match could not be finished, so nothing is known about the text."""


def is_pattern(value: object) -> bool:
    """Whether the value is text; raises InputError if it is, but does not compile."""
    if not isinstance(value, str) or not value:
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(value)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise InputError(f"/{brief(value)}/ is not a valid regex: {error}.") from None
    return True


def find(
    pattern: str, text: str, flags: int = 0, limit: int = 1, timeout: float = TIMEOUT
) -> list[tuple[int, int]]:
    """The spans of the first `limit` matches. Raises PatternError after `timeout` seconds."""
    if not flags & re.VERBOSE and len(text) <= _quick_length(pattern):
        return [match.span() for match in islice(re.finditer(pattern, text, flags), limit)]
    spans = _WORKER.ask(json.dumps([pattern, text, int(flags), limit, timeout]))
    if not spans:
        raise PatternError(f"the regex /{brief(pattern)}/ ran for over {timeout:g} s; simplify it")
    return [(start, end) for start, end in json.loads(spans)]


@lru_cache(maxsize=512)
def _quick_length(pattern: str) -> int:
    """The longest text on which the pattern is quick even at its worst; -1 if there is none.

    Each repeat can try every length, and each `?` or `|` two ways. A literal `*` is counted as a
    repeat too, which errs on the safe side. Repeated groups have no such bound.
    """
    if re.search(r"\)[*+{]|\(\?[a-zA-Z]*x|\\[1-9]|\(\?P=", pattern):
        return -1
    repeats = sum(map(pattern.count, "*+{"))
    bars, groups = pattern.count("|"), pattern.count("(")
    optional = pattern.count("?") - len(re.findall(r"(?<!\\)\(\?[:=!<]", pattern))
    ways = min(2**bars, (bars + 1) ** (groups + 1)) * 2**optional
    return int((_QUICK_STEPS // (ways * max(1, len(pattern)))) ** (1 / (repeats + 1))) - 1


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: Popen[str] | None = None
        atexit.register(self._stop)

    def ask(self, request: str) -> str:
        """The child's reply; empty if its watchdog ended it."""
        with self._lock:
            reply = ""
            try:
                child = self._running()
                assert child.stdin and child.stdout
                child.stdin.write(request + "\n")
                child.stdin.flush()
                reply = child.stdout.readline()
            except OSError as error:
                raise PatternError(f"the process that runs regexes failed: {error}") from None
            finally:
                if not reply:  # also after Ctrl-C, so that no late reply answers the next request
                    self._stop()
            return reply

    def _running(self) -> Popen[str]:
        from subprocess import DEVNULL, PIPE, Popen

        if self._child is None or self._child.poll() is not None:
            self._stop()
            command = [sys.executable, "-I", "-S", "-c", _CHILD]
            # A session of its own, or a Ctrl-C meant for the run would look like a timeout.
            self._child = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True, start_new_session=True
            )
        return self._child

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError), child:
                child.kill()


_WORKER = _Worker()
