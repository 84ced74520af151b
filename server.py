"""Serve the page on this machine."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.flags import answer_help

    answer_help("server", sys.argv[1:])

from bench import connect, execute, new_run
from local_llm_bench.arena import Arena
from local_llm_bench.backend import Backend
from local_llm_bench.calls import Caller
from local_llm_bench.catalog import Catalog
from local_llm_bench.errors import BenchError, InputError, NotFoundError, StorageError
from local_llm_bench.flags import parser_for
from local_llm_bench.mode import Answers, Reply, Steps
from local_llm_bench.paths import runs_folder
from local_llm_bench.photos import MAX_PHOTO, Album, media_type
from local_llm_bench.record import Event, Run, RunEnded
from local_llm_bench.recorder import Recorder
from local_llm_bench.scoring.office import Office
from local_llm_bench.store import BusyError, Store
from local_llm_bench.tasks import Order, check_order, check_question, check_same_models
from local_llm_bench.terminal.cli import handling_signals, run_program, say
from local_llm_bench.web import static_files
from local_llm_bench.web.arena_routes import arena_routes
from local_llm_bench.web.desk import Desk
from local_llm_bench.web.examples import Examples, example_photos
from local_llm_bench.web.harness_routes import HarnessRoutes
from local_llm_bench.web.history import History, describe_run
from local_llm_bench.web.http import Request, Response, Route, WebServer, json_response
from local_llm_bench.web.jobs import Job, Worker
from local_llm_bench.web.leaderboard_routes import leaderboard_routes
from local_llm_bench.web.model_routes import ModelRoutes
from local_llm_bench.web.report_routes import report_routes
from local_llm_bench.writers.document import Report
from modes import MODES, find_mode
from report import run_report


class RunRoutes:
    def __init__(self, backends: dict[str, Backend], runs: Path, worker: Worker) -> None:
        self._backends = backends
        self._album = Album(runs)
        self._desk = Desk(Store(Run, runs), Examples(Run), worker)

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/api/runs", History(self._desk, "runs", describe_run).page),
            Route("POST", "/api/runs", self._start),
            Route("GET", "/api/runs/*", self._record),
            *self._desk.routes("/api/runs", lambda run: run_report(run).view),
            Route("POST", "/api/runs/*/reply", self._reply),
            *report_routes("/api/runs", self._report, self._album),
            Route("POST", "/api/images", self._add_photo, MAX_PHOTO),
            Route("GET", "/api/images/*", self._photo),
        ]

    def _start(self, request: Request) -> Response:
        order = request.json(Order)
        mode = find_mode(order.mode, bool(order.images))
        check_order(mode, order)
        check_question(mode, order.prompt, len(order.images))
        for photo in order.images:
            self._album.read(photo.id)
        catalog = Catalog(self._backends)
        run = new_run(mode, order, catalog)
        return self._desk.start(run.id, lambda: self._job(run, catalog))

    def _reply(self, request: Request, run_id: str) -> Response:
        reply, catalog = request.json(Reply), Catalog(self._backends)

        def job() -> Job[Run]:
            run = self._desk.record(run_id)
            mode = find_mode(run.mode)
            if mode.reply is None:
                raise InputError(f"A {mode.title} run takes no replies.")
            if run.status == "running":
                raise BusyError("It is still running. Wait for it to end.")
            steps = mode.reply(run, reply)
            seats = [run.seat(reply.seat)] if reply.seat else run.chain
            check_same_models(run.setup, [seat.model for seat in seats], catalog)
            return self._job(run, catalog, steps)

        return self._desk.start(run_id, job)

    def _job(self, run: Run, catalog: Catalog, steps: Steps[Answers] | None = None) -> Job[Run]:
        # However a reply goes, the run that it is added to stays as done or as broken as it was.
        as_before = RunEnded(run.status, error=run.error) if steps else None
        run.status, run.error = "running", None
        recorder = Recorder(self._desk.store, self._album, run)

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
                execute(run, Caller(catalog, self._album, job.stop), emit, steps, job.wait_for)
            except BenchError as error:
                emit(run, RunEnded("failed", error=str(error)))
            finally:
                if job.stop.asked and not job.shut_down:
                    emit(run, RunEnded("stopped"))
                saved = recorder.close()
                if recorder.error:
                    job.error = f"This run is not saved. {recorder.error}"
                if saved or (run.status == "stopped" and self._desk.store.path(run.id).exists()):
                    self._desk.release(run.id)

        return Job(run, work)

    def _record(self, request: Request, run_id: str) -> Response:
        return json_response(self._desk.record(run_id))

    def _report(self, run_id: str) -> Report:
        return run_report(self._desk.record(run_id))

    def _add_photo(self, request: Request) -> Response:
        photo = self._album.add(request.body, request.query.get("name", "The photo")[:200])
        with contextlib.suppress(StorageError):  # the run that uses it will say so
            self._album.save()
        return json_response(photo)

    def _photo(self, request: Request, photo_id: str) -> Response:
        try:
            data = self._album.read(photo_id)
        except NotFoundError:
            data = example_photos().read(photo_id)
        return Response(data, media_type(photo_id))


def routes(
    backends: dict[str, Backend], runs: Path, worker: Worker, allow_code: bool = False
) -> list[Route]:
    office = Office(runs, find_mode, lambda: Catalog(backends), allow_code)
    return [
        *static_files.ROUTES,
        *ModelRoutes(backends, MODES).routes(),
        *RunRoutes(backends, runs, worker).routes(),
        *HarnessRoutes(office, worker).routes(),
        *leaderboard_routes(office.store),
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
