"""A short entry for each saved record, read again only when its file changes."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.records.store import R, Store

E = TypeVar("E")


@dataclass
class Damaged:
    file: str
    error: str


class Listing(Generic[R, E]):
    def __init__(self, store: Store[R], describe: Callable[[R], E]) -> None:
        self._store = store
        self._describe = describe
        self._known: dict[str, tuple[object, E | Damaged]] = {}
        self._reading = threading.Lock()

    def read(self) -> tuple[list[E], list[Damaged]]:
        """The entries, in no order, and the files that could not be read."""
        with self._reading:
            known = {}
            for record_id, stamp in self._stamps().items():
                cached = self._known.get(record_id)
                if cached and stamp and cached[0] == stamp:
                    known[record_id] = cached
                elif entry := self._entry(record_id):
                    known[record_id] = (stamp, entry)
            self._known = known
        entries = [entry for _, entry in known.values()]
        return (
            [entry for entry in entries if not isinstance(entry, Damaged)],
            [entry for entry in entries if isinstance(entry, Damaged)],
        )

    def _entry(self, record_id: str) -> E | Damaged | None:
        try:
            return self._describe(self._store.open(record_id))
        except NotFoundError:
            return None
        except InputError as error:
            return Damaged(f"{record_id}.json", str(error))

    def _stamps(self) -> dict[str, object]:
        """None for a record with a journal, whose writer may die without touching the file."""
        stamps: dict[str, object] = {}
        try:
            files = list(os.scandir(self._store.folder))
        except OSError:
            return stamps
        for file in files:
            record_id, _, ending = file.name.rpartition(".")
            if ending == "journal":
                stamps[record_id] = None
            elif ending == "json":
                try:
                    stat = file.stat()
                except OSError:
                    continue
                stamps.setdefault(record_id, (stat.st_mtime_ns, stat.st_size))
        return stamps
