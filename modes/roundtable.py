"""Debate: all answer alone, talk for some rounds, and end with a vote, a verdict or both."""

from __future__ import annotations

import random
import re
from collections import Counter
from string import ascii_uppercase
from typing import Any

from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node, h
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
from local_llm_bench.reading.ballots import read_ballot, read_turn
from local_llm_bench.record import Call, Run, Seat, Task
from local_llm_bench.records.case import Case, Grade
from local_llm_bench.view.cards import card, chip, gist, turn
from local_llm_bench.view.widgets import (
    badge,
    clamped,
    density_buttons,
    fold,
    notice,
    number_cell,
    prose,
    row,
    section,
    table,
)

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
    speakers = {seat.id: f"Speaker {n}" for n, seat in enumerate(seats, 1)}
    opening = yield from ask_all([Ask(s, task.messages(task.prompt), "round/0") for s in seats])
    finals = {call.seat: Answer(call.text, call.finish) for call in opening if call.has_words}
    if len(finals) < 2:
        raise RunFailedError("Fewer than two seats answered, so there is nothing to debate.")
    seats = [seat for seat in seats if seat.id in finals]
    said = [f"{speakers[seat.id]}:\n{quoted(finals[seat.id])}" for seat in seats]
    yield from _note_finals(finals)

    for number in range(1, task.settings["rounds"] + 1):
        for seat in seats:
            words = {"speaker": speakers[seat.id], "question": task.prompt}
            prompt = TURN.format(conversation="\n\n".join(said), **words)
            (call,) = yield from ask_all([Ask(seat, task.messages(prompt), f"round/{number}")])
            if not call.has_words:
                continue
            said.append(f"{speakers[seat.id]}, round {number}:\n{quoted(call)}")
            answer, changed = read_turn(call.text)
            if answer:  # a turn that only says "no" stands by the answer before it
                finals[seat.id] = Answer(answer, call.finish)
            yield from note(f"changed/{number}/{seat.id}", changed)
            yield from _note_finals(finals)
    return (yield from _end(task, seats, finals, "\n\n".join(said)))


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


def view(run: Run) -> list[Node]:
    nodes = [_conversation(run), section("Positions", _positions(run))]
    if run.calls_at("vote"):
        nodes.append(section("Vote", _vote_card(run)))
    if call := run.call_at("verdict"):
        verdict = card(run, run.seat(call.seat), call, title="Moderator", kind="final", folded=True)
        nodes.append(section("Verdict", verdict))
    return nodes


def summary(run: Run) -> list[Node]:
    return [_positions(run), *([h("p", _outcome(run))] if "winners" in run.notes else [])]


def _conversation(run: Run) -> Node:
    rounds = []
    for number in range(run.settings["rounds"] + 1):
        turns = [
            turn(run, call, read_turn(call.text)[0], _mind(run, number, call.seat))
            for call in run.calls_at(f"round/{number}")
        ]
        if turns:
            hint = "" if number else "each alone"
            rounds.append(fold(f"Round {number}", *turns, hint=hint, is_open=True, level=1))
    buttons = density_buttons("Rounds", "Compact", "Full", chosen=1)
    return fold("See Debate", buttons, *rounds, is_open=True, kind="block")


def _mind(run: Run, number: int, label: str) -> Node | None:
    key = f"changed/{number}/{label}"
    if key not in run.notes:
        return None
    if run.notes[key] is None:
        return badge("didn't say", title="No statement about changing its mind could be read.")
    return badge("changed its mind", "warn") if run.notes[key] else badge("same mind")


