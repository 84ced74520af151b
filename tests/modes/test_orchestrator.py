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
        (
            "### Subtask 1: Budget\n\nCost it.\n\nAdd tax.\n\n### Subtask 2: Venue\n\nFind one."
            "\n\nBook it.\n\nLet me know if that works!",
            ["Budget\nCost it.\n\nAdd tax.", "Venue\nFind one.\n\nBook it."],
        ),
        ("1. Cost it.\n\nAdd tax.\n\n2. Book it.", ["Cost it.\n\nAdd tax.", "Book it."]),
        ("1. Read.\n2. Translate.\n\n> Bonjour\n\nDone!", ["Read.", "Translate.\n\n> Bonjour"]),
        ('1. Read.\n2. Translate.\n\n"Bonjour"', ["Read.", 'Translate.\n\n"Bonjour"']),
        (
            "1. Fix:\n   ```py\n   def f(**a):\n       return 2**a**2\n\n   1. x\n   ```\n2. Test",
            ["Fix:\n```py\ndef f(**a):\n    return 2**a**2\n\n1. x\n```", "Test"],
        ),
        ("1. Test\n2. Fix\n\n```\nif a:\n    b\n```", ["Test", "Fix\n```\nif a:\n    b\n```"]),
        ("## Food\n1. a\n2. b\n## Hall\n1. c\n2. d", ["Food\n1. a\n2. b", "Hall\n1. c\n2. d"]),
        ("## Food\n1. a\n2. b\n## Hall\nFind one.", ["Food\n1. a\n2. b", "Hall\nFind one."]),
        ("## 1. Food\n1. a\n2. b\n## 2. Hall\n3. c", ["Food\n1. a\n2. b", "Hall\n3. c"]),
        ("**Food**\n- a\n\n**Hall**\n- b\n\n**Notes**\n- c", ["Food\n- a", "Hall\n- b"]),
        ("**Phase 1**\n1. a\n2. b\n\n**Phase 2**\n1. c", ["1. a\n2. b", "1. c"]),
        ("Before:\n1. a\n2. b\n\nOn the day:\n1. c\n2. d", ["a", "b", "c", "d"]),
        ("1. a\n2. b\n\nPhase 2:\n1. c\n2. d", ["a", "b", "c", "d"]),
        ("1. a\n2. b\n\nAlternatively:\n1. c\n2. d", ["a", "b"]),
        (f"1. a\n2. b\n\nAll are {'now ' * 20}across. Step by step:\n1. c\n2. d", ["a", "b"]),
        (f"1. a\n2. b\n\nOnce all are {'quite ' * 20}done:\n1. c\n2. d", ["a", "b", "c", "d"]),
        ("## Steps\n1. a\n2. b\n## Pitfalls\n1. c\n2. d", ["a", "b"]),
        ("## Kit\n1. a\n2. b\n## Steps\n1. c\n2. d", ["c", "d"]),
        ("1. a\n2. b\n\n**Tips:**\n- c", ["a", "b"]),
        ("1. A\n1. x\n2. y\n2. B\n1. z", ["A\n1. x\n2. y", "B\n1. z"]),
        ("Jug 1: 3 l\nJug 2: 5 l\n\n1. Fill the first\n2. Pour it", ["Fill the first", "Pour it"]),
        ("| # | Task |\n|-|-|\n| 1 | Add |\n| 2 | Halve |\n\nDone.", ["Add", "Halve"]),
        ("- **Subtask A:** Add\n- **Subtask B:** Halve", ["Add", "Halve"]),
        ("**Подзадача 1:** Сложить\n**Подзадача 2:** Вычесть", ["Сложить", "Вычесть"]),
        ("Sous-tâche 1 : Lire\n\nSous-tâche 2 : Écrire", ["Lire", "Écrire"]),
        ("Alt görev 1: Topla\nAlt görev 2: Böl", ["Topla", "Böl"]),
        ("第一步：加\n第二步：减", ["加", "减"]),
        ("一、加\n二、减", ["加", "减"]),
        ("**1단계: 더하기**\n\n**2단계: 빼기**", ["더하기", "빼기"]),
        ("चरण १: जोड़ें\nचरण २: घटाएँ", ["जोड़ें", "घटाएँ"]),
        ("## 1️⃣ 調査\n### 1‑1 市場\n## 2️⃣ 設計", ["調査\n### 1‑1 市場", "設計"]),
        ("### ✅ Step ①：調査\n### ✅ Step ②：設計\n---\n## 予算", ["調査", "設計"]),
        ("**Sub‑task\u202f1 – a**\n1. x\n2. y\n\n**Sub‑task\u202f2 – b**", ["a\n1. x\n2. y", "b"]),
        ("**Nhiệm vụ phụ 1:** Cộng\n\n**Nhiệm vụ phụ 2:** Trừ", ["Cộng", "Trừ"]),
        ("1. **A**\n2. **B**\nDo:\n1. x\n2. y\n3. **C**", ["A", "B\nDo:\n1. x\n2. y", "C"]),
        ("Then add the 1.\nThen add the 2.", []),
        ("* **Worker 1 (sums):** a\n* **Worker 2 (tax):** b", ["(sums): a", "(tax): b"]),
        ("* a\n* b\n\n**Reasoning:**\n\n1. c\n2. d", ["a", "b"]),
        ("* a\n* b\n\n**Notes:**\n\n* c", ["a", "b"]),
        ("```markdown\n1. a\n2. b\n```", ["a", "b"]),
        ("Subtask 1: a\n\nSubtask 2: b\n\nSend them, and I'll merge.", ["a", "b"]),
        ("### 1. a\nb\n\n### 2. c\nd\n\nПотом я напишу итоговый ответ.", ["a\nb", "c\nd"]),
        ("### 1. a\nb\n\n### 2. c\nd\n\n¡Espero que te sirva!", ["a\nb", "c\nd"]),
        ("### 1. a\nb\n\n### 2. c\nd\n\nUse euros.", ["a\nb", "c\nd\n\nUse euros."]),
        ("**1. a**\n* b\n\n**2. c**\n* d\n\n**My own part:**\n\nMerge.", ["a\n* b", "c\n* d"]),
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
        ("42. That is the sum.", []),
        ("**1. a**\n\nb\n\n**2. c**\n\nd\n\n**Enjoy!**", ["a\nb", "c\nd"]),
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


@pytest.mark.parametrize(
    "unit", ["1. a\n", "\n", " b\n", "- ", "**", "**a ", " ", "Step 1\n", "## a\n"]
)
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
    assert len(run.calls_at("work")) == 6 and "lists 8" in text_of(MODE.summary(run)[0])
    assert run.notes["unassigned"] == ["part 7", "part 8"]


def test_what_went_to_no_worker_and_what_was_guessed_are_shown(fake):
    run = orchestrate(fake, "It is for 40 guests.\n\n1. a\n2. b\n\nOn the day:\n1. c")
    assert run.notes["unassigned"] == ["It is for 40 guests.", "On the day:"]
    doubt, rest = map(text_of, MODE.summary(run))
    assert "numbering starts again" in doubt and "no workerIt is for 40 guests." in rest
    assert MODE.summary(orchestrate(fake, "1. a\n2. b")) == []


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
