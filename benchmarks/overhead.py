"""What the product itself costs, against a server that answers at once. For Linux and macOS.

python3 benchmarks/overhead.py
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODEL = "instant:1b"
TRIES = 5

BARE_LOOP = """
import http.client, json, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
for case in json.load(open(sys.argv[2]))["cases"]:
    body = {"model": "instant:1b", "messages": [{"role": "user", "content": case["prompt"]}]}
    connection.request("POST", "/api/chat", json.dumps(body))
    [json.loads(line) for line in connection.getresponse().read().splitlines()]
    if sys.argv[3] == "reconnect":
        connection.close()
"""


@contextlib.contextmanager
def serving(script: str, *arguments: object) -> Iterator[tuple[int, int]]:
    """Start a server that prints its port first. Yields the port and the process id."""
    command = [sys.executable, str(ROOT / script), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(server.stdout.readline().rpartition(":")[2]), server.pid
        finally:
            server.terminate()


def fetch(port: int, path: str, body: object = None) -> bytes:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()


def cost(*arguments: object) -> tuple[float, float]:
    """A whole Python process's CPU seconds, start-up included, and its peak megabytes."""
    command, quiet = [sys.executable, *map(str, arguments)], subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=ROOT, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def cpu_seconds(pid: int) -> float:
    """A running process's CPU time so far. Only Linux has /proc."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def median_seconds(action: Callable[..., object], *arguments: object) -> float:
    def once() -> float:
        started = time.perf_counter()
        action(*arguments)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(TRIES))


def harness_cost(port: int, folder: Path, size: int) -> float:
    cases = [{"prompt": f"What is {n} + {42 - n}?", "expect": {"number": 42}} for n in range(size)]
    suite = folder / f"{size}.json"
    suite.write_text(json.dumps({"cases": cases}))
    flags = ("--host", f":{port}", "--chain", MODEL, "--runs", folder / str(size))
    loops = [("-c", BARE_LOOP, port, suite, how) for how in ("reconnect", "keep")]
    tries = [
        (*(cost(*loop)[0] for loop in loops), *cost("harness.py", suite, *flags))
        for _ in range(TRIES)
    ]
    bare, kept, ours, megabytes = map(statistics.median, zip(*tries))
    print(
        f"{size:,} cases: {ours:.2f} s of CPU, {ours / bare:.1f}× a bare loop's {bare:.2f} s, "
        f"{ours / kept:.1f}× one that keeps its connection open, {megabytes:.0f} MB"
    )
    return float(ours)


def page_costs(ollama: int, runs: Path) -> None:
    flags = ("--host", f":{ollama}", "--runs", runs)
    cost("bench.py", *flags, "Hi")
    (run,) = runs.glob("*.json")
    for number in range(1, 10_000):
        (runs / f"copy{number}.json").write_bytes(run.read_bytes())
    result = min((runs / "harness").iterdir()).stem
    with serving("server.py", "--port", 0, *flags) as (port, _):
        started = time.perf_counter()
        assert json.loads(fetch(port, "/api/runs"))["total"] == 10_000
        first = time.perf_counter() - started
        warm = median_seconds(fetch, port, "/api/runs")
        print(f"The list of 10,000 runs: {warm:.2f} s once warm, {first:.1f} s the first time")
        opened = median_seconds(fetch, port, f"/api/harness/{result}/events")
        print(f"A 1,000-case result, read and sent to the page: {opened:.2f} s")


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for program in ("server.py", "bench.py", "harness.py", "report.py"):
        print(f"{program} --help: {median_seconds(cost, program, '--help'):.3f} s")
    with (
        tempfile.TemporaryDirectory() as name,
        serving("benchmarks/instant_server.py") as (port, _),
    ):
        small, large = (harness_cost(port, Path(name), size) for size in (1_000, 10_000))
        print(f"10,000 cases cost {large / small:.1f}× as much as 1,000")
        page_costs(port, Path(name) / "1000")


if __name__ == "__main__":
    main()
