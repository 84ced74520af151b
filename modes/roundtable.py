"""Debate: all answer alone, talk for some rounds, and end with a vote, a verdict or both."""

from __future__ import annotations

import random
import re
from collections import Counter
from string import ascii_uppercase
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.mode import (
    Answer,
    Answers,
    Ask,
    Grader,
    Mode,
    Role,
    RunFailedError,
    Scoring,
    Setting,
    Stage,
    Steps,
    ask_all,
    derive_seed,
    note,
    quoted,
)
from local_llm_bench.reading.ballots import Turn, read_ballot, read_turn
from local_llm_bench.record import Call, Run, Seat, Task
from local_llm_bench.records.case import Case, Grade
from modes.roundtable_view import caveat, outcome, position_of, speakers_of, summary, view

# Speakers are numbered, so that no model is swayed by another's name.
TURN = """Several speakers each answered a question alone, and are now discussing it.

{conversation}

You are {speaker}, and it is your turn. The question was:
{question}

Give your answer as it stands now. Then say on a last line whether it differs from your previous \
one: "Changed my mind: yes" or "Changed my mind: no"."""

VERDICT = """Several speakers each answered a question alone, and then discussed it.

{conversation}

You are the moderator, and have the last word. Give the final answer to the question:
{question}"""

BALLOT = """Here is a question, and anonymous answers to it.

Question:
{question}

{answers}

Vote for the best answer ({letters}). Reply with one line only: "VOTE:" followed by its letter."""


def run(task: Task) -> Steps[Answers]:
    seats = task.seats("debater")
    speakers = speakers_of(task)
    yield from note("cast", {label: {"name": name} for label, name in speakers.items()})
    opening = yield from ask_all([Ask(s, task.messages(task.prompt), "round/0") for s in seats])
    finals = {call.seat: Answer(call.text, call.finish) for call in opening if call.has_words}
    if len(finals) < 2:
        raise RunFailedError("Fewer than two seats answered, so there is nothing to debate.")
    seats = [seat for seat in seats if seat.id in finals]
    said = [f"{speakers[seat.id]}:\n{quoted(finals[seat.id])}" for seat in seats]
    positions = {label: position_of(task, first.text) for label, first in finals.items()}
    for label, position in positions.items():
        yield from note(f"position/round/0/{label}", position)
    yield from _note_finals(finals)

    for number in range(1, task.settings["rounds"] + 1):
        for seat in seats:
            words = {"speaker": speakers[seat.id], "question": task.prompt}
            prompt = TURN.format(conversation="\n\n".join(said), **words)
            (call,) = yield from ask_all([Ask(seat, task.messages(prompt), f"round/{number}")])
            if not call.has_words:
                continue
            said.append(f"{speakers[seat.id]}, round {number}:\n{quoted(call)}")
            turn = read_turn(call.text)
            is_remark = _is_remark(turn, positions[seat.id], task)
            if turn.answer and not (is_remark and turn.changed is False):
                finals[seat.id] = Answer(turn.answer, call.finish)
                positions[seat.id] = position_of(task, turn.answer)
            else:
                source, positions[seat.id] = _pointed_to(turn, seat.id, speakers, positions)
                finals[seat.id] = finals[source]
            if is_remark:
                positions[seat.id]["sure"] = False
            yield from note(f"changed/{number}/{seat.id}", turn.changed)
            yield from note(f"position/{call.step}/{seat.id}", positions[seat.id])
            yield from _note_finals(finals)
    return (yield from _end(task, seats, finals, "\n\n".join(said)))


def _is_remark(turn: Turn, earlier: dict[str, Any], task: Task) -> bool:
    from local_llm_bench.reading.position import lacks_number

    return bool(turn.answer) and lacks_number(turn.answer, earlier["text"], task.prompt)


