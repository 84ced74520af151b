"""A stand-in for Ollama that answers at once, or at a set pace. It prints its port.

python3 benchmarks/instant_server.py [WORDS SECONDS_A_WORD]
"""

from __future__ import annotations

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

MODEL = "instant:1b"
LISTED = {"name": MODEL, "digest": "0" * 64, "size": 10**9, "context_length": 4096}
FIXED = {
    "/api/version": {"version": "0.24.0"},
    "/api/tags": {"models": [LISTED]},
    "/api/ps": {"models": [LISTED]},
    "/api/show": {"capabilities": ["completion"]},
}
LAST = {"done": True, "done_reason": "stop", "prompt_eval_count": 20, "eval_duration": 10**6}
PROSE = [
    "A",
    "**short**",
    "paragraph",
    "with",
    "`code`",
    "and",
    "a",
    "list:\n\n-",
    "one",
    "item\n-",
    "another",
    "item\n\n",
]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    words, pause = ["The answer is 42."], 0.0

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        words = self.words if body.get("messages") else []
        lines: list[Any] = [{"message": {"content": word}, "done": False} for word in words]
        lines = [FIXED[self.path]] if self.path in FIXED else [*lines, LAST | {"eval_count": 6}]
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for line in lines:
            data = json.dumps(line).encode() + b"\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if self.pause:
                time.sleep(self.pause)
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    if sys.argv[1:]:
        Handler.words = [f"{PROSE[n % len(PROSE)]} " for n in range(int(sys.argv[1]))]
        Handler.pause = float(sys.argv[2])
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
