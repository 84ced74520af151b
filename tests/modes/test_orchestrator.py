import re

import pytest
from hypothesis import given

from local_llm_bench.base.nodes import text_of
from modes.orchestrator import MODE, read_subtasks
from tests.support.fake_ollama import Reply
from tests.support.fuzzing import assert_linear, soup
from tests.support.programs import asked, play


@pytest.mark.parametrize(
    ("plan", "subtasks"),
    [
        ("1. Add\n2. Subtract", ["Add", "Subtract"]),
        ("Sure! Here are 2:\n\n1) Add\n\n2) Subtract\n\nGood luck!", ["Add", "Subtract"]),
        ("**1.** Add\n**2. Subtract**", ["Add", "Subtract"]),
        ("- Add\n* Subtract\n• Add", ["Add", "Subtract"]),
        ("1. Add\n1. Subtract", ["Add", "Subtract"]),
        ("1. **Sum**: add 2 and 3\n   - mind the carry", ["Sum: add 2 and 3\n- mind the carry"]),
        ("1. Outer\n   1. Inner\n2. Next", ["Outer\n1. Inner", "Next"]),
        ("### Subtask 1: Add\n1. carry\n**Subtask 2:**\n\nSubtract", ["Add\n1. carry", "Subtract"]),
        ("1. **Sum**\n\nAdd 2 and 3.\n\n2. Check", ["Sum\nAdd 2 and 3.", "Check"]),
        ("1. Add\n2. Subtract\n\nAnswers:\n1. Five\n2. One", ["Add", "Subtract"]),
        ("1. Find 2**3\r\n2. Halve 3.5\r\n3.", ["Find 2**3", "Halve 3.5"]),
        ("The answer is 3.5, I think.", []),
        ("1. Read A\n2. Read B\n\nWorker 1: takes both", ["Read A", "Read B"]),
        ("1. Sum\n   - Step 1: carry\n2. Check", ["Sum\n- Step 1: carry", "Check"]),
        ("1. Find 2 ** 10\n2. Call f(**kwargs)", ["Find 2 ** 10", "Call f(**kwargs)"]),
        # As smollm2:1.7b wrote them:
        ("1. Gold (Au)\n2. Iron (Fe)\n3. Silver (Ag)", ["Gold (Au)", "Iron (Fe)", "Silver (Ag)"]),
        (
            "1. Calculate the cost of apples:\n   - Number of apples = 4\n"
            "   - Total cost for apples = 4 * $2 = $8\n\n2. Calculate the cost of melons:\n",
            [
                "Calculate the cost of apples:\n- Number of apples = 4\n"
                "- Total cost for apples = 4 * $2 = $8",
                "Calculate the cost of melons:",
            ],
        ),
        ("391.", []),
        ("3.5 is the answer\n10:30 is the time", []),
        ("", []),
    ],
)
def test_subtasks_are_read_from_any_kind_of_list(plan, subtasks):
    assert read_subtasks(plan) == subtasks


PLAN = [*("\n1. ", "\n2) ", "\n- ", "\n   ", "\nSubtask 1:", "\n### ", "**", "add"), *"\n :7"]


@given(soup(PLAN))
def test_subtasks_are_distinct_and_in_the_plans_own_words(plan):
    subtasks = read_subtasks(plan)
    assert all(map(str.strip, subtasks)) and len(set(subtasks)) == len(subtasks)
    written = iter(plan)
    assert all(char in written for char in re.findall(r"\S", "".join(subtasks)))


@pytest.mark.parametrize("unit", ["1. a\n", "\n", " b\n", "- ", "**", "**a ", " ", "Step 1\n"])
def test_time_is_linear(unit):
    assert_linear(read_subtasks, lambda size: "1. " + unit * size, 500)


def orchestrate(fake, plan, chain="big:8b,tiny:1b,mid:3b", work=None):
    def reply(body):
        if body["model"] == "big:8b":
            return plan if "numbered list" in asked(body) else "Merged."
        return (work or "Did {}".format)(asked(body))

    fake.reply = reply
    return play(fake, chain, "The whole task", "orchestrator")


def test_workers_take_turns_and_see_only_their_subtask(fake):
    run = orchestrate(fake, "1. a\n2. b\n3. c")
    work = {call.step: (call.seat, call.messages) for call in run.calls_at("work")}
    assert work == {
        f"work/{n}": (seat, [{"role": "user", "content": text}])
        for n, seat, text in [(1, "tiny:1b", "a"), (2, "mid:3b", "b"), (3, "tiny:1b", "c")]
    }
    merge = asked(fake.chats[-1])
    assert merge.index("Did a") < merge.index("Did b") < merge.index("Did c")
    assert "The whole task" in merge and run.answers == {"merged": "Merged."}


def test_at_most_six_are_handed_out_and_it_says_so(fake):
    run = orchestrate(fake, "\n".join(f"{n}. part {n}" for n in range(1, 9)))
    assert len(run.calls_at("work")) == 6 and "lists 8" in text_of(*MODE.summary(run))


def test_an_unreadable_plan_is_reported_not_guessed_at(fake):
    run = orchestrate(fake, "I would rather not.")
    assert [call.text for call in run.calls_at("work")] == ["Did The whole task"]
    assert "No list of subtasks could be read" in text_of(*MODE.summary(run))


def test_a_failed_workers_text_never_reaches_the_merge(fake):
    def work(subtask):
        return Reply("half done", ending="error") if subtask == "a" else "ok"

    assert orchestrate(fake, "1. a\n2. b", work=work).status == "done"
    assert "half done" not in asked(fake.chats[-1]) and "worker failed" in asked(fake.chats[-1])
    assert orchestrate(fake, "1. a", work=work).status == "failed"
