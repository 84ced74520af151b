"""An OpenAI-compatible server that needs no model.

    with FakeOpenAI("vllm") as fake:
        fake.reply = lambda body: "Paris"  # or a list of events, or a Raw

Its llama-server describes itself with recorded replies. The other kinds follow their makers'
documentation and source, and have not been held against the real thing.
"""

from __future__ import annotations

import contextlib
import json
import math
import re
import socketserver
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from tests.support.fake_ollama import WIRE

LLAMA_MODEL = "smollm2-135m.gguf"


@dataclass
class Raw:
    """A reply that is sent byte for byte."""

    data: bytes
    status: int = 200


def recorded(file, status=200):
    return Raw((WIRE / file).read_bytes(), status)


def refusal(status, error):
    return Raw(json.dumps({"error": error}).encode(), status)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def usage(prompt, written, **rest):
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": written}, **rest}


def listing(*ids, **fields):
    return {"object": "list", "data": [{"id": name, "object": "model", **fields} for name in ids]}


def _pages(kind):
    if kind == "llama-server":
        files = {"/v1/models": "llama-server-models.json", "/props": "llama-server-props.json"}
        return {path: json.loads(recorded(file).data) for path, file in files.items()}
    if kind == "vllm":
        models = listing("org/chat", owned_by="vllm", max_model_len=32768)
        return {"/v1/models": models, "/version": {"version": "0.11.0"}}
    if kind == "mlx-lm":
        return {"/v1/models": listing("org/chat", "org/other", "org/bge-small")}
    eyes = {
        "key": "org/eyes",
        "type": "llm",
        "architecture": "gemma3",
        "format": "gguf",
        "quantization": {"name": "Q4_K_M", "bits_per_weight": 4},
        "size_bytes": 3_000_000_000,
        "params_string": "4B",
        "max_context_length": 131072,
        "loaded_instances": [{"id": "org/eyes", "config": {"context_length": 8192}}],
        "capabilities": {"vision": True, "trained_for_tool_use": True},
    }
    chat = {**eyes, "key": "org/chat", "loaded_instances": []}
    chat["capabilities"] = {"vision": False, "reasoning": {"allowed_options": ["off", "on"]}}
    vectors = {"key": "vectors", "type": "embedding", "quantization": None, "loaded_instances": []}
    return {
        "/v1/models": listing("org/eyes", "org/chat", "vectors", owned_by="organization_owner"),
        "/api/v1/models": {"models": [eyes, chat, vectors]},
    }


class FakeOpenAI:
    def __init__(self, kind="llama-server", *, key=None, port=0):
        self.kind = kind  # or "lmstudio", "vllm", "mlx-lm"
        self.key = key
        self.pages = _pages(kind)  # what GET answers, by path: an object or a Raw
        self.reply = lambda body: "Hello from the fake."
        self.chats = []  # every chat body
        self.moves = []  # LM Studio's loads and unloads by request: (id, context or None)
        self.most_context = math.inf  # what a model gets at most, whatever is asked for
        self.seen = []  # (path, Authorization header) of every request
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.fake = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, authorization, data):
        self.seen.append((path, authorization))
        public = (self.kind, path) == ("llama-server", "/v1/models")
        if self.key and authorization != f"Bearer {self.key}" and not public:
            return refusal(401, {"message": "Invalid API Key", "code": 401})
        if path == "/v1/chat/completions":
            return self._chat(json.loads(data))
        if (
            self.kind == "lmstudio"
            and path.startswith("/api/v1/models/")
            and path not in self.pages
        ):
            return self._move(json.loads(data))
        if path in self.pages:
            page = self.pages[path]
            return page if isinstance(page, Raw) else Raw(json.dumps(page).encode())
        return refusal(200 if self.kind == "lmstudio" else 404, f"Unexpected endpoint {path}")

    def _move(self, body):
        """A model that is loaded again gets a second instance, and nothing is evicted."""
        self.moves.append((body.get("model") or body["instance_id"], body.get("context_length")))
        for model in self.pages["/api/v1/models"]["models"]:
            instances = model["loaded_instances"]
            instances[:] = [each for each in instances if each["id"] != body.get("instance_id")]
            if model["key"] == body.get("model"):
                self._load(model, body["context_length"])
        return Raw(b"{}")

    def _load(self, model, context):
        name = model["key"] + (":2" if model["loaded_instances"] else "")
        config = {"context_length": min(context, self.most_context)}
        model["loaded_instances"].append({"id": name, "config": config})

    def _context(self, name):
        if self.kind == "vllm":
            return self.pages["/v1/models"]["data"][0]["max_model_len"]
        for model in self.pages.get("/api/v1/models", {}).get("models", []):
            if model["key"] == name:
                if not model["loaded_instances"]:
                    self._load(model, 4096)
                return model["loaded_instances"][0]["config"]["context_length"]
        return self.most_context

    def _chat(self, body):
        self.chats.append(body)
        context = self._context(body["model"])
        read = max(10, sum(len(str(each["content"]).split()) for each in body["messages"]))
        if self.kind == "vllm" and read + body.get("max_tokens", 1) > context:
            return refusal(400, f"This model's maximum context length is {context} tokens.")
        reply = self.reply(body)
        if isinstance(reply, Raw):
            return reply
        if isinstance(reply, str):
            words = re.findall(r"\s*\S+", reply)
            kept = words[: min(body.get("max_tokens", math.inf), context - read, len(words))]
            finish = delta("stop" if kept == words else "length")
            reply = [*(delta(content=word) for word in kept), finish, usage(read, len(kept))]
        events = [json.dumps({"model": body["model"], **event}) for event in reply]
        stream = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        return Raw(f": keepalive\n\n{stream}".encode())


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True


class _Handler(BaseHTTPRequestHandler):
    """HTTP/1.0 with no length, as mlx-lm speaks it: a reply ends when the connection does."""

    def log_message(self, *_):
        pass

    def _route(self):
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        reply = self.server.fake._answer(self.path, self.headers.get("Authorization"), data)
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            self.end_headers()
            self.wfile.write(reply.data)

    do_GET = do_POST = _route  # noqa: N815
