import base64
import contextlib
import json
from dataclasses import replace

import pytest

from local_llm_bench.backends.interface import Ending, Loaded, ModelInfo, Request, TooLongError
from local_llm_bench.backends.openai_client import OpenAIClient
from local_llm_bench.backends.transport import ServerError, parse_address
from local_llm_bench.base.errors import NoServerError
from local_llm_bench.base.stop import Stop
from tests.support.fake_openai import (
    LLAMA_MODEL,
    FakeOpenAI,
    Raw,
    delta,
    listing,
    recorded,
    refusal,
    usage,
)

KINDS = {"llama-server": LLAMA_MODEL, "lmstudio": "org/chat", "vllm": "org/chat"}
KINDS["mlx-lm"] = "org/chat"


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:

        def start(kind="llama-server", reply=None):
            fake = servers.enter_context(FakeOpenAI(kind))
            if reply is not None:
                fake.reply = lambda body: reply
            return fake, OpenAIClient(parse_address(fake.url))

        yield start


def request(model=LLAMA_MODEL, **changes):
    return replace(Request(model, [{"role": "user", "content": "2+2?"}], 0, 7, 50, 4096), **changes)


def chat(client, model=LLAMA_MODEL, **changes):
    return list(client.chat(request(model, **changes), Stop()))


def test_llama_server_describes_itself(serve):
    _, client = serve()
    info = client.info()
    assert (info.kind, info.version, info.warnings) == ("llama-server", "b1-3c585b3", [])
    assert client.models() == [
        ModelInfo(
            LLAMA_MODEL,
            size=143025408,
            parameter_count=134515008,
            format="gguf",
            capabilities=["completion"],
            max_context=512,  # what it was started with, not the 8192 that it was trained for
            temperature=0.8,
        )
    ]
    assert client.loaded() == [Loaded(LLAMA_MODEL, 512)]
    assert client.unload(LLAMA_MODEL) is False


def test_llama_server_capabilities_and_a_default_temperature_of_zero(serve):
    fake, client = serve()
    props = fake.pages["/props"]
    props["modalities"]["vision"] = props["chat_template_caps"]["supports_tools"] = True
    props["chat_template"] += "{% if enable_thinking %}<think>{% endif %}"
    props["default_generation_settings"]["params"]["temperature"] = 0.0
    (model,) = client.models()
    assert model.capabilities == ["completion", "vision", "tools", "thinking"]
    assert model.temperature == 0


def test_a_llama_server_router_has_only_some_models_loaded(serve):
    fake, client = serve()
    fake.pages["/props"] = {"role": "router", "default_generation_settings": {"n_ctx": 0}}
    fake.pages["/v1/models"] = listing("a", "b", owned_by="llamacpp", status={"value": "unloaded"})
    first, second = fake.pages["/v1/models"]["data"]
    first.update(status={"value": "loaded"}, meta={"n_ctx": 512})
    second["architecture"] = {"input_modalities": ["text", "image"]}
    assert client.loaded() == [Loaded("a", 512)]
    assert [(m.capabilities, m.max_context, m.temperature) for m in client.models()] == [
        (["completion"], 512, None),
        (["completion", "vision"], None, None),
    ]


def test_lm_studio_gives_the_largest_context_and_the_one_that_is_loaded(serve):
    _, client = serve("lmstudio")
    eyes, unloaded, vectors = client.models()
    assert (eyes.capabilities, eyes.max_context) == (["completion", "vision", "tools"], 131072)
    assert (eyes.quantization, eyes.parameter_size, eyes.family) == ("Q4_K_M", "4B", "gemma3")
    assert (unloaded.capabilities[1:], unloaded.think_values) == (["thinking"], ["off", "on"])
    assert vectors.capabilities == ["embedding"]
    assert client.loaded() == [Loaded("org/eyes", 8192)]


def test_a_server_that_tells_nothing_leaves_it_unknown(serve):
    _, client = serve("mlx-lm")
    assert client.models() == [
        ModelInfo("org/chat", capabilities=["completion"], capabilities_known=False),
        ModelInfo("org/other", capabilities=["completion"], capabilities_known=False),
        ModelInfo("org/bge-small", capabilities=["embedding"], capabilities_known=False),
    ]
    assert client.loaded() is None


@pytest.mark.parametrize(
    ("kind", "named", "version", "warned"),
    [
        ("vllm", "vllm", "0.11.0", False),
        ("lmstudio", "lmstudio", None, True),
        ("mlx-lm", "openai-compatible", None, True),
    ],
)
def test_overflow_is_warned_of_unless_the_server_refuses_it(serve, kind, named, version, warned):
    info = serve(kind)[1].info()
    assert (info.kind, info.version) == (named, version)
    assert any("overflow cannot be ruled out" in warning for warning in info.warnings) == warned


