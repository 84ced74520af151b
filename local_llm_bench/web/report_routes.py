"""Opening, downloading and saving the report of a run or a result."""

from __future__ import annotations

from collections.abc import Callable

from local_llm_bench.files import write_atomic
from local_llm_bench.photos import Album
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response
from local_llm_bench.web.save_dialog import choose_file
from local_llm_bench.writers.document import Report, content_policy


def report_routes(base: str, report_of: Callable[[str], Report], album: Album) -> list[Route]:
    def html(request: Request, record_id: str) -> Response:
        response = text_response(report_of(record_id).html(album), "text/html")
        response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'none'"
        return response

    def markdown(request: Request, record_id: str) -> Response:
        return text_response(report_of(record_id).markdown(), "text/markdown", f"{record_id}.md")

    def save(request: Request, record_id: str) -> Response:
        report = report_of(record_id)
        path = choose_file(f"{record_id}.md")
        if path:
            as_html = path.suffix.lower() in (".html", ".htm")
            text = report.html(album) if as_html else report.markdown()
            write_atomic(path, text.encode(errors="replace"))
        return json_response({"saved": path and path.name})

    return [
        Route("GET", f"{base}/*/report.html", html),
        Route("GET", f"{base}/*/report.md", markdown),
        Route("POST", f"{base}/*/save", save),
    ]
