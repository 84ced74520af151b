"""The call layer and the Ollama client, against what a real Ollama was seen to do."""

import threading

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.context_size import drop_oldest
from local_llm_bench.engine.options import THINKING_ROOM
from local_llm_bench.engine.timing import rate
from local_llm_bench.record import Timing
from tests.support.fake_ollama import FakeModel, FakeOllama, Recorded, Reply
from tests.support.programs import asked, play, until

LONG = "word " * 30


def one_call(fake, reply, **order):
    fake.reply = reply if callable(reply) else lambda body: reply
    (call,) = play(fake, **order).calls
    return call


def test_the_standard_call_and_its_preload_are_alike(fake):
    run = play(fake, "tiny:1b@0.5", "Hi", max_tokens=50)
    preload, chat = fake.requests
    assert chat == {
        "model": "tiny:1b",
        "messages": [{"role": "user", "content": "Hi"}],
        "stream": True,
        "think": False,
        "truncate": False,
        "shift": False,
        "keep_alive": "5m",
        "options": {
            "num_ctx": 4096,
            "num_predict": 50,
            "temperature": 0.5,
            "seed": run.chain[0].seed,
        },
    }
    assert preload == {**chat, "messages": []}
    assert run.calls[0].options.items() >= chat["options"].items()


@pytest.mark.parametrize(
    ("file", "finish"),
    [
        ("ollama-chat-stop.ndjson", "answered"),
        ("ollama-chat-length.ndjson", "cut_off"),
        ("ollama-chat-one-token.ndjson", "cut_off"),
        ("ollama-chat-thinking-length.ndjson", "cut_off"),
        ("ollama-context-full.ndjson", "cut_off"),
        ("ollama-chat-no-done.ndjson", "looped"),
        ("ollama-chat-no-done-unstreamed.json", "looped"),
        ("ollama-chat-midstream-error.ndjson", "failed"),
        ("ollama-overflow-400.json", "too_long"),
        ("ollama-404.json", "failed"),
        ("ollama-think-400.json", "failed"),
        ("ollama-load.json", "failed"),
    ],
)
def test_every_real_ending_has_its_finish(fake, file, finish):
    call = one_call(fake, Recorded(file))
    assert call.finish == finish
    assert (call.error is None) == (finish == "answered")
    assert (call.timing.tokens_per_s is None) == (finish != "answered")


def test_a_real_models_thinking_is_kept_apart_and_counted_in_its_speed(fake):
    call = one_call(fake, Recorded("ollama-chat-thinking.ndjson"))
    assert (call.finish, call.text) == ("answered", "The sum of 2 and 2 is 4.")
    assert call.thinking.startswith("Okay, let's see.")
    assert call.thinking.endswith("Straightforward answer.")
    assert call.timing.tokens_per_s == pytest.approx(162 / 39.607674457)


def test_speed_is_one_token_fewer_over_the_duration(fake):
    timing = one_call(fake, Recorded("ollama-chat-stop.ndjson")).timing
    assert (timing.tokens, timing.prompt_tokens) == (19, 21)
    assert timing.tokens_per_s == pytest.approx(18 / 0.800090733)


def test_rates_are_totalled_not_averaged():
    timings = [
        Timing(tokens=101, eval_s=1),
        Timing(tokens=21, eval_s=3),
        Timing(tokens=2, eval_s=9),
    ]
    assert rate(timings) == 30


@pytest.mark.parametrize(
    ("reply", "finish"),
    [
        (Reply(LONG, ending="cut"), "failed"),
        (Reply(LONG, ending="error", error="token repeat limit reached"), "looped"),
        (Reply(LONG, final={"done_reason": None}), "answered"),
        (Reply(LONG, final={"done_reason": None, "eval_count": None}), "failed"),
        (Reply(status=400, error='{"message": "exceeds the available context size"}'), "too_long"),
        (Reply(status=500, error="model requires more system memory"), "failed"),
    ],
)
def test_other_endings(fake, reply, finish):
    assert one_call(fake, reply).finish == finish


def test_one_models_failure_leaves_the_others_and_is_no_answer(fake):
    fake.reply = lambda body: Reply("half", ending="error") if body["model"] == "tiny:1b" else "4"
    run = play(fake, "tiny:1b,mid:3b")
    assert (run.status, run.answers) == ("done", {"mid:3b": "4"})
    assert "unexpected EOF" in run.calls[0].error


def test_loading_is_timed_apart_and_only_when_it_happens():
    with FakeOllama([FakeModel("slow:1b", load_time=0.6)]) as fake:
        first, copy = (call.timing for call in play(fake, "slow:1b,slow:1b").calls)
        (later,) = (call.timing for call in play(fake, "slow:1b").calls)
    assert first.cold and first.seconds < 0.6 <= first.load_s
    assert [(t.cold, t.load_s) for t in (copy, later)] == [(False, None)] * 2
    assert [t.cached for t in (first, copy, later)] == [False, True, None]


def test_a_long_prompt_gets_its_context_before_the_only_load(fake):
    call = one_call(fake, "ok", prompt="word " * 5000)
    assert (call.finish, call.options["num_ctx"], fake.loads) == ("answered", 8192, ["tiny:1b"])


def test_an_overflow_grows_the_context_and_asks_again(fake):
    call = one_call(fake, "ok", prompt="a " * 4200, max_tokens=100)
    assert [chat["options"]["num_ctx"] for chat in fake.chats] == [4096, 8192]
    assert (call.finish, call.memory.context_length) == ("answered", 8192)


