"""Ways to run the programs, and to read what they leave behind."""

import http.client
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import bench
import server
from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.request import RunRequest
from local_llm_bench.engine.seats import parse_chain
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.web.http import WebServer
from local_llm_bench.web.job_queue import Worker
from modes import find_mode
from tests.support.data import ROOT


def runs_folder():
    return Path(os.environ["LLM_BENCH_RUNS"])


def asked(body):
    """The last message of a chat request."""
    return body["messages"][-1]["content"]


def caller_for(fake, stop=None):
    return Caller(Catalog(bench.connect(fake.url)), PhotoStore(runs_folder()), stop or Stop())


def play(fake, chain="tiny:1b", prompt="Hi", mode="blind", stop=None, **order):
    """Run a mode to its end against the fake, and return the Run."""
    caller = caller_for(fake, stop)
    order = RunRequest(prompt=prompt, chain=parse_chain(chain), **order)
    run = bench.new_run(find_mode(mode), order, caller.catalog)
    bench.execute(run, caller)
    return run


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def program(main, capsys, *first):
    """A function that runs a program's `main` in this process."""

    def run(*arguments):
        status = main([*first, *map(str, arguments)])
        return Ran(status, *capsys.readouterr())

    return run


def spawn(script, *arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([sys.executable, ROOT / script, *arguments], **pipes | options)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, port):
        self.port = port

    def open(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request(method, path, data, {k.replace("_", "-"): v for k, v in headers.items()})
        return connection.getresponse()

    def send(self, method, path, body=None, **headers):
        with self.open(method, path, body, **headers) as response:
            return Answer(response.status, dict(response.headers), response.read())

    def get(self, path, **headers):
        return self.send("GET", path, **headers)

    def post(self, path, body=None, **headers):
        return self.send("POST", path, body, **headers)

    def events(self, path):
        """Every message of a record's stream, to its end."""
        lines = self.get(f"{path}/events").body.decode().split("\n")
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]

    def finished(self, path):
        self.events(path)
        return self.get(path).json


@contextmanager
def serving(ollama_url, allow_code=False, check=None):
    worker = Worker()
    with WebServer(0) as web:
        web.routes = server.routes(
            bench.connect(ollama_url), runs_folder(), worker, allow_code, check
        )
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Client(web.server_port)
        finally:
            worker.shut_down()
            web.shutdown()
