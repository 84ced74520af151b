"""One job at a time on each server, across tabs and processes: a second would spoil the timings."""

from __future__ import annotations

import contextlib
import itertools
import os
import zlib
from collections.abc import Callable, Iterable, Iterator

from local_llm_bench.backends.transport import Address
from local_llm_bench.base.files import try_lock
from local_llm_bench.base.stop import Stop


@contextlib.contextmanager
def sole_use(
    addresses: Iterable[Address], stop: Stop, on_wait: Callable[[str], None]
) -> Iterator[None]:
    """Wait for these servers, always in one order so that two jobs cannot wait on each other."""
    paths = {_lock_path(address): address for address in addresses}
    with contextlib.ExitStack() as held:
        for path in sorted(paths):
            # If locking fails, go on: a call that had to queue is still flagged by its timing.
            with contextlib.suppress(OSError), _opened(f"{path}.next") as next_in_line:
                # A waiter holds the ".next" lock, so that a program with many jobs can't starve it.
                locks = [next_in_line, held.enter_context(_opened(path))]
                if taken_by_others := list(itertools.dropwhile(try_lock, locks)):
                    on_wait(f"Waiting for another run on {paths[path].url} to end.")
                for lock in taken_by_others:
                    while not stop.asked and not try_lock(lock):
                        stop.sleep(0.1)
        yield


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0))
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _lock_path(address: Address) -> str:
    import tempfile

    server = f"{'local' if address.is_local else address.host}:{address.port}"
    return os.path.join(
        tempfile.gettempdir(), f"local-llm-bench-{zlib.crc32(server.encode())}.lock"
    )
