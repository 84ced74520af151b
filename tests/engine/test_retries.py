"""Passing faults cost no answer, and lasting ones cost little time."""

import json
import threading
import time
from _thread import interrupt_main
from collections import Counter

import pytest

import bench
import harness
from local_llm_bench.backends.transport import parse_address
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine import retries
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.programs import asked, play, program, runs_folder, serving, until

NO_MEMORY = Reply(status=500, error="model requires more system memory (9 GiB) than is available")
CASES = 6


class Clock:
    """Pauses take no time, and are added up. `on_pause` may change the world meanwhile."""

    now = 0.0

    def on_pause(self):
        pass


@pytest.fixture(autouse=True)
def real_patience(monkeypatch):
    monkeypatch.delenv(retries.SETTING)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()

    def sleep(stop, seconds):
        clock.now += seconds
        clock.on_pause()

    monkeypatch.setattr(Stop, "sleep", sleep)
    return clock


@pytest.fixture
def suite(tmp_path, capsys):
    """Runs six cases, q0 to q5, whose answer is 4."""
    path = tmp_path / "suite.json"
    cases = [{"prompt": f"q{n}", "expect": {"number": 4}} for n in range(CASES)]
    path.write_text(json.dumps({"cases": cases}))
    run = program(harness.main, capsys, "--json")
    return lambda fake, chain="tiny:1b", *more: run(
        path, "--host", fake.url, "--chain", chain, *more
    )


def outcomes(ran, setup=None):
    return [s["outcome"] for s in ran.json["scores"] if setup in (None, s["setup"])]


def calls_of(ran):
    return [call for run in ran.json["runs"].values() for call in run["calls"]]


def storm(clock, fault, seconds, start="q2"):
    """Everything fails for a while, from the first asking of one case."""
    began = []

    def reply(body):
        if asked(body).startswith(start) and not began:
            began.append(clock.now)
        return fault if began and clock.now < began[0] + seconds else "4"

    return reply


@pytest.mark.parametrize("seconds", [2, 150])
@pytest.mark.parametrize(
    "fault",
    [*(Reply(status=s) for s in (500, 502, 503, 429)), Reply("4", ending="cut"), NO_MEMORY],
    ids=["500", "502", "503", "429", "cut", "memory"],
)
def test_a_spell_of_faults_costs_no_score(fake, suite, clock, fault, seconds):
    fake.reply = storm(clock, fault, seconds)
    ran = suite(fake, "tiny:1b,mid:3b", "--max-tokens", 5000)
    assert (ran.status, set(outcomes(ran))) == (0, {"pass"})
    assert seconds <= clock.now <= seconds + 15
    assert {(c["options"]["num_ctx"], c["shrunk_from"]) for c in calls_of(ran)} == {(8192, None)}
    assert "Trying again in 1 s, and for up to 3 min." in ran.err
    assert ran.json["totals"]["wall_s"] is None


@pytest.mark.parametrize("flags", [(), ("--parallel", 3), ("--order", "case", "--cold")])
def test_a_restart_is_waited_out(suite, clock, flags):
    with FakeOllama() as first:
        servers, starting = [], threading.Lock()
        first.reply = lambda body: first.stop() or "4" if asked(body).startswith("q2") else "4"

        def restart():
            with starting:
                if clock.now > 20 and not servers:
                    servers.append(FakeOllama(port=parse_address(first.url).port))
                    servers[0].reply = lambda body: "4"

        clock.on_pause = restart
        ran = suite(first, "tiny:1b", *flags)
        servers[0].stop()
    assert (ran.status, outcomes(ran)) == (0, ["pass"] * CASES)


def test_a_server_that_stays_away_ends_the_suite_after_three_minutes(fake, suite, clock):
    fake.reply = lambda body: fake.stop() or "4" if asked(body).startswith("q2") else "4"
    ran = suite(fake)
    assert (ran.status, clock.now) == (3, 180)
    assert "Gave up after 3 min" in ran.err and "--resume" in ran.err


def test_no_server_at_the_start_is_not_waited_for(fake, suite, clock):
    fake.stop()
    assert (suite(fake).status, clock.now) == (3, 0)


def test_a_prompt_that_always_fails_is_asked_once_more_last_and_costs_only_itself(
    fake, suite, clock
):
    bad = ("q0", "q1", "q2", "q3")
    fake.reply = lambda body: Reply(status=500) if asked(body).startswith(bad) else "4"
    ran = suite(fake)
    assert (ran.status, outcomes(ran)) == (1, ["unscored"] * 4 + ["pass"] * 2)
    order = "".join(asked(chat)[1] for chat in fake.chats if asked(chat) != "Hi")
    assert order == "000111222333" + "45" + "333222111000"
    assert len(calls_of(ran)) == CASES


