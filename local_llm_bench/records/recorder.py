"""Journals one run while it is under way, and saves it when it ends."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from local_llm_bench.base.errors import StorageError
from local_llm_bench.record import Event, Run, RunEnded, is_journalled
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import Journal, Store


class Recorder:
    """A folder that cannot be written does not end the run: the answers are still worth seeing.

    Given a run that has ended, it records a reply. The journal then begins with that ending, so
    the run keeps it even if the process is killed.
    """

    def __init__(self, store: Store[Run], photo_store: PhotoStore, run: Run) -> None:
        self.error: StorageError | None = None
        self._store = store
        self._photo_store = photo_store
        self._run = run
        self._is_reply = run.status != "running"
        self._journal: Journal[Run] | None = None
        with self._noting_errors():
            photo_store.save()
            self._journal = store.begin(run)

    def __call__(self, run: Run, event: Event) -> None:
        # The ending is left out: `close` either saves it or discards the whole journal.
        if self._journal and is_journalled(event) and run.status == "running":
            self._journal.add(event)
            with self._noting_errors():
                self._journal.commit()

    def close(self) -> Path | None:
        """Save the run, unless the user stopped it. `error` then tells why it was not saved."""
        self.error = None
        if self._run.status == "stopped" and not self._is_reply:
            if self._journal:
                self._journal.discard()
            return None
        if self._run.status == "running":
            self._run.interrupt()
        # Journal the ending, or a kill just after the save would make the run "interrupted".
        if self._journal:
            run = self._run
            self._journal.add(RunEnded(run.status, run.answers, run.endings, run.error))
            with contextlib.suppress(StorageError):
                self._journal.commit()
        with self._noting_errors():
            self._photo_store.save()
            return self._journal.finish() if self._journal else self._store.save(self._run)
        return None

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            self.error = error
