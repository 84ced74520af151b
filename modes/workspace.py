"""Workspace: one model works in a scratch copy of a folder, and what it leaves is its answer."""

from __future__ import annotations

import json
from collections import Counter

from local_llm_bench.backends.interface import Message, ToolCall
from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.engine.context_size import estimate_tokens
from local_llm_bench.mode import (
    Answer,
    Answers,
    Ask,
    Grader,
    Mode,
    Role,
    Scoring,
    Setting,
    Steps,
    ask,
    note,
)
from local_llm_bench.record import CUT, Call, Photo, Run, Seat, Task
from local_llm_bench.records.case import Attachment, Case, Grade
from local_llm_bench.view.cards import card
from local_llm_bench.view.widgets import fold, notice, photo_figures, section, verbatim
from local_llm_bench.workspace.scratch import Scratch, ToolError, plain_path
from local_llm_bench.workspace.tools import SCHEMAS, Used, use_all
from local_llm_bench.workspace.work import FINISHED, Work, as_text

PATIENCE = 3  # replies that are unreadable in a row, or the same with nothing changed
CUT_OFF = "it was cut off"
_KEPT_OF_RAMBLING = 300  # characters, so that it cannot fill the context

SETUP = (
    "You work in a folder of files. Paths are relative to it, and writing a file creates its "
    "folders. Nothing can be deleted. You have at most {steps} replies. Finish when all is done."
)
USE_TOOLS = "Call one of the tools: list, read, write, copy or finish."


def check(task: Task) -> None:
    if "format" in task.chain[0].options and not task.settings["reply_file"]:
        raise InputError(f"{task.chain[0].id}: a forced format would keep it from calling tools.")
    try:
        if name := task.settings["reply_file"]:
            Scratch(task.files).write(name, "")
    except ToolError as error:
        raise InputError(f"The reply file cannot be written: {error}") from None


def _sees(seat: Seat) -> bool:
    return "vision" in seat.capabilities


def _path_of(photo: Photo, task: Task) -> str:
    """A photo is named from the suite's folder, and a file from the case's."""
    paths = (path for path in task.files if f"/{photo.name}".endswith(f"/{path}"))
    return max(paths, key=len, default=photo.name)


def _folder(task: Task) -> dict[str, str]:
    """Under an image's path is its text version, which a model that sees must do without."""
    images = enumerate(task.images if _sees(task.chain[0]) else [], 1)
    return task.files | {_path_of(p, task): f"(This is attached as image {n}.)" for n, p in images}


def _opening(task: Task, prompt: str, system: str = "") -> list[Message]:
    messages = task.messages(prompt, system)
    if task.images and _sees(task.chain[0]):
        messages[-1]["images"] = [photo.id for photo in task.images]
    return messages


def run(task: Task) -> Steps[Answers]:
    scratch = Scratch(_folder(task))
    play = _in_one_call if task.settings["reply_file"] else _with_tools
    ended, last = yield from play(task, scratch)
    answer = Work.left_in(scratch, ended).as_answer()
    return {task.chain[0].id: Answer(answer, last.finish if ended == CUT_OFF else "answered")}


def _in_one_call(task: Task, scratch: Scratch) -> Steps[tuple[str, Call]]:
    from local_llm_bench.reading.json_value import NoJsonError, find_json

    name = plain_path(task.settings["reply_file"])
    files = [Attachment(path, text) for path, text in sorted(scratch.files.items())]
    prompt = f"{task.prompt}\n\nReply with the content of {name} and nothing else."
    messages = _opening(task, Case("", prompt, attach=files).question())
    call = yield from ask(Ask(task.chain[0], messages, "step/1"))
    try:
        content = as_text(find_json(call.text).value) if name.endswith(".json") else call.text
    except NoJsonError:
        content = call.text
    write = {"name": "write", "arguments": {"path": name, "content": content}}
    yield from _record(call, use_all(scratch, [write] if content.strip() else []))
    return CUT_OFF if call.finish in CUT else FINISHED, call


def _with_tools(task: Task, scratch: Scratch) -> Steps[tuple[str, Call]]:
    from local_llm_bench.workspace.text_protocol import HOW, UnreadableError

    seat, steps = task.chain[0], task.settings["steps"]
    tools, how = (SCHEMAS, USE_TOOLS) if "tools" in seat.capabilities else ([], HOW)
    messages = _opening(task, task.prompt, f"{SETUP.format(steps=steps)}\n\n{how}")
    seen: Counter[str] = Counter()
    unreadable = 0
    for number in range(1, steps + 1):
        call = yield from ask(Ask(seat, messages, f"step/{number}", tools=tools))
        before = scratch.files
        try:
            used = use_all(scratch, _calls_in(call))
        except UnreadableError as error:
            told = f"Your reply could not be read: {error}."
            yield from note(call.step, [{"title": "unreadable", "result": told, "done": False}])
            if (unreadable := unreadable + 1) == PATIENCE:
                why = f"{PATIENCE} replies in a row could not be read"
                return CUT_OFF if call.finish in CUT else why, call
            said = call.text[:_KEPT_OF_RAMBLING].strip() or "(nothing)"
            messages = [*messages, *_exchange(said, f"{told} {how}")]
            continue
        unreadable = 0
        yield from _record(call, used)
        if any(each.name == "finish" and each.done for each in used):
            return FINISHED, call
        seen = seen if scratch.files == before else Counter()
        did = json.dumps(used, sort_keys=True)
        seen[did] += 1
        if seen[did] == PATIENCE:
            return f"it did the same thing {PATIENCE} times", call
        messages = [*messages, *_results(call, used)]
    return f"it used all {wording.counted(steps, 'step')}", call


