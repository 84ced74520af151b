"""An Ollama that needs no model. test_fake_ollama.py holds it against recorded real replies.

    with FakeOllama() as fake:
        fake.reply = lambda body: "Paris"  # or a Reply, or Recorded("ollama-chat-stop.ndjson")

A token of a reply is a word. A token of a prompt is a word, or six characters of a long one.
Durations are read off the clock, so they agree with what a client measures.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
import socket
import socketserver
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path

WIRE = Path(__file__).parent.with_name("wire")
RECORDINGS = {entry["file"]: entry for entry in json.loads((WIRE / "index.json").read_text())}
JSON, NDJSON = "application/json; charset=utf-8", "application/x-ndjson"
NOW = "2026-01-01T00:00:00.000000001Z"
DEFAULT_CONTEXT = 4096
IMAGE_TOKENS = 768
RELOADING_OPTIONS = ("num_batch", "num_thread", "num_gpu", "main_gpu", "use_mmap")
OPTIONS = {
    *("num_ctx", "num_predict", "num_keep", "seed", "stop", "temperature", "top_k", "top_p"),
    *("min_p", "repeat_penalty", "repeat_last_n", "presence_penalty", "frequency_penalty"),
    *RELOADING_OPTIONS,
}
CHAT_KEYS = {
    *("model", "messages", "stream", "format", "keep_alive", "tools", "options", "think"),
    *("truncate", "shift", "logprobs", "top_logprobs"),
}


@dataclass
class FakeModel:
    name: str
    size: int = 1_000_000_000
    capabilities: tuple = ("completion",)
    context_length: int = 8192
    temperature: float | None = None
    system: str | None = None
    parameter_size: str = "1.0B"
    remote_host: str | None = None
    family: str = "llama"
    quantization: str = "Q4_K_M"
    digest: str | None = None
    load_time: float = 0.0
    thinking: dict | None = None  # its "values" and "default", as later servers list them

    def listing(self):
        details = {
            "parent_model": "",
            "format": "gguf",
            "family": self.family,
            "families": [self.family],
            "parameter_size": self.parameter_size,
            "quantization_level": self.quantization,
        }
        digest = self.digest or hashlib.sha256(self.name.encode()).hexdigest()
        names = {"name": self.name, "model": self.name}
        return {**names, "size": self.size, "digest": digest, "details": details}


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    tool_calls: list | None = None  # each {"name", "arguments"}, bare or under "function"
    delay: float = 0.0  # seconds before each chunk
    ending: str = "stop"  # or "length", "no_done", "error" (a last line), "cut" (the connection)
    status: int = 200  # any other is sent with `error` and no stream
    error: str = "an error was encountered while running the model: unexpected EOF"
    hold: threading.Event | None = None  # pauses after the first chunk until it is set
    final: dict = field(default_factory=dict)  # overrides in the last line; None drops a key


@dataclass
class Recorded:
    file: str  # in wire/; sent byte for byte, with the status and content type that it had


def default_models():
    return [
        FakeModel("tiny:1b", 800_000_000),
        FakeModel("mid:3b", 2_000_000_000, parameter_size="3.0B"),
        FakeModel("big:8b", 5_000_000_000, parameter_size="8.0B"),
        FakeModel("eyes:2b", 1_700_000_000, ("completion", "vision"), parameter_size="2.0B"),
        FakeModel("embed:1", 50_000_000, ("embedding",), 512, parameter_size="23M"),
    ]


class FakeOllama:
    def __init__(self, models=None, max_loaded=None, *, version="0.24.0", unload_lag=0.0, port=0):
        self.models = default_models() if models is None else list(models)
        self.max_loaded = max_loaded
        self.version = version
        self.unload_lag = unload_lag  # how long /api/ps still lists an unloaded model
        self.reply = lambda body: "Hello from the fake."
        self.library = []  # the FakeModels that can be pulled; None if it cannot be reached
        self.pull_ending = "success"  # or "error", "no_done", "cut"
        self.requests = []  # every chat body
        self.loads = []  # model names, in the order loaded
        self.pulls = []  # model names, in the order asked for
        self.blobs = {}  # uploaded files, by digest
        self.create_error = None
        self.seen = []  # (path, body) of every request
        self._resident = {}  # name: _Resident, least recently used first
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._connections = set()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def chats(self):
        return [body for body in self.requests if body.get("messages")]

    def stop(self):
        """Go away as a killed server does: open streams are cut and the port is closed."""
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._stopping.set()

    def _find(self, given):
        name = str(given or "").strip().lower()
        name = name.removesuffix(":local") if name.count(":") > 1 else name
        name += "" if ":" in name.rpartition("/")[2] else ":latest"
        for model in self.models:
            if model.name.lower() == name:
                return model
        raise _RefusedError(404, f"model '{given}' not found")

    def _in_memory(self):
        with self._lock:
            now = time.monotonic()
            self._resident = {name: r for name, r in self._resident.items() if r.leaves_at > now}
            return list(self._resident.values())

    def _load(self, model, body):
        """Load the model unless it is there with the same settings, and give its context."""
        options = body.get("options") or {}
        context = min(max(options.get("num_ctx", DEFAULT_CONTEXT), 4), model.context_length)
        wanted = _Resident(model, context, [body.get("shift", True)])
        wanted.settings += [options.get(key) for key in RELOADING_OPTIONS]
        with self._lock:
            cold = wanted not in self._in_memory()
            self._resident.pop(model.name, None)
            while self.max_loaded and len(self._resident) >= self.max_loaded:
                del self._resident[next(iter(self._resident))]
            self._resident[model.name] = wanted
            if cold:
                self.loads.append(model.name)
        if cold:
            self._stopping.wait(model.load_time)
        return context

    def _unload(self, model):
        with self._lock:
            if model.name in self._resident:
                self._resident[model.name].leaves_at = time.monotonic() + self.unload_lag


@dataclass
class _Resident:
    model: FakeModel
    context: int
    settings: list
    leaves_at: float = float("inf")


class _RefusedError(Exception):
    """Status, message and perhaps a content type."""


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.fake = self.server.fake
        self.fake._connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.fake._connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def _route(self):
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.path.startswith("/api/blobs/"):
            return self._blob(self.path.rpartition("/")[2], data)
        routes = {
            "GET /api/version": lambda _: self._json({"version": self.fake.version}),
            "GET /api/tags": self._tags,
            "GET /api/ps": self._ps,
            "POST /api/show": self._show,
            "POST /api/chat": self._chat,
            "POST /api/pull": self._pull,
            "POST /api/create": self._create,
        }
        route = routes.get(f"{self.command} {self.path}")
        try:
            body = json.loads(data or "{}")
        except ValueError as error:
            return self._json({"error": str(error)}, 400)
        self.fake.seen.append((self.path, body))
        if not route:
            return self._whole(404, "text/plain", b"404 page not found")
        try:
            return route(body)
        except _RefusedError as refusal:
            status, message, *content_type = refusal.args
            return self._json({"error": message}, status, *content_type)

    do_GET = do_HEAD = do_POST = _route  # noqa: N815

    def _whole(self, status, content_type, data):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _json(self, value, status=200, content_type=JSON):
        self._whole(status, content_type, _encode(value))

    def _stream(self, lines, cut=False):
        for number, line in enumerate(lines):
            if not number:  # not even the headers come before the first token
                self._begin_stream()
            data = line if isinstance(line, bytes) else _encode(line) + b"\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if cut:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _begin_stream(self):
        self.send_response(200)
        self.send_header("Content-Type", NDJSON)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def _tags(self, _):
        listed = [
            {**model.listing(), "modified_at": NOW, **_present(remote_host=model.remote_host)}
            for model in self.fake.models
        ]
        self._json({"models": listed})

    def _ps(self, _):
        listed = [
            {**r.model.listing(), "expires_at": NOW, "size_vram": 0, "context_length": r.context}
            for r in self.fake._in_memory()
        ]
        self._json({"models": listed})

    def _show(self, body):
        model = self.fake._find(body.get("model"))
        parameters = f'{"stop":31}"<|im_end|>"'
        if model.temperature is not None:
            parameters += f"\n{'temperature':31}{model.temperature}"
        scale = {"M": 1e6, "B": 1e9}.get(model.parameter_size[-1:])
        count = scale and round(float(model.parameter_size[:-1]) * scale)
        shown = {
            "modelfile": f"FROM {model.name}\n",
            "parameters": parameters,
            "template": "{{ .Prompt }}",
            "details": model.listing()["details"],
            "model_info": {
                "general.architecture": model.family,
                "general.parameter_count": count,
                f"{model.family}.context_length": model.context_length,
            },
            "tensors": [],
            "capabilities": list(model.capabilities),
            "modified_at": NOW,
        }
        shown |= _present(thinking=model.thinking)
        self._json({**shown, **_present(system=model.system, remote_host=model.remote_host)})

    def _pull(self, body):
        fake, name = self.fake, body.get("model")
        fake.pulls.append(name)
        lines = [{"status": "pulling manifest"}]
        model = next((model for model in fake.library or [] if model.name == name), None)
        if not model:
            cause = "dial tcp: no such host" if fake.library is None else "file does not exist"
            return self._stream([*lines, {"error": f"pull model manifest: {cause}"}])
        digest = model.listing()["digest"]
        layer = {"status": f"pulling {digest[:12]}", "digest": f"sha256:{digest}"}
        layer["total"] = model.size
        lines += [layer, {**layer, "completed": model.size // 2}]
        if fake.pull_ending == "error":
            lines.append({"error": "write blobs: no space left on device"})
        elif fake.pull_ending == "success":
            lines.append({**layer, "completed": model.size})
            lines += [{"status": step} for step in ("writing manifest", "success")]
            fake.models = [*(other for other in fake.models if other.name != name), model]
        return self._stream(lines, cut=fake.pull_ending == "cut")

    def _blob(self, digest, data):
        if self.command == "HEAD":
            return self._whole(200 if digest in self.fake.blobs else 404, JSON, b"")
        if digest != f"sha256:{hashlib.sha256(data).hexdigest()}":
            return self._json({"error": "digest mismatch"}, 400)
        self.fake.blobs[digest] = data
        return self._whole(201, JSON, b"")

    def _create(self, body):
        absent = set(body["files"].values()) - set(self.fake.blobs)
        error = self.fake.create_error or (absent and f"no such file: {min(absent)}")
        if not error:
            self.fake.models.append(FakeModel(body["model"], system=body.get("system")))
        last = {"error": error} if error else {"status": "success"}
        self._stream([{"status": "converting model"}, last])

    def _chat(self, body):
        began = time.monotonic_ns()
        self.fake.requests.append(body)
        model = self.fake._find(body.get("model"))
        leaving = body.get("keep_alive") in (0, "0", "0s")
        if leaving and not body.get("messages"):
            self.fake._unload(model)
            return self._json(_line(body, done=True, done_reason="unload"))
        _check(body, model)
        context = self.fake._load(model, body)
        if not body.get("messages"):
            return self._json(_line(body, done=True, done_reason="load"))
        counts = {"load_duration": time.monotonic_ns() - began + 1}
        counts["prompt_eval_count"] = _fit(body, model, context)
        if leaving:
            self.fake._unload(model)
        reply = self.fake.reply(body)
        if isinstance(reply, Recorded):
            return self._replay(reply.file)
        reply = Reply(reply) if isinstance(reply, str) else reply
        if reply.status != 200:
            raise _RefusedError(reply.status, reply.error)
        lines = self._generate(body, reply, context, counts, began)
        if body.get("stream", True):
            return self._stream(lines, cut=reply.ending == "cut")
        return self._unstreamed(list(lines), reply)

    def _replay(self, file):
        recording, data = RECORDINGS[file], (WIRE / file).read_bytes()
        if recording["content_type"] == NDJSON:
            self._stream(data.splitlines(keepends=True))
        else:
            self._whole(recording["status"], recording["content_type"], data)

    def _generate(self, body, reply, context, counts, began):
        pieces = _pieces(reply)
        limit = (body.get("options") or {}).get("num_predict", 0)
        limit = limit if limit > 0 else 10 * context
        if body.get("shift") is False:
            limit = min(limit, context - counts["prompt_eval_count"] + 1)
        ending = "length" if len(pieces) > limit and reply.ending == "stop" else reply.ending
        pieces, times = pieces[:limit], []
        for piece in pieces or [{}]:
            self.fake._stopping.wait(reply.delay)
            times.append(time.monotonic_ns())
            if piece or reply.hold or ending == "no_done":
                yield _line(body, piece)
            while reply.hold and len(times) == 1 and not reply.hold.wait(0.01):
                if self.fake._stopping.is_set():
                    raise ConnectionAbortedError
        if ending == "error":
            yield {"error": reply.error}
        elif ending in ("stop", "length"):
            final = {
                "done_reason": ending,
                "total_duration": time.monotonic_ns() - began,
                **counts,
                "prompt_eval_duration": times[0] - began - counts["load_duration"],
                "eval_count": len(pieces),
                "eval_duration": times[-1] - times[0],
            }
            yield _line(body, done=True, **_present(**{**final, **reply.final}))

    def _unstreamed(self, lines, reply):
        if reply.ending == "error":
            raise _RefusedError(500, reply.error)
        if reply.ending == "cut":
            raise ConnectionAbortedError
        message = {}
        for line in lines:
            for key, value in line["message"].items():
                joins = key in message and key != "role"
                message[key] = message[key] + value if joins else value
        self._json({**lines[-1], "message": message})


def _encode(value):
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def _present(**values):
    """Ollama leaves zero values out."""
    return {key: value for key, value in values.items() if value}


def _line(body, piece=None, done=False, **rest):
    message = {"role": "assistant", "content": "", **(piece or {})}
    return {"model": body["model"], "created_at": NOW, "message": message, "done": done, **rest}


def _pieces(reply):
    pieces = [
        {key: word}
        for key, text in (("thinking", reply.thinking), ("content", reply.text))
        for word in re.findall(r"\s*\S+|\s+", text)
    ]
    calls = [
        call if "function" in call else {"id": f"call_{n}", "function": {"index": n, **call}}
        for n, call in enumerate(reply.tool_calls or [])
    ]
    return pieces + ([{"tool_calls": calls}] if calls else [])


def _check(body, model):
    options = body.get("options") or {}
    # Ollama ignores unknown keys, so only a stricter stand-in can catch a misspelt one.
    if unknown := (set(body) - CHAT_KEYS) | (set(options) - OPTIONS):
        raise _RefusedError(400, f"Ollama would silently ignore {sorted(unknown)}")
    for key in ("num_ctx", "num_predict", "seed"):
        if not isinstance(options.get(key, 0), (int, float)):
            raise _RefusedError(500, f'option "{key}" must be of type integer')
    needs = (
        ("completion", "chat", True),
        ("thinking", "thinking", body.get("think")),
        ("tools", "tools", body.get("tools")),
    )
    for capability, word, needed in needs:
        if needed and capability not in model.capabilities:
            raise _RefusedError(400, f'"{body["model"]}" does not support {word}')
    for message in body.get("messages") or []:
        if any(image.startswith("data:") for image in message.get("images") or []):
            raise _RefusedError(400, "illegal base64 data at input byte 4")


def _fit(body, model, context):
    """The prompt's size in tokens, after whatever Ollama would silently drop from it."""
    messages = list(body["messages"])
    if model.system and messages[0].get("role") != "system":
        messages.insert(0, {"role": "system", "content": model.system})
    sizes = [
        5
        + len(re.findall(r"\S{1,6}", message.get("content") or ""))
        + IMAGE_TOKENS * len(message.get("images") or [])
        for message in messages
    ]
    total = 4 + sum(sizes)
    if total > context and body.get("truncate") is False:
        raise _RefusedError(400, "the input length exceeds the context length", "application/json")
    for message, size in zip(messages[:-1], sizes):
        if total > context and message.get("role") != "system":
            total -= size
    return min(total, context)
