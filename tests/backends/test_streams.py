"""Whatever a model server sends, the call ends with a named finish and its run can be saved."""

import contextlib
import io
import json
import socket
import threading

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.openai_client import OpenAIClient
from local_llm_bench.backends.transport import Transport, error_text, parse_address
from local_llm_bench.base.codec import loads
from local_llm_bench.base.loose_json import DEEPEST, parse_json
from local_llm_bench.base.stop import Stop
from local_llm_bench.cli.live_text import LiveText
from local_llm_bench.engine.calls import MAX_ANSWER, Caller
from local_llm_bench.engine.driver import ActiveRun, Driver
from local_llm_bench.record import Call, CallEnded, CallStarted, Run, Seat, TextArrived
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import from_json, to_json
from modes import find_mode
from ollama_client import OllamaClient
from tests.support.fake_ollama import Reply
from tests.support.fuzzing import assert_linear, capped, soup
from tests.support.programs import runs_folder, spawn

HEAD = b"HTTP/1.1 200 OK\r\n"
CHUNKED = HEAD + b"Transfer-Encoding: chunked\r\n\r\n"
LISTINGS = {
    "/api/version": {"version": "0.24.0"},
    "/api/tags": {"models": [{"name": "m"}]},
    "/api/show": {"capabilities": ["completion"], "parameters": "temperature nan"},
    "/v1/models": {"data": [{"id": "m"}]},
}


def chunked(*pieces):
    return CHUNKED + b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in pieces if p) + b"0\r\n\r\n"


@contextlib.contextmanager
def sending(reply):
    """The address of a server that has one model, and answers a chat with these very bytes."""

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection, connection.makefile("rb") as request:
                    head = b"".join(iter(request.readline, b"\r\n")).decode()
                    length = head.partition("Content-Length: ")[2].partition("\r")[0]
                    is_chat = b'"role"' in request.read(int(length or 0))
                    listing = json.dumps(LISTINGS.get(head.split()[1], {})).encode()
                    with contextlib.suppress(ConnectionError):
                        connection.sendall(reply if is_chat else chunked(listing))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield parse_address(f":{listener.getsockname()[1]}")
        with contextlib.suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


def call_answered_with(reply, client=OllamaClient):
    mode = find_mode(None)
    run = Run(mode.name, "Hi", [Seat("m", "m", mode.role_at("rest").name)], id="one")
    with sending(reply) as address:
        catalog = Catalog({"": client(address)})
        assert catalog.models["m"].temperature is None
        caller = Caller(catalog, PhotoStore(runs_folder()), Stop())
        Driver(caller, Run.apply).drive([ActiveRun(run, mode.run(run))])
    (call,) = from_json(Run, loads(to_json(run).encode(), "It"), "It").calls
    assert call.finish and (call.error is None) == (call.finish == "answered")
    return call


def line(text="", **rest):
    return json.dumps({"message": {"content": text}, **rest}, ensure_ascii=False).encode() + b"\n"


def event(text="", finish=None):
    choice = {"delta": {"content": text}, "finish_reason": finish}
    return b"data: %s\r\n\r\n" % json.dumps({"choices": [choice]}, ensure_ascii=False).encode()


DONE = line(done=True, done_reason="stop")
anything = st.recursive(
    st.sampled_from([None, True, -1, 20, 10**400, 1e308, float("nan"), float("inf"), "\ud83d"])
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=3,
)


def shaped(*plain, **inner):
    """An object with some of these keys, each holding what it should or anything else."""
    keys = dict.fromkeys(plain, anything) | {k: v | v | anything for k, v in inner.items()}
    return st.fixed_dictionaries({}, optional=keys)


tool_calls = st.lists(shaped("index", function=shaped("name", "arguments")), max_size=2)
ollama_lines = shaped(
    *("eval_count", "eval_duration", "prompt_eval_count", "load_duration", "done"),
    done_reason=st.sampled_from(["stop", "length"]),
    message=shaped("content", "thinking", tool_calls=tool_calls),
)
openai_events = shaped(
    usage=shaped("prompt_tokens", "completion_tokens", "prompt_tokens_details"),
    timings=shaped("prompt_ms", "predicted_ms", "cache_n"),
    choices=st.lists(
        shaped(
            finish_reason=st.sampled_from(["stop", "length", "tool_calls"]),
            delta=shaped("content", "reasoning_content", tool_calls=tool_calls),
        ),
        max_size=1,
    ),
)


@given(st.lists(ollama_lines, max_size=3))
@example([{"done": True, "done_reason": "stop", "eval_count": 20, "eval_duration": 10**400}])
@example([{"message": {"tool_calls": [{"function": {"arguments": {"x": float("nan")}}}]}}])
def test_any_lines_from_ollama(lines):
    call_answered_with(chunked(*(json.dumps(one).encode() + b"\n" for one in lines)))


