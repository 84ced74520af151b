import pytest

import harness
from tests.support.fake_ollama import Reply
from tests.support.programs import program, serving

STORY = "word " * 40


@pytest.fixture
def speed(fake, capsys):
    return program(
        harness.main, capsys, "speed", "--host", fake.url, "--chain", "tiny:1b", "--json"
    )


def timed(fake, seconds):
    """Each reply in turn has 41 tokens, which took this long to write."""
    counts = {"eval_count": 41, "prompt_eval_count": 200, "prompt_eval_duration": 10**9 // 2}
    durations = (round(duration * 1e9) for duration in seconds)
    fake.reply = lambda body: Reply(STORY, final={**counts, "eval_duration": next(durations)})


def test_warm_ups_are_thrown_away_and_no_prompt_can_be_cached(speed, fake):
    timed(fake, [9, 9, 9, 1, 1, 1, 1, 1])
    ran = speed()
    (found,) = ran.json["speed"]
    assert (ran.status, found["model"], found["noisy"]) == (0, "tiny:1b", False)
    assert found["generation"] == {"mean": 40, "spread": 0, "samples": [40] * 5}
    assert (found["prompt"]["mean"], len(found["first_token_ms"]["samples"])) == (400, 5)
    assert len({chat["messages"][0]["content"][:8] for chat in fake.chats}) == 8


def test_a_wide_spread_is_noisy(speed, fake):
    timed(fake, [1, 1.25])
    (found,) = speed("--warmups", 0, "--samples", 2).json["speed"]
    assert (found["generation"]["samples"], found["noisy"]) == ([40, 32], True)


def test_load_time_comes_only_after_an_unload_that_was_seen(speed, fake, monkeypatch):
    fake.reply, fake.unload_lag, fake.models[0].load_time = lambda body: STORY, 0.2, 0.1
    flags = ("--warmups", 0, "--samples", 1)
    assert [speed(*flags).json["speed"][0]["load_s"] >= 0.1 for _ in range(2)] == [True, True]
    monkeypatch.setattr("ollama_client.UNLOAD_DEADLINE", 0)
    fake.unload_lag = 60
    assert speed(*flags).json["speed"][0]["load_s"] is None


def test_sizes_share_one_load_and_one_that_cannot_fit_has_no_figure(speed, fake):
    fake.reply = lambda body: STORY
    ran = speed("--prompt-tokens", "9000,100,5000", "--warmups", 0, "--samples", 1)
    small, large, beyond = ran.json["speed"]
    assert large["prompt_tokens"] - small["prompt_tokens"] >= 4900 and len(fake.loads) == 1
    assert (ran.status, beyond["generation"]) == (1, None) and "does not fit" in beyond["problem"]


def test_a_reply_too_short_to_time_gives_no_speed(speed):
    (found,) = speed().json["speed"]
    assert found["generation"] is None and "under 16 tokens" in found["problem"]


@pytest.mark.parametrize("flags", [("--samples", 0), ("--output-tokens", 5), ("--limit", 3)])
def test_bad_options_are_refused(speed, flags):
    assert speed(*flags).status == 2


def test_it_runs_from_the_page(fake):
    timed(fake, [2])
    order = {"suite": "speed", "chain": [{"model": "mid:3b"}]}
    with serving(fake.url) as web:
        started = web.post("/api/harness", order | {"protocol": {"warmups": 0, "samples": 1}})
        path = f"/api/harness/{started.json['id']}"
        assert web.finished(path)["speed"][0]["generation"]["mean"] == 20
        assert b"20.0" in web.get(f"{path}/report.html").body
        assert web.post(f"{path}/resume").status == 400
