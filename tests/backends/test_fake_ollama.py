"""The fake is only worth testing against while it answers as the recorded real Ollama did."""

import contextlib
import http.client
import itertools
import json
import threading
import time

import pytest

from tests.support.fake_ollama import RECORDINGS, WIRE, FakeModel, FakeOllama, Recorded, Reply

HI = [{"role": "user", "content": "hi"}]
RAMBLE = "word " * 100
# What the model said or suffered. All the rest the fake has to work out from the request.
SCRIPTS = {
    "ollama-chat-stop.ndjson": "It is Paris.",
    "ollama-chat-thinking-length.ndjson": Reply("4", thinking=RAMBLE),
    "ollama-chat-thinking.ndjson": Reply("It is 4.", thinking="Two and two."),
    "ollama-chat-tool-call.ndjson": Reply(
        "For example:", tool_calls=[{"name": "read", "arguments": {"path": "a"}}]
    ),
    "ollama-chat-no-done.ndjson": Reply("1 1 1", ending="no_done"),
    "ollama-chat-no-done-unstreamed.json": Reply("1 1 1", ending="no_done"),
    "ollama-chat-midstream-error.ndjson": Reply("Once upon a", ending="error"),
    "ollama-503.json": Reply(
        status=503, error="server busy, please try again.  maximum pending requests exceeded"
    ),
}


def connect(fake):
    return contextlib.closing(http.client.HTTPConnection(fake.url[len("http://") :], timeout=5))


def send(connection, path, body=None):
    data = None if body is None else json.dumps(body)
    connection.request("POST" if data else "GET", path, data)
    return connection.getresponse()


def exchange(fake, path, body=None):
    with connect(fake) as connection:
        response = send(connection, path, body)
        return response.status, response.headers["Content-Type"], response.read()


def objects(content_type, data):
    return [
        json.loads(line) for line in (data.splitlines() if "ndjson" in content_type else [data])
    ]


def chat(fake, model="tiny:1b", messages=HI, **rest):
    status, *reply = exchange(fake, "/api/chat", {"model": model, "messages": messages, **rest})
    return status, objects(*reply)


def in_memory(fake):
    listed = json.loads(exchange(fake, "/api/ps")[2])["models"]
    return {entry["name"]: entry["context_length"] for entry in listed}