def _pointed_to(
    turn: Turn, label: str, speakers: dict[str, str], positions: dict[str, dict[str, Any]]
) -> tuple[str, dict[str, Any]]:
    """Whose answer a turn without one stands for, and that position. In doubt it is its own."""
    others = [seat for seat in positions if seat != label]
    if turn.agrees_with == 0:
        meant = others if len({positions[seat]["text"] for seat in others}) == 1 else []
    else:
        meant = [seat for seat in others if speakers[seat] == f"Speaker {turn.agrees_with}"]
    if meant:
        return meant[0], positions[meant[0]] | {"same_as": f"agrees with {speakers[meant[0]]}"}
    sure = positions[label]["sure"] and not turn.changed and turn.agrees_with is None
    return label, positions[label] | {"same_as": "its earlier answer", "sure": sure}


def _note_finals(finals: dict[str, Answer]) -> Steps[None]:
    yield from note("cut", [label for label, last in finals.items() if last.finish != "answered"])
    yield from note("finals", {label: last.text for label, last in finals.items()})


def _end(
    task: Task, seats: list[Seat], finals: dict[str, Answer], conversation: str
) -> Steps[Answers]:
    """The moderator does not see the vote, so the two endings can be compared."""
    voters = seats if "vote" in _rows(task) else []
    orders = [_ballot_order(task, voter, seats) for voter in voters]
    asks = [
        Ask(voter, task.messages(_ballot(task, order, finals)), "vote", own_form=True)
        for voter, order in zip(voters, orders)
    ]
    verdict = VERDICT.format(conversation=conversation, question=task.prompt)
    asks += [Ask(seat, task.messages(verdict), "verdict") for seat in task.seats("moderator")]
    calls = yield from ask_all(asks)

    answers: Answers = {}
    if voters:
        ballots = [_count(call, order) for call, order in zip(calls, orders)]
        tally = Counter(ballot["choice"] for ballot in ballots if ballot["choice"])
        winners = [s.id for s in seats if tally and tally[s.id] == max(tally.values())]
        yield from note("ballots", ballots)
        yield from note("tally", {seat.id: tally[seat.id] for seat in seats})
        yield from note("winners", winners)
        if len(winners) == 1:
            answers["vote"] = finals[winners[0]]
    if task.seats("moderator"):
        answers["verdict"] = calls[-1]
        if calls[-1].has_words:
            yield from note(f"position/verdict/{calls[-1].seat}", position_of(task, calls[-1].text))
    return answers


def _ballot_order(task: Task, voter: Seat, seats: list[Seat]) -> list[str]:
    order = [seat.id for seat in seats if seat is not voter or task.settings["self_vote"]]
    random.Random(derive_seed(task.seed, "ballot", voter.id)).shuffle(order)
    return order


def _ballot(task: Task, order: list[str], finals: dict[str, Answer]) -> str:
    letters = ascii_uppercase[: len(order)]
    answers = "\n\n".join(
        f"Answer {letter}:\n{_anonymous(quoted(finals[label]))}"
        for letter, label in zip(letters, order)
    )
    return BALLOT.format(question=task.prompt, answers=answers, letters=" or ".join(letters))


def _anonymous(text: str) -> str:
    unsigned = re.sub(r"^\W{0,3}Speaker \d+(?:, round \d+)?\W{0,3}:\W{0,3}\s", "", text.strip())
    return re.sub(r"\b[Ss]peaker \d+", "a speaker", unsigned).strip()


def _count(call: Call, order: list[str]) -> dict[str, Any]:
    letters = ascii_uppercase[: len(order)]
    letter, spoiled = read_ballot(call.text, letters) if call.has_text else (None, call.error)
    choice = order[letters.index(letter)] if letter else None
    return {"voter": call.seat, "order": order, "choice": choice, "spoiled": spoiled}


def _rows(task: Task) -> list[str]:
    return {"vote": ["vote"], "moderator": ["verdict"]}.get(
        task.settings["ending"], ["vote", "verdict"]
    )


