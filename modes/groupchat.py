"""Group chat: named characters talk about a topic in turn, and the user can join in."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, cycle
from typing import Any

from local_llm_bench.backends.interface import Message
from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.mode import (
    Answer,
    Answers,
    Ask,
    Mode,
    Preset,
    Reply,
    Role,
    Setting,
    Steps,
    ask_all,
    note,
)
from local_llm_bench.reading.speakers import Said, read_message
from local_llm_bench.record import Call, Run, Seat, Task
from local_llm_bench.view.cards import chip, spoken, thinking_and_answer, user_message
from local_llm_bench.view.markdown.blocks import source_blocks
from local_llm_bench.view.widgets import (
    fold,
    notice,
    number_cell,
    prose,
    reply_box,
    row,
    section,
    table,
)

MOST_ROUNDS = 50
LONGEST_NAME = 40
USER = "User"

CHARACTERS = {
    "Optimist": "You see what could go right, and build on other people's ideas.",
    "Skeptic": "You doubt every claim until you have seen the evidence, and say so.",
    "Engineer": "You want to know how a thing would work, what it costs and what breaks first.",
    "Historian": "You compare everything with what has been tried before.",
    "Comedian": "You find the funny side of everything, and keep it short.",
    "Philosopher": "You question what the others take for granted.",
    "Poet": "You speak in images, and care most about how things feel.",
    "Coach": "You turn talk into one thing that somebody can do tomorrow.",
}

SETUP = """You are {name}, in a group chat with {others}. {persona}

The topic: {topic}

Write only your own next message, as {name}."""
OPENING = "The chat begins. The topic: {topic}"
CUE = "Your turn, {name}."

Line = tuple[str, str]  # a speaker's name, and what they said


def own_words(text: str, name: str, others: list[str]) -> Said:
    return read_message(text, source_blocks(text.splitlines()), name, others)


def cast(seats: list[Seat]) -> dict[str, dict[str, str]]:
    """Each seat's persona, and a name that nobody else in the chat has."""
    named = {persona: name for name, persona in CHARACTERS.items()}
    given = [_tidy(seat.name) or named.get(seat.persona, "") for seat in seats]
    spare = cycle([name for name in CHARACTERS if name not in given] or CHARACTERS)
    taken, members = {USER.casefold()}, {}
    for place, (seat, name) in enumerate(zip(seats, given), 1):
        name = name or (f"Speaker {place}" if seat.persona else next(spare))
        numbered = (f"{name} {n}" if n > 1 else name for n in count(1))
        unique = next(each for each in numbered if each.casefold() not in taken)
        taken.add(unique.casefold())
        members[seat.id] = {"name": unique, "persona": seat.persona or CHARACTERS.get(name, "")}
    return members


def _tidy(name: str) -> str:
    """A colon or a line break would make one name read as two speakers."""
    printable = "".join(c if c.isprintable() and c not in ":：" else " " for c in name)
    return " ".join(printable.split())[:LONGEST_NAME].rstrip()


def run(task: Task) -> Steps[Answers]:
    members = cast(task.chain)
    yield from note("cast", members)
    answers = yield from _talk(task, members, [], range(1, task.settings["rounds"] + 1))
    return {seat.id: answers.get(seat.id, Answer("", "failed")) for seat in task.chain}


def reply(run: Run, reply: Reply) -> Steps[Answers]:
    """Go on for more rounds, after the user's message if there is one."""
    if reply.seat is not None:
        raise InputError("A message in a group chat goes to everyone. Leave the seat out.")
    rounds = 1 if reply.rounds is None else reply.rounds
    if not 1 <= rounds <= MOST_ROUNDS:
        raise InputError(f"Rounds must be a whole number from 1 to {MOST_ROUNDS}, not {rounds}.")
    if "cast" not in run.notes:
        raise InputError("This chat never began. Run it again.")
    members, lines, first = run.notes["cast"], [], 1
    for number, joined in _rounds(run):
        lines += [(USER, joined)] if joined else []
        for call in run.calls_at(f"round/{number}"):
            if words := _said(run, call)["words"]:
                lines.append((members[call.seat]["name"], words))
        first = number + 1
    text = reply.text.strip()
    # A message that nobody answered is still in the chat, and the page offers to send it again.
    is_resent = lines[-1:] == [(USER, text)]
    return _talk(run, members, lines, range(first, first + rounds), "" if is_resent else text)


