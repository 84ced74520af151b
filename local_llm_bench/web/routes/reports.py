"""Opening, downloading and saving the report of a run or a result."""

from __future__ import annotations

from collections.abc import Callable

from local_llm_bench.base.files import write_atomic
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.view.writers.report import Report, content_policy
from local_llm_bench.web.examples import example_photos, is_example, labelled
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response
from local_llm_bench.web.save_dialog import choose_file


def report_routes(
    base: str, report_of: Callable[[str], Report], photo_store: PhotoStore
) -> list[Route]:
    def written(record_id: str, as_html: bool) -> str:
        report, photos = report_of(record_id), photo_store
        if is_example(record_id):
            report, photos = Report(report.title, labelled(report.view)), example_photos()
        return report.html(photos) if as_html else report.markdown()

    def html(request: Request, record_id: str) -> Response:
        response = text_response(written(record_id, as_html=True), "text/html")
        response.headers["Content-Security-Policy"] = f"{content_policy()}; frame-ancestors 'none'"
        return response

    def markdown(request: Request, record_id: str) -> Response:
        return text_response(written(record_id, as_html=False), "text/markdown", f"{record_id}.md")

    def save(request: Request, record_id: str) -> Response:
        report_of(record_id)  # fail before the dialog opens, if there is no such record
        path = choose_file(f"{record_id}.md")
        if path:
            text = written(record_id, as_html=path.suffix.lower() in (".html", ".htm"))
            write_atomic(path, text.encode(errors="replace"))
        return json_response({"saved": path and path.name})

    return [
        Route("GET", f"{base}/*/report.html", html),
        Route("GET", f"{base}/*/report.md", markdown),
        Route("POST", f"{base}/*/save", save),
    ]
