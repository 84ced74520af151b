import json
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError, NotFoundError, StorageError
from local_llm_bench.record import Call, CallEnded, Run, Seat, new_id
from local_llm_bench.records.listing import Listing
from local_llm_bench.records.store import BusyError, Store, from_json, keys_of, to_json


def a_run(run_id="one", **fields):
    return Run("blind", "Hi", [Seat("m", "m", "answerer")], id=run_id, **fields)


def answer(number):
    return CallEnded(Call(number, "m", "m", "answer", [], text=f"é{number}", finish="answered"))


@pytest.fixture
def store(tmp_path):
    return Store(Run, tmp_path / "runs")


def journalled(store, calls):
    journal = store.begin(a_run())
    for number in range(calls):
        journal.add(answer(number))
        journal.commit()
    return journal


def test_a_run_comes_back_whole_with_its_version_first(store):
    run = a_run(status="done", rule="half a pair: \ud83d", notes={"a": [1, None]})
    run.apply(answer(0))
    path = store.save(run)
    assert store.open("one") == run
    assert list(json.loads(path.read_bytes()))[:3] == ["version", "id", "status"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_run_saved_again_by_an_editor_or_a_shell_opens(store, encoding):
    run = a_run(status="done")
    store.save(run).write_bytes(to_json(run).replace("\n", "\r\n").encode(encoding))
    assert store.open("one") == run


def test_ids_do_not_collide():
    ids = []
    makers = [
        threading.Thread(target=lambda: ids.extend(new_id()[0] for _ in range(2000)))
        for _ in range(4)
    ]
    for maker in makers:
        maker.start()
    for maker in makers:
        maker.join()
    assert len(set(ids)) == 8000


def test_a_live_journal_is_read_but_left_alone(store):
    journal = journalled(store, 2)
    assert (store.open("one").status, len(store.open("one").calls)) == ("running", 2)
    with pytest.raises(BusyError):
        store.begin(a_run())
    journal.abandon()
    assert (store.open("one").status, len(store.open("one").calls)) == ("interrupted", 2)
    assert [path.name for path in store.folder.iterdir()] == ["one.json"]


def test_a_journal_cut_at_any_byte_gives_its_whole_lines(store):
    journalled(store, 2).abandon()
    path = store.folder / "one.journal"
    data = path.read_bytes()
    for end in [*range(0, len(data), 97), len(data) - 1, len(data)]:
        store.path("one").unlink(missing_ok=True)
        path.write_bytes(data[:end])
        if lines := data[:end].count(b"\n"):
            assert len(store.open("one").calls) == lines - 1
        else:
            with pytest.raises(NotFoundError):
                store.open("one")


def test_a_failed_save_keeps_the_old_file_and_the_journal(store, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = store.save(a_run(status="done")).read_bytes()
    journal = journalled(store, 1)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full_disk)
        with pytest.raises(StorageError, match="No space left"):
            journal.finish()
        assert store.path("one").read_bytes() == before
        assert len(store.open("one").calls) == 1
    assert sorted(path.name for path in store.folder.iterdir()) == ["one.journal", "one.json"]


def finished(journal, record):
    record.status = "done"
    return journal.finish()


@pytest.mark.parametrize("earlier", [None, "interrupted", "done"])
def test_a_journal_that_outlasts_its_save_never_replaces_it(store, earlier):
    """As after a kill between the save and the journal's removal."""
    if earlier:
        store.save(a_run(status=earlier))
    journal = store.begin(run := a_run(rule="new"))
    left = (store.folder / "one.journal").read_bytes()
    saved = finished(journal, run).read_bytes()
    (store.folder / "one.journal").write_bytes(left)
    assert store.open("one") == run
    assert [path.read_bytes() for path in store.folder.iterdir()] == [saved]


def test_a_journal_that_another_program_has_open_is_spent_all_the_same(store):
    store.save(a_run(status="done"))  # and it will be saved again as it is
    journal = store.begin(run := a_run())
    with (store.folder / "one.journal").open("rb"):
        finished(journal, run)
        assert "chain" in keys_of(store.path("one"))
        assert store.open("one").status == "done"
    assert store.open("one").status == "done"


def test_so_is_one_that_was_discarded(store):
    journal = journalled(store, 1)
    with (store.folder / "one.journal").open("rb"):
        journal.discard()
    with pytest.raises(NotFoundError):
        store.open("one")


@pytest.mark.parametrize("damaged_since", [False, True])
def test_a_killed_continuation_replaces_the_file_that_it_continued(store, damaged_since):
    path = store.save(a_run(status="done"))
    journalled(store, 2).abandon()
    if damaged_since:
        path.write_text("{")
    assert len(store.open("one").calls) == len(store.open("one").calls) == 2


def test_a_save_waits_for_a_reader(store):
    reader = store.save(a_run(status="done")).open("rb")
    threading.Timer(0.2, reader.close).start()
    store.save(a_run(status="done", rule="new"))
    assert store.open("one").rule == "new"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows guards a file that is open")
def test_a_reader_that_stays_is_named_as_the_cause(store, monkeypatch):
    monkeypatch.setattr("local_llm_bench.base.files.IN_USE_WAIT", 0.1)
    with store.save(a_run(status="done")).open("rb"):
        journal = journalled(store, 1)
        with pytest.raises(StorageError, match=r"one\.json: another program has it open"):
            journal.finish()
    assert len(store.open("one").calls) == 1


def test_one_damaged_file_hides_no_other(store):
    store.save(a_run(status="done"))
    damaged = {
        "empty": "",
        "list": "[]",
        "deep": "[" * 100_000,
        "shape": to_json(a_run()).replace('"prompt": "Hi"', '"prompt": 7'),
        "newer": '{"version": 2}',
    }
    for name, text in damaged.items():
        (store.folder / f"{name}.json").write_text(text)
    (store.folder / "folder.json").mkdir()
    entries, problems = Listing(store, lambda run: run.id).read()
    errors = {problem.file: problem.error for problem in problems}
    assert (entries, len(errors)) == (["one"], 6)
    assert "prompt should be text" in errors["shape.json"]
    assert "newer Local LLM Bench" in errors["newer.json"]


def test_a_listing_follows_its_folder(store):
    listing = Listing(store, lambda run: (run.id, run.rule))
    store.save(a_run(status="done"))
    assert listing.read()[0] == [("one", "")]
    store.save(a_run(status="done", rule="new")).rename(store.folder / "my copy (1).json")
    assert listing.read()[0] == [("my copy (1)", "new")]


@pytest.mark.parametrize("run_id", ["../one", "a/b", "", ".hidden", "a\0"])
def test_an_id_is_never_a_path(store, run_id):
    with pytest.raises(NotFoundError):
        store.open(run_id)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.sampled_from(sorted(vars(a_run()))), values)
def test_any_wrong_value_is_named_or_accepted(key, value):
    try:
        run = from_json(Run, {**json.loads(to_json(a_run())), key: value}, "The file")
    except InputError as error:
        assert key in str(error) or key == "version"
    else:
        assert from_json(Run, json.loads(to_json(run)), "The file") == run
