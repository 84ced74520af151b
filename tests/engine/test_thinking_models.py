"""Models that think get a fair test, whether or not they do as they are told."""

import pytest

import harness
from local_llm_bench.engine.options import THINKING_ROOM
from local_llm_bench.engine.thinking_models import TRIAL_TOKENS
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.programs import play, program

THINKS = ("completion", "thinking")
REASONING = "Okay, so the user wants a sum. " + "Let me check that again. " * 20
ESSAY = "The sum is 4, and here is why. " * 20


def regardless(body):
    """As Ollama serves qwen3:4b: with the switch off, its thinking is plain content."""
    return Reply("4", thinking=REASONING) if body["think"] else f"{REASONING}</think>\n\n4"


def obedient(body):
    return Reply("4", thinking=REASONING) if body["think"] else ESSAY


def served(reply, name="qwen3:4b", **facts):
    fake = FakeOllama([FakeModel(name, capabilities=THINKS, context_length=40_960, **facts)])
    fake.reply = reply
    return fake


def sent(fake):
    return [(chat["think"], chat["options"]["num_predict"]) for chat in fake.chats]


def test_a_model_that_the_server_says_always_thinks_has_room_at_once():
    with served(regardless, thinking={"values": [True], "default": True}) as fake:
        (call,) = play(fake, "qwen3:4b", max_tokens=20).calls
    assert (call.text, call.thinking, call.slow) == ("4", REASONING.strip(), True)
    assert sent(fake) == [(True, 20 + THINKING_ROOM)]


def test_where_the_server_says_nothing_one_trial_finds_it_out():
    with served(regardless) as fake:
        run = play(fake, "qwen3:4b,qwen3:4b", max_tokens=20)
    assert [(call.text, call.slow) for call in run.calls] == [("4", True)] * 2
    assert sent(fake) == [(False, 20), (True, TRIAL_TOKENS), *[(True, 20 + THINKING_ROOM)] * 2]
    assert len(fake.loads) == 1


def test_a_model_that_only_wrote_too_much_is_not_made_to_think():
    with served(obedient) as fake:
        run = play(fake, "qwen3:4b,qwen3:4b", max_tokens=20)
    assert [(call.finish, call.thinking, call.slow) for call in run.calls] == [
        ("cut_off", "", False)
    ] * 2
    assert sent(fake) == [(False, 20), (True, TRIAL_TOKENS), (False, 20)]


def test_its_reasoning_reaches_no_other_debater():
    with served(regardless) as fake:
        play(fake, "qwen3:4b,qwen3:4b", mode="debate", max_tokens=20)
    assert not any("Let me check" in str(chat["messages"]) for chat in fake.chats)


@pytest.mark.parametrize("capabilities", [THINKS, ("completion",)])
def test_a_name_makes_no_model_slow(capabilities):
    with FakeOllama([FakeModel("deepseek-r1:8b", capabilities=capabilities)]) as fake:
        (call,) = play(fake, "deepseek-r1:8b").calls
    assert (call.text, call.slow) == ("Hello from the fake.", False)


def test_a_model_with_levels_only_is_sent_its_default():
    with served(obedient, thinking={"values": ["low", "high"], "default": "low"}) as fake:
        play(fake, "qwen3:4b,qwen3:4b@think=on,qwen3:4b@think=high")
    assert [chat["think"] for chat in fake.chats] == ["low", "low", "high"]


def test_thinking_that_is_cut_at_temperature_0_names_the_cure():
    with served(obedient) as fake:
        seats = "qwen3:4b@think=on@think_tokens=5,qwen3:4b@0.6@think=on@think_tokens=5"
        run = play(fake, seats, max_tokens=5)
    assert ["@default" in call.error for call in run.calls] == [True, False]


def test_the_speed_test_gives_all_the_same_room(capsys):
    with served(regardless, thinking={"values": [True]}) as fake:
        fake.models += [FakeModel("r1:8b", capabilities=THINKS), FakeModel("deepseek-r1:1b")]
        flags = ["--host", fake.url, "--warmups", "0", "--samples", "1", "--output-tokens", "32"]
        assert program(harness.main, capsys)("speed", *flags).status == 0
    rooms = [(chat["options"]["num_predict"], chat["options"]["num_ctx"]) for chat in fake.chats]
    assert rooms == [(32, 4096)] * 3
