"""A short entry for each saved record, derived again only when its file changes."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.records.index import Index
from local_llm_bench.records.store import R, Store

WRITE_EVERY = 1.0  # seconds, so that a long first reading is not lost to Ctrl-C

E = TypeVar("E")


@dataclass
class Damaged:
    file: str
    error: str


class SavedFile(NamedTuple):
    id: str
    stamp: str | None  # None if it has a journal: its writer may die without changing the file
    size: int = 0


class Listing(Generic[R, E]):
    """With an `index` the entries outlive the process, so they must follow from the file alone.

    Reading a file is the slow part, so each one that is read is also indexed for the `others`.
    """

    def __init__(
        self,
        store: Store[R],
        describe: Callable[[R], E],
        index: Index | None = None,
        others: Sequence[Listing[R, Any]] = (),
    ) -> None:
        self._store = store
        self._describe = describe
        self._index = index
        self._others = others
        self._known: dict[str, tuple[str | None, E | Damaged]] = {}
        self._files: set[str] | None = None
        self._reading = threading.Lock()

    def read(
        self, may_open: Callable[[SavedFile], bool] = lambda file: True
    ) -> tuple[list[E], list[Damaged]]:
        """The entries, in no order, and the files that could not be read.

        A file that has no entry yet is left out unless `may_open` allows it. The newest come first.
        """
        with self._reading:
            files = self._saved_files()
            self._recall(files)
            new = sorted(files.keys() - self._known.keys(), reverse=True)
            self._derive([files[record_id] for record_id in new], may_open)
            entries = [entry for _, entry in self._known.values()]
        return (
            [entry for entry in entries if not isinstance(entry, Damaged)],
            [entry for entry in entries if isinstance(entry, Damaged)],
        )

    def add(self, record: R, stamp: str | None) -> None:
        """Index a record that is in memory, so that nobody has to read it back."""
        if stamp:
            with contextlib.suppress(InputError):  # `read` will report it
                self._keep({record.id: (stamp, self._describe(record))})

    def _recall(self, files: dict[str, SavedFile]) -> None:
        """Leave in `_known` the entries that still hold, from memory or from the index."""
        stamps = {file.id: file.stamp for file in files.values() if file.stamp}
        self._known = {
            key: kept for key, kept in self._known.items() if kept[0] == stamps.get(key, "")
        }
        if self._index is None:
            return
        if self._files is None or self._files - files.keys():
            self._index.keep_only(self._store.folder, files)
        self._files = set(files)
        if wanted := {key: stamp for key, stamp in stamps.items() if key not in self._known}:
            found = self._index.read(self._store.folder, wanted)
            self._known.update((key, (wanted[key], entry)) for key, entry in found.items())

    def _derive(self, files: list[SavedFile], may_open: Callable[[SavedFile], bool]) -> None:
        fresh: dict[str, tuple[str, E]] = {}
        written = time.monotonic()
        for file in filter(may_open, files):
            try:
                record = self._store.open(file.id)
                entry = self._describe(record)
            except NotFoundError:
                continue
            except InputError as error:  # not indexed, since the fault may be temporary
                self._known[file.id] = (file.stamp, Damaged(f"{file.id}.json", str(error)))
                continue
            self._known[file.id] = (file.stamp, entry)
            for other in self._others:
                other.add(record, file.stamp)
            if file.stamp:
                fresh[file.id] = (file.stamp, entry)
            if time.monotonic() - written > WRITE_EVERY:
                self._keep(fresh)
                fresh, written = {}, time.monotonic()
        self._keep(fresh)

    def _keep(self, entries: dict[str, tuple[str, E]]) -> None:
        if self._index:
            self._index.write(self._store.folder, entries)

    def _saved_files(self) -> dict[str, SavedFile]:
        files: dict[str, SavedFile] = {}
        try:
            found = list(os.scandir(self._store.folder))
        except OSError:
            return files
        for file in found:
            record_id, _, ending = file.name.rpartition(".")
            if ending == "journal":
                files[record_id] = SavedFile(record_id, None)
            elif ending == "json":
                with contextlib.suppress(OSError):
                    stat = file.stat()
                    files.setdefault(record_id, SavedFile(record_id, _stamp(stat), stat.st_size))
        return files


def stamp_of(store: Store[R], record_id: str) -> str | None:
    """Text that changes when the saved file does. None if there is none, or there is a journal."""
    path = store.path(record_id)
    try:
        return None if path.with_suffix(".journal").exists() else _stamp(path.stat())
    except OSError:
        return None


def _stamp(stat: os.stat_result) -> str:
    """The ctime is included to catch a copy that keeps both the size and the mtime."""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
