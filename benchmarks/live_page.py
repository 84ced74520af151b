"""The share of a core that watching a run takes, in Chromium and in the server. For Linux.

.venv/bin/python -m benchmarks.live_page
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.overhead import MODEL, fetch, serving

WORDS_A_SECOND = 25
WATCHED = 20  # seconds


def cpu_seconds(pids: list[int]) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(stat[11]) + int(stat[12]) for stat in fields) / os.sysconf("SC_CLK_TCK")


def shares(*groups: list[int]) -> list[float]:
    before = [cpu_seconds(pids) for pids in groups]
    time.sleep(WATCHED)
    return [(cpu_seconds(pids) - start) / WATCHED for pids, start in zip(groups, before)]


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as runs,
        serving("benchmarks/instant_server.py", 400, 1 / WORDS_A_SECOND) as (ollama, _),
        serving("server.py", "--port", 0, "--host", f":{ollama}", "--runs", runs) as (port, server),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        order = {"prompt": "Hi", "chain": [{"model": MODEL}] * 4}
        run_id = json.loads(fetch(port, "/api/runs", order))["id"]
        (unwatched,) = shares([server])
        page.goto(f"http://localhost:{port}/#/runs/{run_id}")
        page.wait_for_selector("article.card")
        time.sleep(5)
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        chromium, watched = shares([p["id"] for p in processes["processInfo"]], [server])
        assert json.loads(fetch(port, f"/api/runs/{run_id}"))["status"] == "running"
    print(f"Chromium: {chromium:.1%} of a core")
    print(f"The server: {watched:.1%} while watched, {unwatched:.1%} while not")
    print(f"Watching costs {chromium + watched - unwatched:.1%}")


if __name__ == "__main__":
    main()