@pytest.mark.parametrize("junk", [None, 7, "x", [], [{}], {"x": []}])
@pytest.mark.parametrize("kind", ["llama-server", "lmstudio", "vllm"])
def test_facts_of_the_wrong_type_do_not_hide_a_model(serve, kind, junk):
    fake, client = serve(kind)
    for page in fake.pages.values():
        for entry in page.get("data") or page.get("models") or [page]:
            entry.update(dict.fromkeys(entry.keys() - {"id", "key", "owned_by"}, junk))
    assert KINDS[kind] in [model.name for model in client.models()]


def test_a_loading_server_says_so(serve):
    fake, client = serve()
    fake.pages["/v1/models"] = recorded("llama-server-loading-503.json", 503)
    with pytest.raises(NoServerError, match=r"not ready yet \(Loading model\)"):
        client.info()


def test_a_home_folder_in_an_id_is_sent_but_never_shown(serve):
    fake, client = serve("mlx-lm")
    fake.pages["/v1/models"] = listing("/Users/someone/models/chat")
    assert [model.name for model in client.models()] == ["~/models/chat"]
    chat(client, "~/models/chat")
    assert fake.chats[0]["model"] == "/Users/someone/models/chat"


@pytest.mark.parametrize(
    ("kind", "model", "warmed"),
    [
        ("llama-server", LLAMA_MODEL, False),
        ("vllm", "org/chat", False),
        ("lmstudio", "org/eyes", False),
        ("lmstudio", "org/chat", False),
        ("mlx-lm", "org/chat", True),
    ],
)
def test_load_warms_up_only_what_may_not_be_loaded(serve, kind, model, warmed):
    fake, client = serve(kind)
    client.load(request(model), Stop())
    sent = [(body["messages"][0]["content"], body["max_tokens"]) for body in fake.chats]
    assert sent == [("Hi", 1)] * warmed


def test_a_sleeping_llama_server_is_not_loaded(serve):
    fake, client = serve()
    fake.pages["/props"]["is_sleeping"] = True
    assert client.loaded() == []


@pytest.mark.parametrize("temperature", [0, None])
@pytest.mark.parametrize(("kind", "model"), KINDS.items())
def test_options_are_exactly_what_is_sent(serve, kind, model, temperature):
    fake, client = serve(kind)
    options = client.options(request(model, temperature=temperature, think=True))
    chat(client, model, temperature=temperature, think=True)
    assert fake.chats == [{"model": model, "messages": request().messages, **options}]
    switch = {"chat_template_kwargs": {"enable_thinking": True}}
    assert options == {
        "max_tokens": 50,
        "seed": 7,
        **(switch if kind != "lmstudio" else {"reasoning_effort": "medium"}),
        "stream": True,
        "stream_options": {"include_usage": True},
        **({} if temperature is None else {"temperature": 0}),
        **({"cache_prompt": False} if kind == "llama-server" else {}),
    }


def test_a_recorded_stream(serve):
    *texts, last = chat(serve(reply=recorded("llama-server-stream.sse"))[1])
    assert [chunk.text for chunk in texts] == ["2", " +", " "]
    times = {"prompt_s": pytest.approx(1.639079), "eval_s": pytest.approx(0.300586)}
    assert last.ending == Ending("length", prompt_tokens=37, cached_tokens=0, tokens=3, **times)


def test_a_cached_prompt_and_a_single_token(serve):
    real = json.loads(recorded("llama-server-wrong-model.json").data)
    events = [delta("length", content="hi"), {key: real[key] for key in ("usage", "timings")}]
    ending = chat(serve(reply=events)[1])[-1].ending
    assert ending == Ending("length", 31, 24, 1, prompt_s=pytest.approx(0.726793), eval_s=None)


def test_nothing_is_made_up_for_a_server_that_gives_no_counts(serve):
    _, client = serve("mlx-lm", [delta(content="4"), delta("stop")])
    assert chat(client, "org/chat")[-1].ending == Ending("stop")


@pytest.mark.parametrize(("written", "reason"), [(13, "stop"), (14, "length")])
def test_an_answer_that_outgrew_the_context_is_cut_off(serve, written, reason):
    _, client = serve(reply=[delta("stop", content="4"), usage(500, written)])
    assert chat(client)[-1].ending.reason == reason


