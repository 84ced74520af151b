"""Orchestrator: the top seat splits the task, workers each see one subtask, the top seat merges."""

from __future__ import annotations

import re
from itertools import cycle

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.mode import (
    Answers,
    Ask,
    Grader,
    Mode,
    Role,
    RunFailedError,
    Scoring,
    Stage,
    Steps,
    ask,
    ask_all,
    note,
    quoted,
)
from local_llm_bench.reading.plan.subtasks import Plan, read_plan
from local_llm_bench.record import Call, Run, Task
from local_llm_bench.records.case import Case, Part, UngradableError
from local_llm_bench.view.cards import card, side_by_side
from local_llm_bench.view.markdown.blocks import source_blocks
from local_llm_bench.view.widgets import clamped, notice, section, verbatim

MOST_SUBTASKS = 6
_PROSE_FENCE = re.compile(r"```(?:markdown|md|text|plaintext)?\s*")  # around a whole plan

PLAN = """You lead a team of workers. Split the task below into at most {most} subtasks. \
Each subtask goes to a worker who sees only that subtask: not the task, and not the other \
subtasks or their results. Afterwards you get the results and write the final answer.

Task:
{task}

Reply with the subtasks as a numbered list."""

MERGE = """You split a task into subtasks, and workers answered them. Each saw only its own subtask.

{results}

Now write the final answer to the task.

Task:
{task}"""


def parse_plan(text: str) -> Plan:
    lines = text.splitlines()
    plan = read_plan(lines, source_blocks(lines))
    if plan.subtasks:
        return plan
    lines = ["" if _PROSE_FENCE.fullmatch(line) else line for line in lines]
    return read_plan(lines, source_blocks(lines))


def read_subtasks(plan: str) -> list[str]:
    return parse_plan(plan).subtasks


def run(task: Task) -> Steps[Answers]:
    (lead,) = task.seats("lead")
    wanted = PLAN.format(most=MOST_SUBTASKS, task=task.prompt)
    plan = yield from ask(Ask(lead, task.messages(wanted), "plan", own_form=True))
    listed, rest, doubt, _ = parse_plan(plan.text)
    subtasks = listed[:MOST_SUBTASKS] or [task.prompt]
    assigned = list(zip(subtasks, cycle(task.seats("worker"))))
    yield from note("listed", len(listed))
    yield from note("doubt", doubt)
    yield from note("unassigned", [*rest, *listed[MOST_SUBTASKS:]] if listed else [])
    yield from note("subtasks", [{"text": text, "seat": seat.id} for text, seat in assigned])
    work = yield from ask_all(
        [Ask(seat, task.messages(text), f"work/{n}") for n, (text, seat) in enumerate(assigned, 1)]
    )
    if not any(call.has_text for call in work):
        raise RunFailedError(f"No worker answered. {work[0].seat}: {work[0].error}")
    results = "\n\n".join(
        f"Subtask {n}: {text}\nResult {n}: {_result(call)}"
        for n, (text, call) in enumerate(zip(subtasks, work), 1)
    )
    merging = MERGE.format(results=results, task=task.prompt)
    return {"merged": (yield from ask(Ask(lead, task.messages(merging), "merge")))}


def _result(call: Call) -> str:
    return quoted(call) if call.has_text else "(none: the worker failed)"


def view(run: Run) -> list[Node]:
    (lead,) = run.seats("lead")
    work = [
        card(
            run,
            run.seat(subtask["seat"]),
            run.call_at(f"work/{n}"),
            title=f"Subtask {n}",
            asked=h("div.asked", clamped(verbatim(subtask["text"]), subtask["text"])),
            folded=True,
        )
        for n, subtask in enumerate(run.notes.get("subtasks", []), 1)
    ]
    merge = card(run, lead, run.call_at("merge"), title="Final answer", kind="final")
    return [
        section("Plan", card(run, lead, run.call_at("plan"), folded=True), *summary(run)),
        *([section("Work", side_by_side(*work)), section("Merge", merge)] if work else []),
    ]


