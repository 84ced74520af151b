"""What blind votes make of a result that has no expected answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional


@dataclass
class VoteCount:
    setup: str
    wins: int
    losses: int
    ties: int
    both_bad: int


@dataclass
class Pick:
    judge: Optional[str]  # None is the user
    use: str
    firm: bool
    headline: str
    details: list[str]
    counts: list[VoteCount]  # best first


@dataclass
class Voting:
    pairs: int
    left_to_vote: int  # by the user
    unnamed: list[str]  # cases whose answers are shown without names, as a vote is still to come
    picks: list[Pick] = field(default_factory=list)  # the user's, then each judge's
