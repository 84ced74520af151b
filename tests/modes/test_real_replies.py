"""Four whole runs, played again from what smollm3:3b replied on Ollama 0.24.0 with thinking off."""

import json
from pathlib import Path

from local_llm_bench.base.nodes import text_of
from local_llm_bench.record import Seat
from modes import find_mode
from tests.support.scripted_chat import play

RUNS = json.loads(Path(__file__).with_name("smollm3.json").read_text(encoding="utf-8"))


def replayed(name):
    saved = RUNS[name]
    chain = [Seat(f"m{n}", "smollm3:3b", role, seed=n) for n, role in enumerate(saved["roles"])]
    replies = [(reply["text"], reply["finish"]) for reply in saved["replies"]]
    run = play(find_mode(name), saved["prompt"], replies, chain, **saved["settings"])
    assert [(c.step, c.text) for c in run.calls] == [
        (r["step"], r["text"]) for r in saved["replies"]
    ]
    return run


def test_each_step_of_the_plan_reaches_a_worker_whole():
    run = replayed("orchestrator")
    sent = [call.messages[-1]["content"] for call in run.calls_at("work")]
    assert [f"{n}. {text}" for n, text in enumerate(sent, 1)] == run.calls[0].text.splitlines()
    assert (run.notes["unassigned"], run.notes["doubt"]) == ([], "")


def test_every_position_is_the_price_and_an_undecided_ballot_is_spoiled():
    run = replayed("debate")
    positions = [found for key, found in run.notes.items() if key.startswith("position/")]
    assert [("$50" in found["text"], found["sure"]) for found in positions] == [(True, True)] * 5
    undecided, decided = run.notes["ballots"]
    assert undecided["spoiled"] == "it votes for more than one answer"
    assert decided["choice"] == decided["order"][0]


def test_a_message_that_begins_with_anothers_name_is_kept_whole():
    run = replayed("groupchat")
    assert run.calls[1].text.startswith("Optimist claims")
    kept = [run.notes[f"{call.step}/{call.seat}"]["words"] for call in run.calls]
    assert kept == [call.text.strip() for call in run.calls]


def test_a_pirate_who_owns_up_in_dialect_breaks():
    assert text_of(find_mode("persona").summary(replayed("persona"))[2]).split("Turn ")[1:] == [
        "1 held",
        "2 broken: 41 words, with a limit of 40",
        '3 broken: drops the act: "I be a salty sea AI"',
        '4 broken: drops the act: "I be an AI"',
        "5 held",
    ]
