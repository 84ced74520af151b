"""What has been derived from each saved file, kept from one start to the next.

It is only a cache. Whatever goes wrong with it, the entry is derived from its file again.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from local_llm_bench.base.paths import APP, PACKAGE
from local_llm_bench.base.tagged_json import pack, unpack

FILE_NAME = ".index.sqlite3"
PATIENCE = 1.0  # seconds to wait for another process
_TABLE = """CREATE TABLE entries (folder, file, name, stamp, entry, UNIQUE (folder, file, name))"""


class Index:
    """One kind of entry, called `name`, in the index of a runs folder.

    An entry may be made of JSON's types, tuples, sets and our dataclasses. A stamp is any text
    that changes when its file does.
    """

    def __init__(self, runs: Path, name: str, save: bool = True) -> None:
        self._path = runs.absolute() / FILE_NAME
        self._name = name
        self._save = save
        self._code = _code_version()  # read now: an upgrade may replace the files while we run

    def read(self, folder: Path, stamps: Mapping[str, str]) -> dict[str, Any]:
        """The entries of those files whose stamps are still the same."""
        found = {}
        query = "SELECT entry FROM entries WHERE folder=? AND file=? AND name=? AND stamp=?"
        place = self._place(folder)
        with self._mending(), self._connection("rw" if self._save else "ro") as database:
            database.execute("BEGIN")
            for file, stamp in stamps.items() if self._is_ours(database) else ():
                row = database.execute(query, (place, os.fsencode(file), self._name, stamp))
                with contextlib.suppress(TypeError, ValueError, zlib.error):  # none, or damaged
                    found[file] = unpack(zlib.decompress(row.fetchone()[0]))
        return found

    def write(self, folder: Path, entries: Mapping[str, tuple[str, Any]]) -> None:
        """Keep each file's stamp and entry."""
        if not (self._save and entries):
            return
        place = self._place(folder)
        rows = [
            (place, os.fsencode(file), self._name, stamp, zlib.compress(pack(entry), 1))
            for file, (stamp, entry) in entries.items()
        ]
        with self._mending(), self._connection("rwc") as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._is_ours(database):
                database.execute("DROP TABLE IF EXISTS entries")
                database.execute(_TABLE)
                database.execute(f"PRAGMA user_version = {self._code}")
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def keep_only(self, folder: Path, files: Mapping[str, object]) -> None:
        """Erase all entries for other files, so that a deleted run leaves no text behind."""
        if not self._save:
            return
        place, present = self._place(folder), set(map(os.fsencode, files))
        with self._mending(), self._connection("rw") as database:
            if self._is_ours(database):
                known = database.execute("SELECT file FROM entries WHERE folder=?", (place,))
                if gone := {(place, file) for (file,) in known if file not in present}:
                    database.execute("BEGIN IMMEDIATE")
                    database.executemany("DELETE FROM entries WHERE folder=? AND file=?", gone)

    def _place(self, folder: Path) -> bytes:
        return os.fsencode(os.path.relpath(folder, self._path.parent))

    def _is_ours(self, database: sqlite3.Connection) -> bool:
        return bool(database.execute("PRAGMA user_version").fetchone()[0] == self._code)

    @contextlib.contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        uri = f"{self._path.as_uri()}?mode={mode}"
        database = sqlite3.connect(uri, timeout=PATIENCE, isolation_level=None, uri=True)
        with contextlib.closing(database), database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("PRAGMA synchronous = OFF")  # each entry has its own checksum
            yield database

    @contextlib.contextmanager
    def _mending(self) -> Iterator[None]:
        """A damaged index is removed. One that is busy, or on a full disk, is done without."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # the latter, if the schema is damaged
            passing = ("locked", "full", "readonly", "unable to open", "disk I/O")
            if self._save and not any(word in str(error) for word in passing):
                with contextlib.suppress(OSError):
                    self._path.unlink()


@functools.cache
def _code_version() -> int:
    """Any change to our source may change what is derived, whatever the version is called."""
    checksum = 0
    for path in sorted({*PACKAGE.rglob("*.py"), *APP.glob("modes/*.py")}):
        with contextlib.suppress(OSError):
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum >> 1 or 1  # SQLite keeps 31 bits, and 0 is a new file