def _talk(
    task: Task,
    members: dict[str, dict[str, str]],
    lines: list[Line],
    rounds: range,
    joined: str = "",
) -> Steps[Answers]:
    """Returns the last words of each seat that answered."""
    answers: Answers = {}
    for number in rounds:
        yield from note(f"user/{number}", joined)
        lines += [(USER, joined)] if joined else []
        joined = ""
        for seat in task.chain:
            messages = _messages(task, members, seat.id, lines)
            (call,) = yield from ask_all([Ask(seat, messages, f"round/{number}", pinned=1)])
            said = _read(call, members)
            yield from note(f"{call.step}/{seat.id}", said)
            if said["words"]:
                lines.append((members[seat.id]["name"], said["words"]))
            if said["words"] or (call.has_text and seat.id not in answers):
                answers[seat.id] = Answer(said["words"], call.finish)
    return answers


def _others(members: dict[str, dict[str, str]], label: str) -> list[str]:
    return [*(member["name"] for seat, member in members.items() if seat != label), USER]


def _messages(
    task: Task, members: dict[str, dict[str, str]], label: str, lines: list[Line]
) -> list[Message]:
    """A seat's own lines are its turns. All that it heard between two of them is one user turn."""
    name, others = members[label]["name"], ", ".join(_others(members, label))
    messages = task.opening(SETUP.format(**members[label], others=others, topic=task.prompt))
    heard, cue = [OPENING.format(topic=wording.excerpt(task.prompt, 400))], CUE.format(name=name)
    for speaker, words in lines:
        if speaker == name:
            messages.append({"role": "user", "content": "\n\n".join([*heard, cue])})
            messages.append({"role": "assistant", "content": words})
            heard = []
        else:
            heard.append(f"{speaker}: {words}")
    return [*messages, {"role": "user", "content": "\n\n".join([*heard, cue])}]


def _read(call: Call, members: dict[str, dict[str, str]]) -> dict[str, Any]:
    text = thinking_and_answer(call)[1] if call.has_text or call.finish is None else ""
    return own_words(text, members[call.seat]["name"], _others(members, call.seat))._asdict()


def _said(run: Run, call: Call) -> dict[str, Any]:
    """As recorded; a message that is still being written is read as far as it goes."""
    return run.notes.get(f"{call.step}/{call.seat}") or _read(call, run.notes["cast"])


def _rounds(run: Run) -> Iterator[tuple[int, str]]:
    """Each round that has begun, with what the user said before it."""
    for number in count(1):
        if f"user/{number}" not in run.notes:
            return
        yield number, run.notes[f"user/{number}"]


def view(run: Run) -> list[Node]:
    if "cast" not in run.notes:
        return []
    messages: list[Node] = []
    for number, joined in _rounds(run):
        messages += [user_message(joined)] if joined else []
        messages += [_message(run, call) for call in run.calls_at(f"round/{number}")]
    box = reply_box("Join in, or leave this empty to let them go on", rounds=1, button="Go on")
    return [
        section("Chat", h("div.chat", *messages), None if run.status == "running" else box),
        fold("Speakers", *summary(run), kind="block"),
    ]


def _message(run: Run, call: Call) -> Node:
    said, remark = _said(run, call), None
    if said["left_out"]:
        what = (
            "Lines that it wrote for others were"
            if said["words"]
            else "It wrote only for others, so all was"
        )
        remark = notice(f"{what} left out of the chat.", "warn")
    elif said.get("unsure"):
        remark = notice("Its points under others' names were kept as its own answers to them.")
    elif call.has_text and not said["words"]:
        remark = notice("It said nothing.")
    content = h("div", prose(said["words"]) if said["words"] else None, remark)
    return spoken(run, call, said["words"], content=content)


def summary(run: Run) -> list[Node]:
    rows = []
    for label, member in run.notes.get("cast", {}).items():
        turns = [_said(run, call) for call in run.calls if call.seat == label and call.finish]
        spoke, overstepped = (sum(bool(t[key]) for t in turns) for key in ("words", "left_out"))
        counts = number_cell(f"{spoke} of {len(turns)}"), number_cell(str(overstepped))
        rows.append(row(member["name"], chip(run, label), member["persona"], *counts))
    return [table(["Name", "Seat", "Persona", "Turns spoken", "Wrote for others"], rows)]


MODE = Mode(
    name="groupchat",
    title="Group chat",
    about="Each model plays a character. They talk in turn, and you can join in.",
    roles=(Role("speaker", "Speaker", characters=CHARACTERS),),
    settings=(
        Setting("rounds", "Rounds", "number", 3, "Turns for each seat.", least=1, most=MOST_ROUNDS),
    ),
    presets=(
        Preset("Cars in town", "Should city centres be closed to cars?"),
        Preset("Name a café", "Find a name for a café that is also a bicycle repair shop."),
        Preset("A week on Mars", "What should the first settlers on Mars do in their first week?"),
    ),
    run=run,
    view=view,
    summary=summary,
    reply=reply,
    prompt_label="Topic",
    default_chain=lambda models: models[:3] if len(models) > 1 else models * 2,
    carried=lambda task: len(task.chain) * task.settings["rounds"],
)
