"""Running `ollama serve` for as long as this program needs it."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import IO

from local_llm_bench.backends.transport import Address, ServerError, Transport
from local_llm_bench.base.errors import NoServerError
from local_llm_bench.base.loose_json import as_text
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup.support import last_words

START_DEADLINE = 90.0
STOP_DEADLINE = 10.0

# Ollama gets a process group of its own, so that Ctrl-C reaches this program first. A shell in
# that group waits on a pipe from here and ends the group when it closes, so even if this program
# is killed no Ollama is left behind.
_TETHERED = 'exec 3<&0; (read _ <&3; kill 0) & exec "$0" serve'


def version_at(address: Address) -> str | None:
    """The version of the Ollama at this address, or None when nothing listens there."""
    try:
        if version := as_text(Transport(address).json("/api/version").get("version")):
            return version
        cause = "its reply names no version"
    except NoServerError:
        return None
    except ServerError as error:
        cause = str(error)[:200].rstrip(".")
    raise NoServerError(
        f"What listens at {address.url} does not answer as Ollama does ({cause}). "
        "Name another address with --host."
    )


@contextlib.contextmanager
def running(program: str, address: Address) -> Iterator[None]:
    log = home_folder() / f"ollama-{address.port}.log"
    env = os.environ | {"OLLAMA_HOST": address.url, "OLLAMA_NO_CLOUD": "1"}
    with log.open("wb") as out:
        process = _start(program, env, out)
    try:
        deadline = time.monotonic() + START_DEADLINE
        while not _is_up(address):
            if process.poll() is not None or time.monotonic() > deadline:
                raise NoServerError(f"Ollama did not start at {address.url}: {last_words(log)}")
            time.sleep(0.05)
        yield
    finally:
        _stop(process)


def _is_up(address: Address) -> bool:
    try:
        return bool(version_at(address))
    except NoServerError:  # it listens before it answers, while it looks for GPUs
        return False


if sys.platform == "win32":

    def _start(program: str, env: dict[str, str], log: IO[bytes]) -> subprocess.Popen[bytes]:
        apart = subprocess.CREATE_NEW_PROCESS_GROUP
        command = [program, "serve"]
        return subprocess.Popen(command, stdout=log, stderr=log, env=env, creationflags=apart)

    def _stop(process: subprocess.Popen[bytes]) -> None:
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)

else:

    def _start(program: str, env: dict[str, str], log: IO[bytes]) -> subprocess.Popen[bytes]:
        command = ["/bin/sh", "-c", _TETHERED, program]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=env, start_new_session=True
        )

    def _stop(process: subprocess.Popen[bytes]) -> None:
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=STOP_DEADLINE)  # closes the pipe
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
