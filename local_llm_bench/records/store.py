"""Saved records: `<id>.json` once finished, `<id>.journal` until then.

A journal's first line is the record as it began, and each later line is a list of events. Its
writer holds a lock on it, so a journal that nobody has locked was left by a process that died. The
first line also names the saved file that the journal continues. Recovery overwrites only that file,
never a newer one.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import sys
import time
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, Generic, Protocol, TypeVar

from local_llm_bench.base.codec import decode, dumps, loads
from local_llm_bench.base.errors import BenchError, InputError, NotFoundError
from local_llm_bench.base.files import (
    allowed_name,
    cannot_write,
    once_free,
    try_lock,
    write_atomic,
    writing_to,
)
from local_llm_bench.record import Status

SYNC_EVERY = 1.0  # seconds
DELETED = "deleted"  # a folder beside the records
_LEADING_KEYS = ("version", "id", "status", "created")
_CONTINUES = "continues"
_ID = re.compile(r"(?!\.)[^/\\:\x00-\x1f]{1,240}")  # any plain file name


R = TypeVar("R", bound="Record")


class Record(Protocol):
    VERSION: ClassVar[int]
    id: str
    status: Status

    def replay(self, data: Any) -> None: ...

    def interrupt(self) -> None: ...

    def flaw(self) -> str | None:
        """How its parts contradict each other, if they do."""

    def snapshot(self: R) -> R: ...


class BusyError(InputError):
    """Another tab or process is still writing the record."""


def to_json(record: Record) -> str:
    """A line for each key and for each item under it, so that it reads well and greps well."""
    fields = vars(record)
    lines = []
    for key in dict.fromkeys([*_LEADING_KEYS, *fields]):
        value = fields[key]
        if value and isinstance(value, list):
            lines.append(f'"{key}": [\n  ' + ",\n  ".join(map(dumps, value)) + "\n ]")
        elif value and isinstance(value, dict):
            items = (f"{dumps(name)}: {dumps(item)}" for name, item in value.items())
            lines.append(f'"{key}": {{\n  ' + ",\n  ".join(items) + "\n }")
        else:
            lines.append(f'"{key}": {dumps(value)}')
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def from_json(kind: type[R], data: Any, what: str) -> R:
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is not int:
        raise InputError(f"{what} is not a saved {kind.__name__.lower()}: it has no version.")
    if version > kind.VERSION:
        raise InputError(
            f"{what} was saved by a newer Local LLM Bench (format {version}; this one reads up to "
            f"{kind.VERSION}). Upgrade to open it."
        )
    damaged = f"{what} is not a whole {kind.__name__.lower()}"
    record = decode(kind, data, damaged)
    if flaw := record.flaw():
        raise InputError(f"{damaged}: {flaw}.")
    return record


def read_bytes(path: Path) -> bytes:
    try:
        return once_free(path, path.read_bytes)
    except FileNotFoundError:
        raise NotFoundError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def keys_of(path: Path) -> list[str]:
    """A record's top-level keys, which tell what kind it is."""
    saved, journal = _both_names(path)
    try:
        fields = loads(read_bytes(saved), path.name)
    except InputError:
        if not os.path.isfile(journal):
            raise
        fields = loads(read_bytes(journal).partition(b"\n")[0], path.name)
    return list(fields) if isinstance(fields, dict) else []


def read_record(kind: type[R], path: Path) -> R:
    """Open a record by either of its file names, first saving what a dead writer left."""
    saved, journal = _both_names(path)
    try:
        record = _recover(kind, journal)
    except InputError:
        if not saved.exists():
            raise
        record = None  # a journal that cannot be read must not hide the saved record
    if record is None:
        record = from_json(kind, loads(read_bytes(saved), saved.name), saved.name)
        if record.status == "running":
            record.interrupt()
    return record


class Store(Generic[R]):
    def __init__(self, kind: type[R], folder: Path) -> None:
        self.kind = kind
        self.folder = folder

    def path(self, record_id: str) -> Path:
        if not _ID.fullmatch(record_id) or allowed_name(record_id) != record_id:
            raise NotFoundError(f"{record_id[:80]!r} is not the id of anything saved.")
        return self.folder / f"{record_id}.json"

    def open(self, record_id: str) -> R:
        try:
            record = read_record(self.kind, self.path(record_id))
        except NotFoundError:
            raise NotFoundError(f"Nothing is saved under the id {record_id[:80]}.") from None
        record.id = record_id  # a file that was renamed or copied goes by its new name
        return record

    def save(self, record: R) -> Path:
        path = self.path(record.id)
        write_atomic(path, to_json(record).encode())
        return path

    def delete(self, record_id: str) -> None:
        """Move its file to the folder for deleted ones, from which `restore` takes it."""
        path, journal = _both_names(self.path(record_id))
        if journal.exists():  # its writer would save the record again
            raise BusyError(f"{record_id} is still being written. Wait for it to end.")
        _move(path, self.folder / DELETED / path.name)

    def restore(self, record_id: str) -> None:
        path = self.path(record_id)
        _move(self.folder / DELETED / path.name, path)

    def begin(self, record: R) -> Journal[R]:
        with writing_to(self.folder):
            return Journal(self, record)


