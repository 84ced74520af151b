"""Setup's models: the pull, the fall-back to Hugging Face, and downloads that go wrong."""

import hashlib
import json
import os
import shutil
import ssl
import sys
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup import huggingface, prepared, smollm
from tests.support.checkpoint import checkpoint_files
from tests.support.fake_ollama import FakeModel

LIBRARY = ["gemma3:1b", "qwen3.5:0.8b"]
SMOLLM = ["smollm2:135m", "smollm2:360m"]
FILES = checkpoint_files()
PUBLISHED = {name: f"GGUF {name}".encode() for name in smollm.PUBLISHED.values()}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        status, start = 200, 0
        files = PUBLISHED if "-GGUF/" in self.path else FILES
        if files is PUBLISHED and hub.published != 200:
            self.send_error(hub.published)
            return
        if self.path.startswith("/api/models/"):
            listed = {name: {"path": name, "size": len(data)} for name, data in files.items()}
            for large in listed.keys() & {"model.safetensors", *PUBLISHED}:
                listed[large]["lfs"] = {"oid": hashlib.sha256(files[large]).hexdigest()}
            data = hub.listing or json.dumps(list(listed.values())).encode()
        else:
            if hub.ranges and self.headers["Range"]:
                status, start = 206, int(self.headers["Range"][len("bytes=") : -1])
            hub.sent.append((name, start))
            data = files[name][start:]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(hub.damage.pop(name, bytes)(data))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent, server.damage, server.ranges, server.listing = [], {}, True, None
        server.published = 200
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "not" / "yet"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def empty(fake):
    fake.models = []
    fake.library = [FakeModel(name, size=10_000_000) for name in LIBRARY]
    return fake


def set_up(fake, source="library", *also):
    said = []
    with prepared(fake.url, source, said.append, also) as url:
        assert url == fake.url
    return "\n".join(said)


def installed(fake):
    return [model.name for model in fake.models]


@pytest.mark.parametrize("source", ["library", "huggingface"])
def test_nothing_is_downloaded_when_there_is_a_chat_model(empty, hub, source):
    empty.models = [FakeModel("gemma3:1b")]
    assert "has chat models already" in set_up(empty, source)
    assert (empty.pulls, hub.sent) == ([], [])


def test_two_models_are_pulled_with_progress(empty, hub):
    said = set_up(empty)
    assert (installed(empty), hub.sent) == (LIBRARY, [])
    assert "gemma3:1b: 50% of 10 MB" in said
    assert said.endswith("Ready: gemma3:1b, qwen3.5:0.8b.")


def test_embedding_and_cloud_models_do_not_count_and_the_cloud_is_not_asked(empty):
    empty.models = [
        FakeModel("embed:1", capabilities=("embedding",)),
        FakeModel("far:1b", remote_host="https://example.invalid"),
        FakeModel("far:cloud"),
    ]
    set_up(empty)
    assert empty.pulls == LIBRARY
    assert [body["model"] for path, body in empty.seen if path == "/api/show"] == ["embed:1"]


def test_an_unreachable_library_falls_back_to_hugging_face(empty):
    empty.library = None
    assert "no such host). Trying Hugging Face." in set_up(empty)
    assert (installed(empty), empty.pulls) == (SMOLLM, LIBRARY[:1])


def test_the_fall_back_only_makes_up_the_pair(empty):
    del empty.library[1]
    set_up(empty)
    assert installed(empty) == ["gemma3:1b", "smollm2:135m"]


@pytest.mark.parametrize(
    ("ending", "cause"), [("error", "no space left"), ("no_done", "ended early"), ("cut", "cut")]
)
def test_only_success_counts_as_a_pull(empty, hub, ending, cause):
    empty.pull_ending = ending
    with pytest.raises(BenchError, match=f"gemma3:1b broke off: .*{cause}"):
        set_up(empty)
    assert hub.sent == []


def test_a_setup_that_stopped_after_one_model_gets_the_other(empty):
    empty.library[1].size = 10**18
    with pytest.raises(BenchError, match=r"qwen3\.5:0\.8b needs .* MB is free"):
        set_up(empty)
    empty.models = empty.library[:1]
    empty.library[1].size = 10_000_000
    empty.pulls.clear()
    set_up(empty)
    assert empty.pulls == LIBRARY[1:]
    empty.models.pop()  # a model that the user removes later stays removed
    assert "has chat models already" in set_up(empty)


def imported(fake):
    """The name and content of the one file that each model was made from."""
    orders = [body for path, body in fake.seen if path == "/api/create"]
    return [(name, fake.blobs[digest]) for body in orders for name, digest in body["files"].items()]


@pytest.mark.parametrize("status", [401, 403, 404])
def test_safetensors_are_converted_where_the_publishers_gguf_is_not_served(empty, hub, status):
    hub.published = status
    assert "safetensors will be converted instead" in set_up(empty, "huggingface")
    assert [(name, data[:5]) for name, data in imported(empty)] == [
        ("converted.gguf", b"GGUF\3")
    ] * 2


