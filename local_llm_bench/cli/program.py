"""What the four programs share: reading a request, printing messages, signals and exit status."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.errors import BenchError, InputError
from local_llm_bench.base.options import declared
from local_llm_bench.base.stop import Stop
from local_llm_bench.cli.flags import SETTING
from local_llm_bench.cli.streams import is_closed_pipe, prepare_streams
from local_llm_bench.engine.options import RunOptions
from local_llm_bench.engine.request import RunRequest
from local_llm_bench.engine.seats import parse_chain, parse_seat
from local_llm_bench.mode import Mode
from local_llm_bench.record import Seat
from local_llm_bench.view.writers.terminal import plain

INTERRUPTED = 130
BROKEN_PIPE = 141


def request_from_flags(flags: argparse.Namespace) -> RunRequest:
    """The request that the flags describe, without its prompt and photos."""
    return RunRequest(
        mode=flags.mode,
        chain=None if flags.chain is None else parse_chain(flags.chain),
        moderator=None if flags.moderator is None else parse_seat(flags.moderator),
        settings={
            name.removeprefix(SETTING): value
            for name, value in vars(flags).items()
            if name.startswith(SETTING) and value is not None
        },
        temperature=0 if flags.temperature is None else flags.temperature,
        **options_from_flags(flags, RunOptions),
    )


def options_from_flags(flags: argparse.Namespace, holder: type) -> dict[str, Any]:
    values = {setting.name: getattr(flags, setting.name) for setting in declared(holder)}
    return {name: value for name, value in values.items() if value is not None}


def chosen_for_you(chain: list[Seat], catalog: Catalog, mode: Mode) -> str:
    """What to say when no --chain was given."""
    used = dict.fromkeys(seat.model for seat in chain)
    others = [m.name for m in catalog.suited(mode.role_at("rest").needs) if m.name not in used]
    left_out = f" Left out: {', '.join(others)}. `--chain all` takes every one." if others else ""
    return f"No --chain was given, so using {', '.join(seat.id for seat in chain)}.{left_out}"


def say(message: str) -> None:
    """Tell the user something that is not part of the result."""
    with contextlib.suppress(OSError):
        print(plain(message), file=sys.stderr, flush=True)


def run_program(program: Callable[[Sequence[str] | None], int], argv: Sequence[str] | None) -> int:
    """Run a program and return its exit status. A known problem is one line, not a traceback."""
    prepare_streams()
    try:
        status = program(argv)
        sys.stdout.flush()
    except BenchError as error:
        say(f"Error: {' '.join(str(error).splitlines())}")
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        say("Error: There is not enough memory for that. Close other programs, or ask for less.")
        return InputError.exit_status
    except OSError as error:
        with contextlib.suppress(OSError):  # Python flushes once more on its way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed_pipe(error):
            return BROKEN_PIPE
        say(f"Error: {error}")
        return InputError.exit_status
    return status


@contextlib.contextmanager
def stopped_by_signals() -> Iterator[Stop]:
    """Ctrl-C breaks off the call under way and lets the program save. A second exits at once."""
    stop = Stop()

    def on_signal(number: int, frame: object) -> None:
        if stop.at_once:
            raise KeyboardInterrupt
        stop.now()

    with handling_signals(on_signal):
        yield stop


@contextlib.contextmanager
def handling_signals(handler: Callable[[int, object], None]) -> Iterator[None]:
    before = {}
    with contextlib.suppress(ValueError):  # only the main thread may set handlers
        for number in (signal.SIGINT, signal.SIGTERM):
            before[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
