"""Harness results over HTTP, from start to report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Optional

from local_llm_bench.errors import reading_saved
from local_llm_bench.nodes import Node
from local_llm_bench.photos import Album
from local_llm_bench.scorecard.export import result_csv
from local_llm_bench.scorecard.layout import cell_view, result_report, result_view
from local_llm_bench.scoring.office import Exam, Office
from local_llm_bench.scoring.plan import HarnessOrder
from local_llm_bench.scoring.result import Result, ResultEvent, RunChanged
from local_llm_bench.scoring.revisions import current_suite, rescored
from local_llm_bench.scoring.speed.record import SPEED
from local_llm_bench.web.artifact_routes import artifact_routes
from local_llm_bench.web.desk import Desk
from local_llm_bench.web.examples import Examples, refuse_example
from local_llm_bench.web.history import History, describe_result
from local_llm_bench.web.http import Request, Response, Route, json_response, text_response
from local_llm_bench.web.jobs import Job, Worker
from local_llm_bench.web.report_routes import report_routes
from local_llm_bench.web.suite_routes import SuiteRoutes
from local_llm_bench.writers.document import Report


@dataclass
class Resumption:
    max_tokens: Optional[int] = None


class HarnessRoutes:
    def __init__(self, office: Office, worker: Worker) -> None:
        self._office = office
        self._suites = SuiteRoutes(office.runs)
        self._desk = Desk(office.store, Examples(Result, office.store.folder.name), worker)

    def routes(self) -> list[Route]:
        return [
            *self._suites.routes(),
            Route("GET", "/api/harness", History(self._desk, "results", describe_result).page),
            Route("POST", "/api/harness", self._start),
            Route("GET", "/api/harness/*", self._record),
            *self._desk.routes("/api/harness", self._view),
            Route("GET", "/api/harness/*/cell", self._cell),
            Route("GET", "/api/harness/*/scores.csv", self._csv),
            Route("POST", "/api/harness/*/resume", self._resume),
            Route("POST", "/api/harness/*/rescore", self._rescore),
            *artifact_routes(self._desk.record, self._office.allow_code),
            *report_routes("/api/harness", self._report, Album(self._office.runs)),
        ]

    def _start(self, request: Request) -> Response:
        order = request.json(HarnessOrder)
        if order.suite != SPEED:
            order.suite = self._suites.source(order.suite)
        exam = self._office.begin(order)
        return self._submit(exam.result.id, lambda: exam)

    def _resume(self, request: Request, result_id: str) -> Response:
        room, store = request.json(Resumption).max_tokens, self._office.store
        return self._submit(
            result_id, lambda: self._office.resume(store.open(result_id), store, room)
        )

    def _submit(self, result_id: str, prepare: Callable[[], Exam]) -> Response:
        def make_job() -> Job[Result]:
            exam = prepare()

            def work(job: Job[Result]) -> None:
                def watch(event: ResultEvent) -> None:
                    job.waiting = None
                    if isinstance(event, RunChanged):
                        job.track_model(event.event)
                    if not (isinstance(event, RunChanged) and event.event.type == "text"):
                        job.revision += 1

                exam.sit(job.stop, job.wait_for, watch, job.lock)
                self._desk.release(result_id)

            return Job(exam.result, work)

        return self._desk.start(result_id, make_job)

    def _rescore(self, request: Request, result_id: str) -> Response:
        refuse_example(result_id)
        original = self._desk.record(result_id)
        result = rescored(original, self._office.rules(original.mode), current_suite(original))
        self._office.store.save(result)
        return json_response({"id": result.id})

    def _record(self, request: Request, result_id: str) -> Response:
        return json_response(self._added_up(result_id))

    def _view(self, result: Result) -> Node:
        with reading_saved(f"The result {result.id}"):
            return result_view(result, self._office.rules(result.mode))

    def _cell(self, request: Request, result_id: str) -> Response:
        result, query = self._desk.record(result_id), request.query
        rules = self._office.rules(result.mode)
        with reading_saved(f"The result {result.id}"):
            view = cell_view(result, rules, query.get("case", ""), query.get("setup", ""))
        return json_response({"view": view})

    def _csv(self, request: Request, result_id: str) -> Response:
        return text_response(result_csv(self._added_up(result_id)), "text/csv", f"{result_id}.csv")

    def _report(self, result_id: str) -> Report:
        result = self._desk.record(result_id)
        return result_report(result, self._office.rules(result.mode))

    def _added_up(self, result_id: str) -> Result:
        result = self._desk.record(result_id)
        if result.status == "running":
            result.add_up()
        return result
