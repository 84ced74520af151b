"""The shipped trials, played through a scripted server."""

import json

import pytest

import harness
from local_llm_bench.base.nodes import text_of
from local_llm_bench.base.paths import SUITES
from local_llm_bench.harness.result import Result
from local_llm_bench.mode import derive_seed
from local_llm_bench.records.store import Store
from local_llm_bench.scorecard.check_tables import check_tables
from local_llm_bench.suites import load_suite
from local_llm_bench.view.run import run_view
from local_llm_bench.workspace.text_protocol import spell
from local_llm_bench.workspace.work import as_text
from modes import workspace
from tests.support.fake_ollama import FakeModel, Recorded, Reply
from tests.support.programs import program, runs_folder

ABLE = {"plain:1": (), "tools:1": ("tools",), "eyes:1": ("vision",), "both:1": ("tools", "vision")}
CASES = {case.id: case for case in load_suite("practical").cases}
BROKEN = {
    case: variants
    for suite in ("paperwork", "workflows")
    for case, variants in json.loads((SUITES / suite / "broken.json").read_text()).items()
}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def solution(case, variant):
    """The replies that look around and then leave the reference's files, with a variant's slips."""
    reference = json.loads(case.reference)
    copies = {path: sources[0] for path, sources in reference.get("copies", {}).items()}
    writes, omitted = reference["written"] | variant.get("write", {}), variant.get("omit", [])
    making = [
        *(
            call("copy", source=source, destination=path)
            for path, source in (copies | variant.get("copy", {})).items()
            if path not in omitted
        ),
        *(call("write", path=p, content=as_text(c)) for p, c in writes.items() if p not in omitted),
    ]
    reading = [call("read", path=path) for path in case.files]
    return [reading, making + [call("finish")] * ("finish" not in omitted)]


def scripted(replies):
    def reply(body):
        if body["messages"][0]["role"] != "system":  # no tools: the reply is the file
            return f"Here it is:\n```json\n{replies[1][0]['arguments']['content']}```"
        step = sum(message["role"] == "assistant" for message in body["messages"])
        if step >= len(replies):
            return "All done."
        if body.get("tools"):
            return Reply(tool_calls=replies[step])
        return "Sure, here goes.\n```\n" + "\n".join(map(spell, replies[step])) + "\n```"

    return reply


def playing(variants):
    """One server for all the cases. The prompts are alike, so a case is known by its seed."""
    scripts = {
        derive_seed(derive_seed(0, name, 0, ""), model): scripted(solution(case, variants(name)))
        for name, case in CASES.items()
        for model in ABLE
    }
    return lambda body: scripts[body["options"]["seed"]](body)


@pytest.fixture
def score(fake, capsys):
    fake.models = [
        FakeModel(name, capabilities=("completion", *able), context_length=32768)
        for name, able in ABLE.items()
    ]
    return program(harness.main, capsys, "--host", fake.url, "--json")


def opened(ran):
    return Store(Result, runs_folder() / "harness").open(ran.json["id"])


def rows_of(ran):
    """Both tables' rows, as text."""
    tables = [node[2][2] for _, node in check_tables(opened(ran))]
    return [[text_of(cell) for cell in row[2:]] for table in tables for row in table[3][2:]]


@pytest.mark.parametrize("flags", [(), ("--reply-file", "")], ids=["as shipped", "all by tools"])
def test_every_reference_resolves_for_every_kind_of_model(fake, score, flags):
    fake.reply = playing(lambda name: {})
    ran = score("practical", "--chain", ",".join(ABLE), *flags)
    assert [(s["case"], s["reason"]) for s in ran.json["scores"] if s["outcome"] != "pass"] == []
    assert {line["setup"]: line["passed"] for line in ran.json["summary"]} == {
        "plain:1 (text version)": 9,
        "tools:1 (text version)": 9,
        "eyes:1": 9,
        "both:1": 9,
    }
    assert all(("text" in c["a"]) == ("text" in c["b"]) for c in ran.json["comparisons"])
    assert len(fake.loads) == len(ABLE), "the context was sized once"
    for model, able in ABLE.items():
        sent = json.dumps([body for body in fake.chats if body["model"] == model])
        assert ('"images"' in sent) == ("vision" in able) == ("Document id: D1" not in sent)
        assert ('"tools": [' in sent) == ("tools" in able) == ("COPY <path>" not in sent)
        assert ("Stamp: 7142" in sent) and ("PE-4-685" not in sent), "it reads files, not keys"


