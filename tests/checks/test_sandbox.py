"""Limits and isolation. Each test aims only at files and listeners that it makes itself."""

import os
import socket
import sys
import tempfile
import textwrap

import pytest

from local_llm_bench.checks.python import os_sandbox
from local_llm_bench.checks.python.launch import Limits, Submission, best_sandbox, run_tests
from tests.support.needs import missing

BARE = os_sandbox.no_sandbox("a test")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def run(body, sandbox=None, **limits):
    """Passes if the body returns something true."""
    code = "import os, socket, time\ndef f():\n" + textwrap.indent(body, "    ")
    return run_tests(Submission([code], "f", "assert f()"), Limits(**limits), sandbox)


@pytest.fixture
def walled():
    sandbox = best_sandbox()
    return missing(sandbox.label) if sandbox.label.startswith("no sandbox") else sandbox


@pytest.fixture(params=["bare", "walled"])
def either(request):
    return BARE if request.param == "bare" else request.getfixturevalue("walled")


def test_starts_empty_and_leaves_nothing(either, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    body = "open('mine', 'w').close()\nreturn not os.environ and os.listdir() == ['mine']"
    assert run(body, either) == (True, "passed the tests", either.label)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_environment_is_not_merely_cleared(monkeypatch):
    monkeypatch.setenv("MADE_UP", "1")
    assert run("return open('/proc/self/environ').read() == 'PYTHONHASHSEED=0\\0'", BARE).passed


def test_an_endless_loop_fails():
    assert run("while True: pass", cpu_seconds=0.1)[:2] == (
        False,
        "used more than 0.1 s of CPU time",
    )


@posix
def test_so_does_one_endless_operation():
    assert run("return sum(range(10**15))", cpu_seconds=0.3)[:2] == (
        False,
        "used more than 0.3 s of CPU time",
    )


def test_time_spent_reading_a_long_answer_is_not_held_against_it():
    job = Submission(["a: b c\n" * 50_000 + "def f(): return 1"], "f", "assert f()")
    verdict = run_tests(job, Limits(cpu_seconds=0.1))
    assert verdict.passed is None and "too long to read" in verdict.reason


def test_time_off_the_cpu_is_not_counted():
    assert run("time.sleep(0.4)\nreturn True", cpu_seconds=0.2).passed


def test_waiting_for_ever_fails():
    assert run("time.sleep(99)", wall_seconds=2)[:2] == (False, "still waiting after 2 s")


def test_code_that_never_got_its_cpu_time_is_unscored():
    verdict = run("while True: pass", wall_seconds=0.5)
    assert verdict.passed is None
    assert "too busy" in verdict.reason


def test_memory_is_limited():
    verdict = run("data = b'x' * (400 << 20)\ntime.sleep(1)\nreturn data", memory_mb=300)
    assert verdict[:2] == (False, "needed more than 300 MB of memory")


def test_output_is_limited():
    verdict = run("while True: print('x' * 999)", output_mb=1)
    assert verdict[:2] == (False, "printed more than 1 MB")


@posix
def test_files_are_limited():
    verdict = run("return open('big', 'wb').write(bytes(3 << 20))", output_mb=1)
    assert verdict.passed is False
    assert "File too large" in verdict.reason


@posix
@pytest.mark.timeout(20)
def test_processes_that_it_starts_are_ended(either, tmp_path):
    """The forked process inherits the pipe's writing end, so the pipe closes only when it dies."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    holding = ["/bin/sh", "-c", 'exec "$@" 9>"$0"', str(pipe)]
    sandbox = os_sandbox.Sandbox("", lambda scratch: [*holding, *either.command(scratch)])
    body = "os.write(9, b'held')\nif not os.fork():\n    time.sleep(30)\n    os._exit(0)\nreturn 1"
    assert run(body, sandbox).passed
    os.set_blocking(reader, True)
    with open(reader, "rb") as held:
        assert held.read() == b"held"


def test_the_sandbox_has_no_network(walled):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        body = f"return socket.create_connection({listener.getsockname()}, 5)"
        assert run(body, BARE).passed
        assert run(body, walled).passed is False


def test_the_sandbox_hides_the_home_folder_and_writes_nowhere_else(walled, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    note = tmp_path / "note"
    note.write_text("mine")
    read = f"return open({str(note)!r}).read()"
    assert run(read, BARE).passed
    assert run(read, walled).passed is False
    assert run(f"return open({str(note)!r}, 'w').write('lost')", walled).passed is False
    assert note.read_text() == "mine"


def test_a_sandbox_that_cannot_start_is_no_wrong_answer(monkeypatch):
    broken = os_sandbox.Sandbox(
        "box", lambda scratch: [os_sandbox.PYTHON, "-c", "exit('not permitted')"]
    )
    assert run("return True", broken) == (None, "could not start: not permitted", "box")
    monkeypatch.setattr(os_sandbox, "installed", lambda: broken)
    instead = best_sandbox.__wrapped__()
    label = "no sandbox: box could not start: not permitted"
    assert run("return True", instead) == (True, "passed the tests", label)


def test_a_missing_python_is_no_wrong_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(os_sandbox, "PYTHON", str(tmp_path / "gone"))
    assert run("return True", BARE).passed is None