def check(task: Task) -> None:
    if len(task.seats("debater")) < 2:
        raise InputError("A debate needs at least two seats. The same model can take both.")


def grade_vote(run: Run, case: Case, name: str, grade: Grader) -> Grade | None:
    """A tie is right when it does not matter which of the tied answers is taken."""
    if name != "vote" or "vote" in run.answers:
        return None
    if not run.notes["winners"]:
        return Grade("fail", None, outcome(run))
    grades = [_grade_final(run, label, grade) for label in run.notes["winners"]]
    worst = next((tied for tied in grades if tied.outcome != "pass"), grades[0])
    alike = [tied.sure for tied in grades if tied.outcome == worst.outcome]
    sure = all(alike) if worst.outcome == "pass" else any(alike)
    reason = f"{outcome(run)} {worst.reason}"
    return Grade(worst.outcome, worst.extracted, reason, worst.checks, sure)


def _grade_final(run: Run, label: str, grade: Grader) -> Grade:
    if label in run.notes["cut"]:
        return Grade("cut", None, f"The last answer of {label} was cut off.")
    return grade(run.notes["finals"].get(label, ""))


def stages(run: Run, case: Case, grade: Grader) -> list[Stage]:
    """What was cut off is neither right nor wrong, so no stage that it decided is counted."""
    found = []
    finals = {seat.id: _grade_final(run, seat.id, grade).outcome for seat in run.seats("debater")}
    for first in run.calls_at("round/0"):
        if first.finish == "answered" and finals[first.seat] != "cut":
            began_right = grade(first.text).outcome == "pass"
            change = "right answer was changed to a wrong"
            change = change if began_right else "wrong answer was changed to a right"
            changed = began_right != (finals[first.seat] == "pass")
            found.append(Stage(f"A {change} one", changed, first.seat))
    for name in _rows(run):
        if caveat(run, name) or any(call.finish != "answered" for call in run.calls_at(name)):
            continue
        result = grade_vote(run, case, name, grade) or grade(run.answers[name])
        right = result.outcome == "pass" and run.endings.get(name, "answered") == "answered"
        if "pass" in finals.values():
            lost = "voted out" if name == "vote" else "overruled by the moderator"
            if name != "vote" or run.notes["winners"]:  # with no ballot counted, none was voted out
                found.append(Stage(f"A right answer was {lost}", not right))
        elif name == "verdict":
            found.append(Stage("The moderator was right when no debater was", right))
    ballots = run.notes.get("ballots", [])
    return found + [Stage("A ballot was spoiled", not b["choice"], b["voter"]) for b in ballots]


MODE = Mode(
    name="roundtable",
    aliases=("debate",),
    title="Debate",
    about="All answer alone, then talk it over. A vote or a moderator settles it.",
    roles=(
        Role("debater", "Debater", most=12),
        Role("moderator", "Moderator", place="apart", when={"ending": ["moderator", "both"]}),
    ),
    settings=(
        Setting("rounds", "Rounds", "number", 2, "Rounds after the first answers.", most=10),
        Setting(
            "ending",
            "Ending",
            "choice",
            "both",
            "How it is settled.",
            choices={"moderator": "Moderator", "vote": "Vote", "both": "Both"},
            with_chain=True,
        ),
        Setting(
            "self_vote",
            "Seats may vote for themselves",
            "switch",
            False,
            when={"ending": ["vote", "both"]},
            with_chain=True,
        ),
    ),
    run=run,
    view=view,
    summary=summary,
    check=check,
    prompt_label="Question",
    default_chain=lambda models: models[:3] if len(models) > 1 else models * 2,
    carried=lambda task: len(task.seats("debater")) * (task.settings["rounds"] + 1),
    scoring=Scoring(
        rows=_rows,
        grade=grade_vote,
        about=caveat,
        calls=lambda run, name: run.calls_at("round") + run.calls_at(name),
        stages=stages,
    ),
)
