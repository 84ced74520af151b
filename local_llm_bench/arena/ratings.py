"""From votes to tables of ratings: one for people, and one for each judge."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Optional

from local_llm_bench.arena.contestants import distinct_names
from local_llm_bench.arena.votes import Side, Vote
from local_llm_bench.records.listing import Damaged
from local_llm_bench.stats.bradley_terry import Estimate, Game, fit
from local_llm_bench.view.writers.csv_file import to_csv

FEWEST_ANSWERS = 8  # voted-on answers of a contestant; with fewer its interval is unreliable
_LEFT_SHARE = {"left": 1.0, "right": 0.0}  # a tie and "both bad" are half a win each


@dataclass
class Rating:
    name: str
    rating: int
    interval: Optional[list[int]]  # None while there are too few votes to tell
    votes: int
    prompts: int
    wins: int
    losses: int
    ties: int
    both_bad: int


@dataclass
class Group:
    """Contestants that votes connect. Ratings in different groups cannot be compared."""

    rows: list[Rating]  # best first
    leader: Optional[str]  # the one whose interval is above all the others, if there is one


@dataclass
class Board:
    judge: Optional[str]  # None for people's votes
    votes: int
    flipped: Optional[int]  # pairs on which a judge's pick changed with the order
    groups: list[Group]


@dataclass
class Ratings:
    boards: list[Board] = field(default_factory=list)
    damaged: list[Damaged] = field(default_factory=list)


def rate(votes: list[Vote], damaged: list[Damaged]) -> Ratings:
    names = distinct_names(side.contestant for vote in votes for side in (vote.left, vote.right))
    judges = distinct_names(vote.judge for vote in votes if vote.judge)
    by_voter = defaultdict(list)
    for vote in votes:
        by_voter[judges[vote.voter] if vote.judge else None].append(vote)
    boards = [_board(judge, own, names) for judge, own in by_voter.items()]
    return Ratings(
        sorted(boards, key=lambda board: board.judge or ""),
        sorted(damaged, key=lambda entry: entry.file),
    )


def ratings_csv(ratings: Ratings) -> str:
    """It begins with a byte-order mark, without which Excel misreads accents."""
    counts = ["votes", "prompts", "wins", "losses", "ties", "both_bad"]
    headings = ["judge", "group", "name", "rating", "interval_low", "interval_high", *counts]
    lines = (
        [board.judge, number, row.name, row.rating, *(row.interval or ("", ""))]
        + [getattr(row, name) for name in counts]
        for board in ratings.boards
        for number, group in enumerate(board.groups, 1)
        for row in group.rows
    )
    return to_csv(headings, lines)


def _board(judge: str | None, votes: list[Vote], names: dict[str, str]) -> Board:
    games = []
    fought = defaultdict(list)
    for vote in votes:
        left, right = vote.left.contestant.key, vote.right.contestant.key
        games.append(Game(left, right, _LEFT_SHARE.get(vote.choice, 0.5), vote.question))
        fought[left].append((vote, vote.left))
        fought[right].append((vote, vote.right))
    groups = [
        _group([_rating(names[key], estimate, fought[key]) for key, estimate in estimates.items()])
        for estimates in fit(games)
    ]
    flipped = None if judge is None else sum(vote.flipped for vote in votes)
    return Board(judge, len(votes), flipped, groups)


def _rating(name: str, estimate: Estimate, fought: list[tuple[Vote, Side]]) -> Rating:
    choices = Counter(vote.choice for vote, _ in fought)
    wins = sum(vote.choice == ("left" if side is vote.left else "right") for vote, side in fought)
    enough = len({(vote.question, side.answer) for vote, side in fought}) >= FEWEST_ANSWERS
    return Rating(
        name,
        round(estimate.rating),
        [round(estimate.low), round(estimate.high)] if enough else None,
        votes=len(fought),
        prompts=len({vote.question for vote, _ in fought}),
        wins=wins,
        losses=choices["left"] + choices["right"] - wins,
        ties=choices["tie"],
        both_bad=choices["both_bad"],
    )


def _group(rows: list[Rating]) -> Group:
    rows = sorted(rows, key=lambda row: (-row.rating, row.name))
    first = rows[0].interval
    ahead = first and all(row.interval and row.interval[1] < first[0] for row in rows[1:])
    return Group(rows, rows[0].name if ahead else None)