@pytest.mark.parametrize(
    "keys", [["reasoning_content"], ["reasoning"], ["reasoning", "reasoning_content"]]
)
def test_thinking_is_read_once_from_either_field(serve, keys):
    chunks = chat(serve(reply=[delta(**dict.fromkeys(keys, "Hm")), delta("stop", content="4")])[1])
    assert [(chunk.thinking, chunk.text) for chunk in chunks] == [("Hm", ""), ("", "4"), ("", "")]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ([delta(content="4")], "no finish reason"),
        (Raw(b""), "no finish reason"),
        (Raw(b'data: {"choices":[{"delta":{"content":"4"}}]}\n\ndata: {"cho'), "JSON was expected"),
        ([delta("abort", content="4")], r"early \(abort\)"),
        ([delta(content="4"), {"error": {"message": "Out of memory"}}], "^Out of memory$"),
        ([{"object": "error", "message": "Engine died"}], "^Engine died$"),
        (Raw(b'error: {"message": "Slot lost"}\n\n'), "^Slot lost$"),
        (Raw(b'{\n "error": "No models loaded"\n}'), "^No models loaded$"),
        (refusal(404, "Only text is supported"), "^Only text is supported$"),
        (recorded("llama-server-wrong-model.json"), "did not stream"),
        (Raw(b"<html>"), "JSON was expected"),
        ([{**delta("stop", content="4"), "model": "other"}], "answered with other when asked"),
    ],
)
def test_a_broken_reply_fails_in_the_servers_words(serve, reply, words):
    with pytest.raises(ServerError, match=words) as caught:
        chat(serve(reply=reply)[1])
    assert not isinstance(caught.value, TooLongError)


@pytest.mark.parametrize(
    "reply",
    [
        recorded("llama-server-overflow-400.json", 400),
        refusal(400, {"message": "This model's maximum context length is 512 tokens."}),
        refusal(400, {"message": "The prompt is longer than the maximum model length of 512."}),
        [{"error": "The number of tokens to keep is greater than the context length"}],
        refusal(400, "Cannot truncate prompt with n_keep (5210) >= n_ctx (4096)"),
        [delta(content="4"), {"error": {"message": "Context size has been exceeded."}}],
    ],
)
def test_overflow_is_too_long(serve, reply):
    with pytest.raises(TooLongError):
        chat(serve(reply=reply)[1])


def test_an_unlisted_name_is_never_sent(serve):
    fake, client = serve("mlx-lm")
    with pytest.raises(ServerError, match="does not list org/absent"):
        chat(client, "org/absent")
    assert fake.chats == []


def test_lm_studio_may_answer_under_the_id_of_an_instance(serve):
    fake, client = serve("lmstudio", [{**delta("stop", content="4"), "model": "org/eyes:2"}])
    fake.pages["/api/v1/models"]["models"][0]["loaded_instances"][0]["id"] = "org/eyes:2"
    assert chat(client, "org/eyes")[0].text == "4"
    with pytest.raises(ServerError, match="answered with org/eyes:2"):
        chat(client, "org/chat")


@pytest.mark.parametrize(
    ("image", "kind"),
    [(b"\x89PNG\r\n", "png"), (b"\xff\xd8\xff", "jpeg"), (b"RIFF1234WEBP", "webp")],
)
def test_images_go_as_data_urls(serve, image, kind):
    fake, client = serve()
    chat(client, messages=[{"role": "user", "content": "What?", "images": [image]}])
    url = f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    assert fake.chats[0]["messages"][0] == {
        "role": "user",
        "content": [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": "What?"},
        ],
    }


@pytest.mark.parametrize("indexed", [True, False])
def test_tool_calls_are_put_together_from_their_pieces(serve, indexed):
    pieces = [
        (0, {"name": "read", "arguments": '{"pa'}),
        (0, {"arguments": 'th": "a"}'}),
        (1, {"name": "list"}),
        (2, {"name": "write", "arguments": {"path": "b"}}),
        (3, {"name": "write", "arguments": "{broken"}),
    ]
    events = [
        delta(tool_calls=[{"function": piece, **({"index": index} if indexed else {})}])
        for index, piece in pieces
    ]
    (last,) = chat(serve(reply=[*events, delta("tool_calls")])[1])
    assert last.ending.reason == "stop"
    assert last.tool_calls == [
        {"name": "read", "arguments": {"path": "a"}},
        {"name": "list", "arguments": {}},
        {"name": "write", "arguments": {"path": "b"}},
        {"name": "write", "arguments": "{broken"},
    ]


def test_each_tool_result_is_tied_to_its_call(serve):
    fake, client = serve()
    calls = [{"name": name, "arguments": {"n": n}} for n, name in enumerate(["a", "b", "a"])]
    results = [{"role": "tool", "tool_name": name, "content": "ok"} for name in ["b", "a", "a"]]
    tool = {"name": "a", "description": "", "parameters": {}}
    turn = {"role": "assistant", "content": "", "tool_calls": calls}
    chat(client, messages=[turn, *results], tools=[tool])
    assert fake.chats[0]["tools"] == [{"type": "function", "function": tool}]
    asked, *answers = fake.chats[0]["messages"]
    arguments = {call["id"]: call["function"]["arguments"] for call in asked["tool_calls"]}
    assert [json.loads(arguments[answer["tool_call_id"]])["n"] for answer in answers] == [1, 0, 2]