@pytest.mark.parametrize("number", range(4))
def test_every_broken_variant_fails_for_its_stated_reason(fake, score, number):
    assert {name: len(variants) for name, variants in BROKEN.items()} == dict.fromkeys(CASES, 4)
    fake.reply = playing(lambda name: BROKEN[name][number])
    scores = score("practical", "--chain", ",".join(ABLE)).json["scores"]
    assert len(scores) == 36
    for found in scores:
        variant = BROKEN[found["case"]][number]
        assert (found["outcome"], found["extracted"]) == ("fail", ", ".join(variant["fails"]))
        assert found["checks"][0]["metrics"]["core"] == variant["core"]
        assert found["reason"].startswith("core but not resolved") == variant["core"]


def test_the_practical_score_by_part_and_whole_survives_rescoring(fake, score):
    slips = {"first-audit": 0, "seen-before": 3, "handover": 2}
    fake.reply = playing(lambda name: BROKEN[name][slips[name]] if name in slips else {})
    ran = score("practical", "--chain", "both:1")
    rows = rows_of(ran)
    assert rows[:3] == [
        ["paperwork", "both:1", "70%", "60%", "80%", "5"],
        ["workflows", "both:1", "88%", "75%", "100%", "4"],
        ["All", "both:1", "78%", "67%", "89%", "9"],
    ]
    assert rows[3][3:] == ["89%", "wrong statuses ×1, wrong proof_code ×1, source file changed ×1"]
    asked = len(fake.chats)
    again = score("--rescore", ran.json["id"])
    assert (again.json["scores"], len(fake.chats)) == (ran.json["scores"], asked)


def test_other_suites_get_no_tables(score):
    assert check_tables(opened(score("basics", "--limit", 1, "--chain", "plain:1"))) == []


def test_a_broken_call_is_unscored_and_resuming_replays_the_steps_before_it(fake, score):
    good = playing(lambda name: {})
    fake.reply = lambda body: Reply(status=500) if len(body["messages"]) > 2 else good(body)
    ran = score("workflows", "--only", "handover", "--chain", "tools:1")
    assert (ran.status, ran.json["scores"][0]["outcome"]) == (1, "unscored")
    assert rows_of(ran)[0] == ["workflows", "tools:1", "–", "–", "–", "0 of 1"]
    fake.reply, asked = good, len(fake.chats)
    assert score("--resume", ran.json["id"]).json["scores"][0]["outcome"] == "pass"
    assert len(fake.chats) == asked + 1


@pytest.mark.parametrize("model", ["plain:1", "tools:1"])
@pytest.mark.parametrize(
    ("reply", "calls", "outcome", "why"),
    [
        (
            lambda n: "I would love to help! " * 99,
            3,
            "fail",
            "3 replies in a row could not be read",
        ),
        (lambda n: "READ nothing.txt", 3, "fail", "did the same thing 3 times"),
        (lambda n: ["LIST", "READ tasks.csv"][n % 2], 5, "fail", "did the same thing 3 times"),
        (lambda n: f"WRITE a.txt\n{n}\nEND" if n % 3 == 0 else "Hm.", 7, "fail", "all 7 steps"),
        (lambda n: Reply("WRITE a.txt\nha", ending="length"), 3, "cut", "It reached a limit"),
    ],
)
def test_a_model_that_gets_nowhere_is_stopped(fake, score, model, reply, calls, outcome, why):
    fake.reply = lambda body: reply(len(fake.chats))
    ran = score("workflows", "--only", "handover", "--chain", model, "--steps", 7)
    (found,) = ran.json["scores"]
    assert (ran.status, found["calls"], found["outcome"]) == (0, calls, outcome)
    assert why in found["reason"] and found["extracted"].startswith("not finished, missing file")
    assert all(len(m["content"]) < 500 for m in fake.chats[-1]["messages"][1:])
    (run,) = opened(ran).runs.values()
    assert "Stopped: " in text_of(run_view(workspace.MODE, run))