def _positions(run: Run) -> Node:
    tally, rows = run.notes.get("tally"), []
    for seat in run.seats("debater"):
        first = run.call_at("round/0", seat.id)
        keys = (f"changed/{n}/{seat.id}" for n in range(1, run.settings["rounds"] + 1))
        minds = [run.notes[key] for key in keys if key in run.notes]
        unsaid = f" ({minds.count(None)} not stated)" if None in minds else ""
        final = run.notes.get("finals", {}).get(seat.id)
        cells = [
            chip(run, seat.id),
            gist(first.text) if first and first.has_text else wording.UNKNOWN,
            h("span", gist(final), _cut_badge(run, seat.id)) if final else wording.UNKNOWN,
            f"{minds.count(True)}{unsaid}" if final else wording.UNKNOWN,
        ]
        if "vote" in _rows(run):
            cells.append(number_cell(wording.number((tally or {}).get(seat.id))))
        rows.append(row(*cells))
    headings = ["Seat", "First answer", "Final answer", "Changes of mind", "Votes"]
    return table(headings if "vote" in _rows(run) else headings[:-1], rows)


def _cut_badge(run: Run, label: str) -> Node | None:
    return h("span", " ", badge("cut off", "warn")) if label in run.notes.get("cut", []) else None


def _outcome(run: Run) -> str:
    winners, ballots = run.notes["winners"], run.notes["ballots"]
    failed = sum(not call.has_text for call in run.calls_at("vote"))
    uncounted = {
        "spoiled": sum(not b["choice"] for b in ballots) - failed,
        "lost to errors": failed,
    }
    asides = "".join(f" {n} of {len(ballots)} ballots {why}." for why, n in uncounted.items() if n)
    if not winners:
        return f"No winner.{asides}" if failed else "No winner: every ballot was spoiled."
    votes = wording.counted(run.notes["tally"][winners[0]], "vote")
    result = f"{winners[0]} wins with {votes}."
    if len(winners) > 1:
        result = f"A tie between {', '.join(winners[:-1])} and {winners[-1]}, with {votes} each."
    return result + asides


def _caveat(task: Task, name: str = "vote") -> str:
    forced = name == "vote" and len(task.seats("debater")) == 2 and not task.settings["self_vote"]
    return "Each seat could only vote for the other, so this vote decides nothing." * forced


def _vote_card(run: Run) -> Node:
    if "winners" not in run.notes:
        return notice("Voting…" if run.status == "running" else "The vote was not finished.")
    tally = [row(chip(run, seat), number_cell(str(n))) for seat, n in run.notes["tally"].items()]
    ballots = [
        card(run, run.seat(b["voter"]), run.call_at("vote", b["voter"]), _marked(b), folded=True)
        for b in run.notes["ballots"]
    ]
    won = run.answers.get("vote")
    return h(
        "article.card.final",
        h(
            "header",
            h("strong", _outcome(run)),
            _cut_badge(run, run.notes["winners"][0]) if won else None,
        ),
        notice(_caveat(run)) if _caveat(run) else None,
        clamped(prose(won), won) if won else None,
        fold("Tally and ballots", table(["Seat", "Votes"], tally), *ballots),
    )


def _marked(ballot: dict[str, Any]) -> Node:
    key = ", ".join(f"{letter} = {seat}" for letter, seat in zip(ascii_uppercase, ballot["order"]))
    if ballot["choice"]:
        return notice(f"Counted for {ballot['choice']} ({key}).")
    return notice(f"Not counted: {ballot['spoiled']} ({key}).", "warn")


def grade_vote(run: Run, case: Case, name: str, grade: Grader) -> Grade | None:
    """A tie is right when it does not matter which of the tied answers is taken."""
    if name != "vote" or "vote" in run.answers:
        return None
    if not run.notes["winners"]:
        return Grade("fail", None, _outcome(run))
    grades = [_grade_final(run, label, grade) for label in run.notes["winners"]]
    worst = next((tied for tied in grades if tied.outcome != "pass"), grades[0])
    alike = [tied.sure for tied in grades if tied.outcome == worst.outcome]
    sure = all(alike) if worst.outcome == "pass" else any(alike)
    reason = f"{_outcome(run)} {worst.reason}"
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
        if _caveat(run, name) or any(call.finish != "answered" for call in run.calls_at(name)):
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
        about=_caveat,
        calls=lambda run, name: run.calls_at("round") + run.calls_at(name),
        stages=stages,
    ),
)
