"""An HTTP server for one person on this machine, which refuses requests from other sites."""

from __future__ import annotations

import errno
import re
import socket
import socketserver
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote

from local_llm_bench.backends.transport import ServerError
from local_llm_bench.base.codec import decode, dumps, loads
from local_llm_bench.base.errors import BenchError, InputError, NoServerError, NotFoundError
from local_llm_bench.base.nodes import Node
from local_llm_bench.records.store import BusyError
from local_llm_bench.web.page_wording import page_message, page_view

T = TypeVar("T")

MAX_JSON = 8 << 20
CLIENT_TIMEOUT = 30.0
LONGEST_ERROR = 1000  # characters
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_STATUSES = (
    (NotFoundError, 404),
    (BusyError, 409),
    (InputError, 400),
    (NoServerError, 503),
    (ServerError, 502),
)


class HttpError(BenchError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Request:
    query: dict[str, str]
    last_event_id: str | None
    body: bytes

    def json(self, kind: type[T]) -> T:
        return decode(kind, loads(self.body.strip() or b"{}", "The request"), "The request")

    def page_of(self, items: list[T]) -> list[T]:
        start = self.count("offset", 0)
        return items[start : start + self.count("limit", 50, most=1000)]

    def count(self, name: str, default: int, most: int = 10**9) -> int:
        text = self.query.get(name, str(default))
        if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) > most:
            raise InputError(f"{name} must be a whole number from 0 to {most:,}.")
        return int(text)


@dataclass
class Response:
    body: bytes | Iterator[bytes]  # an iterator is streamed, and ends the connection
    content_type: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def json_response(value: object, status: int = 200) -> Response:
    return Response(dumps(value).encode(), "application/json", status)


def text_response(text: str, content_type: str, download_as: str | None = None) -> Response:
    response = Response(text.encode(errors="replace"), f"{content_type}; charset=utf-8")
    if download_as:
        name = re.sub(r"[^A-Za-z0-9._-]", "_", download_as)
        response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


def figures_response(
    form: str, name: str, figures: T, view: Callable[[T], list[Node]], csv: Callable[[T], str]
) -> Response:
    """The same figures in the `format` that was asked for."""
    if form not in ("json", "csv", "view"):
        raise InputError(f"format must be json, csv or view, not {form!r}.")
    if form == "csv":
        return text_response(csv(figures), "text/csv", f"{name}.csv")
    return json_response(
        {"view": list(map(page_view, view(figures)))} if form == "view" else figures
    )


@dataclass
class Route:
    """Each `*` in the path stands for one segment, which is passed to the handler."""

    method: str
    path: str
    handler: Callable[..., Response]
    max_body: int = MAX_JSON

    def match(self, path: str) -> list[str] | None:
        wanted, given = self.path.split("/"), path.split("/")
        if len(wanted) != len(given) or any(a not in ("*", b) for a, b in zip(wanted, given)):
            return None
        return [unquote(b) for a, b in zip(wanted, given) if a == "*"]


class WebServer(ThreadingHTTPServer):
    request_queue_size = 128
    allow_reuse_address = sys.platform != "win32"  # on Windows it would share a port that is in use

    def __init__(self, port: int) -> None:
        self.routes: list[Route] = []
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
            raise InputError(f"Port {port} {cause}. Choose another with --port.") from None

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # HTTPServer's adds a DNS lookup, which can stall
        self.server_port = self.server_address[1]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # a closed tab is nothing to report
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: WebServer
    protocol_version = "HTTP/1.1"
    timeout = CLIENT_TIMEOUT
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        self._body_was_read = False
        try:
            response = self._respond()
        except BenchError as error:
            message = _shortened(page_message(str(error)))
            response = json_response({"error": message}, _status_of(error))
        except Exception as error:
            traceback.print_exc()
            response = json_response({"error": f"A fault in Local LLM Bench: {error!r}"}, 500)
        self.close_connection |= not self._body_was_read
        self._send(response)
        if not self._body_was_read:
            self._drain()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve  # noqa: N815

    def _respond(self) -> Response:
        path, _, query = self.path.partition("?")
        self._check_sender(path)
        found = [(r, parts) for r in self.server.routes if (parts := r.match(path)) is not None]
        for route, parts in found:
            if route.method == self.command:
                body = self._read_body(route.max_body)
                request = Request(dict(parse_qsl(query)), self.headers["Last-Event-ID"], body)
                return route.handler(request, *parts)
        if found:
            raise HttpError(405, f"This address takes {found[0][0].method}, not {self.command}.")
        raise NotFoundError(
            f"There is nothing at this address. The page is at http://{self.headers['Host']}/"
        )

    def _check_sender(self, path: str) -> None:
        host, origin = self.headers.get("Host", ""), self.headers["Origin"]
        if not _OWN_HOST.fullmatch(host):
            raise HttpError(403, "This server only answers to localhost and 127.0.0.1.")
        from_a_site = self.headers["Sec-Fetch-Site"] in ("cross-site", "same-site") and path != "/"
        own = f"http://{host}".lower()
        # WebKit calls a link that opens a new tab cross-site. No site can choose its Referer.
        own_link = self.command == "GET" and self.headers.get("Referer", "").startswith(f"{own}/")
        if (from_a_site and not own_link) or (origin is not None and origin.lower() != own):
            raise HttpError(403, "This server only answers its own page.")

    def _read_body(self, limit: int) -> bytes:
        length = self.headers.get("Content-Length", "0").strip()
        if self.headers["Transfer-Encoding"]:
            raise HttpError(411, "Send the body with a Content-Length.")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise InputError("Content-Length must be a whole number.")
        if int(length) > limit:
            raise HttpError(413, f"That is larger than {limit >> 20} MB. Send something smaller.")
        try:
            body = self.rfile.read(int(length))
        except OSError:
            raise HttpError(408, "The body did not arrive in time.") from None
        if len(body) < int(length):
            raise InputError("The body is shorter than its Content-Length.")
        self._body_was_read = True
        return body

    def _drain(self) -> None:
        """Read the rest of the request, or closing resets the connection and loses our reply."""
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(1.0)
        for _ in range(4096):
            if not self.connection.recv(1 << 16):
                break

    def _send(self, response: Response) -> None:
        headers = {
            "Content-Type": response.content_type,
            "Content-Security-Policy": PAGE_POLICY,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
            **response.headers,
        }
        if isinstance(response.body, bytes):
            headers["Content-Length"] = str(len(response.body))
        if self.close_connection or not isinstance(response.body, bytes):
            headers["Connection"] = "close"
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [response.body] if isinstance(response.body, bytes) else response.body:
            self.wfile.write(piece)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _shortened(message: str) -> str:
    """A message that quotes a huge input keeps its two ends, which hold the cause and the fix."""
    half = LONGEST_ERROR // 2
    return message if len(message) <= LONGEST_ERROR else f"{message[:half]}…{message[-half:]}"


def _status_of(error: BenchError) -> int:
    if isinstance(error, HttpError):
        return error.status
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