def _calls_in(call: Call) -> list[ToolCall]:
    """A model with tools may still spell a call out, where its server did not recognise it."""
    from local_llm_bench.workspace.text_protocol import UnreadableError, read_calls

    if call.bad_tool_call:
        raise UnreadableError(f"its tool call is malformed ({call.bad_tool_call})")
    try:
        return call.tool_calls or read_calls(call.text)
    except UnreadableError:
        if call.finish in CUT:
            raise UnreadableError("it was cut off before a whole command") from None
        raise


def _results(call: Call, used: list[Used]) -> list[Message]:
    """Calls go back in the form that the model was taught.

    Of calls that came as text only the calls are kept, and not what was made up around them.
    """
    from local_llm_bench.workspace.text_protocol import spell

    calls = [{"name": each.name, "arguments": each.arguments} for each in used]
    if not (call.tools or call.tool_calls):
        told = "\n\n".join(f"Result of {each.title}:\n{each.result}" for each in used)
        return _exchange("\n".join(map(spell, calls)), told)
    results = ({"role": "tool", "tool_name": each.name, "content": each.result} for each in used)
    thought = {"thinking": call.thinking} if call.thinking else {}  # it goes on from its own plan
    said = call.text if call.tool_calls else ""
    return [{"role": "assistant", "content": said, **thought, "tool_calls": calls}, *results]


def _exchange(said: str, told: str) -> list[Message]:
    return [{"role": "assistant", "content": said}, {"role": "user", "content": told}]


def _record(call: Call, used: list[Used]) -> Steps[None]:
    return note(call.step, [{"title": u.title, "result": u.result, "done": u.done} for u in used])


def _carried(task: Task) -> int:
    """Every file once; with tools, as much again for what is written, and the tools' own words."""
    answers = estimate_tokens("".join(_folder(task).values())) // task.max_tokens + 1
    return answers if task.settings["reply_file"] else 2 * answers + 1


def _unseen(task: Task) -> list[str]:
    """The images that the model got in no form."""
    paths = [] if _sees(task.chain[0]) else [_path_of(photo, task) for photo in task.images]
    return [path for path in paths if path not in task.files]


def grade(run: Run, case: Case, row: str, grader: Grader) -> Grade:
    """Work that was cut off is still examined, since its central facts may be right."""
    if unseen := _unseen(run):
        return Grade("unscored", None, f"it cannot see {unseen[0]}, which has no text version")
    result = grader(run.answers[row])
    if run.endings[row] in CUT:
        result.outcome, result.reason = "cut", f"{run.calls[-1].error} {result.reason}"
    return result


def _variant(cases: list[Case], seat: Seat) -> str:
    return "text version" if not _sees(seat) and any(case.images for case in cases) else ""


def view(run: Run) -> list[Node]:
    steps = [_step(run, call) for call in run.calls]
    nodes = [section("Result", *summary(run)), section("Steps", *steps)]
    if run.files or run.images:
        files = [fold(path, verbatim(text)) for path, text in sorted(_folder(run).items())]
        photos = photo_figures(run.images) if run.images else None
        nodes.append(fold("The folder at the start", photos, *files, kind="block"))
    return nodes


def _step(run: Run, call: Call) -> Node:
    results = [
        fold(used["title"], verbatim(used["result"]))
        if used["done"]
        else notice(f"{used['title']}: {used['result']}", "warn")
        for used in run.notes.get(call.step, [])
    ]
    title = f"Step {call.step.rpartition('/')[2]}"
    said = verbatim(call.text) if call.finish and call.text.strip() else None
    return card(run, run.chain[0], call, *results, title=title, content=said, folded=True)


def summary(run: Run) -> list[Node]:
    seat, nodes = run.chain[0], []
    if work := Work.from_answer(run.answers.get(seat.id, "")):
        steps = wording.counted(len(run.calls), "step")
        ending = f"Finished in {steps}." if work.ended == FINISHED else f"Stopped: {work.ended}."
        nodes.append(
            h("p", h("strong", ending), f" It wrote {', '.join(work.written) or 'nothing'}.")
        )
    if not run.settings["reply_file"]:
        native = "tools" in seat.capabilities
        nodes.append(notice(f"It was given {'native tools' if native else 'the text protocol'}."))
    if run.images and not _sees(seat):
        got = f"nothing of {', '.join(_unseen(run))}" if _unseen(run) else "their text versions"
        nodes.append(notice(f"It cannot see images, so it got {got}.", "warn"))
    return nodes


MODE = Mode(
    name="workspace",
    title="Workspace",
    about="One model works in a scratch copy of a case's folder, and its files are checked.",
    roles=(Role("worker", "Works in the folder", most=1),),
    settings=(
        Setting(
            "steps", "Most steps", "number", 30, "Replies before it is stopped.", least=1, most=200
        ),
        Setting(
            "reply_file",
            "Reply file",
            "text",
            "",
            "Use no tools: show the whole folder in one call, and save the reply as this file.",
        ),
    ),
    run=run,
    view=view,
    summary=summary,
    check=check,
    prompt_label="Task",
    photos=16,
    photos_needed=False,
    takes_files=True,
    has_tab=False,
    default_chain=lambda models: models[:1],
    carried=_carried,
    scoring=Scoring(alone_in_mode=True, grade=grade, variant=_variant),
)