@given(st.lists(openai_events, max_size=3))
def test_any_events_from_an_openai_server(events):
    data = (f"data: {json.dumps(one)}\n\n".encode() for one in events)
    call_answered_with(chunked(*data), OpenAIClient)


@pytest.mark.parametrize("client", [OllamaClient, OpenAIClient])
@given(
    st.sampled_from([b"", HEAD, CHUNKED, HEAD + b"\r\n", b"HTTP/1.1 500 x\r\n\r\n"]),
    soup(["\r\n", "\n", "0", "5", "-5", "f" * 20, "data:", "error:", "[DONE]", "{", "}", '"'], 9),
)
@example(head=CHUNKED, noise="-5" + "f" * 20)
def test_noise_is_never_an_answer(client, head, noise):
    assert call_answered_with(head + noise.encode(errors="replace"), client).finish == "failed"


@pytest.mark.parametrize("client", [OllamaClient, OpenAIClient])
@given(st.lists(st.text("aé✓\u2028\n\r 😀", min_size=1), max_size=4), st.data())
def test_a_stream_reads_the_same_however_it_is_split_and_fails_wherever_it_is_cut(
    client, words, data
):
    write, last = (line, DONE) if client is OllamaClient else (event, event(finish="stop"))
    body = b"".join(map(write, ["x", *words, "x"])) + last
    splits = [0, *sorted(data.draw(st.lists(st.integers(0, len(body)), max_size=5))), len(body)]
    call = call_answered_with(chunked(*(body[a:b] for a, b in zip(splits, splits[1:]))), client)
    assert (call.finish, call.text) == ("answered", f"x{''.join(words)}x")

    whole = data.draw(st.sampled_from([HEAD + b"\r\n" + body, chunked(body)]))
    cut = whole[: data.draw(st.integers(0, whole.rindex(b"}")))]
    assert call_answered_with(cut, client).finish == "failed"


def test_without_a_length_or_chunks_only_the_last_line_shows_that_a_reply_is_whole():
    begun = HEAD + b"\r\n" + line("Paris")
    assert call_answered_with(begun).finish == "failed"
    assert call_answered_with(begun + DONE).finish == "answered"


def test_nesting_is_refused_before_it_can_spoil_a_record():
    assert parse_json("[" * DEEPEST + "]" * DEEPEST) and parse_json(json.dumps([[1]] * 1000))
    for depth in (DEEPEST + 1, 900, 100_000):
        deep = '{"error":' * depth + "1" + "}" * depth
        assert call_answered_with(chunked(deep.encode())).finish == "failed"
        assert error_text(deep).startswith('{"error"')


@pytest.mark.parametrize(
    ("client", "make"),
    [
        (OllamaClient, lambda n: line("word ") * n + DONE),
        (OllamaClient, lambda n: line("<think>") * n + DONE),
        (OllamaClient, lambda n: b"x" * 500 * n),
        (OpenAIClient, lambda n: event("word ") * n + event(finish="stop")),
        (OpenAIClient, lambda n: b"stray\n" * n),
    ],
)
def test_time_is_linear(client, make):
    assert_linear(lambda body: call_answered_with(chunked(body), client), make, 1000)


def test_a_long_answer_is_not_copied_or_read_again_for_each_token():
    def add(count):
        run, out = Run("blind", "Hi", [Seat("m", "m", "answerer")]), io.StringIO()
        call = Call(0, "m", "m", "answer", run.messages("Hi"))
        show, piece = LiveText(out), TextArrived(0, "twelve chars", "")
        for event in [CallStarted(call), *[piece] * count, CallEnded(call)]:
            run.apply(event)
            show(run, event)
        assert out.getvalue().count(piece.text) == count

    assert_linear(add, int, 8000)


def test_a_line_split_into_single_bytes_takes_linear_time():
    def read(reply):
        with sending(reply) as address:
            assert len(list(Transport(address).lines("/", {"role": ""}))) == 1

    assert_linear(read, lambda n: chunked(*[b"x"] * n))


@pytest.mark.parametrize(
    ("size", "finish"), [(MAX_ANSWER, "answered"), (MAX_ANSWER + 1, "failed"), (70 << 20, "failed")]
)
def test_an_answer_past_its_limit_is_refused_under_a_memory_cap(fake, size, finish):
    fake.reply = lambda body: Reply("x" * size)
    flags = ("--host", fake.url, "--chain", "tiny:1b", "--json", "Hi")
    with spawn("bench.py", *flags, **capped(256 << 20)) as process:
        (call,) = json.loads(process.communicate()[0])["calls"]
    assert call["finish"] == finish
    assert call["text"] == "x" * size or "longer than" in call["error"]
