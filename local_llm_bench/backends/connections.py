"""Open connections to model servers: making them, keeping them, and waiting on them."""

from __future__ import annotations

import atexit
import contextlib
import http.client
import io
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

CONNECT_TIMEOUT = 5.0
KEPT_FOR = 4.0  # seconds; llama-server and vLLM close an idle connection after 5
SLICE = 0.1  # seconds; Windows handles Ctrl-C only between two socket calls

Place = tuple[str, str, int]  # scheme, host and port
# Called with the seconds of silence, and whether the reply has begun. It may raise to give up.
SilenceWatch = Callable[[float, bool], None]

_watch: ContextVar[SilenceWatch | None] = ContextVar("watch", default=None)
_idle: dict[Place, list[tuple[Connection, float]]] = {}  # each with the time at which it expires
_idle_lock = threading.Lock()
# Not left to the resolver: Windows tries ::1 first, and takes 2 s to find nothing there.
_localhost: dict[int, list[str]] = {}  # by port, with the address that last answered first


@contextlib.contextmanager
def watching_silence(watch: SilenceWatch) -> Iterator[None]:
    """Call `watch` during the waits of every request that this thread makes in the block."""
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


class Connection:
    """An HTTP connection whose socket waits in short slices, for at most `timeout` at a time."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.http = connect(place)
        self.socket: socket.socket = self.http.sock
        self.socket.settimeout(SLICE)
        self.http.sock = self
        self.timeout = 0.0
        self.has_begun = False  # whether any of the current reply's body has arrived
        self.is_reused = False

    def keep(self) -> None:
        """Leave it for the next request, unless the server has said that it will close it."""
        if self.http.sock is None:
            return self.discard()
        self.is_reused, self.has_begun = True, False
        with _idle_lock:
            return _idle.setdefault(self.place, []).append((self, time.monotonic() + KEPT_FOR))

    def discard(self) -> None:
        self.http.close()
        self.socket.close()

    def waiting(self, action: Callable[[Any], int], data: Any) -> int:
        """Retry until `timeout`.

        Slices are counted, not timed, so a laptop's sleep is not silence.
        """
        silent_s = 0.0
        while True:
            try:
                return action(data)
            except socket.timeout:
                silent_s += SLICE
                if silent_s >= self.timeout:
                    raise
            if watch := _watch.get():
                watch(silent_s, self.has_begun)

    # What http.client asks of a socket:

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self.waiting(self.socket.send, rest) :]

    def makefile(self, mode: str) -> io.BufferedReader:
        if hasattr(socket, "TCP_QUICKACK"):
            # On a kept connection, a server with Nagle's algorithm on would wait 40 ms for our ACK.
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return io.BufferedReader(_Reader(self))

    def close(self) -> None:
        """http.client calls this before it has read the last reply, so only `discard` closes."""


class _Reader(io.RawIOBase):
    """Replaces `socket.makefile`, whose file cannot be read again after a timeout."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._connection.waiting(self._connection.socket.recv_into, buffer)


def connection_to(place: Place) -> Connection:
    """A kept connection, which the server may have closed since, or else a new one."""
    _discard_expired(time.monotonic())
    with _idle_lock:
        if kept := _idle.get(place):
            return kept.pop()[0]
    return Connection(place)


def connect(place: Place) -> http.client.HTTPConnection:
    scheme, host, port = place
    kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
    connection = kind(host, port, timeout=CONNECT_TIMEOUT)
    if (scheme, host) != ("http", "localhost"):
        connection.connect()
        return connection
    first, second = _localhost.get(port, ["127.0.0.1", "::1"])
    try:
        connection.sock = socket.create_connection((first, port), CONNECT_TIMEOUT)
    except OSError as error:
        try:
            connection.sock = socket.create_connection((second, port), CONNECT_TIMEOUT)
        except OSError:
            raise error from None
        _localhost[port] = [second, first]
    connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _discard_expired(now: float) -> None:
    with _idle_lock:
        for place, kept in list(_idle.items()):
            while kept and kept[0][1] <= now:
                kept.pop(0)[0].discard()
            if not kept:
                del _idle[place]


atexit.register(_discard_expired, float("inf"))
