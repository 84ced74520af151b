import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.backends.interface import Request
from local_llm_bench.backends.servers import named_servers
from local_llm_bench.base.errors import InputError, NoServerError
from local_llm_bench.base.stop import Stop
from ollama_client import OllamaClient
from tests.support.fake_ollama import Reply
from tests.support.fake_openai import LLAMA_MODEL, FakeOpenAI, Raw, delta, listing, refusal

KEY = "sk-7Qw9/Zr4\\Tx2Vb8Nm5Lp3Kd"


def servers(*given):
    return named_servers(given, OllamaClient)


def ask(capsys, url, chain, *flags):
    status = bench.main(["--server", f"x={url}", "--chain", chain, "--json", *flags, "2+2?"])
    out, err = capsys.readouterr()
    return status, json.loads(out) if out else None, err


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (["llama"], "needs a name and an address"),
        (["http://127.0.0.1:8080"], "needs a name and an address"),
        (["=127.0.0.1:8080"], "needs a name and an address"),
        (["a= "], "needs a name and an address"),
        (["a::b=:8080"], "cannot name a server"),
        (["a,b=:8080"], "cannot name a server"),
        (["a" * 33 + "=:8080"], "cannot name a server"),
        (["a=:1", "a=:2"], "'a' is given twice"),
        (["a-b=:1", "A_b=:2"], "too much like 'a-b'"),
        (["a=ftp://127.0.0.1"], "--server a: .* not a server address"),
        (["a=127.0.0.1:99999"], "--server a: .* not a server address"),
        (["a=8080"], "write :8080"),
        (["a=http://me:hunter2@127.0.0.1"], "LLM_BENCH_KEY_A"),
        (["a=http://127.0.0.1/v1?key=hunter2"], "LLM_BENCH_KEY_A"),
        (["http://me:hunter2@127.0.0.1/?a=b"], "needs a name and an address"),
    ],
)
def test_bad_flags(given, words):
    with pytest.raises(InputError, match=words) as caught:
        servers(*given)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("path", "prefix"),
    [
        ("", ""),
        ("/v1", ""),
        ("/v1/", ""),
        ("/v1/chat/completions", ""),
        ("/llm/v1", "/llm"),
        ("/llmv1", "/llmv1"),
    ],
)
def test_v1_is_optional(path, prefix):
    address = servers(f"a=http://127.0.0.1:8080{path}")["a"].address
    assert address.url == f"http://127.0.0.1:8080{prefix}"


def test_the_client_is_imported_only_for_a_named_server():
    code = "import bench, sys; bench.connect(); print(any('openai' in m for m in sys.modules))"
    root = Path(bench.__file__).parent
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"


@pytest.mark.parametrize("kind", ["llama-server", "lmstudio", "vllm"])
def test_the_kind_is_found_on_first_use(kind):
    with FakeOpenAI(kind) as other:
        backend = servers(f"x={other.url}/v1")["x"]
        assert other.seen == []
        assert (backend.info().kind, backend.sets_context) == (kind, kind == "lmstudio")


def test_a_version_alone_does_not_make_an_ollama():
    with FakeOpenAI("vllm") as other:
        other.pages["/api/version"] = {"version": "0.6.0"}
        assert servers(f"x={other.url}")["x"].info().kind == "vllm"


def test_an_ollama_is_used_through_its_own_api(fake, capsys):
    status, run, _ = ask(capsys, f"{fake.url}/v1", "x::tiny:1b")
    assert (status, run["setup"]["servers"]["x"]["kind"]) == (0, "ollama")
    assert [path for path, _ in fake.seen if not path.startswith("/api/")] == []
    backend = servers(f"x={fake.url}")["x"]
    assert backend.unload("tiny:1b")
    assert backend.sets_context


def test_a_passing_fault_does_not_change_the_kind(fake):
    backends = servers(f"x={fake.url}")
    assert not Catalog(backends).outages
    fake.version = None
    assert Catalog(backends).outages
    assert backends["x"].loaded() == []


def test_an_ollama_that_shows_only_its_v1_is_refused(capsys):
    with FakeOpenAI("mlx-lm") as other:
        other.reply = lambda body: [{**delta("stop"), "system_fingerprint": "fp_ollama"}]
        status, _, err = ask(capsys, other.url, "x::org/chat")
        assert (status, "only /v1 answers" in err) == (3, True)
        other.pages["/v1/models"] = listing("tiny:1b", owned_by="library")
        assert "only /v1 answers" in str(Catalog(servers(f"x={other.url}")).outages["x"])


def test_a_server_may_come_up_later_and_change_its_kind():
    with FakeOpenAI() as first:
        backends = servers(f"x={first.url}")
    assert "No server answers" in str(Catalog(backends).outages["x"])
    for kind in ("vllm", "llama-server"):
        with FakeOpenAI(kind, port=first.port):
            assert Catalog(backends).servers["x"].kind == kind


@pytest.mark.parametrize("page", [Raw(b"<html>"), {}, refusal(200, "No"), refusal(404, "No")])
def test_something_else_on_the_port_is_an_outage(page):
    with FakeOpenAI() as other:
        other.pages["/v1/models"] = page
        assert other.url in str(Catalog(servers(f"x={other.url}")).outages["x"])


