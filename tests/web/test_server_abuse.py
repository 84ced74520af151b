"""The page's server under clients that hang up, stall, crowd it or send what they should not."""

import socket
import threading
import time
from contextlib import ExitStack
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench import mode
from local_llm_bench.base.nodes import h
from local_llm_bench.engine.request import RunRequest
from local_llm_bench.harness.plan import HarnessRequest
from local_llm_bench.web import http, live_records
from local_llm_bench.web.routes.arena import _Ballot
from local_llm_bench.web.routes.harness import Resumption
from local_llm_bench.web.routes.suites import NewCase
from tests.support.fake_ollama import FakeOllama, Reply
from tests.support.fuzzing import capped
from tests.support.programs import Client, asked, runs_folder, serving, spawn, until
from tests.support.samples import picture

CHAIN = [{"model": "tiny:1b"}, {"model": "mid:3b"}]
RUN = {"prompt": "Hi", "chain": CHAIN}
SUITE = {"suite": "basics", "limit": 2, "chain": CHAIN}


@pytest.fixture
def web(fake):
    with serving(fake.url) as client:
        yield client


def begin(web, base, order):
    answer = web.post(base, order)
    assert answer.status == 200, answer.body
    return f"{base}/{answer.json['id']}"


@pytest.fixture
def connections(monkeypatch):
    """The threads that the page's server has started for its clients, and that still live."""
    threads, setup = [], http._Handler.setup

    def note_thread(handler):
        threads.append(threading.current_thread())
        setup(handler)

    monkeypatch.setattr(http._Handler, "setup", note_thread)
    return lambda: sum(thread.is_alive() for thread in threads)


@pytest.mark.parametrize(("base", "order"), [("/api/runs", RUN), ("/api/harness", SUITE)])
def test_closed_tabs_free_their_threads_and_the_work_goes_on(
    web, fake, connections, monkeypatch, base, order
):
    monkeypatch.setattr(live_records, "KEEP_ALIVE", 0)
    hold = threading.Event()
    fake.reply = lambda body: Reply("a b", hold=hold if body["model"] == "mid:3b" else None)
    path = begin(web, base, order)
    until(lambda: any(chat["model"] == "mid:3b" for chat in fake.chats))
    tabs = [web.open("GET", f"{path}/events") for _ in range(3)]
    assert connections() >= 3
    for tab in tabs:
        tab.close()
    until(lambda: not connections())
    hold.set()
    record = web.finished(path)
    calls = [call for run in record.get("runs", {"": record}).values() for call in run["calls"]]
    assert record["status"] == "done"
    assert [call["text"] for call in calls] == ["a b"] * len(fake.chats)


@pytest.mark.parametrize("hangs_up", [False, True])
def test_half_a_request_holds_up_nobody_and_is_let_go(
    web, fake, connections, monkeypatch, capsys, hangs_up
):
    monkeypatch.setattr(http._Handler, "timeout", 0.5)
    head = b"POST /api/runs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 17\r\n\r\n"
    whole = head + b'{"prompt": "Hi"} '
    clients = [socket.create_connection(("127.0.0.1", web.port)) for _ in range(4)]
    for client, length in zip(clients, (0, 10, 50, -1)):
        client.sendall(whole[:length])
        if hangs_up:
            client.close()
    assert web.get("/api/runs").json["total"] == 0
    until(lambda: not connections())
    assert hangs_up or b" 408 " in clients[-1].recv(100)
    assert (fake.chats, capsys.readouterr().err) == ([], "")
    for client in clients:
        client.close()


def test_a_tab_that_stops_reading_holds_up_no_run_and_is_let_go(
    web, fake, connections, monkeypatch
):
    monkeypatch.setattr(http._Handler, "timeout", 0.5)
    monkeypatch.setattr("report.run_view", lambda mode, run: h("p", "x" * (16 << 20)))
    hold = threading.Event()
    fake.reply = lambda body: Reply("a b", hold=hold)
    path = begin(web, "/api/runs", RUN)
    with web.open("GET", f"{path}/events") as unread:
        hold.set()
        until(lambda: web.get(path).json["status"] == "done")
        until(lambda: not connections())
        assert len(unread.read()) < 16 << 20


