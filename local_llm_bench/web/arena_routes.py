"""The arena over HTTP."""

from __future__ import annotations

from dataclasses import dataclass

from local_llm_bench.arena import Arena, ratings_csv, ratings_view
from local_llm_bench.arena.votes import Choice
from local_llm_bench.errors import InputError
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response


@dataclass
class _Ballot:
    pair: str
    choice: Choice


def arena_routes(arena: Arena) -> list[Route]:
    def pair(request: Request) -> Response:
        return json_response(arena.offer(request.query.get("skip")))

    def vote(request: Request) -> Response:
        ballot = request.json(_Ballot)
        return json_response(arena.vote(ballot.pair, ballot.choice))

    def ratings(request: Request) -> Response:
        form = request.query.get("format", "json")
        if form not in ("json", "csv", "view"):
            raise InputError(f"format must be json, csv or view, not {form!r}.")
        found = arena.ratings()
        if form == "csv":
            return text_response(ratings_csv(found), "text/csv", "arena.csv")
        return json_response({"view": ratings_view(found)} if form == "view" else found)

    return [
        Route("GET", "/api/arena/pair", pair),
        Route("POST", "/api/arena/votes", vote),
        Route("GET", "/api/arena", ratings),
    ]
