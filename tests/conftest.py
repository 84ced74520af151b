"""Every test gets throwaway folders, and reaches a real model server only by asking for one."""

import os
import socket
import sys
from types import SimpleNamespace

import pytest

from local_llm_bench.backends import lm_studio
from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.errors import BenchError
from ollama_client import OllamaClient
from tests.support.fake_ollama import FakeOllama
from tests.support.fuzzing import register_profiles
from tests.support.needs import missing

HOST_AT_START = os.environ.get("OLLAMA_HOST")

register_profiles()


@pytest.fixture(scope="session")
def closed_url():
    """A loopback address at which nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        if sys.platform != "linux":  # elsewhere a bound port stalls callers instead of refusing
            probe.close()
        yield url


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch, closed_url):
    folder = tmp_path_factory.mktemp("isolated")
    monkeypatch.setenv("LLM_BENCH_RUNS", str(folder / "runs"))
    monkeypatch.setenv("LLM_BENCH_HOME", str(folder / "home"))
    monkeypatch.setenv("OLLAMA_HOST", closed_url)
    monkeypatch.setenv("LLM_BENCH_PATIENCE", "0")  # a test of retries sets its own


@pytest.fixture(autouse=True)
def at_exit(monkeypatch):
    """What would be sent to LM Studio at exit, when its stand-in's port may be another's."""
    pending = []
    hooks = SimpleNamespace(register=pending.append, unregister=lambda _: None)
    monkeypatch.setattr(lm_studio, "atexit", hooks)
    return pending


@pytest.fixture
def fake():
    with FakeOllama() as server:
        yield server


@pytest.fixture(scope="session")
def real_ollama():
    """The URL of a real Ollama that has a chat model."""
    try:
        address = parse_address(os.environ.get("LLM_BENCH_TEST_OLLAMA") or HOST_AT_START)
        models = OllamaClient(address).models()
    except BenchError as error:
        problem = str(error)
    else:
        if any("completion" in model.capabilities and not model.cloud for model in models):
            return address.url
        problem = f"{address.url} has no chat model."
    return missing(f"Needs a real Ollama. {problem} `python3 server.py --setup` starts one.")