def test_two_tabs_and_a_terminal_take_turns_and_all_is_saved(web, fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply("a b", hold=hold)
    arguments = ("--host", fake.url, "--chain", "tiny:1b,mid:3b", "Terminal")
    with spawn("bench.py", *arguments) as terminal:
        until(lambda: fake.chats)
        paths = [begin(web, "/api/runs", RUN), begin(web, "/api/harness", SUITE)]
        theirs = f"/api/runs/{web.get('/api/runs?q=terminal').json['runs'][0]['id']}"
        assert "Stop it there" in web.post(f"{theirs}/stop").json["error"]
        with web.open("GET", f"{paths[0]}/events") as stream:
            next(line for line in stream if b"Waiting for another run" in line)
        assert len(fake.chats) == 1
        hold.set()
        terminal.communicate()
    assert [web.finished(path)["status"] for path in (theirs, *paths)] == ["done"] * 3
    assert [asked(chat) for chat in fake.chats[:4]] == ["Terminal", "Terminal", "Hi", "Hi"]
    assert len(fake.chats) == 8 and not list(runs_folder().rglob("*.journal"))


def test_under_a_memory_cap_too_much_is_refused_quickly_and_much_is_taken(fake):
    png = picture("PNG")
    fake.models[0].context_length = 131_072
    with spawn("server.py", "--port", "0", "--host", fake.url, **capped()) as process:
        try:
            web = Client(int(process.stdout.readline().rpartition(":")[2]))
            photo = web.post("/api/images", png + bytes((20 << 20) - len(png))).json
            for path, body, words in [
                ("/api/runs", bytes((8 << 20) + 1), "larger than 8 MB"),
                ("/api/images", bytes((20 << 20) + 1), "larger than 20 MB"),
                ("/api/suites", bytes((32 << 20) + 1), "larger than 32 MB"),
                ("/api/runs", {"prompt": "x" * 2_000_001}, "2,000,000 characters"),
                ("/api/runs", {"prompt": "Hi", "images": [photo] * 9}, "8 photos, not 9"),
                ("/api/runs", RUN | {"chain": CHAIN * 17}, "32 models, not 34"),
                ("/api/runs", RUN | {"max_tokens": 131_073}, "131,072"),
                ("/api/runs", {"prompt": "Hi", "images": [photo | {"id": "x" * 10**6}]}, "again"),
                ("/api/runs", b"[" * (8 << 20), "nested too deeply"),
                ("/api/harness", b'{"settings":' * 100_000, "nested too deeply"),
                ("/api/suites?name=a.json", b"[" * 100_000, "nest"),
            ]:
                began = time.monotonic()
                answer = web.post(path, body)
                assert answer.status // 100 == 4 and words in answer.json["error"], words
                assert time.monotonic() - began < 10 and len(answer.body) < 1100, words
            assert web.post("/api/runs", b"", Content_Length=str(1 << 40)).status == 413

            rows = "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(2000))
            suite = web.post("/api/suites?name=a.csv", f"prompt,expected\n{rows}".encode())
            assert suite.json["cases"] == 2000
            long = begin(web, "/api/runs", {"prompt": "word " * 20_000, "chain": CHAIN[:1]})
            assert web.finished(long)["calls"][0]["finish"] == "answered"
        finally:
            process.kill()
        assert process.communicate()[1] == ""


ODD = [-1, 0, 1, 2, 10**30, 0.5, 1e308, "", " ", "\0", "\ud800", "tiny:1b", "speed", "debate", ".."]
INNER_KEYS = "model temperature name id rounds ending fields samples prompt_tokens".split()  # noqa: SIM905
JSON = st.recursive(
    st.sampled_from([None, True, False, *ODD]) | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(INNER_KEYS), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """A client, and for each POST that takes JSON, its keys and a body that it would accept."""
    with pytest.MonkeyPatch.context() as patch, FakeOllama() as fake, ExitStack() as stack:
        patch.setenv("LLM_BENCH_RUNS", str(tmp_path_factory.mktemp("runs")))
        web = stack.enter_context(serving(fake.url))
        patch.undo()
        run, result = begin(web, "/api/runs", RUN), begin(web, "/api/harness", SUITE)
        web.events(result)
        bodies = [
            ("/api/runs", RunRequest, RUN),
            ("/api/harness", HarnessRequest, SUITE | {"limit": 1}),
            (f"{run}/reply", mode.Reply, {"seat": "tiny:1b", "text": "Why?"}),
            (f"{result}/resume", Resumption, {}),
            ("/api/suites/mine/cases", NewCase, {"prompt": "Hi", "expected": "4"}),
            ("/api/arena/votes", _Ballot, {"pair": "none", "choice": "tie"}),
        ]
        yield web, [(path, key.name, body) for path, kind, body in bodies for key in fields(kind)]


def test_every_key_names_itself_when_its_type_is_wrong(posts):
    web, keys = posts
    for path, key, body in keys:
        answer = web.post(path, body | {key: [[True]]})
        assert answer.status == 400 and key in answer.json["error"].lower(), (path, key)


@given(data=st.data())
def test_no_value_of_any_key_is_a_fault(posts, data):
    web, keys = posts
    path, key, body = data.draw(st.sampled_from(keys))
    answer = web.post(path, body | {key: data.draw(JSON)})
    assert answer.status < 500, answer.body
    if "id" in answer.json:
        record = "/".join([*path.split("/")[:3], answer.json["id"]])
        assert "A fault in" not in (web.events(record)[-1]["error"] or "")
