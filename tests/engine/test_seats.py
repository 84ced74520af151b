"""A seat's own settings: typed, refused, sent, labelled, saved and reproduced."""

import csv
import json
import shlex

import pytest

import bench
import harness
from local_llm_bench.base.errors import InputError
from local_llm_bench.engine.options import SEAT_OPTIONS
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.fake_openai import LLAMA_MODEL, FakeOpenAI
from tests.support.programs import asked, play, program, serving

THINKS = ("completion", "thinking")
SUMS = "prompt,expected\nWhat is 2 + 2?,4\nWhat is 3 + 4?,7\n"


@pytest.fixture
def fake():
    models = [
        FakeModel("tiny:1b"),
        FakeModel("qwen:8b", capabilities=THINKS, context_length=40_960, family="qwen3"),
        FakeModel("always:4b", capabilities=THINKS, thinking={"values": [True], "default": True}),
        FakeModel("oss:20b", capabilities=THINKS, family="gptoss"),
    ]
    with FakeOllama(models, max_loaded=1) as server:
        yield server


@pytest.fixture
def score(fake, capsys, tmp_path):
    def run(*flags, sheet=SUMS):
        suite = tmp_path / ("suite.json" if sheet.startswith("{") else "suite.csv")
        suite.write_text(sheet)
        return program(harness.main, capsys, "--host", fake.url, "--json")(suite, *flags)

    return run


def test_each_seat_is_sent_its_own_settings_and_they_share_one_load(fake):
    chain = "qwen:8b@think=on@think_tokens=100,tiny:1b,qwen:8b@0.7@think=off@top_p=0.8@top_k=20"
    run = play(fake, chain, max_tokens=50)
    assert [seat.id for seat in run.chain] == [
        "qwen:8b (think=on, think_tokens=100)",
        "tiny:1b",
        "qwen:8b (think=off, top_p=0.8, top_k=20)",
    ]
    on, off, plain = fake.chats
    assert (on["think"], on["options"]["num_predict"]) == (True, 150)
    assert (off["think"], off["options"]["num_predict"]) == (False, 50)
    assert off["options"].items() >= {"temperature": 0.7, "top_p": 0.8, "top_k": 20}.items()
    assert "top_p" not in on["options"] and "top_p" not in plain["options"]
    assert fake.loads == ["qwen:8b", "tiny:1b"]


def test_a_seats_thinking_outranks_the_switch_for_all(fake):
    play(fake, "qwen:8b@think=off,qwen:8b,oss:20b@think=low", think=True)
    assert [chat["think"] for chat in fake.chats] == [False, True, "low"]


def test_seats_are_grouped_by_context(fake, score):
    score("--chain", "tiny:1b@num_ctx=2048,tiny:1b,tiny:1b@num_ctx=2048@top_k=1")
    assert [chat["options"]["num_ctx"] for chat in fake.chats] == [2048] * 4 + [4096] * 2
    assert len(fake.loads) == 2


def test_a_context_that_the_user_set_never_grows(fake):
    (call,) = play(fake, "tiny:1b@num_ctx=256", "word " * 400).calls
    assert (call.finish, len(fake.chats)) == ("too_long", 1)


def test_a_seats_system_prompt_follows_the_shared_one_and_reaches_no_other(fake):
    play(fake, "tiny:1b@rule=Be brief%2C please,tiny:1b", rule="In French.")
    play(fake, "tiny:1b@rule=Be brief")
    systems = [chat["messages"][0]["content"] for chat in fake.chats]
    assert systems == ["In French.\n\nBe brief, please", "In French.", "Be brief"]


def test_seats_that_differ_only_in_temperature_say_so(fake):
    run = play(fake, "tiny:1b@top_k=5,tiny:1b@1@top_k=5,tiny:1b@top_k=5,tiny:1b,tiny:1b@1")
    assert [seat.id.removeprefix("tiny:1b") for seat in run.chain] == [
        " (top_k=5, temperature=0)",
        " (top_k=5, temperature=1)",
        " (top_k=5, temperature=0) #2",
        "",
        " #2",
    ]


