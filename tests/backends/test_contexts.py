"""The context that a call gets on LM Studio and vLLM, against stand-ins."""

import pytest

import bench
import harness
from tests.support.fake_openai import FakeOpenAI, delta, refusal
from tests.support.programs import program

LONG = "word " * 4500


@pytest.fixture
def server(request):
    with FakeOpenAI(getattr(request, "param", "lmstudio")) as fake:
        yield fake


@pytest.fixture
def ask(server, capsys):
    run = program(bench.main, capsys, "--server", f"x={server.url}", "--json")
    return lambda chain, prompt="Hi": run("--chain", chain, prompt)


def entry(server, key):
    return next(model for model in server.pages["/api/v1/models"]["models"] if model["key"] == key)


def test_lm_studio_loads_a_thinker_with_its_room_and_unloads_it_at_exit(server, ask, at_exit):
    server.reply = lambda body: LONG
    (call,) = ask("x::org/chat@think=on").json["calls"]
    assert (call["finish"], call["timing"]["tokens"]) == ("answered", 4500)
    assert (call["memory"]["context_length"], call["timing"]["cold"]) == (8192, True)
    at_exit.pop()()
    assert server.moves == [("org/chat", 8192), ("org/chat", None)]


def test_a_model_that_the_user_loaded_is_replaced_only_when_it_is_too_small(server, ask, at_exit):
    assert ask("x::org/eyes").json["calls"][0]["memory"]["context_length"] == 8192
    assert (server.moves, at_exit) == ([], [])
    assert ask("x::org/eyes", LONG * 2).json["calls"][0]["finish"] == "answered"
    assert server.moves == [("org/eyes", None), ("org/eyes", 16384)]


def test_only_one_model_loaded_from_here_stays_in_memory(server, ask):
    entry(server, "org/eyes")["loaded_instances"] = []
    server.pages["/v1/models"]["data"] = []  # as it is when loading on first use is switched off
    assert ask("x::org/chat,x::org/eyes").status == 0
    assert server.moves == [("org/chat", 8192), ("org/chat", None), ("org/eyes", 4096)]


def test_a_seats_own_context_is_given_exactly_or_the_call_fails(server, ask):
    assert ask("x::org/eyes@num_ctx=512").json["calls"][0]["memory"]["context_length"] == 512
    server.most_context = 1024
    (call,) = ask("x::org/eyes@num_ctx=2048").json["calls"]
    assert call["finish"] == "failed" and "context of 1024, not 2048" in call["error"]
    entry(server, "org/eyes")["format"] = "mlx"
    assert "chooses the context of an MLX model" in ask("x::org/eyes@num_ctx=512").err


def test_a_refused_load_is_shown_in_lm_studios_words(server, ask):
    server.pages["/api/v1/models/load"] = refusal(200, {"message": "Insufficient resources"})
    (call,) = ask("x::org/chat").json["calls"]
    assert (call["finish"], call["error"], server.chats) == ("failed", "Insufficient resources", [])


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ("lmstudio", "the end of its context"),
        ("mlx-lm", "a limit of the server's own after 2,038 tokens"),
    ],
    indirect=["server"],
)
def test_a_smaller_context_than_was_asked_for_is_not_called_the_token_limit(server, ask, cause):
    server.most_context, server.reply = 2048, lambda body: LONG
    (call,) = ask("x::org/chat@think=on").json["calls"]
    assert (call["finish"], call["error"]) == ("cut_off", f"It reached {cause}.")


@pytest.mark.parametrize(
    ("allowed", "seat", "effort"),
    [
        (["off", "on"], "", "none"),
        (["off", "on"], "@think=on", "medium"),
        (["low", "medium", "high"], "@think=high", "high"),
        (["low", "medium", "high"], "", "low"),  # it cannot stop, so it gets its default
    ],
)
def test_lm_studio_is_told_of_thinking_by_reasoning_effort(server, ask, allowed, seat, effort):
    reasoning = {"allowed_options": allowed, "default": allowed[0]}
    entry(server, "org/chat")["capabilities"]["reasoning"] = reasoning
    ask(f"x::org/chat{seat},x::org/eyes")
    assert [body.get("reasoning_effort") for body in server.chats] == [effort, None]


@pytest.mark.parametrize(
    ("main", "task"),
    [(bench.main, ["Hi"]), (harness.main, ["--only", "mul"])],
    ids=["run", "suite"],
)
@pytest.mark.parametrize(
    ("switch", "thinking", "named"), [("on", "", True), ("on", "Hm.", False), ("off", "", False)]
)
def test_a_switch_that_the_server_ignored_is_pointed_out(
    server, capsys, main, task, switch, thinking, named
):
    server.reply = lambda body: [delta(reasoning=thinking), delta(content="4"), delta("stop")]
    run = program(main, capsys, "--server", f"x={server.url}")
    shown = " ".join(run("--chain", f"x::org/chat@think={switch}", *task).out.split())
    assert "x::org/chat" in shown
    assert ("showed no thinking: x::org/chat." in shown) == named


@pytest.mark.parametrize("server", ["vllm"], indirect=True)
@pytest.mark.parametrize(
    ("context", "prompt", "finish", "written", "limits"),
    [
        (4096, 10, "cut_off", 4086, [None]),
        (8192, 3500, "answered", 4500, [5120, None]),
        (32768, 3500, "answered", 4500, [5120]),
        (8192, 9000, "too_long", None, [5120, None]),
    ],
)
def test_vllm_gives_a_thinker_what_its_context_leaves(
    server, ask, context, prompt, finish, written, limits
):
    server.pages["/v1/models"]["data"][0]["max_model_len"] = context
    server.reply = lambda body: LONG
    (call,) = ask("x::org/chat@think=on", "word " * prompt).json["calls"]
    assert (call["finish"], call["timing"]["tokens"]) == (finish, written)
    assert [body.get("max_tokens") for body in server.chats] == limits
    assert finish != "cut_off" or call["error"] == "It reached the end of its context."
