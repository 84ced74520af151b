"""Start a process for one answer, read its verdict, and leave nothing behind."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from typing import IO, NamedTuple

from local_llm_bench.base.paths import PACKAGE
from local_llm_bench.checks.python import os_sandbox
from local_llm_bench.checks.python.limits import out_of_time

_START = (
    "import sys; sys.path[0] = sys.argv.pop(); "
    "from local_llm_bench.checks.python.child import main; del sys.path[0]; main()"
)
_GRACE_SECONDS = 10  # for starting, before the child's own clock runs


class Submission(NamedTuple):
    blocks: list[str]  # the answer's code
    function: str
    tests: str
    starter: str = ""


class Limits(NamedTuple):
    cpu_seconds: float = 5
    wall_seconds: float = 60
    memory_mb: int = 1024
    output_mb: int = 8  # what is printed, and each file written


class RunOutcome(NamedTuple):
    passed: bool | None  # None when the fault is not the answer's
    reason: str
    sandbox: str


_LIMITS = Limits()


def run_tests(
    job: Submission, limits: Limits = _LIMITS, sandbox: os_sandbox.Sandbox | None = None
) -> RunOutcome:
    """Run the job inside `sandbox`, or else inside the best one that works here."""
    sandbox = sandbox or best_sandbox()
    try:
        scratch = os.path.realpath(tempfile.mkdtemp(prefix="llm-bench-code-"))
        try:
            passed, reason = _run(job, limits, sandbox.command(scratch), scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        passed, reason = None, f"could not start: {error}"
    return RunOutcome(passed, reason, sandbox.label)


@cache
def best_sandbox() -> os_sandbox.Sandbox:
    """The installed sandbox, if correct code passes in it.

    Containers and some systems forbid it.
    """
    sandbox = os_sandbox.installed()
    if not sandbox:
        return os_sandbox.no_sandbox("none is installed")
    tried = run_tests(
        Submission(["def one(): return 1"], "one", "assert one() == 1"), sandbox=sandbox
    )
    return sandbox if tried.passed else os_sandbox.no_sandbox(f"{sandbox.label} {tried.reason}")


def _run(
    job: Submission, limits: Limits, wrapper: list[str], scratch: str
) -> tuple[bool | None, str]:
    token = os.urandom(16).hex()  # marks the child's reports, so that printing cannot forge one
    order = {**job._asdict(), **limits._asdict(), "token": token}
    python = [os_sandbox.PYTHON, "-S", "-B", "-X", "utf8", "-c", _START, str(PACKAGE.parent)]
    with tempfile.TemporaryFile(dir=scratch) as stdin:
        stdin.write(json.dumps(order).encode())
        stdin.seek(0)
        process = subprocess.Popen(
            [*wrapper, *python],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            cwd=scratch,
            env=_environment(),
            start_new_session=True,
        )
    try:
        assert process.stdout
        heard = _Listener(process.stdout, token, limits.output_mb)
        heard.start()
        heard.join(limits.wall_seconds + _GRACE_SECONDS)
        hung = heard.is_alive()
    finally:
        _end(process)
    if heard.verdict:
        return heard.verdict
    if not heard.began:
        said = heard.output.decode(errors="replace").strip().rpartition("\n")[2][:200]
        return None, f"could not start: {said or f'status {process.returncode}'}"
    if hung:
        return False, f"still running after {limits.wall_seconds:g} s"
    return False, _why_it_ended(process.returncode, limits)


def _environment() -> dict[str, str]:
    """Just what Python needs to start, with sets in one order every time. The child clears it."""
    windows = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
    return {"PYTHONHASHSEED": "0", **windows}


def _end(process: subprocess.Popen[bytes]) -> None:
    """Kill before reaping, so that the pid can't have been reused.

    On Windows a job ends children.
    """
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _why_it_ended(status: int, limits: Limits) -> str:
    if sys.platform != "win32" and signal.SIGXCPU in (-status, status - 128):
        return out_of_time(limits.cpu_seconds)
    return f"ended before the tests did, with status {status}"


class _Listener(threading.Thread):
    """Reads the child's output until there is a verdict or no more."""

    def __init__(self, pipe: IO[bytes], token: str, output_mb: int) -> None:
        super().__init__(daemon=True)
        self._pipe, self._token, self._output_mb = pipe, token.encode(), output_mb
        self.output = bytearray()
        self.began = False
        self.verdict: tuple[bool | None, str] | None = None

    def run(self) -> None:
        unread = 0
        with self._pipe:
            while not self.verdict and (chunk := self._pipe.read(65536)):
                self.output += chunk
                if b"\n" in chunk:
                    end = self.output.rindex(b"\n")
                    for report in self.output[unread:end].split(self._token)[1:]:
                        self._ask_judge(bytes(report.partition(b"\n")[0]))
                    unread = end
                if len(self.output) > self._output_mb << 20:
                    self.verdict = False, f"printed more than {self._output_mb} MB"

    def _ask_judge(self, report: bytes) -> None:
        self.began = True
        if report and not self.verdict:
            with contextlib.suppress(ValueError):  # mixed up with other output
                passed, reason = json.loads(report)
                self.verdict = passed, reason
