import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.registry import grade
from local_llm_bench.checks.safe_regex import PatternError, find


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("(a+)+$", "a" * 50 + "!"),
        ("a*a*a*a*a*a*a*a*b", "a" * 200),
        ("a?" * 40 + "a" * 40, "a" * 40),
        ("(?:a|.)" * 40 + "b", "a" * 80),
        ("(?x) (a|aa) + $", "a" * 80 + "!"),
        (r"\s*x", " " * 500_000),
    ],
    ids=range(6),
)
def test_a_runaway_is_stopped_on_a_worker_thread_and_the_next_match_works(pattern, text):
    started = time.monotonic()
    with ThreadPoolExecutor(1) as pool, pytest.raises(PatternError, match="simplify"):
        pool.submit(find, pattern, text, timeout=0.1).result()
    assert time.monotonic() - started < 5
    assert find("(ab)+", "xABab é\ud800 ab", re.I, limit=5) == [(1, 5), (9, 11)]


def test_a_timeout_is_unscored_unless_another_check_decides(monkeypatch):
    monkeypatch.setattr(safe_regex, "find", partial(find, timeout=0.1))
    runaway, answer = {"regex": "(a+)+$"}, "a" * 50 + "!"
    result = grade(runaway, answer, "")
    assert result.outcome == "unscored" and "ran for over" in result.reason
    assert grade({**runaway, "number": 1}, answer, "").outcome == "fail"
    assert grade({"any": [runaway, {"max_words": 1}]}, answer, "").outcome == "pass"
    assert grade({"any": [runaway, {"number": 1}]}, answer, "").outcome == "unscored"


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda count: find("(a)+", "a" * count), range(1, 40)))
    assert found == [[(0, count)] for count in range(1, 40)]


def test_an_ordinary_pattern_needs_no_child(monkeypatch):
    monkeypatch.setattr(safe_regex, "_WORKER", None)
    assert find(r"\b(?:cat|dog)s?\s+\d", "the dogs 4" + " etc" * 50) == [(4, 10)]
