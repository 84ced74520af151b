"""Serve the page on this machine."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.cli.flags import answer_help

    answer_help("server", sys.argv[1:])

from bench import connect, execute, new_run
from local_llm_bench.arena import Arena
from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import Backend
from local_llm_bench.base.errors import BenchError, InputError, NotFoundError, StorageError
from local_llm_bench.base.paths import runs_folder
from local_llm_bench.cli.flags import parser_for
from local_llm_bench.cli.program import handling_signals, run_program, say
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.request import (
    RunRequest,
    check_question,
    check_request,
    check_same_models,
)
from local_llm_bench.harness.service import Harness
from local_llm_bench.mode import Answers, Reply, Steps
from local_llm_bench.record import Event, Run, RunEnded
from local_llm_bench.records.photos import MAX_PHOTO, PhotoStore, media_type
from local_llm_bench.records.recorder import Recorder
from local_llm_bench.records.store import BusyError, Store
from local_llm_bench.view.writers.report import Report
from local_llm_bench.web.examples import Examples, example_photos
from local_llm_bench.web.http import Request, Response, Route, WebServer, json_response
from local_llm_bench.web.job_queue import Job, Worker
from local_llm_bench.web.live_records import LiveRecords
from local_llm_bench.web.routes import static_files
from local_llm_bench.web.routes.arena import arena_routes
from local_llm_bench.web.routes.harness import HarnessRoutes
from local_llm_bench.web.routes.history import History, describe_run
from local_llm_bench.web.routes.leaderboard import leaderboard_routes
from local_llm_bench.web.routes.models import ModelRoutes
from local_llm_bench.web.routes.reports import report_routes
from modes import MODES, find_mode
from report import run_report


class RunRoutes:
    def __init__(self, backends: dict[str, Backend], runs: Path, worker: Worker) -> None:
        self._backends = backends
        self._photo_store = PhotoStore(runs)
        self._records = LiveRecords(Store(Run, runs), Examples(Run), worker)

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/api/runs", History(self._records, "runs", describe_run).page),
            Route("POST", "/api/runs", self._start),
            Route("GET", "/api/runs/*", self._record),
            *self._records.routes("/api/runs", lambda run: run_report(run).view),
            Route("POST", "/api/runs/*/reply", self._reply),
            *report_routes("/api/runs", self._report, self._photo_store),
            Route("POST", "/api/images", self._add_photo, MAX_PHOTO),
            Route("GET", "/api/images/*", self._photo),
        ]

    def _start(self, request: Request) -> Response:
        order = request.json(RunRequest)
        mode = find_mode(order.mode, bool(order.images))
        check_request(mode, order)
        check_question(mode, order.prompt, len(order.images))
        for photo in order.images:
            self._photo_store.read(photo.id)
        catalog = Catalog(self._backends)
        run = new_run(mode, order, catalog)
        return self._records.start(run.id, lambda: self._job(run, catalog))

    def _reply(self, request: Request, run_id: str) -> Response:
        reply, catalog = request.json(Reply), Catalog(self._backends)

        def job() -> Job[Run]:
            run = self._records.record(run_id)
            mode = find_mode(run.mode)
            if mode.reply is None:
                raise InputError(f"A {mode.title} run takes no replies.")
            if run.status == "running":
                raise BusyError("It is still running. Wait for it to end.")
            steps = mode.reply(run, reply)
            seats = [run.seat(reply.seat)] if reply.seat else run.chain
            check_same_models(run.setup, [seat.model for seat in seats], catalog)
            return self._job(run, catalog, steps)

        return self._records.start(run_id, job)

    def _job(self, run: Run, catalog: Catalog, steps: Steps[Answers] | None = None) -> Job[Run]:
        # However a reply goes, the run that it is added to stays as done or as broken as it was.
        as_before = RunEnded(run.status, error=run.error) if steps else None
        run.status, run.error = "running", None
        recorder = Recorder(self._records.store, self._photo_store, run)

        def work(job: Job[Run]) -> None:
            def emit(run: Run, event: Event) -> None:
                if as_before and isinstance(event, RunEnded) and event.status != "stopped":
                    event = replace(as_before, answers=event.answers, endings=event.endings)
                with job.lock:
                    run.apply(event)
                    job.revision, job.waiting = job.revision + 1, None
                job.track_model(event)
                recorder(run, event)

            try:
                execute(
                    run, Caller(catalog, self._photo_store, job.stop), emit, steps, job.wait_for
                )
            except BenchError as error:
                emit(run, RunEnded("failed", error=str(error)))
            finally:
                if job.stop.asked and not job.shut_down:
                    emit(run, RunEnded("stopped"))
                saved = recorder.close()
                if recorder.error:
                    job.error = f"This run is not saved. {recorder.error}"
                if saved or (run.status == "stopped" and self._records.store.path(run.id).exists()):
                    self._records.release(run.id)

        return Job(run, work)

    def _record(self, request: Request, run_id: str) -> Response:
        return json_response(self._records.record(run_id))

    def _report(self, run_id: str) -> Report:
        return run_report(self._records.record(run_id))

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


def routes(
    backends: dict[str, Backend], runs: Path, worker: Worker, allow_code: bool = False
) -> list[Route]:
    harness = Harness(runs, find_mode, lambda: Catalog(backends), allow_code)
    return [
        *static_files.ROUTES,
        *ModelRoutes(backends, MODES).routes(),
        *RunRoutes(backends, runs, worker).routes(),
        *HarnessRoutes(harness, worker).routes(),
        *leaderboard_routes(harness.store),
        *arena_routes(Arena(runs, find_mode(None).name)),
    ]


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_serve, argv)


def _serve(argv: Sequence[str] | None) -> int:
    flags = parser_for("server").parse_args(argv)
    if not 0 <= flags.port < 65536:
        raise InputError(f"The port must be from 0 to 65535, not {flags.port}.")

    def interrupt(number: int, frame: object) -> None:
        raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        stack.enter_context(handling_signals(interrupt))
        web = stack.enter_context(WebServer(flags.port))
        host = flags.host or os.environ.get("OLLAMA_HOST")
        if flags.setup or flags.pull:
            from local_llm_bench.setup import prepared

            host = stack.enter_context(prepared(host, flags.setup or "library", say, flags.pull))
        backends, worker = connect(host, flags.server), Worker()
        stack.callback(worker.shut_down)
        web.routes = routes(backends, runs_folder(flags.runs), worker, flags.allow_code)
        for outage in Catalog(backends).outages.values():
            say(f"{outage} Saved runs still open.")
        print(f"Local LLM Bench is at http://localhost:{web.server_port}", flush=True)
        web.serve_forever()
    return 0


if __name__ == "__main__":
    sys.exit(main())