def test_a_prompt_beyond_the_model_is_too_long_never_shortened(fake):
    call = one_call(fake, "ok", prompt="word " * 9000)
    assert (call.finish, call.text) == ("too_long", "")
    assert all(len(asked(chat)) == 45000 for chat in fake.chats)


def test_an_old_server_is_warned_of_and_its_silent_cut_is_caught():
    with FakeOllama([FakeModel("a:1b", context_length=256)], version="0.11.4") as fake:
        fake.reply = lambda body: Recorded("ollama-overflow-silent.ndjson")
        run = play(fake, "a:1b")
    assert run.calls[0].finish == "too_long"
    assert "0.12.6" in run.setup.servers[""].warnings[0]


def test_old_turns_go_in_pairs_and_pinned_ones_stay():
    chat = [{"role": "user", "content": f"{n}" * 300} for n in range(8)]
    assert drop_oldest(chat, 1, room=450) == [chat[0], *chat[5:]]
    assert drop_oldest(chat, 1, room=10**6) == [chat[0], *chat[3:]]
    assert drop_oldest(chat, 1, room=0) == [chat[0], chat[7]]


@pytest.mark.parametrize(
    "reply",
    [Reply("4", thinking="hm"), Reply("<think>hm</think> 4"), Reply("hm </think>\n\n4")],
)
def test_thinking_is_kept_apart_and_marks_the_model_slow(fake, reply):
    call = one_call(fake, reply)
    assert (call.thinking, call.text, call.slow) == ("hm", "4", True)
    assert call.timing.first_answer_s > call.timing.first_token_s


def test_a_model_caught_thinking_is_asked_again_with_room(fake):
    call = one_call(fake, Reply("4", thinking=LONG), max_tokens=10)
    assert [chat["options"]["num_predict"] for chat in fake.chats] == [10, 10 + THINKING_ROOM]
    assert (call.finish, call.text, call.slow) == ("answered", "4", True)


def test_a_known_thinker_has_room_at_once_and_its_cut_thinking_is_no_answer():
    with FakeOllama([FakeModel("deepseek-r1:8b", context_length=131072)]) as fake:
        call = one_call(fake, Reply("Maybe 4", ending="length"), chain="deepseek-r1:8b")
        assert len(fake.chats) == len(fake.loads) == 1
    assert (call.finish, call.text, call.thinking) == ("cut_off", "", "Maybe 4")
    assert (call.options["num_predict"], call.slow) == (1024 + THINKING_ROOM, True)


def test_think_goes_only_to_models_that_can():
    models = [FakeModel("a:1b"), FakeModel("b:1b", capabilities=("completion", "thinking"))]
    with FakeOllama(models) as fake:
        play(fake, "a:1b,b:1b", think=True)
    assert [chat["think"] for chat in fake.chats] == [False, True]


@pytest.mark.parametrize("name", ["far:1b", "big:cloud", "gpt-oss:120b-cloud"])
def test_cloud_models_are_refused_before_any_request_names_them(name):
    models = [FakeModel("far:1b", remote_host="https://ollama.com")]
    with FakeOllama(models) as fake, pytest.raises(InputError, match="cloud"):
        play(fake, name)
    assert not [body for _, body in fake.seen if body]


def test_names_resolve_to_the_servers_spelling_and_defaults_are_recorded():
    with FakeOllama([FakeModel("Ab:latest", temperature=0.3), FakeModel("c:1b")]) as fake:
        run = play(fake, " aB @default,c:1b@default")
    assert [(seat.id, seat.temperature) for seat in run.chain] == [
        ("Ab:latest", 0.3),
        ("c:1b", 0.8),
    ]


def test_a_stop_breaks_off_the_call_and_the_next_job_outwaits_it(fake):
    stop = Stop()
    fake.reply = lambda body: Reply("one two", hold=threading.Event())
    threading.Thread(target=lambda: until(lambda: fake.chats) and stop.now()).start()
    run = play(fake, "tiny:1b,mid:3b", stop=stop)
    assert [call.finish for call in run.calls] == ["stopped"]
    one_call(fake, "4")
    assert [chat["options"]["num_predict"] for chat in fake.chats] == [1024, 1, 1024]


def test_two_jobs_on_one_server_take_turns(fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply("one two", hold=hold)
    jobs = [threading.Thread(target=play, args=(fake, "tiny:1b", text)) for text in "AB"]
    for job in jobs:
        job.start()
    until(lambda: fake.chats and sum(path == "/api/tags" for path, _ in fake.seen) == 2)
    jobs[1].join(0.5)
    assert len(fake.chats) == 1
    hold.set()
    for job in jobs:
        job.join()
    assert len(fake.chats) == 2


@pytest.mark.parametrize("text", ['Strip "<think>.*</think>" out.', "It ends at `</think>`, see?"])
def test_an_answer_about_thinking_tags_stays_whole(fake, text):
    call = one_call(fake, text)
    assert (call.text, call.thinking, call.slow) == (text, "", False)


def test_a_context_that_memory_cannot_hold_is_given_up_not_failed_on(fake):
    no_room = Reply(status=500, error="model requires more system memory")
    fake.reply = lambda body: no_room if body["options"]["num_ctx"] > 4096 else "ok"
    assert play(fake, prompt="word " * 3000).calls[0].finish == "answered"
    assert play(fake, prompt="word " * 5000).calls[0].finish == "failed"


def test_a_reload_that_the_server_does_not_show_is_not_called_warm():
    with FakeOllama([FakeModel("a:1b", load_time=0.8)]) as fake:
        fake._load(fake.models[0], {})  # as another client would, with other options
        timing = play(fake, "a:1b").calls[0].timing
    assert (len(fake.loads), timing.cold, timing.load_s) == (2, None, None)
