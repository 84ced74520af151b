"""The leaderboard over HTTP."""

from __future__ import annotations

from local_llm_bench.harness.result import Result
from local_llm_bench.leaderboard import Leaderboard, Query, standings_csv, standings_view
from local_llm_bench.records.store import Store
from local_llm_bench.web.http import Request, Response, Route, figures_response


def leaderboard_routes(store: Store[Result]) -> list[Route]:
    leaderboard = Leaderboard(store)

    def read(request: Request) -> Response:
        options = dict(request.query)
        form = options.pop("format", "json")
        standings = leaderboard.read(Query.parse(options))
        return figures_response(form, "leaderboard", standings, standings_view, standings_csv)

    return [Route("GET", "/api/leaderboard", read)]
