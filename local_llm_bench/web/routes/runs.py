"""Runs over HTTP, from start to report, and their photos."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import Backend
from local_llm_bench.base.errors import BenchError, InputError, NotFoundError, StorageError
from local_llm_bench.base.nodes import Node
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.driver import Emit
from local_llm_bench.engine.request import (
    RunRequest,
    check_question,
    check_request,
    check_same_models,
)
from local_llm_bench.mode import Answers, Mode, Reply, Ruling, Steps
from local_llm_bench.record import REPLY_STOPPED, Event, Note, Run, RunEnded
from local_llm_bench.records.index import Index
from local_llm_bench.records.photos import MAX_PHOTO, PhotoStore, media_type
from local_llm_bench.records.recorder import Recorder
from local_llm_bench.records.store import BusyError, Store
from local_llm_bench.view.writers.report import Report
from local_llm_bench.web.examples import Examples, example_photos
from local_llm_bench.web.http import Request, Response, Route, json_response
from local_llm_bench.web.job_queue import Job, Worker
from local_llm_bench.web.live_records import LiveRecords
from local_llm_bench.web.routes.history import History, describe_run
from local_llm_bench.web.routes.reports import report_routes


@dataclass(frozen=True)
class RunFunctions:
    """Functions from bench.py, report.py and modes/, which the package may not import."""

    find_mode: Callable[[str | None, bool], Mode]
    new_run: Callable[[Mode, RunRequest, Catalog], Run]
    execute: Callable[[Run, Caller, Emit, Steps[Answers] | None, Callable[[str], None]], None]
    run_report: Callable[[Run], Report]


class RunRoutes:
    def __init__(
        self, backends: dict[str, Backend], runs: Path, worker: Worker, functions: RunFunctions
    ) -> None:
        self._functions = functions
        self._backends = backends
        self._photo_store = PhotoStore(runs)
        self._records = LiveRecords(Store(Run, runs), Examples(Run), worker)

    def routes(self) -> list[Route]:
        index = Index(self._records.store.folder, "list")
        return [
            Route("GET", "/api/runs", History(self._records, "runs", describe_run, index).page),
            Route("POST", "/api/runs", self._start),
            Route("GET", "/api/runs/*", self._record),
            *self._records.routes("/api/runs", self._view),
            Route("POST", "/api/runs/*/keep", self._keep),
            Route("POST", "/api/runs/*/reply", self._reply),
            Route("POST", "/api/runs/*/overrule", self._overrule),
            *report_routes("/api/runs", self._report, self._photo_store),
            Route("POST", "/api/images", self._add_photo, MAX_PHOTO),
            Route("GET", "/api/images/*", self._photo),
        ]

    def _start(self, request: Request) -> Response:
        wanted = request.json(RunRequest)
        mode = self._functions.find_mode(wanted.mode, bool(wanted.images))
        check_request(mode, wanted)
        check_question(mode, wanted.prompt, len(wanted.images))
        for photo in wanted.images:
            self._photo_store.read(photo.id)
        catalog = Catalog(self._backends)
        run = self._functions.new_run(mode, wanted, catalog)
        return self._records.start(run.id, lambda: self._job(run, catalog))

    def _keep(self, request: Request, run_id: str) -> Response:
        self._records.amend(run_id, lambda run: self._photo_store.save())
        return json_response({"id": run_id})

    def _reply(self, request: Request, run_id: str) -> Response:
        reply, catalog = request.json(Reply), Catalog(self._backends)

        def job() -> Job[Run]:
            run = self._records.record(run_id)
            mode = self._functions.find_mode(run.mode, False)
            if mode.reply is None:
                raise InputError(f"A {mode.title} run takes no replies.")
            if run.status == "running":
                raise BusyError("It is still running. Wait for it to end.")
            steps = mode.reply(run, reply)
            seats = [run.seat(reply.seat)] if reply.seat else run.chain
            check_same_models(run.setup, [seat.model for seat in seats], catalog)
            return self._job(run, catalog, steps)

        return self._records.start(run_id, job)

    def _overrule(self, request: Request, run_id: str) -> Response:
        ruling = request.json(Ruling)

        def change(run: Run) -> None:
            mode = self._functions.find_mode(run.mode, False)
            if mode.overrule is None:
                raise InputError(f"A {mode.title} run has nothing to overrule.")
            run.apply(mode.overrule(run, ruling))

        self._records.amend(run_id, change)
        return json_response({"id": run_id})

    def _job(self, run: Run, catalog: Catalog, steps: Steps[Answers] | None = None) -> Job[Run]:
        # Whatever happens to a reply, the run keeps the status and the error that it had.
        as_before = RunEnded(run.status, error=run.error) if steps else None
        run.notes.pop(REPLY_STOPPED, None)
        recorder = Recorder(self._records.store, self._photo_store, run)
        run.status, run.error = "running", None

        def work(job: Job[Run]) -> None:
            def emit(run: Run, event: Event) -> None:
                if as_before and isinstance(event, RunEnded):
                    event = replace(as_before, answers=event.answers, endings=event.endings)
                with job.lock:
                    run.apply(event)
                    job.revision, job.waiting = job.revision + 1, None
                job.track_model(event)
                recorder(run, event)

            try:
                self._functions.execute(
                    run, Caller(catalog, self._photo_store, job.stop), emit, steps, job.wait_for
                )
            except BenchError as error:
                emit(run, RunEnded("failed", error=str(error)))
            finally:
                if as_before and run.status == "running":
                    emit(run, Note(REPLY_STOPPED, True))
                    emit(run, as_before)
                elif not as_before and job.stop.asked and not job.shut_down:
                    emit(run, RunEnded("stopped"))
                saved = recorder.close()
                if recorder.error:
                    job.error = f"This run is not saved. {recorder.error}"
                if saved:
                    self._records.release(run.id)

        return Job(run, work)

    def _record(self, request: Request, run_id: str) -> Response:
        return json_response(self._records.record(run_id))

    def _view(self, run: Run) -> Node:
        return self._functions.run_report(run).view

    def _report(self, run_id: str) -> Report:
        return self._functions.run_report(self._records.record(run_id))

    def _add_photo(self, request: Request) -> Response:
        photo = self._photo_store.add(request.body, request.query.get("name", "The photo")[:200])
        with contextlib.suppress(StorageError):  # the run that uses it will say so
            self._photo_store.save()
        return json_response(photo)

    def _photo(self, request: Request, photo_id: str) -> Response:
        try:
            data = self._photo_store.read(photo_id)
        except NotFoundError:
            data = example_photos().read(photo_id)
        return Response(data, media_type(photo_id))