@pytest.mark.parametrize(
    ("chain", "words"),
    [
        ("tiny:1b@topp=0.8", "Did you mean top_p?"),
        ("tiny:1b@mirostat=1", "It has rule, think,"),
        ("tiny:1b@format=jsn", "Did you mean json?"),
        ("tiny:1b@top_p=80", "from 0 to 1"),
        ("tiny:1b@top_p=nan", "from 0 to 1"),
        ("tiny:1b@top_k=2.5", "a whole number"),
        ("tiny:1b@top_k=", "needs a value"),
        ("tiny:1b@top_k=1@top_k=2", "twice"),
        ("tiny:1b@think", "needs a value"),
        ("tiny:1b@top_k=1,top_p=1", "Join a seat's settings with @"),
        ("tiny:1b@think=on", "it cannot think"),
        ("tiny:1b@think_tokens=9", "it cannot think"),
        ("tiny:1b@num_ctx=9000", "at most 8192"),
        ("tiny:1b@format=schema", "only the harness"),
        ("qwen:8b@think=true", "Did you mean on?"),
        ("qwen:8b@think=low", "it takes on, off"),
        ("qwen:8b@think=off@think_tokens=9", "would do nothing"),
        ("qwen:8b@repeat_penalty=1.2", "ignores penalties for qwen3"),
        ("always:4b@think=off", "it always thinks"),
        ("oss:20b@think=hihg", "Did you mean high?"),
    ],
)
def test_what_would_not_be_applied_is_refused_before_any_call(fake, chain, words):
    with pytest.raises(InputError) as refused:
        play(fake, chain)
    assert words in str(refused.value) and not fake.requests


def test_a_newer_ollama_takes_penalties_for_every_family(fake):
    fake.version = "0.30.0"
    play(fake, "qwen:8b@repeat_penalty=1.2")
    assert fake.chats[0]["options"]["repeat_penalty"] == 1.2


VALUES = {"choice": {"think": "on", "format": "json"}, "number": 777, "decimal": 0.625}


@pytest.mark.parametrize("kind", ["ollama", "llama-server", "vllm", "lmstudio", "mlx-lm"])
@pytest.mark.parametrize("option", SEAT_OPTIONS, ids=lambda option: option.name)
def test_every_option_changes_the_request_or_is_refused(fake, capsys, option, kind):
    value = VALUES.get(option.kind, "Be brief")
    value = value[option.name] if isinstance(value, dict) else value
    fake.version = "0.30.0"
    with FakeOpenAI("vllm" if kind == "ollama" else kind) as other:
        server = fake if kind == "ollama" else other
        flags = ["--host", fake.url, "--server", f"x={other.url}", "--json", "--seed", "1"]
        ask = program(bench.main, capsys, *flags, *["--think"] * (option.name == "think_tokens"))
        models = bench.Catalog(bench.connect(fake.url, [f"x={other.url}"])).suited()
        model = "qwen:8b" if server is fake else next(m.name for m in models if m.server)
        plain = ask("Hi", "--chain", model).json["calls"][0]
        ran = ask("Hi", "--chain", f"{model}@{option.name}={value}")
    if ran.status:
        assert kind != "ollama" and f"cannot take {option.name}=" in ran.err
    else:
        (call,) = ran.json["calls"]
        sent = [(c["messages"], c["options"] | {"seed": 0}) for c in (plain, call)]
        if (kind, option.name) == ("lmstudio", "num_ctx"):  # it is sent as the model is loaded
            sent = [context for _, context in other.moves if context]
        assert sent[0] != sent[1]


def test_llama_server_is_sent_a_response_format(capsys, tmp_path):
    (tmp_path / "sums.csv").write_text(SUMS)
    with FakeOpenAI("llama-server") as server:
        chain = f"x::{LLAMA_MODEL}@format=json,x::{LLAMA_MODEL}@format=schema"
        flags = ["--server", f"x={server.url}", "--chain", chain, "--json"]
        result = program(harness.main, capsys)(tmp_path / "sums.csv", *flags).json
    runs = result["runs"]
    formats = [runs[f"0-0-seat{n}"]["calls"][0]["options"]["response_format"] for n in (0, 1)]
    assert formats[0]["json_schema"]["schema"] == {"type": "object"}
    assert formats[1]["json_schema"]["schema"]["properties"] == {"answer": {"type": "number"}}