def shape(value):
    """Keys and types, with a run of like items as one."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [kind for kind, _ in itertools.groupby(map(shape, value))]
    return type(value)


@pytest.fixture
def twin():
    """A fake with the models that the recordings were made with."""
    models = [
        FakeModel("smollm2:135m", temperature=0.2, parameter_size="134.52M"),
        FakeModel("smollm2:360m"),
        FakeModel("thinker:latest", capabilities=("completion", "thinking")),
        FakeModel("smollm3:3b", capabilities=("completion", "thinking", "tools")),
    ]
    with FakeOllama(models) as fake:
        yield fake


def both_replies(twin, file):
    recording = RECORDINGS[file]
    twin.reply = lambda body: SCRIPTS.get(file, RAMBLE)
    status, content_type, data = exchange(twin, recording["path"], recording.get("request"))
    assert (status, content_type) == (recording["status"], recording["content_type"])
    return objects(content_type, data), objects(content_type, (WIRE / file).read_bytes())


@pytest.mark.parametrize("file", sorted(set(RECORDINGS) - {"ollama-show.json"}))
def test_it_answers_each_recorded_request_as_ollama_did(twin, file):
    if file == "ollama-ps.json":
        chat(twin, "smollm2:135m", [])
    ours, real = both_replies(twin, file)
    assert shape(ours) == shape(real)
    exact = ["error", "version", "model", "done", "done_reason"]
    if real[-1].get("done_reason") == "length" and file != "ollama-context-full.ndjson":
        exact.append("eval_count")
    assert [ours[-1].get(key) for key in exact] == [real[-1].get(key) for key in exact]


def test_show_is_the_real_reply_with_fewer_facts(twin):
    [ours], [real] = both_replies(twin, "ollama-show.json")
    assert list(ours) == list(real)
    assert shape(ours["details"]) == shape(real["details"])
    assert shape(ours["model_info"]).items() <= shape(real["model_info"]).items()
    for key in ("parameters", "capabilities"):
        assert ours[key] == real[key]


@pytest.mark.parametrize(
    "file", ["overflow-silent.ndjson", "overflow-history-dropped.ndjson", "context-full.ndjson"]
)
def test_a_full_context_gives_counts_near_the_real_ones(twin, file):
    ours, real = both_replies(twin, f"ollama-{file}")
    for key in ("prompt_eval_count", "eval_count"):
        assert ours[-1][key] == pytest.approx(real[-1][key], abs=5)


@pytest.mark.parametrize("file", ["ollama-chat-stop.ndjson", "ollama-overflow-400.json"])
def test_a_recording_is_replayed_byte_for_byte(fake, file):
    fake.reply = lambda body: Recorded(file)
    real = RECORDINGS[file]["status"], RECORDINGS[file]["content_type"], (WIRE / file).read_bytes()
    assert exchange(fake, "/api/chat", {"model": "tiny:1b", "messages": HI}) == real


def test_text_thinking_and_tool_calls_arrive_whole(fake):
    call = {"name": "read", "arguments": {"path": "a"}}
    fake.reply = lambda body: Reply(" Ça va\n\n bien \n", thinking="hm hm", tool_calls=[call])
    assert chat(fake, stream=False)[1][0]["message"] == {
        "role": "assistant",
        "content": " Ça va\n\n bien \n",
        "thinking": "hm hm",
        "tool_calls": [{"id": "call_0", "function": {"index": 0, **call}}],
    }


def test_only_a_change_of_context_or_shift_reloads(fake):
    steps = [
        ({"options": {"num_ctx": 2048}}, 1),
        ({"options": {"num_ctx": 2048, "temperature": 1}}, 1),
        ({"options": {"num_ctx": 2048}, "shift": False}, 2),
        ({"shift": False}, 3),
        ({"options": {"num_ctx": 99999}, "shift": False}, 4),
    ]
    for settings, loads in steps:
        chat(fake, **settings)
        assert fake.loads == ["tiny:1b"] * loads
    assert in_memory(fake) == {"tiny:1b": 8192}


def test_the_least_recently_used_model_makes_room():
    with FakeOllama(max_loaded=2) as fake:
        for model in ("tiny:1b", "mid:3b", " TINY:1b", "big:8b"):
            chat(fake, model, [])
        assert set(in_memory(fake)) == {"tiny:1b", "big:8b"}
        assert fake.loads == ["tiny:1b", "mid:3b", "big:8b"]
        assert (len(fake.requests), fake.chats) == (4, [])


@pytest.mark.parametrize(("lag", "listed"), [(0, []), (60, ["tiny:1b"])])
def test_an_unloaded_model_may_linger(lag, listed):
    with FakeOllama(unload_lag=lag) as fake:
        chat(fake)
        chat(fake, messages=[], keep_alive=0)
        assert list(in_memory(fake)) == listed


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"options": {"max_tokens": 5}}, 400),
        ({"temperature": 0}, 400),
        ({"options": {"seed": "1"}}, 500),
        ({"model": "embed:1"}, 400),
        ({"model": "tiny"}, 404),
        ({"tools": [{"type": "function"}]}, 400),
        ({"messages": [{"role": "user", "images": ["data:image/png;base64,AA=="]}]}, 400),
    ],
)
def test_mistakes_are_refused(fake, settings, status):
    assert chat(fake, **settings)[0] == status


def test_a_cut_stream_is_not_a_clean_end(fake):
    fake.reply = lambda body: Reply("a b", ending="cut")
    with pytest.raises(http.client.IncompleteRead):
        chat(fake)


def test_one_connection_serves_many_requests(fake):
    with connect(fake) as connection:
        for _ in range(2):
            response = send(connection, "/api/chat", {"model": "tiny:1b", "messages": HI})
            assert response.chunked and not response.will_close
            assert b'"done":true' in response.read()


def test_a_held_reply_waits_and_stopping_cuts_it(fake):
    fake.reply = lambda body: Reply("one two", hold=threading.Event())
    with connect(fake) as connection:
        response = send(connection, "/api/chat", {"model": "tiny:1b", "messages": HI})
        assert json.loads(response.readline())["message"]["content"] == "one"
        began = time.monotonic()
        fake.stop()
        with pytest.raises(http.client.IncompleteRead) as cut:
            response.read()
    assert cut.value.partial == b""
    assert time.monotonic() - began < 2
    with pytest.raises(ConnectionRefusedError):
        chat(fake)


def test_a_pull_installs_only_what_the_library_has(fake):
    fake.library = [FakeModel("new:1b", size=10)]
    lines = objects(*exchange(fake, "/api/pull", {"model": "new:1b"})[1:])
    assert [line.get("completed") for line in lines if "total" in line] == [None, 5, 10]
    assert lines[-1] == {"status": "success"}
    assert chat(fake, "new:1b")[0] == 200
    assert "error" in objects(*exchange(fake, "/api/pull", {"model": "other:1b"})[1:])[-1]
