import os
import shutil
import sqlite3
from dataclasses import dataclass

import pytest

from local_llm_bench.base.tagged_json import pack, unpack
from local_llm_bench.record import Photo, Run, Seat
from local_llm_bench.records import index
from local_llm_bench.records.index import FILE_NAME, Index
from local_llm_bench.records.listing import Listing
from local_llm_bench.records.store import Store


def run_of(name, prompt):
    return Run("blind", prompt, [Seat("m", "m", "model")], id=name, status="done")


@pytest.fixture
def store(tmp_path):
    store = Store(Run, tmp_path)
    store.save(run_of("a", "apples"))
    store.save(run_of("b", "pears"))
    return store


@pytest.fixture
def restart(store):
    """The prompts by id, as a new process would list them, and the ids that it had to read."""

    def restart(name="list", save=True, others=()):
        read = []

        def describe(run):
            read.append(run.id)
            return run.id, run.prompt

        entries, _ = Listing(store, describe, Index(store.folder, name, save), others).read()
        return dict(entries), sorted(read)

    return restart


BOTH = {"a": "apples", "b": "pears"}


def test_it_follows_files_that_are_copied_changed_and_deleted(store, restart):
    assert restart() == (BOTH, ["a", "b"])
    assert restart() == (BOTH, [])
    shutil.copy2(store.path("a"), store.path("c"))
    assert restart() == (BOTH | {"c": "apples"}, ["c"])
    before = store.path("a").stat()
    store.save(run_of("a", "lemons"))
    os.utime(store.path("a"), ns=(before.st_atime_ns, before.st_mtime_ns))
    store.path("b").unlink()
    assert restart() == ({"a": "lemons", "c": "apples"}, ["a"])


def test_deleting_a_file_erases_every_kind_of_its_entries(store, restart):
    restart(), restart("answers")
    store.path("b").unlink()
    restart()
    database = sqlite3.connect(store.folder / FILE_NAME)
    assert database.execute("SELECT file FROM entries").fetchall() == [(b"a",)] * 2
    database.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b"x\x01", b"x\x02"),  # how each compressed entry opens
    ],
)
def test_a_damaged_index_is_rebuilt(store, restart, damage):
    restart()
    path = store.folder / FILE_NAME
    path.write_bytes(damage(path.read_bytes()))
    assert restart() == (BOTH, ["a", "b"])
    assert restart() == (BOTH, [])


def test_an_index_that_cannot_be_used_is_done_without(store, restart, monkeypatch):
    monkeypatch.setattr(index, "PATIENCE", 0)
    restart()
    other = sqlite3.connect(store.folder / FILE_NAME, isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    assert restart() == (BOTH, ["a", "b"])
    other.close()
    assert restart() == (BOTH, [])
    (store.folder / FILE_NAME).unlink()
    (store.folder / FILE_NAME).mkdir()
    assert restart() == (BOTH, ["a", "b"])


def test_another_version_derives_its_own_entries(restart, monkeypatch):
    restart()
    monkeypatch.setattr(index, "_code_version", lambda: 7)
    assert restart() == (BOTH, ["a", "b"])


def test_nothing_is_written_when_nothing_may_be_saved(store, restart):
    assert restart(save=False)[0] == BOTH and not (store.folder / FILE_NAME).exists()


def test_a_record_under_way_is_never_indexed(store, restart):
    journal = store.begin(run_of("a", "lemons"))
    assert restart()[0]["a"] == "lemons"
    journal.discard()
    assert restart() == (BOTH, ["a"])


def test_one_reading_serves_the_other_listings(store, restart):
    restart(others=[Listing(store, lambda run: (run.id, run.prompt), Index(store.folder, "next"))])
    assert restart("next") == (BOTH, [])


def test_an_entry_comes_back_as_it_was():
    photo = Photo("id", "half a pair \ud83d")
    entry = [photo, (photo, {1, 2}), {("a", 1): None, "\0": 1.5}]
    back = unpack(pack(entry))
    assert back == entry and back[0] is back[1][0]


def test_only_our_own_dataclasses_are_built():
    @dataclass
    class Foreign:
        pass

    with pytest.raises(TypeError):
        pack(Foreign())
    with pytest.raises(ValueError, match="not one of our"):
        unpack(b'{"\\u0000": "os:stat_result"}')
