"""Asking a job to stop, from another thread or a signal handler."""

from __future__ import annotations

import contextlib
import socket
import time
from collections.abc import Iterator


class Stop:
    """Takes no lock, since a signal handler may run while the main thread holds one."""

    def __init__(self) -> None:
        self.asked = False
        self.at_once = False
        self._sockets: set[socket.socket] = set()

    def after_this_call(self) -> None:
        self.asked = True

    def now(self) -> None:
        self.asked = self.at_once = True
        for connection in list(self._sockets):
            # close() would not wake a blocked read.
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def sleep(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.asked and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))

    @contextlib.contextmanager
    def guarding(self, connection: socket.socket) -> Iterator[None]:
        self._sockets.add(connection)
        try:
            if self.at_once:
                self.now()
            yield
        finally:
            self._sockets.discard(connection)
