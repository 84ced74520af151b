"""How a debate is shown: its turns, each seat's position, the vote and the verdict."""

from __future__ import annotations

from string import ascii_uppercase
from typing import Any

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.reading.ballots import read_turn
from local_llm_bench.record import Call, Run, Task
from local_llm_bench.view.cards import card, chip, turn
from local_llm_bench.view.widgets import (
    badge,
    clamped,
    density_buttons,
    fold,
    is_long,
    notice,
    number_cell,
    prose,
    row,
    section,
    table,
)

UNSURE = "Code could not tell for certain what its answer is. Read the whole turn."


def speakers_of(task: Task) -> dict[str, str]:
    return {seat.id: f"Speaker {n}" for n, seat in enumerate(task.seats("debater"), 1)}


def position_of(task: Task, answer: str) -> dict[str, Any]:
    from local_llm_bench.reading.position import read_position

    return read_position(answer, task.prompt)._asdict()


def view(run: Run) -> list[Node]:
    nodes = [_conversation(run), section("Positions", _positions(run))]
    if run.calls_at("vote"):
        nodes.append(section("Vote", _vote_card(run)))
    if call := run.call_at("verdict"):
        said = _conclusion(_position(run, call), call.text) if call.has_words else None
        seat = run.seat(call.seat)
        verdict = card(run, seat, call, title="Moderator", asked=said, kind="final", folded=True)
        nodes.append(section("Verdict", verdict))
    return nodes


def summary(run: Run) -> list[Node]:
    if "winners" not in run.notes:
        return [_positions(run)]
    return [_positions(run), h("p", f"{outcome(run)} {caveat(run)}".strip())]


def _position(run: Run, call: Call) -> dict[str, Any]:
    """As recorded. A run from before positions were recorded is read now."""
    recorded: dict[str, Any] | None = run.notes.get(f"position/{call.step}/{call.seat}")
    return recorded or position_of(run, read_turn(call.text).answer or call.text)


def _final_position(run: Run, label: str) -> dict[str, Any]:
    keys = (f"position/round/{n}/{label}" for n in range(run.settings["rounds"], -1, -1))
    recorded = next((run.notes[key] for key in keys if key in run.notes), None)
    return recorded or position_of(run, run.notes["finals"][label])


def _line(position: dict[str, Any]) -> Node:
    source = h("span.muted", f" ({position['same_as']})") if position.get("same_as") else None
    unsure = None if position["sure"] else h("span", " ", badge("unsure", "warn", UNSURE))
    return h("span", position["text"], source, unsure)


def _conclusion(position: dict[str, Any], text: str) -> Node | None:
    """Above a text that is folded, since its conclusion comes last."""
    return h("p.asked", h("strong", "Answer: "), _line(position)) if is_long(text) else None


def _turn(run: Run, number: int, call: Call) -> Node:
    line = _line(_position(run, call)) if call.has_words else None
    name = speakers_of(run)[call.seat]
    return turn(run, call, "", _mind(run, number, call.seat), name=name, line=line)


def _conversation(run: Run) -> Node:
    rounds = []
    for number in range(run.settings["rounds"] + 1):
        turns = [_turn(run, number, call) for call in run.calls_at(f"round/{number}")]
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
    voted = run.settings["ending"] != "moderator"
    for seat in run.seats("debater"):
        first = run.call_at("round/0", seat.id)
        keys = (f"changed/{n}/{seat.id}" for n in range(1, run.settings["rounds"] + 1))
        minds = [run.notes[key] for key in keys if key in run.notes]
        unsaid = f" ({minds.count(None)} not stated)" if None in minds else ""
        final = run.notes.get("finals", {}).get(seat.id)
        cells = [
            chip(run, seat.id, f"{speakers_of(run)[seat.id]} · {seat.id}"),
            _line(_position(run, first)) if first and first.has_words else wording.UNKNOWN,
            h("span", _line(_final_position(run, seat.id)), _cut_badge(run, seat.id))
            if final
            else wording.UNKNOWN,
            f"{minds.count(True)}{unsaid}" if final else wording.UNKNOWN,
        ]
        if voted:
            cells.append(number_cell(wording.number((tally or {}).get(seat.id))))
        rows.append(row(*cells))
    headings = ["Seat", "First answer", "Final answer", "Changes of mind", "Votes"]
    return table(headings if voted else headings[:-1], rows)


def _cut_badge(run: Run, label: str) -> Node | None:
    return h("span", " ", badge("cut off", "warn")) if label in run.notes.get("cut", []) else None


def outcome(run: Run) -> str:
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


def caveat(task: Task, name: str = "vote") -> str:
    """Failures can leave two seats of many, so a run is judged by those that were left."""
    seats = task.notes.get("finals") if isinstance(task, Run) else None
    forced = name == "vote" and len(seats or task.seats("debater")) == 2
    forced = forced and not task.settings["self_vote"]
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
            h("strong", outcome(run)),
            _cut_badge(run, run.notes["winners"][0]) if won else None,
        ),
        notice(caveat(run)) if caveat(run) else None,
        _conclusion(_final_position(run, run.notes["winners"][0]), won) if won else None,
        clamped(prose(won), won) if won else None,
        fold("Tally and ballots", table(["Seat", "Votes"], tally), *ballots),
    )


def _marked(ballot: dict[str, Any]) -> Node:
    key = ", ".join(f"{letter} = {seat}" for letter, seat in zip(ascii_uppercase, ballot["order"]))
    if ballot["choice"]:
        return notice(f"Counted for {ballot['choice']} ({key}).")
    return notice(f"Not counted: {ballot['spoiled']} ({key}).", "warn")
