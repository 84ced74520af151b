import io
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import bench
from local_llm_bench.record import Run
from local_llm_bench.records.store import Store
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.programs import asked, program, runs_folder, spawn, until


@pytest.fixture
def ask(fake, capsys):
    return program(bench.main, capsys, "--host", fake.url)


def test_each_seat_gets_the_prompt_word_for_word_and_the_run_is_saved(ask, fake):
    prompt = "  What is {2}+2?\n"
    ran = ask("--chain", "tiny:1b,mid:3b,tiny:1b@1.5", "--rule", "Be brief", "--json", prompt)
    run = ran.json
    assert ran.status == 0
    assert run == json.loads((runs_folder() / f"{run['id']}.json").read_text())
    assert (run["version"], run["mode"], run["status"]) == (1, "blind", "done")
    assert list(run["answers"]) == ["tiny:1b", "mid:3b", "tiny:1b #2"]
    assert [seat["temperature"] for seat in run["chain"]] == [0, 0, 1.5]
    assert len({seat["seed"] for seat in run["chain"]}) == 3
    sent = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": prompt}]
    assert [chat["messages"] for chat in fake.chats] == [sent] * 3
    assert [call["messages"] for call in run["calls"]] == [sent] * 3
    assert fake.loads == ["tiny:1b", "mid:3b"]
    assert run["setup"]["servers"][""]["version"] == "0.24.0"
    model = run["setup"]["models"]["mid:3b"]
    assert (len(model["digest"]), model["quantization"]) == (64, "Q4_K_M")


def test_the_terminal_shows_answers_then_a_table(ask, fake):
    fake.reply = lambda body: Reply("<think>secret</think> Four \x1b[2J\x07 it is")
    ran = ask("--chain", "tiny:1b", "--no-save", "2+2?")
    assert "Four [2J it is" in " ".join(ran.out.split())
    assert "secret" not in ran.out and "\x1b" not in ran.out
    assert ran.out.index("Four") < ran.out.index("Loading") < ran.out.index("Tokens/s")
    assert not runs_folder().exists()


def test_the_default_chain_is_the_four_smallest_chat_models(capsys):
    names = ["e:5b", "d:4b", "c:3b", "b:2b", "a:1b", "llama-guard3:1b", "glm-ocr:1b", "x:cloud"]
    models = [FakeModel(name, size=100 - n) for n, name in enumerate(names)]
    with FakeOllama([*models, FakeModel("vectors:1", 1, ("embedding",))]) as fake:
        ran = program(bench.main, capsys)("--host", fake.url, "Hi")
    assert "using a:1b, b:2b, c:3b, d:4b." in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_piped_prompt_reads_the_same_however_it_was_saved(ask, fake, monkeypatch, encoding):
    piped = io.TextIOWrapper(io.BytesIO("Café?\r\nOui\r\n".encode(encoding)))
    monkeypatch.setattr("sys.stdin", piped)
    ask("--chain", "tiny:1b", "-")
    assert asked(fake.chats[0]) == "Café?\nOui"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--chain", "tiny:2b", "Hi"], "Did you mean tiny:1b?"),
        (["--chain", "tiny", "Hi"], "Did you mean tiny:1b?"),
        (["--chain", "embed:1", "Hi"], "embedding model"),
        (["--chain", "tiny:1b@2.1", "Hi"], "from 0 to 2"),
        (["--chain", "far::tiny:1b", "Hi"], "--server far=URL"),
        (["--chain", ",", "Hi"], "1 to 32 models"),
        (["--temperature", "nan", "Hi"], "from 0 to 2"),
        (["--max-tokens", "0", "Hi"], "from 1 to"),
        (["  "], "empty"),
        ([], "empty"),
        (["--mode", "debat", "Hi"], "Did you mean debate?"),
        (["--rounds", "2", "Hi"], "no setting 'rounds'"),
        (["--mode", "debate", "--ending", "duel", "Hi"], "one of moderator, vote, both"),
        (["--moderator", "big:8b", "Hi"], "no moderator"),
        (["--orchestrator", "--chain", "big:8b", "Hi"], "second seat"),
        (["--image", "absent.png", "Hi"], "absent.png"),
        (["--nope", "Hi"], "--help"),
    ],
)
def test_bad_input_is_one_line_and_status_2(ask, fake, arguments, words):
    ran = ask(*arguments)
    assert (ran.status, ran.out, ran.err.count("\n"), fake.requests) == (2, "", 1, [])
    assert words in ran.err


def test_no_server_is_status_3_and_names_the_url(capsys, closed_url):
    ran = program(bench.main, capsys)("Hi")
    assert (ran.status, ran.err.count("\n")) == (3, 1)
    assert closed_url in ran.err and "--setup" in ran.err


@pytest.mark.parametrize(("ending", "status"), [("length", 0), ("no_done", 0), ("error", 1)])
def test_only_a_broken_call_is_status_1(ask, fake, ending, status):
    fake.reply = lambda body: Reply("some text", ending=ending)
    assert ask("--chain", "tiny:1b", "Hi").status == status


def test_an_unwritable_runs_folder_still_shows_the_answer(ask, tmp_path):
    (tmp_path / "file").touch()
    ran = ask("--runs", tmp_path / "file" / "runs", "--chain", "tiny:1b", "Hi")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "Hello from the fake." in ran.out and "--runs" in ran.err


@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_kill_loses_no_finished_call(fake, sent, status):
    fake.reply = lambda body: Reply("a b", hold=body["model"] == "mid:3b" and threading.Event())
    with spawn("bench.py", "--host", fake.url, "--chain", "tiny:1b,mid:3b", "Hi") as process:
        until(lambda: len(fake.chats) == 2)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
    (left,) = runs_folder().iterdir()
    run = Store(Run, runs_folder()).open(left.stem)
    assert (process.returncode, run.status) == (status, "interrupted")
    assert (run.calls[0].text, run.calls[0].finish) == ("a b", "answered")


def test_a_closed_pipe_and_an_ascii_locale_give_no_traceback(fake):
    fake.reply = lambda body: Reply("żółć " * 20, delay=0.01)
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    with spawn("bench.py", "--host", fake.url, "Hi", env=environment) as process:
        assert "tiny:1b" in process.stdout.readline()
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_told_otherwise(fake, no_colour, coloured):
    screen, terminal = os.openpty()
    environment = {**os.environ, "NO_COLOR": no_colour, "TERM": "xterm"}
    arguments = ("--host", fake.url, "--chain", "tiny:1b", "Hi")
    spawn(
        "bench.py", *arguments, stdout=terminal, stderr=subprocess.DEVNULL, env=environment
    ).wait()
    assert (b"\x1b[" in os.read(screen, 65536)) == coloured
    os.close(screen)
    os.close(terminal)
