"""The user's own check: `check(answer, row)` in a file that they named on the command line.

It runs in a child process, so that a hang, an exit or a crash costs one grade and not the run.
That is no sandbox: the file may do whatever its user may.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.privacy import without_identity
from local_llm_bench.checks.check import brief
from local_llm_bench.reading.thinking import split_thinking
from local_llm_bench.records.case import Case, Checked, CheckFile, Grade, UngradableError

SECONDS = 10.0  # for one answer
SECONDS_TO_LOAD = 60.0  # for the file's imports
NAME = "user"  # in scores[].checks[].check
_CHILD = Path(__file__).with_name("user_check_child.py")
_LONGEST_REASON = 500


class UserCheck:
    """One version of the file. What is hashed is what runs, whatever becomes of the file."""

    def __init__(self, path: Path, source: bytes) -> None:
        self._path, self._source = path, source
        self.file = CheckFile(without_identity(str(path)), hashlib.sha256(source).hexdigest())
        self._lock = threading.Lock()
        self._child: _Child | None = None

    def load(self) -> None:
        """Raise InputError now if it could grade nothing, before any model is asked."""
        try:
            with self._lock:
                self._running()
        except UngradableError as error:
            raise InputError(f"--check cannot be used: {error}") from None

    def grade(self, case: Case, answer: str) -> Grade:
        text = split_thinking(answer)[1].strip()
        row = case.row or {"id": case.id, "prompt": case.prompt, "reference": case.reference}
        if not text:
            reason = "only thinking, no answer" if answer.strip() else "the answer is empty"
            return _grade(False, reason)
        try:
            with self._lock:
                passed, reason = self._ask(self._running(), [text, row], SECONDS)
        except UngradableError as error:
            return _grade(None, str(error))
        return _grade(passed, reason or f"{self._path.name} returned {passed}")

    def _running(self) -> _Child:
        if self._child is None or not self._child.is_alive():
            child = _Child()
            self._ask(child, [str(self._path), self._source.hex()], SECONDS_TO_LOAD)
            self._child = child
        return self._child

    def _ask(self, child: _Child, arguments: list[Any], seconds: float) -> tuple[bool, str]:
        began = time.monotonic()
        reply = child.ask(json.dumps([seconds, *arguments]))
        if not reply:
            hung = time.monotonic() - began >= seconds
            what = f"ran for over {seconds:g} s" if hung else "ended its process without a result"
            raise UngradableError(f"{self._path.name} {what}")
        passed, reason = json.loads(reply)
        reason = brief(without_identity(reason), _LONGEST_REASON)
        if passed is None:
            raise UngradableError(f"{self._path.name} {reason}")
        return passed, reason


def _grade(passed: bool | None, reason: str) -> Grade:
    checks = [Checked(NAME, passed, None, reason)]
    if passed is None:
        return Grade("unscored", None, reason, checks)
    return Grade("pass" if passed else "fail", None, reason, checks)


class _Child:
    """Its process ends when nothing refers to it any more, or when the program does."""

    def __init__(self) -> None:
        # A session of its own, or a Ctrl-C meant for the run would look like a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-c", _CHILD.read_text("utf-8")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._end = weakref.finalize(self, _end, self._process)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: str) -> str:
        """Its reply; empty if it ended first."""
        reply, process = "", self._process
        assert process.stdin and process.stdout
        try:
            with contextlib.suppress(OSError):
                process.stdin.write(request + "\n")
                process.stdin.flush()
                reply = process.stdout.readline()
        finally:
            if not reply:  # also after Ctrl-C, so that no late reply answers the next request
                self._end()
        return reply


def _end(process: subprocess.Popen[str]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()