class Journal(Generic[R]):
    def __init__(self, store: Store[R], record: R) -> None:
        self._store = store
        self._record = record
        self._path = store.path(record.id).with_suffix(".journal")
        self._pending: list[str] = []
        self._synced = 0.0
        self._torn = False
        self._file = _claim(self._path)
        try:
            self._write(dumps({**vars(record), _CONTINUES: _digest(store.path(record.id))}))
        except BenchError:
            self.discard()
            raise

    def add(self, event: object) -> None:
        self._pending.append(dumps(event))

    def commit(self) -> None:
        """Write the added events as one line, so that a kill keeps all of them or none."""
        if self._pending and not self._torn:
            line, self._pending = f"[{','.join(self._pending)}]", []
            self._write(line)

    def finish(self) -> Path:
        """Save the record. If that fails, the journal stays for a later recovery."""
        try:
            path = self._store.save(self._record)
        except BenchError:
            self.abandon()
            raise
        self.discard()
        return path

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # Windows will not remove it while a reader has it open
            self._file.truncate(0)
        _remove(self._path, self._file)

    def abandon(self) -> None:
        self._file.close()

    def _write(self, line: str) -> None:
        try:
            data = memoryview(f"{line}\n".encode())
            while data:
                data = data[self._file.write(data) :]
            if time.monotonic() - self._synced > SYNC_EVERY:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            self._torn = True  # nothing after half a line could be read back
            raise cannot_write(self._path.parent, error) from None


def _move(source: Path, target: Path) -> None:
    if not source.exists():
        raise NotFoundError(f"There is no file {source}.")
    if target.exists():
        raise InputError(f"There is a file {target} already. Move it away first.")
    with writing_to(target.parent):
        source.rename(target)


def _both_names(path: Path) -> tuple[Path, Path]:
    """A record's saved file and its journal, given either."""
    saved = path.parent / f"{path.stem}.json" if path.suffix == ".journal" else path
    return saved, path.parent / f"{path.stem}.journal"


def _claim(path: Path) -> BinaryIO:
    for _ in range(40):  # a reader may hold the lock for a moment
        file = once_free(path, lambda: path.open("ab", buffering=0))
        if try_lock(file.fileno()) and _is_still(path, file):
            file.truncate(0)
            return file
        file.close()
        time.sleep(0.025)
    raise BusyError(f"{path.stem} is still running elsewhere. Wait for it to end.")


def _is_still(path: Path, file: BinaryIO) -> bool:
    """Whether the file was not removed between opening it and locking it."""
    try:
        return os.path.samestat(path.stat(), os.fstat(file.fileno()))
    except (FileNotFoundError, PermissionError):  # the second is Windows' "being removed"
        return False


def _remove(path: Path, file: BinaryIO) -> None:
    with file, contextlib.suppress(OSError):
        if sys.platform == "win32":  # Windows cannot remove an open file
            file.close()
        path.unlink()


def _recover(kind: type[R], path: Path) -> R | None:
    try:
        file = path.open("rb")
    except OSError:
        return None
    with file:
        orphaned = try_lock(file.fileno())
        if not _is_still(path, file):
            return None
        lines = file.read().split(b"\n")[:-1]
        if orphaned and lines and _was_saved_since(kind, lines[0], path):
            lines = []
        record = _replay_while_whole(kind, lines, path.name)
        if orphaned:
            if record and record.status == "running":
                record.interrupt()
            with contextlib.suppress(BenchError):  # on a full disk it can still be read
                if record:
                    write_atomic(path.with_suffix(".json"), to_json(record).encode())
                _remove(path, file)
        return record


def _digest(saved: Path) -> str | None:
    return hashlib.sha256(read_bytes(saved)).hexdigest() if os.path.isfile(saved) else None


def _was_saved_since(kind: type[R], first_line: bytes, journal: Path) -> bool:
    """Whether a whole record has taken the place of the one that the journal continues."""
    saved, begun = journal.with_suffix(".json"), loads(first_line, journal.name)
    if not isinstance(begun, dict) or _CONTINUES not in begun:  # older journals do not say
        return False
    if _digest(saved) in (None, begun[_CONTINUES]):
        return False
    data = read_bytes(saved)
    try:
        from_json(kind, loads(data, saved.name), saved.name)
    except InputError:
        return False
    return True


def _replay_while_whole(kind: type[R], lines: list[bytes], name: str) -> R | None:
    """Replay the longest run of first lines that gives a consistent record, found by bisection."""
    if not lines:
        return None
    record = _replay(kind, lines, name)
    if not record.flaw():
        return record
    whole, flawed = 1, len(lines)
    while flawed - whole > 1:
        middle = (whole + flawed) // 2
        is_flawed = _replay(kind, lines[:middle], name).flaw()
        whole, flawed = (whole, middle) if is_flawed else (middle, flawed)
    return _replay(kind, lines[:whole], name)


def _replay(kind: type[R], lines: list[bytes], name: str) -> R:
    record = from_json(kind, loads(lines[0], name), name)
    with contextlib.suppress(InputError):  # after a power cut, the last lines may be noise
        for line in lines[1:]:
            for event in decode(list[Any], loads(line, name), name):
                record.replay(event)
    return record
