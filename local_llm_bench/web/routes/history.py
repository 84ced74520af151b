"""The lists of previous runs and results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic

from local_llm_bench.base.wording import excerpt
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Run
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Listing
from local_llm_bench.records.store import R
from local_llm_bench.scorecard.view import presentation_of
from local_llm_bench.view.run import caveat
from local_llm_bench.web.http import Request, Response, json_response
from local_llm_bench.web.live_records import LiveRecords

Described = tuple[dict[str, Any], str]  # a list's entry, and the words that a search reads


class History(Generic[R]):
    def __init__(
        self,
        records: LiveRecords[R],
        noun: str,
        describe: Callable[[R], Described],
        index: Index | None = None,
        others: Sequence[Listing[R, Any]] = (),
    ) -> None:
        self._noun = noun
        self._saved = Listing(records.store, describe, index, others)
        self._examples = Listing(records.examples, describe)

    def page(self, request: Request) -> Response:
        entries, damaged = self._saved.read()
        mode, words = request.query.get("mode"), request.query.get("q", "").casefold().split()
        found = [
            entry
            for entry, searched in entries
            if mode in (None, entry["mode"])
            and all(word in searched or word == entry["id"].casefold() for word in words)
        ]
        found.sort(key=lambda entry: (entry["created"], entry["id"]), reverse=True)
        examples = [] if entries else [entry for entry, _ in self._examples.read()[0]]
        return json_response(
            {
                self._noun: request.page_of(found),
                "total": len(found),
                "damaged": damaged,
                "examples": sorted(examples, key=lambda entry: entry["id"]),
            }
        )


def describe_run(run: Run) -> Described:
    models = list(dict.fromkeys(seat.model for seat in run.chain))
    photos = ", ".join(photo.name for photo in run.images)
    own = {"prompt": excerpt(run.prompt or photos), "models": models, "caveat": caveat(run)}
    said = (call.text for call in run.calls)
    return _described(run, own, run.prompt, run.rule, photos, *models, *said)


def describe_result(result: Result) -> Described:
    setups, shown = [setup.name for setup in result.setups], presentation_of(result)
    verdict, pick = shown.verdict(result), _pick(result)
    models = list(dict.fromkeys(seat.model for seat in result.chain))
    own = {
        "suite": result.suite.name,
        "setups": setups,
        "models": models,
        "pick": pick,
        "headline": verdict.headline if verdict else None,
        "revision": result.revision,
        "resumable": shown.is_resumable(result),
    }
    return _described(result, own, result.suite.name, *setups, *models)


def _pick(result: Result) -> str | None:
    """The recommended setup, or None where there was nothing to choose between."""
    has_passes = any(score.outcome == "pass" for score in result.scores)
    if result.status == "running" or len(result.setups) < 2 or not has_passes:
        return None
    found = result.added_up().recommendation
    return found.use if found else None


def _described(record: Run | Result, own: dict[str, Any], *searched: str) -> Described:
    shared = {key: getattr(record, key) for key in ("id", "created", "mode", "status")}
    words = dict.fromkeys(word for text in searched for word in text.casefold().split())
    return shared | own, " ".join(words)
