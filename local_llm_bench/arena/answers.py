"""A saved run or result, reduced to the whole answers in it that can be put side by side."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from local_llm_bench.arena.contestants import Contestant, alone, fingerprint, team
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Photo, Run
from local_llm_bench.records.case import Artifact, Score


@dataclass
class Question:
    key: str
    prompt: str
    rule: str
    photos: list[Photo]


@dataclass
class Entry:
    question: Question
    contestant: Contestant
    text: str
    picture: Artifact | None = None  # the drawing, or a screenshot of the app
    setup: str = ""  # its row and its case, if it is from a result
    case: str = ""

    def __post_init__(self) -> None:
        self.digest = fingerprint(self.text.strip())


@dataclass(eq=False)
class Source:
    """One record's entries. It stays the same object for as long as the file is unchanged."""

    id: str
    entries: list[Entry]


def of_run(solo: str, run: Run) -> Source:
    if run.mode != solo or run.status == "running":
        return Source(run.id, [])
    question = _question(run)
    entries = [
        Entry(question, alone(seat, run.setup, run.think), run.answers[seat.id])
        for seat in run.chain
        if _is_whole(run, seat.id)
    ]
    return Source(run.id, entries)


def of_result(solo: str, result: Result) -> Source:
    return Source(result.id, [] if result.status == "running" else list(_scored(solo, result)))


def _scored(solo: str, result: Result) -> Iterator[Entry]:
    rows = {setup.name: setup for setup in result.setups}
    contestants = _contestants(result)
    # If members run alone get the bare prompt, the mode's settings only say how the team works.
    # Otherwise they are part of the question.
    plain = any(run.mode == solo for run in result.runs.values())
    for score in result.scores:
        run = result.runs.get(score.runs[0]) if score.runs else None
        if run is None or score.setup not in contestants:
            continue
        if run.files or not (plain or run.images):
            continue  # the answer rests on a folder or a conversation that a voter would not see
        row = rows[score.setup]
        if score.answer and _is_whole(run, row.row or row.seats[0]):
            question = _question(run, row.variant, with_settings=not plain)
            who = contestants[row.name]
            yield Entry(question, who, score.answer, _picture(score), row.name, score.case)


def _contestants(result: Result) -> dict[str, Contestant]:
    """Each row's contestant. Majority-vote rows are left out, as they repeat a member's answer."""
    found = {}
    for row in result.setups:
        seats = [seat for seat in result.chain if seat.id in row.seats]
        if seats and row.kind == "alone":
            found[row.name] = alone(seats[0], result.setup, result.think)
        elif seats and row.kind == "team":
            method = [result.mode, result.settings, row.row]
            found[row.name] = team(row.name, method, seats, result.setup, result.think)
    return found


def _is_whole(run: Run, name: str) -> bool:
    return run.endings.get(name) == "answered" and bool(run.answers.get(name, "").strip())


def _question(run: Run, variant: str = "", with_settings: bool = False) -> Question:
    settings = [f"{k}: {v}" for k, v in sorted(run.settings.items()) if v and with_settings]
    prompt, rule = run.prompt.strip(), "\n".join([run.rule, *settings]).strip()
    key = fingerprint(prompt, rule, [photo.id for photo in run.images], variant)
    return Question(key, prompt, rule, run.images)


def _picture(score: Score) -> Artifact | None:
    made = [artifact for check in score.checks for artifact in check.artifacts]
    return next((one for kind in ("png", "svg") for one in made if one.kind == kind), None)
