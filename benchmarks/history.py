"""What a year of saved results costs the page. For Linux, whose /proc gives the server's CPU time.

python3 -m benchmarks.history
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.overhead import MODEL, TRIES, cost, cpu_seconds, fetch, serving

RESULTS, ANSWERS_EACH, ANSWERS_IN_LARGE = 500, 400, 16_000
AFTER_RESTART, CELL = 0.5, 0.2  # the targets, in seconds
SEATS = f"{MODEL},{MODEL}@top_k=1,{MODEL}@top_k=2,{MODEL}@top_k=3"
LIST, LEADERBOARD = "/api/harness", "/api/leaderboard?format=view"


def make_result(ollama: int, runs: Path, answers: int) -> Path:
    cases = [
        {"id": f"c{n}", "prompt": f"What is {n} + {42 - n}?", "expect": {"number": 42}}
        for n in range(answers // 4)
    ]
    suite = runs.with_suffix(".json")
    suite.write_text(json.dumps({"name": "sums", "cases": cases}))
    cost("harness.py", suite, "--host", f":{ollama}", "--chain", SEATS, "--runs", runs)
    (saved,) = (runs / "harness").glob("*.json")
    return saved


def multiply(saved: Path) -> None:
    """Each has its own date, and they are spread over 25 suites, so the leaderboard is full."""
    text = saved.read_text()
    created = json.loads(text)["created"]
    for number in range(1, RESULTS):
        own = text.replace(created, f"{2000 + number}{created[4:]}")
        own = own.replace('"name":"sums"', f'"name":"sums {number % 25}"')
        saved.with_name(f"copy{number}.json").write_text(own)


def timed(server: tuple[int, int], path: str) -> tuple[float, float]:
    """Seconds by the clock, and of the server's CPU."""
    port, pid = server
    clock, cpu = time.perf_counter(), cpu_seconds(pid)
    fetch(port, path)
    return time.perf_counter() - clock, cpu_seconds(pid) - cpu


def report(what: str, tries: list[tuple[float, float]], target: float | None = None) -> bool:
    """Whether it met its target. It goes by CPU time, which other load does not inflate."""
    clock, cpu = map(statistics.median, zip(*tries))
    met = target is None or cpu <= target
    verdict = f"; the target of {target} s is {'met' if met else 'MISSED'}" if target else ""
    print(f"{what}: {clock:.2f} s, {cpu:.2f} s of CPU{verdict}", flush=True)
    return met


def many_results(ollama: int, runs: Path) -> list[bool]:
    saved = make_result(ollama, runs, ANSWERS_EACH)
    multiply(saved)
    print(f"{RESULTS} results of {ANSWERS_EACH} answers, {saved.stat().st_size / 1e6:.1f} MB each")
    command = ("server.py", "--port", 0, "--host", f":{ollama}", "--runs", runs)
    with serving(*command) as server:
        report("The list, with no index", [timed(server, LIST)])
        report("The leaderboard after that", [timed(server, LEADERBOARD)])
        assert json.loads(fetch(server[0], LIST))["total"] == RESULTS
    lists, boards = [], []
    for _ in range(TRIES):
        with serving(*command) as server:
            lists.append(timed(server, LIST))
            boards.append(timed(server, LEADERBOARD))
    shutil.rmtree(runs)
    return [
        report("The list after a restart", lists, AFTER_RESTART),
        report("The leaderboard after a restart", boards, AFTER_RESTART),
    ]


def large_result(ollama: int, runs: Path) -> bool:
    saved = make_result(ollama, runs, ANSWERS_IN_LARGE)
    print(f"One result of {ANSWERS_IN_LARGE:,} answers, {saved.stat().st_size / 1e6:.0f} MB")
    with serving("server.py", "--port", 0, "--host", f":{ollama}", "--runs", runs) as server:
        path = f"{LIST}/{saved.stem}"
        report("Opening it", [timed(server, f"{path}/events")])
        cells = [f"{path}/cell?setup={MODEL}&case=c{n * 799}" for n in range(TRIES)]
        return report("Then, a cell", [timed(server, cell) for cell in cells], CELL)


def main() -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with (
        tempfile.TemporaryDirectory() as name,
        serving("benchmarks/instant_server.py") as (ollama, _),
    ):
        met = [*many_results(ollama, Path(name, "many")), large_result(ollama, Path(name, "large"))]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
