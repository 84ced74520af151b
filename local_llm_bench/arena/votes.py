"""Saved votes: a file each, named after its voter and its pair, so that none can count twice."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Optional

from local_llm_bench.arena.contestants import Contestant, fingerprint
from local_llm_bench.base.errors import InputError
from local_llm_bench.record import Status, new_id
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Damaged, Listing
from local_llm_bench.records.store import Store

Choice = Literal["left", "right", "tie", "both_bad"]


@dataclass
class Side:
    contestant: Contestant
    answer: str  # only its fingerprint, so that a deleted run leaves no text behind


@dataclass
class Vote:
    VERSION: ClassVar[int] = 1

    question: str  # its fingerprint
    left: Side
    right: Side
    choice: Choice
    judge: Optional[Contestant] = None  # None is a person
    picks: list[Choice] = field(default_factory=list)  # a judge's, one for each order
    version: int = 1
    id: str = ""
    created: str = ""
    status: Status = "done"

    @property
    def voter(self) -> str:
        return self.judge.key if self.judge else ""

    @property
    def flipped(self) -> bool:
        return len(set(self.picks)) > 1

    def identity(self) -> str:
        sides = sorted((side.contestant.key, side.answer) for side in (self.left, self.right))
        return fingerprint(self.voter, self.question, sides)

    def choice_with(self, left: Contestant) -> Choice:
        """Its choice, had that contestant been on the left."""
        swapped: dict[Choice, Choice] = {"left": "right", "right": "left"}
        is_swapped = left.key != self.left.contestant.key
        return swapped.get(self.choice, self.choice) if is_swapped else self.choice

    def flaw(self) -> str | None:
        same = self.left.contestant.key == self.right.contestant.key
        return "it has the same contestant on both sides" if same else None

    # A vote is written whole, so the rest of what a Store asks of a record is trivial.

    def replay(self, data: Any) -> None:
        raise InputError("A vote has no journal.")

    def interrupt(self) -> None:
        self.status = "done"

    def snapshot(self) -> Vote:
        return self


class VoteStore:
    def __init__(self, runs: Path, save: bool = True) -> None:
        self._unsaved: list[Vote] | None = None if save else []
        self._store = Store(Vote, runs / "arena")
        index = Index(runs, "votes", save)
        self._listing = Listing(self._store, lambda vote: (vote.identity(), vote), index)

    def add(self, vote: Vote) -> Vote:
        """The first vote on a pair stands, and is returned."""
        vote.id, vote.created = vote.identity(), new_id()[1]
        if self._unsaved is not None:
            self._unsaved.append(vote)
            return vote
        try:
            return self._store.open(vote.id)
        except InputError:
            self._store.save(vote)
            return vote

    def read(self) -> tuple[list[Vote], list[Damaged]]:
        found, damaged = self._listing.read()
        found += [(vote.id, vote) for vote in self._unsaved or []]
        found.sort(key=lambda item: (item[1].created, item[1].id), reverse=True)
        return list(dict(found).values()), damaged  # a copied file is still one vote