def summary(run: Run) -> list[Node]:
    listed, warnings = run.notes.get("listed"), []
    if listed == 0:
        warnings += [
            "No list of subtasks could be read in the plan, so one worker got the whole task."
        ]
    elif listed and listed > MOST_SUBTASKS:
        warnings += [
            f"The plan lists {listed} subtasks. Only the first {MOST_SUBTASKS} were handed out."
        ]
    if doubt := run.notes.get("doubt"):
        warnings.append(f"The plan may have been misread. {doubt}")
    nodes = [notice(text, "warn") for text in warnings]
    if rest := "\n\n".join(run.notes.get("unassigned", [])):
        label = h("strong", "This text of the plan went to no worker")
        nodes.append(h("div.asked", h("p", label), clamped(verbatim(rest), rest)))
    return nodes


def stages(run: Run, case: Case, grade: Grader) -> list[Stage]:
    """Tell a bad plan from a bad worker from a bad merge."""
    from local_llm_bench.checks.parts import mentions

    readable = bool(run.notes["listed"])
    found = [Stage("The plan could be read", readable)]
    subtasks = [subtask["text"] for subtask in run.notes["subtasks"]]
    named = [sum(mentions(part, text) for part in case.parts) for text in subtasks]
    workers_right = bool(case.parts)
    missing = []
    for part in case.parts:
        # Of the subtasks that name a part, its own is the one that names the fewest others.
        naming = (n for n, text in enumerate(subtasks, 1) if mentions(part, text))
        number = min(naming, key=lambda n: named[n - 1], default=None)
        if number is None or not readable:
            missing.append(part.name)
        work = run.call_at(f"work/{number}")
        part_stages = _part_stages(case, part, work, readable) if work else []
        workers_right &= bool(part_stages) and part_stages[-1].found
        found += part_stages
    merge_right = grade(run.answers["merged"]).outcome == "pass"
    if case.parts:
        found.insert(1, Stage("Every part got a subtask", not missing, ", ".join(missing)))
        found.append(Stage("The workers' answers, merged by code, were right", workers_right))
    if run.endings["merged"] != "answered":
        return found
    found.append(Stage("The lead's merge was right", merge_right))
    if workers_right:
        found.append(Stage("The merge lost an answer that the workers had right", not merge_right))
    elif case.parts:
        found.append(Stage("The merge won an answer that the workers had missed", merge_right))
    return found


def _part_stages(case: Case, part: Part, work: Call, planned: bool) -> list[Stage]:
    """The last of them says whether the worker got the part right."""
    from local_llm_bench.checks.groups import as_checked
    from local_llm_bench.checks.parts import grade_part, mentions
    from local_llm_bench.checks.registry import grade

    subtask = work.messages[-1]["content"]
    shared = [other for other in case.parts if mentions(other, subtask)]
    if len(shared) > 1:
        checked = grade_part(part, shared, work.text, case.prompt)
    else:
        checked = as_checked(part.name, grade(part.expect, work.text, case.prompt))
    if checked.passed is None:
        raise UngradableError(checked.reason)
    right, reason = checked.passed, checked.reason.removeprefix(f"{part.name}: ")
    if work.finish != "answered":
        right, reason = False, str(work.error)
    leaked = planned and bool(grade_part(part, shared, subtask, case.prompt).passed)
    return [
        Stage("A subtask already contained its answer", leaked, part.name),
        Stage("A worker got its part right", right, f"{part.name}: {reason}"),
    ]


MODE = Mode(
    name="orchestrator",
    title="Orchestrator",
    about="The top model splits the task, workers each do a part, and the top model merges.",
    roles=(Role("lead", "Lead", place="first"), Role("worker", "Worker")),
    run=run,
    view=view,
    summary=summary,
    prompt_label="Task",
    default_chain=lambda models: [models[-1], models[0]],
    carried=lambda task: MOST_SUBTASKS + 1,
    scoring=Scoring(rows=lambda task: ["merged"], stages=stages),
)
