"""Ask once and compare, in the terminal."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.cli.flags import answer_help

    answer_help("bench", sys.argv[1:])

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import Backend
from local_llm_bench.backends.servers import named_servers
from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.paths import runs_folder
from local_llm_bench.cli.flags import parser_for
from local_llm_bench.cli.live_text import LiveText, print_nodes
from local_llm_bench.cli.program import (
    INTERRUPTED,
    chosen_for_you,
    request_from_flags,
    run_program,
    say,
    stopped_by_signals,
)
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.driver import ActiveRun, Driver, Emit
from local_llm_bench.engine.options import MAX_PROMPT
from local_llm_bench.engine.request import (
    RunRequest,
    check_question,
    check_request,
    make_task,
    provenance,
)
from local_llm_bench.engine.retries import patience
from local_llm_bench.engine.server_lock import sole_use
from local_llm_bench.mode import Answers, Mode, Steps
from local_llm_bench.record import BROKEN, Event, Run, new_id
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.recorder import Recorder
from local_llm_bench.records.store import Store, to_json
from local_llm_bench.view.faults import fault_notices
from local_llm_bench.view.provenance import server_warnings
from local_llm_bench.view.run import ending_notice
from local_llm_bench.view.timings import done_table
from modes import MODES, find_mode
from ollama_client import OllamaClient


def connect(host: str | None = None, servers: Sequence[str] = ()) -> dict[str, Backend]:
    """A backend for each server, by name. Nothing is sent until a Catalog is made of them."""
    main = OllamaClient(parse_address(host or os.environ.get("OLLAMA_HOST")))
    return {"": main, **named_servers(servers, OllamaClient)}


def new_run(mode: Mode, order: RunRequest, catalog: Catalog) -> Run:
    task = make_task(mode, order, catalog)
    run_id, created = new_id()
    return Run(**vars(task), id=run_id, created=created, setup=provenance(task.chain, catalog))


def execute(
    run: Run,
    caller: Caller,
    emit: Emit = Run.apply,
    steps: Steps[Answers] | None = None,
    on_wait: Callable[[str], None] = say,
) -> None:
    """Drive a run, or the `steps` that extend it, to its end or until the caller is stopped."""
    mode, catalog = find_mode(run.mode), caller.catalog
    models = {s.model: catalog.models[s.model] for s in run.chain if s.model in catalog.models}
    caller.contexts.reserve_for(run, mode.carried(run), models)
    caller.contexts.keep_sizes_of(run, models)
    servers = [catalog.backends[model.server].address for model in models.values()]
    caller.retries.on_wait = on_wait
    with sole_use(servers, caller.stop, on_wait):
        Driver(caller, emit).drive([ActiveRun(run, steps or mode.run(run))])


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_ask, argv)


def _ask(argv: Sequence[str] | None) -> int:
    flags = parser_for("bench", MODES).parse_args(argv)
    runs = runs_folder(flags.runs)
    photo_store = PhotoStore(runs)
    mode, request = _request(flags, photo_store)
    patience()  # a bad setting is refused before anything is saved
    catalog = Catalog(connect(flags.host, flags.server))
    run = new_run(mode, request, catalog)
    if request.chain is None:
        say(chosen_for_you(run.chain, catalog, mode))
    if warnings := server_warnings(run.setup):
        print_nodes(warnings, sys.stderr)

    out = sys.stderr if flags.json else sys.stdout
    show = LiveText(out)
    recorder = None if flags.no_save else Recorder(Store(Run, runs), photo_store, run)

    def emit(run: Run, event: Event) -> None:
        run.apply(event)
        if recorder:
            recorder(run, event)
        show(run, event)

    with stopped_by_signals() as stop:
        caller = Caller(catalog, photo_store, stop)
        try:
            execute(run, caller, emit)
        finally:
            if run.status == "running":
                run.interrupt()
            saved = recorder.close() if recorder else None

    print_nodes(
        [*mode.summary(run), *fault_notices([run]), *ending_notice(run), done_table(run)], out
    )
    if flags.json:
        sys.stdout.write(to_json(run))
    if saved:
        say(f"Saved {saved}")
    if problem := (recorder and recorder.error) or caller.outage:
        raise problem
    if stop.asked:
        return INTERRUPTED
    return int(run.status != "done" or any(call.finish in BROKEN for call in run.calls))


def _request(flags: argparse.Namespace, photo_store: PhotoStore) -> tuple[Mode, RunRequest]:
    request = request_from_flags(flags)
    mode = find_mode(request.mode, bool(flags.image))
    check_request(mode, request)
    request.prompt = _piped_prompt() if flags.prompt == "-" else flags.prompt
    check_question(mode, request.prompt, len(flags.image))
    request.images = [photo_store.add_file(Path(name)) for name in flags.image]
    for photo in request.images:
        for warning in photo_store.warnings(photo):
            say(warning)
    return mode, request


def _piped_prompt() -> str:
    from local_llm_bench.base.text_encoding import decode_text

    limit = MAX_PROMPT * 4
    data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
    if len(data) > limit:
        raise InputError(f"The prompt is longer than {MAX_PROMPT:,} characters. Shorten it.")
    return decode_text(data, warnings=[]).rstrip("\n")


if __name__ == "__main__":
    sys.exit(main())
