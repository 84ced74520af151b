"""The arena over HTTP."""

from __future__ import annotations

from dataclasses import dataclass, replace

from local_llm_bench.arena import Arena, ratings_csv, ratings_view
from local_llm_bench.arena.votes import Choice
from local_llm_bench.web.http import Request, Response, Route, figures_response, json_response
from local_llm_bench.web.page_wording import page_view


@dataclass
class _Ballot:
    pair: str
    choice: Choice


def arena_routes(arena: Arena) -> list[Route]:
    def pair(request: Request) -> Response:
        offer = arena.offer(request.query.get("skip"), request.query.get("result"))
        return json_response(replace(offer, view=list(map(page_view, offer.view))))

    def vote(request: Request) -> Response:
        ballot = request.json(_Ballot)
        return json_response(arena.vote(ballot.pair, ballot.choice))

    def ratings(request: Request) -> Response:
        form = request.query.get("format", "json")
        return figures_response(form, "arena", arena.ratings(), ratings_view, ratings_csv)

    return [
        Route("GET", "/api/arena/pair", pair),
        Route("POST", "/api/arena/votes", vote),
        Route("GET", "/api/arena", ratings),
    ]
