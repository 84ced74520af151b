"""Writing and locking files so that a crash or a second process loses nothing."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from local_llm_bench.base.errors import StorageError

T = TypeVar("T")

IN_USE_WAIT = 5.0  # seconds
_DEVICE = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def allowed_name(name: str) -> str:
    """The name, changed if this system forbids it. To Windows, con.csv is the console."""
    if sys.platform == "win32":
        return "_" * bool(_DEVICE.match(name)) + re.sub(r'[<>:"|?*]', "_", name)
    return name


def once_free(path: Path, action: Callable[[], T]) -> T:
    """Windows refuses to touch a file that a reader or a virus scanner has open, so wait."""
    if sys.platform == "win32":
        deadline = time.monotonic() + IN_USE_WAIT
        while True:
            try:
                return action()
            except PermissionError as error:
                if not os.path.isfile(path):
                    raise
                if time.monotonic() > deadline:
                    cause = f"{path.name}: another program has it open, or it is protected"
                    raise PermissionError(error.errno, cause) from None
            time.sleep(0.01)
    return action()


@contextlib.contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Make the folder, and turn any failure to write inside it into a StorageError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise cannot_write(folder, error) from None


def cannot_write(folder: Path, error: OSError) -> StorageError:
    cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror or error
    return StorageError(
        f"Cannot write to {folder}: {cause}. Fix that, or choose another folder with --runs DIR."
    )


def write_atomic(path: Path, data: bytes) -> None:
    """Readers see the old file or the new one, never a part of it."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    with writing_to(path.parent):
        try:
            with temporary.open("xb") as out:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            once_free(path, lambda: os.replace(temporary, path))
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise


def try_lock(descriptor: int) -> bool:
    """Lock an open file unless someone else has. Closing it or exiting releases the lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            # Windows locks keep readers out, so lock a byte that no file reaches.
            os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            finally:
                os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