def test_a_passing_fault_of_the_hub_does_not_change_which_weights_are_taken(empty, hub):
    hub.published = 503
    with pytest.raises(BenchError, match=r"Cannot download .*-GGUF"):
        set_up(empty, "huggingface")
    assert installed(empty) == SMOLLM[:1]


def test_a_checkpoint_of_another_kind_is_a_clear_error(empty, hub):
    hub.damage["config.json"] = lambda data: data.replace(b"rope_theta", b"rope_other")
    with pytest.raises(BenchError, match=r"not laid out as SmolLM2's were .*rope_theta"):
        set_up(empty, "huggingface")
    assert empty.blobs == {}


@pytest.mark.parametrize(
    ("platform", "cure"), [("darwin", "Install Certificates.command"), ("linux", "SSL_CERT_FILE")]
)
def test_missing_certificates_are_named_with_their_cure(monkeypatch, platform, cure):
    def refuse(*_, **__):
        raise urllib.error.URLError(ssl.SSLCertVerificationError("unable to get local issuer"))

    monkeypatch.setattr(urllib.request, "urlopen", refuse)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(BenchError, match=f"local issuer.*{cure}"):
        huggingface.describe("org/model", ["config.json"])


def test_only_gguf_files_are_imported_and_then_removed(empty):
    assert "smollm2:360m: 100%" in set_up(empty, "huggingface")
    assert (installed(empty), empty.pulls) == (SMOLLM, [])
    (converted, data), published = imported(empty)
    assert (converted, data[:5]) == ("converted.gguf", b"GGUF\3")
    assert published == next(iter(PUBLISHED.items()))
    created = next(body for path, body in empty.seen if path == "/api/create")
    assert created["template"].endswith("<|im_start|>assistant\n")
    assert os.listdir(home_folder() / "downloads") == []


@pytest.mark.parametrize(("ranges", "resumed_at"), [(True, 1000), (False, 0)])
def test_a_broken_download_is_not_imported_and_is_carried_on(empty, hub, ranges, resumed_at):
    hub.ranges, hub.damage["model.safetensors"] = ranges, lambda data: data[:1000]
    with pytest.raises(BenchError, match="broke off"):
        set_up(empty, "huggingface")
    assert empty.blobs == {}
    hub.sent.clear()
    set_up(empty, "huggingface")
    assert next(at for name, at in hub.sent if name == "model.safetensors") == resumed_at
    assert installed(empty) == SMOLLM


@pytest.mark.parametrize(
    ("name", "damage"),
    [("model.safetensors", lambda data: data[::-1]), ("config.json", lambda data: data + b" ")],
)
def test_a_wrong_file_is_deleted(empty, hub, name, damage):
    hub.damage[name] = damage
    with pytest.raises(BenchError, match=f"{name} .* does not match"):
        set_up(empty, "huggingface")
    assert (empty.blobs, list(home_folder().rglob(f"{name}*"))) == ({}, [])
    set_up(empty, "huggingface")
    assert installed(empty) == SMOLLM


def test_a_failed_import_keeps_the_download(empty, hub):
    empty.create_error = "unsupported architecture"
    with pytest.raises(BenchError, match="could not import smollm2:135m: unsupported architecture"):
        set_up(empty, "huggingface")
    empty.create_error = None
    set_up(empty, "huggingface")
    assert hub.sent.count(("model.safetensors", 0)) == 1


def test_a_full_disk_is_noticed_before_downloading(empty, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5_000_000))
    with pytest.raises(BenchError, match=r"needs 200 MB in .* where 5 MB is free"):
        set_up(empty, "huggingface")
    assert hub.sent == []


@pytest.mark.parametrize(
    ("listing", "words"), [(b"<html>Sign in", "Cannot download"), (b"[7]", "lists no config.json")]
)
def test_a_strange_listing_is_a_clear_error(empty, hub, listing, words):
    hub.listing = listing
    with pytest.raises(BenchError, match=words):
        set_up(empty, "huggingface")


def test_an_unreachable_hub_is_named(empty, monkeypatch, closed_url):
    monkeypatch.setenv("HF_ENDPOINT", closed_url)
    with pytest.raises(BenchError, match=f"Cannot download {closed_url}/.*Check the network"):
        set_up(empty, "huggingface")


@pytest.mark.parametrize(
    ("source", "name", "first"),
    [("library", "third:latest", LIBRARY), ("huggingface", "smollm2:1.7b", SMOLLM)],
)
def test_a_named_model_is_added_once(empty, source, name, first):
    empty.library.append(FakeModel("third:latest", size=10_000_000))
    set_up(empty, source, name)
    assert installed(empty) == [*first, name]
    assert "Ready" not in set_up(empty, source, name.removesuffix(":latest").upper())


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("library", "huge:cloud", "cloud model"),
        ("library", "misspelt:1b", "did not send misspelt:1b .*does not exist"),
        ("huggingface", "gemma3:1b", "can get smollm2:135m"),
    ],
)
def test_a_model_that_cannot_be_had_is_named(fake, source, name, cause):
    with pytest.raises(BenchError, match=cause):
        set_up(fake, source, name)
    assert "huge:cloud" not in str(fake.seen)