@pytest.mark.parametrize(
    ("expect", "answer", "properties"),
    [
        ({"number": 4}, '{"answer": 4}', ["answer"]),
        ({"choice": "B"}, '{"answer": "B"}', ["answer"]),
        ({"equals": "Lima"}, '{\n  "answer": "Lima"\n}', ["answer"]),
        ({"fields": {"total:money": 9.5, "tip": None}}, '{"total": 9.5, "tip": null}', None),
        ({"json": {"schema": {"properties": {"a": {}}}, "value": {"a": 1}}}, '{"a": 1}', ["a"]),
    ],
)
def test_the_schema_follows_from_the_case(fake, score, expect, answer, properties):
    fake.reply = lambda body: answer
    suite = json.dumps({"cases": [{"id": "a", "prompt": "Which?\nA) x\nB) y", "expect": expect}]})
    result = score("--chain", "tiny:1b@format=schema", sheet=suite).json
    schema = fake.chats[0]["format"]
    assert list(schema["properties"]) == (properties or ["total", "tip"])
    assert not {"Lima", "9.5", '"B"'} & set(json.dumps(schema).split())
    assert result["scores"][0]["outcome"] == "pass"


def test_a_case_with_no_schema_is_named(fake, score):
    suite = json.dumps({"cases": [{"id": "a", "prompt": "Hi", "expect": {"max_words": 5}}]})
    ran = score("--chain", "tiny:1b@format=schema", sheet=suite)
    assert ran.status == 2 and "no schema follows from the case a" in ran.err


def test_a_ballot_is_not_forced_into_the_seats_format(fake):
    play(fake, "tiny:1b@format=json,tiny:1b@format=json", mode="debate")
    forced = {"format" in chat for chat in fake.chats if "VOTE:" in asked(chat)}
    assert forced == {False} and fake.chats[0]["format"] == "json"


def test_one_table_holds_thinking_on_and_off_and_its_command_asks_the_same(fake, score, capsys):
    fake.reply = lambda body: Reply("4", thinking="hm") if body["think"] else "5"
    chain = "qwen:8b@think=on,qwen:8b@0.7@think=off@rule=Say 100%25%2C or mail a%40b"
    first = score("--chain", chain, "--repeats", "2", "--only", "1").json
    rows = [(row["setup"], row["rate"]) for row in first["summary"]]
    assert rows == [
        ("qwen:8b (think=on)", 1),
        ("qwen:8b (rule=Say 100%, or mail a@b, think=off)", 0),
    ]
    again = program(harness.main, capsys)(*shlex.split(first["command"])[2:], "--json").json
    keys = [[run["calls"][0]["key"] for run in each["runs"].values()] for each in (first, again)]
    assert keys[0] == keys[1] and len(set(keys[0])) == 4


def test_the_leaderboard_and_the_arena_agree_on_what_is_the_same_setup(fake, score, capsys):
    fake.reply = lambda body: f"4, by seed {body['options']['seed']}"
    score("--chain", "qwen:8b,tiny:1b", "--think")
    score("--chain", "qwen:8b@think=on,qwen:8b@think=off,tiny:1b@think=off,tiny:1b@top_k=3")
    score("--chain", "qwen:8b,tiny:1b")
    board = program(harness.main, capsys)("--leaderboard", "--json").json["boards"][0]
    rows = {(row["name"], *row["variant"]) for row in board["rows"]}
    assert rows == {("qwen:8b",), ("qwen:8b", "thinking"), ("tiny:1b",), ("tiny:1b", "top_k=3")}
    with serving(fake.url) as client:
        while pair := client.get("/api/arena/pair").json.get("pair"):
            client.post("/api/arena/votes", {"pair": pair, "choice": "tie"})
        rated = client.get("/api/arena?format=csv").body.decode("utf-8-sig").splitlines()
    names = {row["name"] for row in csv.DictReader(rated)}
    assert names == {"qwen:8b", "qwen:8b (thinking)", "tiny:1b", "tiny:1b (top_k=3)"}


def test_the_page_sends_settings_flat_or_as_saved_and_compare_names_each_change(fake, capsys):
    def start(seat):
        return client.post("/api/harness", {"limit": 1, "chain": [{"model": "qwen:8b", **seat}]})

    with serving(fake.url) as client:
        assert "Did you mean top_p?" in start({"topP": 1}).json["error"]
        first = start({"think": True, "persona": "A poet"}).json["id"]
        (saved,) = client.finished(f"/api/harness/{first}")["chain"]
        second = start(saved | {"persona": "A clerk", "top_p": 0.5}).json["id"]
        (seat,) = client.finished(f"/api/harness/{second}")["chain"]
    assert seat["options"] == {"think": "on", "top_p": 0.5}
    told = " ".join(program(harness.main, capsys)("--compare", first, second).out.split())
    assert "persona: 'A poet' in A, 'A clerk' in B" in told and "top_p: none in A, 0.5" in told
    assert "thinking:" not in told
