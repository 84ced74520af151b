"""The share of a core that watching a run takes, in Chromium and in the server. For Linux.

.venv/bin/python -m benchmarks.live_page
"""

from __future__ import annotations

import json
import shutil
import tempfile
import time

from playwright.sync_api import sync_playwright

from benchmarks.overhead import MODEL, cpu_seconds, fetch, serving

WORDS_A_SECOND = 25
WATCHED = 20  # seconds


def shares(*groups: list[int]) -> list[float]:
    before = [sum(map(cpu_seconds, pids)) for pids in groups]
    time.sleep(WATCHED)
    after = [sum(map(cpu_seconds, pids)) for pids in groups]
    return [(end - start) / WATCHED for start, end in zip(before, after)]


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
