"""What a test does when a browser or a model server is not there."""

import os

import pytest

from local_llm_bench.checks.app import chrome


def missing(reason):
    """Skip; but fail under LLM_BENCH_REQUIRE_ALL=1, so that CI cannot pass by skipping."""
    if os.environ.get("LLM_BENCH_REQUIRE_ALL") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def need_a_browser():
    try:
        return chrome.find_browser()
    except chrome.BrowserError as error:
        return missing(f"Needs a browser, but {error}.")