def test_a_real_models_calls_go_back_as_tool_calls_even_one_that_came_as_text(fake, score):
    files = ["ollama-chat-tool-call.ndjson", "ollama-chat-tool-call-as-text.ndjson"]
    fake.reply = lambda body: Recorded(files[len(fake.chats) > 1])
    score("workflows", "--only", "handover", "--chain", "tools:1", "--steps", 3)
    read, instructions, write, refused = fake.chats[-1]["messages"][2:]
    assert read["tool_calls"] == [{"function": call("read", path="INSTRUCTIONS.md")}]
    assert (instructions["role"], instructions["content"][:10]) == ("tool", "# Handover")
    (spelled,) = write["tool_calls"]
    assert (write["content"], spelled["function"]["arguments"]["path"]) == ("", "/handover.txt")
    assert refused["role"] == "tool" and "no / at the start" in refused["content"]


def test_a_call_is_the_same_whatever_the_order_of_its_arguments(fake, score):
    orders = [call("write", path="/a", content="x"), call("write", content="x", path="/a")]
    fake.reply = lambda body: Reply(tool_calls=[orders[len(fake.chats) % 2]])
    (found,) = score("workflows", "--only", "handover", "--chain", "tools:1").json["scores"]
    assert found["calls"] == 3 and "did the same thing 3 times" in found["reason"]


def test_a_cut_audit_is_not_resolved_though_its_facts_count(fake, score):
    good = playing(lambda name: {})
    fake.reply = lambda body: Reply(good(body) + " Let me explain", ending="length")
    ran = score("paperwork", "--only", "first-audit", "--chain", "eyes:1")
    assert ran.json["scores"][0]["outcome"] == "cut"
    assert rows_of(ran)[0][2:5] == ["50%", "0%", "100%"]


def test_an_image_without_a_text_version_leaves_a_blind_model_unscored(fake, score, tmp_path):
    (tmp_path / "a.png").write_bytes((SUITES / CASES["month-end"].images[0]).read_bytes())
    case = {"prompt": "Look.", "images": ["a.png"], "expect": CASES["handover"].expect}
    (tmp_path / "s.json").write_text(json.dumps({"mode": "workspace", "cases": [case]}))
    scores = score(tmp_path / "s.json", "--chain", "plain:1,eyes:1").json["scores"]
    assert [found["outcome"] for found in scores] == ["unscored", "fail"]


def test_a_reply_file_outside_the_folder_is_refused(fake, score):
    ran = score("paperwork", "--chain", "plain:1", "--reply-file", "../x")
    assert (ran.status, fake.chats) == (2, []) and "outside the folder" in ran.err


def test_a_malformed_tool_call_counts_against_the_model(fake, capsys):
    fake.models = [FakeModel("tools:1", capabilities=("completion", "tools"))]
    fake.reply = lambda body: Reply(status=500, error="error parsing tool call: raw='{\"path\": }'")
    flags = ["workflows", "--limit", "1", "--host", fake.url, "--json"]
    (score,) = program(harness.main, capsys)(*flags).json["scores"]
    assert (score["outcome"], score["calls"]) == ("fail", workspace.PATIENCE)
    assert "malformed" in fake.chats[1]["messages"][-1]["content"]
    fake.reply = lambda body: Reply(status=500, error="the runner has stopped")
    assert program(harness.main, capsys)(*flags).json["scores"][0]["outcome"] == "unscored"


def test_a_tool_turn_carries_its_thinking_back(fake, capsys):
    fake.models = [FakeModel("tools:1", capabilities=("completion", "tools", "thinking"))]
    fake.reply = lambda body: Reply(thinking="Look first.", tool_calls=[call("list", path=".")])
    program(harness.main, capsys)("workflows", "--limit", "1", "--host", fake.url, "--think")
    (turn,) = (message for message in fake.chats[1]["messages"] if message["role"] == "assistant")
    assert turn["thinking"] == "Look first."
