"""Find a browser, start it, and exchange DevTools messages with it over a pair of pipes."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

from local_llm_bench.base.errors import BenchError

Message = dict[str, Any]

_SETTING = "LLM_BENCH_BROWSER"
_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_APPS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--js-flags=--max-old-space-size=512",
    # No network, for the browser or the page.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # The same input gives the same pixels, and none is dropped just after a load.
    "--disable-gpu",
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    "--allow-pre-commit-input",
    "--disable-features=PaintHolding,BackForwardCache,RenderDocument",
)


class BrowserError(BenchError):
    """The browser is missing or broke down, which says nothing about the page."""


def find_browser() -> str:
    if chosen := os.environ.get(_SETTING):
        places = [chosen]
        problem = f"{_SETTING} names no program: set it to Chrome, Chromium or Edge"
    else:
        places = [*_COMMANDS, *_usual_places()]
        problem = f"no browser was found: install Chrome, Chromium or Edge, or set {_SETTING}"
    for place in places:
        if path := shutil.which(place):
            return path
    raise BrowserError(problem)


def _usual_places() -> list[str]:
    mac = ("/Applications", os.path.expanduser("~/Applications"))
    windows = map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
    return [
        *(f"{folder}/{app}.app/Contents/MacOS/{app}" for folder in mac for app in _MAC_APPS),
        *(os.path.join(folder, app) for folder in windows if folder for app in _WINDOWS_APPS),
    ]


class Chrome:
    """A running browser's two pipes."""

    def __init__(self, commands: int, replies: int) -> None:
        self._commands = commands
        self._sent = 0
        self._inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(replies,), daemon=True).start()

    def send(self, method: str, params: Message, session: str | None = None) -> int:
        """Returns the id that the reply will have."""
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params}
        data = json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0"
        try:
            while data:
                data = data[os.write(self._commands, data) :]
        except OSError:
            raise self._gone() from None
        return self._sent

    def receive(self, seconds: float) -> Message | None:
        """The next reply or event, or None if there is none in time."""
        try:
            data = self._inbox.get(timeout=seconds)
        except queue.Empty:
            return None
        if data is None:
            raise self._gone()
        message: Message = json.loads(data.decode(errors="replace"))
        return message

    def _read(self, replies: int) -> None:
        unfinished: list[bytes] = []
        with contextlib.suppress(OSError), open(replies, "rb", buffering=0) as pipe:
            while chunk := pipe.read(1 << 16):
                *ends, rest = chunk.split(b"\0")
                for end in ends:
                    self._inbox.put(b"".join([*unfinished, end]))
                    unfinished = []
                unfinished.append(rest)
        self._inbox.put(None)

    @staticmethod
    def _gone() -> BrowserError:
        return BrowserError(f"the browser would not start, or quit: {_SETTING} can name another")


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


@contextlib.contextmanager
def launched() -> Iterator[Chrome]:
    """A browser with an empty profile. If this process is killed, the closed pipe ends it."""
    command = [find_browser(), *_FLAGS]
    if is_root():
        command.append("--no-sandbox")  # it refuses to start as root otherwise
    with contextlib.ExitStack() as cleanup:
        try:
            profile = tempfile.mkdtemp(prefix="llm-bench-")
            cleanup.callback(shutil.rmtree, profile, ignore_errors=True)
            (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()
            cleanup.callback(os.close, commands)
            chrome = Chrome(commands, replies)
            try:
                process = _start(command, profile, its_input, its_output)
            finally:
                os.close(its_input)
                os.close(its_output)
        except OSError as error:
            raise BrowserError(f"the browser would not start: {error.strerror}") from None
        cleanup.callback(_end, process)
        yield chrome


def _start(command: list[str], profile: str, reads: int, writes: int) -> subprocess.Popen[bytes]:
    command = [*command, f"--user-data-dir={profile}"]
    quiet = subprocess.DEVNULL
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(end) for end in (reads, writes)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        command.append(f"--remote-debugging-io-pipes={handles[0]},{handles[1]}")
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
        return subprocess.Popen(command, stdout=quiet, stderr=quiet, startupinfo=inherited)
    # It wants descriptors 3 and 4. A shell moves them, as preexec_fn is unsafe with threads.
    return subprocess.Popen(
        ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command],
        stdin=reads,
        stdout=writes,
        stderr=quiet,
        env={**os.environ, "TMPDIR": profile},  # so that a killed browser leaves no files
        start_new_session=True,
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
