"""A damaged journal or saved file opens as far as it is whole, or is refused in one line."""

import contextlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
import harness
import report
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import InputError
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Call, CallEnded, Run, Seat
from local_llm_bench.records.store import Journal, from_json, read_record
from tests.support.data import FILES, SAVED
from tests.support.fake_ollama import FakeOllama
from tests.support.fuzzing import assert_linear

WRONG = [None, True, -1, 0, 7, 10**400, 0.5, "", "x", "\ud83d", [], [[]], {}, {"x": {}}]
TEAM = ["--mode", "debate", "--rounds", "1", "--chain", "tiny:1b,mid:3b"]


@pytest.fixture(scope="module")
def journals(tmp_path_factory):
    """What a debate's journal holds just before it is saved, asked once and in the harness."""
    runs = tmp_path_factory.mktemp("journals")
    with FakeOllama() as fake, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Journal, "finish", Journal.abandon)
        flags = [*TEAM, "--host", fake.url, "--runs", str(runs)]
        bench.main([*flags, "Hi"])
        harness.main([*flags, "--limit", "2", "--equal-cost"])
    (run,), (result,) = runs.glob("*.journal"), runs.glob("harness/*.journal")
    return {Run: run.read_bytes(), Result: result.read_bytes()}


@contextlib.contextmanager
def file_of(data, name):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data)
        yield Path(folder, name)


def damage(value, draw):
    """Drop or replace one value, anywhere inside."""
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if value[key] and isinstance(value[key], (dict, list)) and draw(st.integers(0, 5)):
        damage(value[key], draw)
    elif draw(st.integers(0, 3)):
        value[key] = json.loads(json.dumps(draw(st.sampled_from(WRONG))))
    else:
        del value[key]


def calls_in(record):
    runs = record.runs.values() if isinstance(record, Result) else [record]
    return {(run.id, call.id) for run in runs for call in run.calls}


@pytest.mark.parametrize("kind", [Run, Result])
@given(st.data())
def test_a_damaged_line_loses_nothing_before_it(journals, kind, data):
    lines = journals[kind].splitlines(keepends=True)
    place = data.draw(st.integers(1, len(lines) - 1))
    events = json.loads(lines[place])
    damage(events, data.draw)
    spoiled = data.draw(st.just(json.dumps(events).encode()) | st.binary(max_size=9))
    with file_of(b"".join(lines[:place]), "x.journal") as path:
        before = calls_in(read_record(kind, path))
    with file_of(
        b"".join([*lines[:place], spoiled + b"\n", *lines[place + 1 :]]), path.name
    ) as path:
        assert calls_in(read_record(kind, path)) >= before
        assert calls_in(read_record(kind, path.with_suffix(".json"))) >= before


@given(st.sampled_from(FILES), st.data())
def test_a_damaged_record_is_reported_or_refused(saved, data):
    record = json.loads(saved.read_bytes())
    damage(record, data.draw)
    with file_of(json.dumps(record).encode(), saved.name) as path:
        assert report.main([str(path), "--runs", str(path.parent)]) in (0, InputError.exit_status)
        if saved.parent.name == "harness":
            for flag in ("--show", "--rescore"):
                assert harness.main([flag, str(path), "--no-save"]) in (0, 1, 2)


@pytest.mark.parametrize(
    ("kind", "was", "now"),
    [(Run, b'"role":"user"', b'"part":"user"'), (Result, b'"setup":"debate', b'"setup":"lost')],
)
def test_a_line_that_contradicts_the_rest_ends_the_journal(journals, kind, was, now):
    start = journals[kind].index(was, len(journals[kind]) // 2)
    head, tail = journals[kind][:start], journals[kind][start:]
    with (
        file_of(head, "x.journal") as cut,
        file_of(head + tail.replace(was, now, 1), cut.name) as odd,
    ):
        assert calls_in(read_record(kind, odd)) == calls_in(read_record(kind, cut)) != set()


def test_a_note_of_the_wrong_kind_is_refused_by_the_writers(capsys):
    record = json.loads((SAVED / "1/groupchat.json").read_bytes())
    record["notes"]["user/1"] = True
    with file_of(json.dumps(record).encode(), "x.json") as path:
        assert report.main([str(path)]) == 2 and "edited by hand" in capsys.readouterr().err


def test_a_result_with_endless_repeats_is_refused_not_counted_through():
    record = json.loads((SAVED / "1/harness/general.json").read_bytes()) | {"repeats": 10**30}
    with pytest.raises(InputError, match="its repeats"):
        from_json(Result, record, "It")


def test_time_is_linear():
    def journal(calls):
        ended = (CallEnded(Call(n, "m", "m", "answer", [])) for n in range(calls))
        lines = [Run("blind", "Hi", [Seat("m", "m", "answerer")]), *([one] for one in ended)]
        return "".join(dumps(one) + "\n" for one in lines).encode()

    def read(data):
        with file_of(data, "x.journal") as path:
            read_record(Run, path)

    assert_linear(read, journal, 600)