def test_a_call_that_is_answered_at_the_end_goes_on_in_its_team(fake, clock):
    failures = [Reply(status=500)] * retries.TRIES
    fake.reply = lambda body: failures.pop() if failures else "I say 4."
    run = play(fake, "tiny:1b,mid:3b", mode="debate")
    assert (run.status, {call.finish for call in run.calls}) == ("done", {"answered"})
    assert run.calls[0].retries == retries.TRIES


@pytest.mark.parametrize("chain", ["big:8b,tiny:1b", "tiny:1b,big:8b", "big:8b"])
@pytest.mark.parametrize("order", ["model", "case"])
def test_a_model_that_always_fails_is_set_aside_and_resumes(
    fake, suite, clock, capsys, chain, order
):
    fake.reply = lambda body: Reply(status=500) if body["model"] == "big:8b" else "4"
    ran = suite(fake, chain, "--order", order)
    assert (ran.status, outcomes(ran, "big:8b")) == (1, ["unscored"] * CASES)
    assert outcomes(ran, "tiny:1b") == ["pass"] * CASES * ("tiny" in chain)
    assert {asked(c)[:2] for c in fake.chats if c["model"] == "big:8b"} == {"q0", "q5", "Hi"}
    assert ran.json["totals"]["calls"] == 1 + CASES * ("tiny" in chain)
    assert clock.now == 14 and "big:8b was set aside" in ran.err
    fake.reply = lambda body: "4"
    resumed = program(harness.main, capsys)(
        "--resume", ran.json["id"], "--host", fake.url, "--json"
    )
    assert (resumed.status, set(outcomes(resumed))) == (0, {"pass"})


@pytest.mark.parametrize("order", ["model", "case"])
def test_a_model_that_is_back_by_the_end_loses_no_score(fake, suite, clock, order):
    def reply(body):
        others = [asked(chat)[:2] for chat in fake.chats if chat["model"] == "tiny:1b"]
        return Reply(status=500) if body["model"] == "big:8b" and "q5" not in others else "4"

    fake.reply = reply
    ran = suite(fake, "big:8b,tiny:1b", "--order", order)
    assert (ran.status, outcomes(ran)) == (0, ["pass"] * CASES * 2)


@pytest.mark.parametrize(("bad", "unscored", "tried"), [(range(40), 40, 10), (range(12), 12, 40)])
def test_a_model_that_only_says_hello_is_set_aside_but_bad_first_cases_hide_no_good_ones(
    fake, clock, capsys, tmp_path, bad, unscored, tried
):
    cases = [{"prompt": f"q{n:02}", "expect": {"number": 4}} for n in range(40)]
    (path := tmp_path / "many.json").write_text(json.dumps({"cases": cases}))
    failing = tuple(f"q{n:02}" for n in bad)
    fake.reply = lambda body: Reply(status=500) if asked(body).startswith(failing) else "4"
    ran = program(harness.main, capsys)(path, "--host", fake.url, "--chain", "tiny:1b", "--json")
    assert outcomes(ran) == ["unscored"] * unscored + ["pass"] * (40 - unscored)
    assert len({asked(chat) for chat in fake.chats} - {"Hi"}) == tried


@pytest.fixture
def race(fake, capsys, tmp_path):
    """Blocks end at 24, 48 and 72 cases."""
    cases = [{"prompt": f"q{n}", "expect": {"number": 4}} for n in range(72)]
    (path := tmp_path / "race.json").write_text(json.dumps({"cases": cases}))
    run = program(harness.main, capsys, "--host", fake.url, "--json")
    return lambda *more: run(*more or (path, "--chain", "big:8b,tiny:1b,mid:3b", "--race"))


def failing_big(fake, first, last):
    """big:8b fails from its `first` call until tiny:1b has had its `last`."""

    def reply(body):
        made = Counter(chat["model"] for chat in fake.chats if asked(chat) != "Hi")
        is_down = made["big:8b"] >= first and made["tiny:1b"] < last
        return Reply(status=500) if is_down and body["model"] == "big:8b" else "4"

    return reply


def test_a_race_asks_failed_calls_again_before_it_compares(fake, race, clock):
    fake.reply = failing_big(fake, 3, 24)
    ran = race()
    assert "set aside" in ran.err
    assert (ran.status, ran.json["race"]["dropped"], set(outcomes(ran))) == (0, [], {"pass"})


