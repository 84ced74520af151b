"""The page's own files."""

from __future__ import annotations

from local_llm_bench.base.errors import NotFoundError
from local_llm_bench.base.paths import STATIC
from local_llm_bench.web.http import Request, Response, Route

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


def _file(request: Request, name: str = "index.html") -> Response:
    # Looked up among what is there, so no name from a request ever becomes a path.
    for path in STATIC.iterdir():
        if path.name == name and path.suffix in _TYPES:
            return Response(path.read_bytes(), _TYPES[path.suffix])
    raise NotFoundError("There is no such file.")


ROUTES = [Route("GET", "/", _file), Route("GET", "/static/*", _file)]
