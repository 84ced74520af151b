"""`--setup`: from a fresh machine to a running Ollama that has two small models."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from local_llm_bench.backends.transport import Address, parse_address
from local_llm_bench.base.errors import NoServerError
from local_llm_bench.base.files import try_lock
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup import install, models, serve
from local_llm_bench.setup.support import Say, SetupError

__all__ = ["prepared"]


@contextlib.contextmanager
def prepared(
    host: str | None,
    source: Literal["library", "huggingface"],
    say: Callable[[str], None],
    also: Sequence[str] = (),
) -> Iterator[str]:
    """The URL of an Ollama that has two models, and those in `also`.

    On exit it is stopped, if it was started here.
    """
    models.check_names(also, source)
    address = parse_address(host or os.environ.get("OLLAMA_HOST"))
    with contextlib.ExitStack() as stack:
        try:
            with _alone():
                _reach(address, stack, say)
                models.provide(address, source, say)
                models.add(address, source, also, say)
        except OSError as error:
            raise SetupError(
                f"Setup cannot use {error.filename or home_folder()}: {error.strerror or error}. "
                "Fix that, or choose another folder for it with LLM_BENCH_HOME."
            ) from None
        yield address.url


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    """Hold a lock, since two setups at once would write to the same half-finished files."""
    home_folder().mkdir(parents=True, exist_ok=True)
    with (home_folder() / "setup.lock").open("a") as lock:
        if not try_lock(lock.fileno()):
            raise SetupError("Another --setup is at work. Wait for it to finish, then try again.")
        yield


def _reach(address: Address, stack: contextlib.ExitStack, say: Say) -> None:
    if not serve.version_at(address):
        if not address.is_local or address.scheme != "http" or address.prefix:
            raise NoServerError(
                f"No server answers at {address.url}, and --setup only starts Ollama at a plain "
                "http address on this machine. Start it there, or name another with --host."
            )
        program = install.find() or install.install(say)
        if not serve.version_at(address):  # an installer may have started it
            say(f"Starting {program}. It stops when this program does.")
            stack.enter_context(serve.running(program, address))
    say(f"Using Ollama {serve.version_at(address)} at {address.url}.")