def test_a_model_that_always_fails_drops_out_of_a_race_until_it_is_resumed(fake, race, clock):
    fake.reply = failing_big(fake, 0, 1000)
    ran = race()
    assert [(d["setup"], d["after"]) for d in ran.json["race"]["dropped"]] == [("big:8b", 24)]
    assert (ran.status, outcomes(ran, "tiny:1b"), clock.now) == (1, ["pass"] * 72, 14)
    fake.reply = lambda body: "4"
    resumed = race("--resume", ran.json["id"])
    assert (resumed.status, outcomes(resumed, "big:8b")) == (0, ["pass"] * 72)


def test_a_model_that_fails_through_one_block_of_a_race_is_asked_in_the_next(fake, race, clock):
    down = failing_big(fake, 25, 1000)
    fake.reply = lambda body: (
        "4" if len({asked(c) for c in fake.chats} - {"Hi"}) > 48 else down(body)
    )
    assert Counter(outcomes(race(), "big:8b")) == {"pass": 48, "unscored": 24}


def test_a_request_that_is_refused_as_wrong_is_not_repeated(fake, clock):
    fake.reply = lambda body: Reply(status=400)
    assert (play(fake).calls[0].finish, len(fake.chats), clock.now) == ("failed", 1, 0)


def thinker(fits):
    """Needs 6,000 tokens for its answer."""

    def reply(body):
        if not fits(body["options"]["num_ctx"]):
            return NO_MEMORY
        cut = {"ending": "length", "final": {"eval_count": 4090}}
        return "4" if body["options"]["num_ctx"] > 4096 else Reply("so", **cut)

    return reply


def test_cuts_that_shrinking_causes_are_unscored_shown_and_resumable(fake, suite, clock, capsys):
    fake.reply = thinker(lambda context: context <= 4096)
    ran = suite(fake, "tiny:1b", "--max-tokens", 6000)
    assert (ran.status, outcomes(ran)) == (1, ["unscored"] * CASES)
    assert [chat["options"]["num_ctx"] for chat in fake.chats[:4]] == [8192] * 3 + [4096]
    at_full_size = sum(chat["options"]["num_ctx"] == 8192 for chat in fake.chats)
    assert len(fake.chats) - at_full_size == CASES + 1  # one more shows that nothing came free
    assert {call["shrunk_from"] for call in calls_of(ran)} == {8192}
    assert "shrunk from 8,192 to 4,096 tokens" in ran.err and "--resume" in ran.err
    fake.reply = thinker(lambda context: True)
    resumed = program(harness.main, capsys)(
        "--resume", ran.json["id"], "--host", fake.url, "--json"
    )
    assert (resumed.status, outcomes(resumed)) == (0, ["pass"] * CASES)


def test_memory_that_comes_free_mends_those_cuts_at_the_end(fake, suite, clock):
    fake.reply = thinker(lambda context: context <= 4096 or len(fake.chats) > 5)
    ran = suite(fake, "tiny:1b", "--max-tokens", 6000)
    assert (ran.status, outcomes(ran)) == (0, ["pass"] * CASES)


def test_shrinking_that_cut_nothing_is_shown_too(fake, suite, clock, capsys):
    fake.reply = lambda body: NO_MEMORY if body["options"]["num_ctx"] > 4096 else "4"
    ran = suite(fake, "tiny:1b", "--max-tokens", 6000)
    assert ran.status == 0
    single = program(bench.main, capsys)("Hi", "--host", fake.url, "--max-tokens", 6000)
    shown = program(harness.main, capsys)("--show", ran.json["id"])
    for text in (single.out, shown.out):
        assert "context was shrunk from 8,192 to 4,096 tokens" in text


def test_a_crash_that_names_memory_shrinks_nothing(fake, clock):
    fake.reply = lambda body: Reply(status=500, error="CUDA error: an illegal memory access")
    play(fake, max_tokens=6000)
    assert {chat["options"]["num_ctx"] for chat in fake.chats} == {8192}


def test_the_wait_is_outside_the_timing(fake, monkeypatch):
    monkeypatch.setenv(retries.SETTING, "90")
    replies = ["4", Reply(status=429)]
    fake.reply = lambda body: replies.pop()
    (call,) = play(fake).calls
    assert (call.text, call.retries) == ("4", 1)
    assert call.timing.ended_s - call.timing.seconds >= 0.5


