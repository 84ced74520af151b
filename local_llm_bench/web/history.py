"""The list of previous runs."""

from __future__ import annotations

from dataclasses import dataclass

from local_llm_bench.listing import Listing
from local_llm_bench.record import Run
from local_llm_bench.store import Store
from local_llm_bench.view.formats import excerpt
from local_llm_bench.web.http import Request, Response, json_response

SEARCHED = 4000  # characters of a prompt


@dataclass
class _Entry:
    id: str
    created: str
    mode: str
    status: str
    prompt: str
    models: list[str]


class History:
    def __init__(self, store: Store[Run]) -> None:
        self._listing = Listing(store, _describe)

    def page(self, request: Request) -> Response:
        entries, damaged = self._listing.read()
        mode, words = request.query.get("mode"), request.query.get("q", "").casefold().split()
        found = [
            entry
            for entry, searched in entries
            if mode in (None, entry.mode) and all(word in searched for word in words)
        ]
        found.sort(key=lambda entry: (entry.created, entry.id), reverse=True)
        return json_response(
            {"runs": request.page_of(found), "total": len(found), "damaged": damaged}
        )


def _describe(run: Run) -> tuple[_Entry, str]:
    models = list(dict.fromkeys(seat.model for seat in run.chain))
    photos = ", ".join(photo.name for photo in run.images)
    entry = _Entry(run.id, run.created, run.mode, run.status, excerpt(run.prompt or photos), models)
    return entry, " ".join([run.prompt[:SEARCHED], run.rule, photos, run.id, *models]).casefold()
