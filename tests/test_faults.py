"""Servers die, programs are killed and disks fill. No answer is lost, and no fault is scored."""

import json
import random
import sys
import threading
import time

import pytest

import bench
import harness
from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.server_lock import sole_use
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Run
from local_llm_bench.records.store import Store, read_record
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.fuzzing import effort
from tests.support.programs import program, runs_folder, spawn, until

DEBATE = ("--mode", "debate", "--rounds", "1", "--chain", "tiny:1b,mid:3b", "--seed", "1")
RIGHT = "It is 42.\nVOTE: A"
CASES = 3


@pytest.fixture
def suite(tmp_path):
    """The fake gets all of it right, so any other score is the product's fault."""
    path = tmp_path / "suite.csv"
    path.write_text("prompt,expected\n" + "".join(f"Question {n}?,42\n" for n in range(CASES)))
    return str(path)


def answering():
    fake = FakeOllama()
    fake.reply = lambda body: RIGHT
    return fake


@pytest.fixture
def knowing():
    with answering() as fake:
        yield fake


def left_in(folder):
    return {path.with_suffix(".json") for path in folder.glob("[!.]*.*")}


def answered(record):
    """The calls that are kept, by what was asked."""
    runs = record.runs.values() if isinstance(record, Result) else [record]
    calls = (call for run in runs for call in run.calls if call.finish == "answered")
    return {json.dumps([call.model, call.options["seed"], call.messages]) for call in calls}


def sent(chats):
    return {json.dumps([b["model"], b["options"]["seed"], b["messages"]]) for b in chats}


def assert_resumes_to_full_marks(path, capsys):
    before = read_record(Result, path)
    assert {score.outcome for score in before.scores} <= {"pass", "unscored"}
    with answering() as fake:
        ran = program(harness.main, capsys)("--host", fake.url, "--resume", path, "--json")
    assert ran.status == 0
    assert [score["outcome"] for score in ran.json["scores"]] == ["pass"] * 5 * CASES
    assert not sent(fake.chats) & answered(before)


def dying(fake, moment, after):
    """Have the server die while it loads its second model, or once it has answered `after`."""
    if moment == "mid-load":
        fake.models[1] = FakeModel("mid:3b", 2_000_000_000, load_time=60)
        is_time = lambda: "mid:3b" in fake.loads  # noqa: E731
    else:
        stalls = threading.Event()
        fake.reply = lambda body: Reply(RIGHT, hold=len(fake.chats) > after and stalls)
        is_time = lambda: len(fake.chats) > after  # noqa: E731
    threading.Thread(target=lambda: until(is_time) and fake.stop(), daemon=True).start()


@pytest.mark.parametrize("moment", ["mid-load", "mid-answer"])
def test_a_run_keeps_what_came_before_the_server_died(knowing, capsys, moment):
    dying(knowing, moment, after=1)
    flags = ("--host", knowing.url, "--chain", "tiny:1b,mid:3b,big:8b", "Hi")
    ran = program(bench.main, capsys)(*flags)
    (run,) = (read_record(Run, path) for path in left_in(runs_folder()))
    assert [call.finish for call in run.calls] == ["answered", "failed", "failed"]
    assert (ran.status, run.answers) == (3, {"tiny:1b": RIGHT})
    assert knowing.url in ran.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("moment", "after"), [("mid-load", 3), *(("mid-answer", n) for n in (0, 7, 13, 20))]
)
def test_a_suite_survives_its_servers_death(knowing, suite, capsys, moment, after):
    dying(knowing, moment, after)
    ran = program(harness.main, capsys)(suite, "--host", knowing.url, *DEBATE)
    (path,) = left_in(runs_folder() / "harness")
    assert ran.status in (1, 3) and "--resume" in ran.err
    assert answered(read_record(Result, path)) == sent(knowing.chats[:after])
    assert_resumes_to_full_marks(path, capsys)


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("script", ["bench.py", "harness.py"])
def test_a_kill_at_any_moment_loses_no_finished_call(suite, tmp_path, capsys, script):
    """The moments run from before the first call to after the last, when the record is saved."""
    dice = random.Random(script)
    kind, calls = (Result, 7 * CASES) if script == "harness.py" else (Run, 7)
    for number in range(effort(4, 100)):
        runs = tmp_path / str(number)
        with answering() as fake:
            after = dice.randint(0, calls)
            with spawn(script, suite, "--host", fake.url, "--runs", runs, *DEBATE) as process:
                while not (fake.seen and len(fake.chats) >= after) and process.poll() is None:
                    time.sleep(0.0005)
                time.sleep(dice.uniform(0, 0.01))
                process.kill()
        folder = runs / "harness" if kind is Result else runs
        finished = sent(fake.chats[:-1])  # the next is asked only once the last is written
        for path in left_in(folder) if finished else ():
            assert answered(Store(kind, folder).open(path.stem)) >= finished
            if kind is Result:
                assert_resumes_to_full_marks(path, capsys)
        assert len(left_in(folder)) == 1 or not finished


@pytest.mark.timeout(1800)
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_at_any_byte_loses_only_the_call_being_written(knowing, suite, capsys):
    import resource

    dice = random.Random(0)
    for _ in range(effort(3, 30)):
        room = dice.randint(5_000, 45_000)
        knowing.requests.clear()
        full = {"preexec_fn": lambda n=room: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n))}
        with spawn("harness.py", suite, "--host", knowing.url, *DEBATE, **full) as process:
            said = process.communicate()[1]
        assert process.returncode == 2 and said.splitlines()[-1].startswith("Error: Cannot write")
        (path,) = left_in(runs_folder() / "harness")
        assert answered(read_record(Result, path)) >= sent(knowing.chats[:-1])
        assert_resumes_to_full_marks(path, capsys)
        assert [left.name for left in path.parent.iterdir()] == [path.name]
        path.unlink()


def test_a_program_with_many_jobs_lets_a_waiting_one_in(closed_url):
    server, order, waits = [parse_address(closed_url)], [], threading.Event()

    def job(name):
        with sole_use(server, Stop(), lambda message: waits.set()):
            order.append(name)

    other = threading.Thread(target=job, args=("waiting",))
    with sole_use(server, Stop(), pytest.fail):
        other.start()
        assert waits.wait(30)
    job("next of many")
    other.join()
    assert order == ["waiting", "next of many"]
