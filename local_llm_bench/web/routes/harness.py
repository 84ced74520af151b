"""Harness results over HTTP, from start to report."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Optional

from local_llm_bench.arena.judge import judge_arena
from local_llm_bench.arena.pairs import ResultPairs
from local_llm_bench.arena.pick import HAS_GRADES, with_voting
from local_llm_bench.arena.votes import VoteStore
from local_llm_bench.base.errors import InputError, reading_saved
from local_llm_bench.base.nodes import Node
from local_llm_bench.harness.plan import HarnessRequest
from local_llm_bench.harness.result import Result, ResultEvent, RunChanged
from local_llm_bench.harness.reuse import call_listing
from local_llm_bench.harness.review import Decision, reviewed
from local_llm_bench.harness.revisions import set_race
from local_llm_bench.harness.service import Harness, OpenResult
from local_llm_bench.leaderboard import Leaderboard
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Listing
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.speed import SPEED
from local_llm_bench.scorecard.review import to_review
from local_llm_bench.scorecard.view import cell_view, result_csv, result_report, result_view
from local_llm_bench.view.writers.report import Report
from local_llm_bench.web.examples import Examples, is_example, refuse_example
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response
from local_llm_bench.web.job_queue import Job, Worker
from local_llm_bench.web.live_records import LiveRecords
from local_llm_bench.web.page_wording import page_view
from local_llm_bench.web.routes.artifacts import artifact_routes
from local_llm_bench.web.routes.history import History, describe_result
from local_llm_bench.web.routes.reports import report_routes
from local_llm_bench.web.routes.suites import OWN, SuiteRoutes


@dataclass
class Resumption:
    max_tokens: Optional[int] = None
    full: bool = False  # carry a race on to the whole suite
    minutes: Optional[float] = None


@dataclass
class Judging:
    judge: str


class HarnessRoutes:
    def __init__(self, harness: Harness, worker: Worker) -> None:
        self._harness = harness
        self._suites = SuiteRoutes(harness.runs, harness.allow_code)
        self._votes = VoteStore(harness.runs)
        self._solo = harness.modes(None).solo
        self._deciding = threading.Lock()
        self._records = LiveRecords(
            harness.store, Examples(Result, harness.store.folder.name), worker
        )

    def routes(self) -> list[Route]:
        store, index = self._harness.store, Index(self._harness.runs, "list")
        others: list[Listing[Result, Any]] = [Leaderboard(store).listing, call_listing(store)]
        history = History(self._records, "results", describe_result, index, others)
        return [
            *self._suites.routes(),
            Route("GET", "/api/harness", history.page),
            Route("GET", "/api/check", self._check),
            Route("POST", "/api/harness", self._start),
            Route("GET", "/api/harness/*", self._record),
            *self._records.routes("/api/harness", self._view),
            Route("GET", "/api/harness/*/cell", self._cell),
            Route("GET", "/api/harness/*/scores.csv", self._csv),
            Route("POST", "/api/harness/*/resume", self._resume),
            Route("POST", "/api/harness/*/rescore", self._rescore),
            Route("GET", "/api/harness/*/review", self._to_review),
            Route("POST", "/api/harness/*/review", self._decide),
            Route("POST", "/api/harness/*/judge", self._start_judging),
            *artifact_routes(self._records.to_show, self._harness.allow_code),
            *report_routes("/api/harness", self._report, PhotoStore(self._harness.runs)),
        ]

    def _check(self, request: Request) -> Response:
        check = self._harness.check
        return json_response({"check": check and check.path.name})

    def _start(self, request: Request) -> Response:
        wanted = request.json(HarnessRequest)
        if wanted.use_check is None:  # a shipped suite keeps to its own checks unless asked
            wanted.use_check = bool(self._harness.check) and wanted.suite.startswith(OWN)
        if wanted.suite != SPEED:
            self._suites.fill_in(wanted)
        opened = self._harness.begin(wanted)
        return self._submit(opened.result.id, lambda: opened)

    def _resume(self, request: Request, result_id: str) -> Response:
        wanted, store = request.json(Resumption), self._harness.store

        def reopened() -> OpenResult:
            result = store.open(result_id)
            set_race(result, wanted.full, wanted.minutes)
            return self._harness.resume(result, store, wanted.max_tokens)

        return self._submit(result_id, reopened)

    def _submit(self, result_id: str, prepare: Callable[[], OpenResult]) -> Response:
        def make_job() -> Job[Result]:
            opened = prepare()

            def work(job: Job[Result]) -> None:
                def watch(event: ResultEvent) -> None:
                    job.waiting = None
                    if isinstance(event, RunChanged):
                        job.track_model(event.event)
                    if not (isinstance(event, RunChanged) and event.event.type == "text"):
                        job.revision += 1

                opened.run(job.stop, job.wait_for, watch, job.lock)
                if opened.result.ungraded and opened.result.judge and not job.stop.asked:
                    self._judge(job, opened.result.judge.model)
                self._records.release(result_id)

            return Job(opened.result, work)

        return self._records.start(result_id, make_job)

    def _start_judging(self, request: Request, result_id: str) -> Response:
        judge = request.json(Judging).judge

        def work(job: Job[Result]) -> None:
            self._judge(job, judge)
            self._records.release(result_id)

        def make_job() -> Job[Result]:
            result = self._harness.store.open(result_id)
            if not result.ungraded:
                raise InputError(HAS_GRADES)
            return Job(result, work)

        return self._records.start(result_id, make_job)

    def _judge(self, job: Job[Result], judge: str) -> None:
        def say(line: str) -> None:
            job.wait_for(f"Judging: {line}")

        job.wait_for(f"Judging with {judge}…")
        runs, catalog = self._harness.runs, self._harness.read_catalog()
        pairs = ResultPairs(self._solo.name, job.record)
        judge_arena(runs, catalog, judge, self._solo, job.stop, None, say, pairs, self._votes)

    def _to_review(self, request: Request, result_id: str) -> Response:
        with reading_saved(f"The result {result_id}"):
            return json_response({"answers": to_review(self._records.to_show(result_id))})

    def _decide(self, request: Request, result_id: str) -> Response:
        refuse_example(result_id)
        decision = request.json(Decision)
        with self._deciding:
            original = self._records.record(result_id)
            result = reviewed(original, self._harness.modes(original.mode), decision)
            self._harness.store.save(result)
            self._records.release(result.id)
        return json_response({"id": result.id, "answers": to_review(result, decision.case)})

    def _with_voting(self, result: Result) -> Result:
        return with_voting(result, self._solo.name, self._votes)

    def _rescore(self, request: Request, result_id: str) -> Response:
        refuse_example(result_id)
        original = self._records.record(result_id)
        result = self._harness.rescore(original, self._harness.suite_of(original))
        self._harness.store.save(result)
        return json_response({"id": result.id})

    def _record(self, request: Request, result_id: str) -> Response:
        return json_response(self._with_voting(self._records.to_show(result_id).added_up()))

    def _view(self, result: Result) -> Node:
        with reading_saved(f"The result {result.id}"):
            return result_view(self._with_voting(result), self._harness.modes(result.mode))

    def _cell(self, request: Request, result_id: str) -> Response:
        result, query = self._records.to_show(result_id), request.query
        modes = self._harness.modes(result.mode)
        with reading_saved(f"The result {result.id}"):
            can_revise = result.status != "running" and not is_example(result_id)
            view = cell_view(
                result, modes, query.get("case", ""), query.get("setup", ""), can_revise
            )
        return json_response({"view": page_view(view)})

    def _csv(self, request: Request, result_id: str) -> Response:
        result = self._records.to_show(result_id).added_up()
        return text_response(result_csv(result), "text/csv", f"{result_id}.csv")

    def _report(self, result_id: str) -> Report:
        result = self._records.to_show(result_id)
        return result_report(self._with_voting(result), self._harness.modes(result.mode))
