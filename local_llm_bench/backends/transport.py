"""HTTP to a model server. It uses http.client, which never sends a prompt to a proxy."""

from __future__ import annotations

import contextlib
import http.client
import ipaddress
import json
import re
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from local_llm_bench.backends.connections import SLICE, Connection, connect, connection_to
from local_llm_bench.base.errors import BenchError, InputError, NoServerError
from local_llm_bench.base.loose_json import parse_json
from local_llm_bench.base.stop import Stop

OLLAMA_PORT = 11434
QUERY_TIMEOUT = 20.0
FIRST_BYTE_TIMEOUT = 1800.0  # nothing arrives until loading, queueing and reading are all done
IDLE_TIMEOUT = 300.0
MAX_BODY = 64 << 20
STALE_WITHIN = 1.0  # seconds; a kept connection that fails this soon was closed while idle

_BROKEN = (OSError, ValueError, OverflowError, http.client.HTTPException)


class ServerError(BenchError):
    """The server answered with an error, or with something that cannot be read."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ConnectionLostError(ServerError):
    """The reply broke off or stalled. The server may still be working on it."""


class StalledError(ConnectionLostError):
    """The server took the request, and then sent nothing for too long."""


class UnusableServerError(NoServerError):
    """The server is there but will not serve us, which no waiting would change."""


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    prefix: str = ""

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.prefix}"

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def parse_address(text: str | None) -> Address:
    """Read a server's address the way that Ollama reads OLLAMA_HOST."""
    given = (text or "").strip().strip("\"'").strip()
    if "@" in given:
        raise InputError("A server address cannot hold a user name or password. Leave them out.")
    scheme, has_scheme, rest = given.partition("://")
    scheme, rest = (scheme.lower(), rest) if has_scheme else ("http", given)
    place, _, path = rest.partition("/")
    if place.startswith("["):
        host, _, port = place[1:].partition("]")
        port = port.removeprefix(":")
    else:
        host, _, port = place.partition(":") if place.count(":") == 1 else (place, "", "")
    usual_port = {"http": 80, "https": 443}.get(scheme) if has_scheme else OLLAMA_PORT
    if (
        usual_port is None
        or not re.fullmatch(r"[\w.:%-]*", host)
        or not re.fullmatch(r"[!-~]*", path)
        or not re.fullmatch(r"[0-9]{0,5}", port)
        or not 0 < int(port or usual_port) < 65536
    ):
        raise InputError(f"{given!r} is not a server address. Write it like http://127.0.0.1:11434")
    if host.isdigit():
        raise InputError(f"{given!r} would be read as a host name. For a port, write :{host}")
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host.lower())
    return Address(scheme, host, int(port or usual_port), f"/{path}".rstrip("/"))


def error_text(error: object) -> str:
    """A server's own words, whether they came as text, as an object or as JSON inside text."""
    if isinstance(error, str) and error.lstrip().startswith("{"):
        with contextlib.suppress(ValueError):
            error = parse_json(error)
    if isinstance(error, dict) and (inner := error.get("error") or error.get("message")):
        return error_text(inner)
    return " ".join(str(error).split())[:500]