def test_the_page_shows_the_wait_and_one_stop_ends_it(fake, monkeypatch):
    monkeypatch.setenv(retries.SETTING, "18000")  # so that the first pause is 100 s
    fake.reply = lambda body: Reply(status=429, error="slow down")
    with serving(fake.url) as page:
        wanted = {"suite": "basics", "chain": [{"model": "tiny:1b"}], "limit": 2}
        path = f"/api/harness/{page.post('/api/harness', wanted).json['id']}"
        with page.open("GET", f"{path}/events") as stream:
            assert any(b"tiny:1b: slow down. Trying again in 2 min" in line for line in stream)
        page.post(f"{path}/stop")
        result = page.finished(path)
    assert (result["status"], len(fake.chats)) == ("interrupted", 1)
    assert not list(runs_folder().glob("harness/*.journal"))


@pytest.fixture
def short_silence(monkeypatch):
    monkeypatch.setenv(retries.SETTING, "0.3")
    monkeypatch.setattr(retries, "SILENCE", 0.4)
    monkeypatch.setattr(retries, "TO_LOAD_A_GB", 0.0)
    monkeypatch.setattr(retries, "TO_READ_A_TOKEN_PER_GB", 0.001)


def test_a_server_that_hangs_is_noticed(fake, suite, short_silence):
    fake.reply = lambda body: "4" if len(fake.chats) < 3 else Reply("4", delay=600)
    ran = suite(fake)
    assert (ran.status, outcomes(ran)) == (3, ["pass", "pass", "unscored"])
    assert "has sent nothing for" in ran.err and "Checking whether it has hung" in ran.err


def test_a_model_that_hangs_leaves_the_others(fake, suite, short_silence):
    fake.reply = lambda body: Reply("4", delay=600 * (body["model"] == "tiny:1b"))
    ran = suite(fake, "tiny:1b,mid:3b")
    assert (ran.status, outcomes(ran, "mid:3b")) == (1, ["pass"] * CASES)


def test_a_large_model_and_a_long_prompt_are_given_longer(short_silence, monkeypatch):
    monkeypatch.setattr(retries, "TO_LOAD_A_GB", 1.0)
    with FakeOllama([FakeModel("big:8b", 5 * 10**9, load_time=0.7)]) as fake:
        fake.reply = lambda body: Reply("4", delay=0.7)
        (call,) = play(fake, "big:8b", "word " * 600).calls
    assert (call.finish, call.retries) == ("answered", 0)


def test_a_model_that_was_only_slow_is_asked_again_with_longer(fake, short_silence):
    fake.reply = lambda body: Reply("4", delay=0.9 * (asked(body) == "Slow"))
    (call,) = play(fake, prompt="Slow").calls
    assert call.finish == "answered"


def test_a_call_that_waits_its_turn_behind_a_long_answer_has_not_hung(
    fake, suite, short_silence, monkeypatch
):
    monkeypatch.setattr(retries, "SILENCE", 1.0)
    fake.reply = lambda body: (
        Reply("so " * 30 + "4", delay=0.05)
        if asked(body).startswith("q0")
        else Reply("4", delay=1.5)
    )
    ran = suite(fake, "tiny:1b", "--parallel", 2, "--only", "1,2")
    assert [call["retries"] for call in calls_of(ran)] == [0, 0]


def test_stop_is_prompt_while_a_hung_server_is_checked(fake, monkeypatch):
    monkeypatch.setattr(retries, "TRIES", 1)
    stop = Stop()
    fake.reply = lambda body: Reply("4", delay=600) if fake.chats[1:] else Reply(status=500)
    threading.Thread(
        target=lambda: until(lambda: fake.chats[1:]) and stop.after_this_call()
    ).start()
    started = time.monotonic()
    assert [call.finish for call in play(fake, stop=stop).calls] == ["stopped"]
    assert time.monotonic() - started < 30


@pytest.mark.parametrize("parallel", [1, 2])
def test_ctrl_c_is_heard_though_it_wakes_no_wait_as_on_windows(fake, suite, parallel):
    fake.reply = lambda body: Reply("4", delay=60)
    threading.Thread(target=lambda: until(lambda: fake.chats) and interrupt_main()).start()
    started = time.monotonic()
    assert suite(fake, "tiny:1b", "--parallel", parallel).status == 130
    assert time.monotonic() - started < 30


@pytest.mark.parametrize("given", ["soon", "-1", "nan", "inf"])
def test_a_bad_patience_is_named(fake, suite, monkeypatch, given):
    monkeypatch.setenv(retries.SETTING, given)
    ran = suite(fake)
    assert ran.status == 2 and f"{retries.SETTING} must be a number" in ran.err
    assert not list(runs_folder().glob("harness/*"))
