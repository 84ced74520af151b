"""A page that a model wrote, served to be played in a sandboxed frame."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from local_llm_bench.base.errors import NotFoundError
from local_llm_bench.checks.app.policy import OFFLINE
from local_llm_bench.harness.result import Result
from local_llm_bench.scorecard.gallery import artifacts_of
from local_llm_bench.web.http import Request, Response, Route, text_response

_POLICY = f"sandbox allow-scripts; {OFFLINE}; form-action 'none'; frame-ancestors 'self'"
_REFUSAL = "Playing this runs the model's code. Start the server with --allow-code."
_DOCTYPE = re.compile(r"\s*<!doctype[^>]*>", re.IGNORECASE)


def artifact_routes(result_of: Callable[[str], Result], allow_code: bool) -> list[Route]:
    def play(request: Request, result_id: str) -> Response:
        if allow_code:
            page = _with_stand_ins(_page_in(result_of(result_id), request))
            response = text_response(page, "text/html")
        else:
            response = text_response(_REFUSAL, "text/plain")  # not JSON: it is read in the frame
            response.status = 403
        response.headers["Content-Security-Policy"] = _POLICY
        response.headers["X-DNS-Prefetch-Control"] = "off"
        return response

    return [Route("GET", "/api/harness/*/artifact", play)]


def _page_in(result: Result, request: Request) -> str:
    wanted = request.query.get("setup"), request.query.get("case"), request.count("repeat", 0)
    number = request.count("number", 0)
    for score in result.scores:
        if (score.setup, score.case, score.repeat) == wanted:
            for artifact in artifacts_of(score)[number : number + 1]:
                if artifact.kind == "html":
                    return artifact.content
    raise NotFoundError("This answer has no such page.")


def _with_stand_ins(page: str) -> str:
    """Insert stand_ins.js after the doctype. Before it, it would put the page in quirks mode."""
    script = Path(__file__).with_name("stand_ins.js").read_text(encoding="utf-8")
    place = doctype.end() if (doctype := _DOCTYPE.match(page)) else 0
    return f"{page[:place]}<script>{script}</script>{page[place:]}"