def test_one_chain_mixes_servers(fake, capsys):
    with FakeOpenAI("mlx-lm") as other:
        other.reply = lambda body: "<think>Hm</think> It is " + "really " * 20 + "4"
        status, run, err = ask(capsys, other.url, "tiny:1b,x::org/chat", "--host", fake.url)
    ollama, mlx = run["calls"]
    assert (status, ollama["text"]) == (0, "Hello from the fake.")
    assert (mlx["thinking"], mlx["text"][:5], mlx["finish"]) == ("Hm", "It is", "answered")
    assert (ollama["timing"]["rate_by_clock"], mlx["timing"]["rate_by_clock"]) == (False, True)
    assert mlx["timing"]["load_s"] is mlx["timing"]["cold"] is None
    assert "overflow cannot be ruled out" in " ".join(err.split())


def test_a_key_goes_only_to_its_own_server(monkeypatch):
    monkeypatch.setenv("LLM_BENCH_KEY_MY_BOX", f" {KEY}\n")
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-someone-else")
    with FakeOpenAI(key=KEY) as mine, FakeOpenAI() as other:
        assert not Catalog(servers(f"my-box={mine.url}", f"other={other.url}")).outages
    assert {header for _, header in mine.seen} == {f"Bearer {KEY}"}
    assert {header for _, header in other.seen} == {None}


@pytest.mark.parametrize("kind", ["llama-server", "vllm"])
@pytest.mark.parametrize(("key", "words"), [("", "needs a key"), ("wrong", "refused the key")])
def test_a_missing_or_wrong_key_names_its_variable(monkeypatch, kind, key, words):
    monkeypatch.setenv("LLM_BENCH_KEY_X", key)
    with FakeOpenAI(kind, key=KEY) as other, pytest.raises(NoServerError) as caught:
        servers(f"x={other.url}")["x"].info()
    assert words in str(caught.value)
    assert "LLM_BENCH_KEY_X" in str(caught.value)


@pytest.mark.parametrize("key", ["hunter2\nHost: x", "hunter2é"])
def test_a_key_that_cannot_be_sent_is_not_repeated(monkeypatch, key):
    monkeypatch.setenv("LLM_BENCH_KEY_X", key)
    with pytest.raises(InputError, match="LLM_BENCH_KEY_X") as caught:
        servers("x=:8080")
    assert "hunter2" not in str(caught.value)


def assert_hidden(run, err):
    saved = [path.read_text() for path in Path(os.environ["LLM_BENCH_RUNS"]).glob("*.json")]
    everything = "\n".join([json.dumps(run), err, *saved])
    assert "<key>" in everything
    assert "7Qw9" not in everything
    assert "Nm5L" not in everything


@pytest.mark.parametrize(
    "reply",
    [
        refusal(500, f"Bad token {KEY}"),
        refusal(401, f"Bad token {KEY}"),
        refusal(400, f"{KEY} exceeds the context"),
        refusal(500, "x" * 480 + KEY),  # the message is cut in the middle of the key
        refusal(500, {"header": KEY}),
        Raw(f"data: {'x' * 45}{KEY}\n\n".encode()),
        [{**delta("stop"), "model": KEY}],
        [delta(KEY)],
        [*(delta(content=letter) for letter in f"a sk-{KEY}"), delta("stop")],
        [delta(reasoning=KEY[:12]), delta(reasoning=KEY[12:]), delta("stop", content="4")],
        [delta("stop", tool_calls=[{"function": {"name": "f", "arguments": {KEY: [KEY]}}}])],
    ],
)
def test_an_echoed_key_is_hidden(monkeypatch, capsys, reply):
    monkeypatch.setenv("LLM_BENCH_KEY_X", KEY)
    with FakeOpenAI() as other:
        other.pages["/props"]["build_info"] = KEY
        other.reply = lambda body: reply
        _, run, err = ask(capsys, other.url, f"x::{LLAMA_MODEL}")
    assert len(run["calls"]) == 1
    assert_hidden(run, err)


def test_a_key_is_hidden_in_an_outage_and_from_an_ollama(monkeypatch, capsys, fake):
    monkeypatch.setenv("LLM_BENCH_KEY_X", KEY)
    with FakeOpenAI() as other:
        other.pages["/v1/models"] = refusal(500, KEY)
        assert_hidden(*ask(capsys, other.url, f"x::{LLAMA_MODEL}")[1:])
    fake.reply = lambda body: Reply(status=500, error=KEY)
    assert_hidden(*ask(capsys, fake.url, "x::tiny:1b")[1:])


@pytest.mark.parametrize("key", [KEY, "1234"])
def test_a_key_does_not_alter_an_honest_answer(monkeypatch, key):
    monkeypatch.setenv("LLM_BENCH_KEY_X", key)
    with FakeOpenAI() as other:
        other.reply = lambda body: "Yes sk-7 is 1234 as"
        request = Request(LLAMA_MODEL, [{"role": "user", "content": "Hi"}], 0, 1, 50, 512)
        chunks = list(servers(f"x={other.url}")["x"].chat(request, Stop()))
    assert chunks[0].text
    assert "".join(chunk.text for chunk in chunks) == "Yes sk-7 is 1234 as"
