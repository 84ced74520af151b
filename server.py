"""Serve the page on this machine."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.cli.flags import answer_help

    answer_help("server", sys.argv[1:])

from bench import connect, execute, new_run
from local_llm_bench.arena import Arena
from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import Backend
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.paths import runs_folder
from local_llm_bench.checks.sandbox_warning import sandbox_warnings
from local_llm_bench.cli.flags import parser_for
from local_llm_bench.cli.program import handling_signals, run_program, say
from local_llm_bench.harness.named_check import NamedCheck
from local_llm_bench.harness.service import Harness
from local_llm_bench.web.http import Route, WebServer
from local_llm_bench.web.job_queue import Worker
from local_llm_bench.web.routes import runs as run_routes
from local_llm_bench.web.routes import static_files
from local_llm_bench.web.routes.arena import arena_routes
from local_llm_bench.web.routes.harness import HarnessRoutes
from local_llm_bench.web.routes.leaderboard import leaderboard_routes
from local_llm_bench.web.routes.models import ModelRoutes
from modes import MODES, find_mode
from report import run_report


class RunRoutes(run_routes.RunRoutes):
    def __init__(self, backends: dict[str, Backend], runs: Path, worker: Worker) -> None:
        functions = run_routes.RunFunctions(find_mode, new_run, execute, run_report)
        super().__init__(backends, runs, worker, functions)


def routes(
    backends: dict[str, Backend],
    runs: Path,
    worker: Worker,
    allow_code: bool = False,
    check: NamedCheck | None = None,
) -> list[Route]:
    harness = Harness(runs, find_mode, lambda: Catalog(backends), allow_code, check)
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

    check = None if flags.check is None else NamedCheck(flags.check)
    if check:
        say(f"The Harness can grade with {check.current().file}.")

    for warning in sandbox_warnings(["python"] if flags.allow_code else []):
        say(warning)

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
        web.routes = routes(backends, runs_folder(flags.runs), worker, flags.allow_code, check)
        for outage in Catalog(backends).outages.values():
            say(f"{outage} Saved runs still open.")
        print(f"Local LLM Bench is at http://localhost:{web.server_port}", flush=True)
        web.serve_forever()
    return 0


if __name__ == "__main__":
    sys.exit(main())