class Transport:
    """Requests to one server, over connections that are kept open between them."""

    def __init__(self, address: Address, headers: dict[str, str] | None = None) -> None:
        self.address = address
        self._place = address.scheme, address.host, address.port
        self._headers = {"Content-Type": "application/json", **(headers or {})}

    def json(self, path: str, body: object = None, timeout: float = QUERY_TIMEOUT) -> Any:
        """GET, or POST when there is a body, and decode the whole reply."""
        return self.decode(b"\n".join(self.lines(path, body, timeout=timeout)))

    def decode(self, data: bytes) -> dict[str, Any]:
        try:
            value = parse_json(data.decode(errors="replace"))
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise ServerError(f"{self.address.url} sent {data[:60]!r} where JSON was expected.")
        return value

    def lines(
        self,
        path: str,
        body: object,
        stop: Stop | None = None,
        timeout: float | None = None,
        closing_ends: bool = True,
    ) -> Iterator[bytes]:
        """The reply's non-empty lines as they arrive. A cut connection is an error, not an end.

        Some proxies send neither a length nor chunks, so a finished reply looks like a cut one.
        With `closing_ends`, such a reply counts as finished.
        """
        timeout, stop = timeout or FIRST_BYTE_TIMEOUT, stop or Stop()
        payload = None if body is None else json.dumps(body).encode()
        try:
            with self._exchange(path, payload, stop, timeout) as (connection, response):
                if response.status != 200:
                    raise self._refusal(response)
                is_framed = response.chunked or response.length is not None
                yield from _split_lines(response, connection, min(timeout, IDLE_TIMEOUT))
                if not (is_framed or closing_ends):
                    raise ConnectionAbortedError
        except socket.timeout:
            raise StalledError(f"{self.address.url} stopped answering.") from None
        except _BROKEN:
            raise ConnectionLostError(f"The connection to {self.address.url} was cut.") from None

    @contextlib.contextmanager
    def _exchange(
        self, path: str, payload: bytes | None, stop: Stop, timeout: float
    ) -> Iterator[tuple[Connection, http.client.HTTPResponse]]:
        """Keeps the connection only if the reply was read to its end.

        Closing it stops the model.
        """
        method, url = "GET" if payload is None else "POST", self.address.prefix + path
        while True:
            with self._reaching():
                connection = connection_to(self._place)
            connection.timeout, sent, is_whole = timeout, time.monotonic(), False
            try:
                with stop.guarding(connection.socket):
                    try:
                        connection.http.request(method, url, payload, self._headers)
                        response = connection.http.getresponse()
                    except OSError as error:
                        at_once = time.monotonic() - sent < STALE_WITHIN
                        is_cut = not (isinstance(error, socket.timeout) or stop.at_once)
                        if connection.is_reused and at_once and is_cut:
                            continue
                        raise
                    with response:
                        try:
                            yield connection, response
                        except GeneratorExit:  # a client stops reading at its format's last line
                            is_whole = _ends_here(connection, response)
                            raise
                        is_whole = True
                        return
            finally:
                if is_whole:
                    connection.keep()
                else:
                    connection.discard()

    def _connect(self) -> http.client.HTTPConnection:
        with self._reaching():
            return connect(self._place)

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise NoServerError(f"No server answers at {self.address.url} ({cause}).") from None

    def _refusal(self, response: http.client.HTTPResponse) -> ServerError:
        words = error_text(response.read(65536).decode(errors="replace"))
        if response.status == 403 and not words:
            words = (
                f"{self.address.url} refused the request (403). An Ollama that listens on loopback "
                "only accepts the host names 127.0.0.1 and localhost."
            )
        return ServerError(words or f"HTTP {response.status} {response.reason}", response.status)


def _ends_here(connection: Connection, response: http.client.HTTPResponse) -> bool:
    """Whether the whole reply has been read. It never blocks, since the call is being timed."""
    with contextlib.suppress(*_BROKEN):
        connection.socket.setblocking(False)
        ends = not response.read1(1)
        connection.socket.settimeout(SLICE)
        return ends
    return False


def _split_lines(
    response: http.client.HTTPResponse, connection: Connection, idle_timeout: float
) -> Iterator[bytes]:
    # Iterating over the response would end silently on a cut connection; read1() raises.
    pending = bytearray()
    received = 0
    while data := response.read1(65536):
        connection.timeout, connection.has_begun = idle_timeout, True
        received += len(data)
        if received > MAX_BODY:
            raise ServerError(f"The reply is longer than {MAX_BODY >> 20} MB.")
        head, newline, tail = data.rpartition(b"\n")
        if newline:
            yield from filter(bytes.strip, bytes(pending + head).split(b"\n"))
            pending.clear()
        pending += tail
    if response.length:
        raise http.client.IncompleteRead(bytes(pending))
    if pending.strip():
        yield bytes(pending)
