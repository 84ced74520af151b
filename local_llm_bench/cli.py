"""What the four programs share: flags, and how they start and end."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from local_llm_bench import __version__
from local_llm_bench.errors import BenchError, InputError
from local_llm_bench.paths import command
from local_llm_bench.stop import Stop
from local_llm_bench.writers.terminal import plain

INTERRUPTED = 130
BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    def __init__(self, program: str, description: str | None) -> None:
        # Abbreviations would stop working whenever a similar flag is added.
        super().__init__(prog=command(program), description=description, allow_abbrev=False)
        self.add_argument("--version", action="version", version=f"Local LLM Bench {__version__}")
        self.add_argument("--runs", metavar="DIR", help="the runs folder (or $LLM_BENCH_RUNS)")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")

    def add_server_flags(self) -> None:
        self.add_argument(
            "--host", metavar="URL", help="Ollama (or $OLLAMA_HOST; default 127.0.0.1:11434)"
        )
        self.add_argument(
            "--server",
            action="append",
            default=[],
            metavar="NAME=URL",
            help="one more server, Ollama or OpenAI-compatible, whose models are NAME::model",
        )


def say(message: str) -> None:
    """Tell the user something that is not part of the result."""
    with contextlib.suppress(OSError):
        print(plain(message), file=sys.stderr, flush=True)


def run_program(program: Callable[[Sequence[str] | None], int], argv: Sequence[str] | None) -> int:
    """Run a program and return its exit status. A known problem is one line, not a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # whatever a model writes, in any locale
    try:
        status = program(argv)
        sys.stdout.flush()
    except BenchError as error:
        say(f"Error: {' '.join(str(error).splitlines())}")
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    return status


@contextlib.contextmanager
def stopped_by_signals() -> Iterator[Stop]:
    """Ctrl-C ends the call under way and lets the program save. A second one does not wait."""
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
    with contextlib.suppress(ValueError):  # only the main thread may
        for number in (signal.SIGINT, signal.SIGTERM):
            before[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
