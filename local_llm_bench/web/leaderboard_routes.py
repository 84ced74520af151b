"""The leaderboard over HTTP."""

from __future__ import annotations

from local_llm_bench.errors import InputError
from local_llm_bench.leaderboard import Leaderboard, Query, standings_csv, standings_view
from local_llm_bench.scoring.result import Result
from local_llm_bench.store import Store
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response


def leaderboard_routes(store: Store[Result]) -> list[Route]:
    leaderboard = Leaderboard(store)

    def read(request: Request) -> Response:
        options = dict(request.query)
        form = options.pop("format", "json")
        if form not in ("json", "csv", "view"):
            raise InputError(f"format must be json, csv or view, not {form!r}.")
        standings = leaderboard.read(Query.parse(options))
        if form == "csv":
            return text_response(standings_csv(standings), "text/csv", "leaderboard.csv")
        return json_response({"view": standings_view(standings)} if form == "view" else standings)

    return [Route("GET", "/api/leaderboard", read)]
