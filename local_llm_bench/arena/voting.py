"""Offers pairs to a person. The page gets only a token, and learns the names after the vote."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from local_llm_bench.arena.contestants import distinct_names
from local_llm_bench.arena.pairs import Pair, ResultPairs, in_turn, saved_pairs
from local_llm_bench.arena.ratings import Ratings, rate
from local_llm_bench.arena.view import no_pair_view, pair_view
from local_llm_bench.arena.votes import Choice, VoteStore
from local_llm_bench.base.errors import NotFoundError
from local_llm_bench.base.nodes import Node
from local_llm_bench.harness.result import Result
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import Store

_MOST_ON_OFFER = 1000


@dataclass
class Offer:
    pair: Optional[str]  # a random token
    left_to_vote: int
    view: list[Node]


class Arena:
    def __init__(self, runs: Path, solo: str) -> None:
        self._solo = solo
        self._pairs = saved_pairs(runs, solo)
        self._results = Store(Result, runs / "harness")
        self._votes = VoteStore(runs)
        self._photo_store = PhotoStore(runs)
        self._offered: dict[str, Pair] = {}
        self._skipped: dict[str, None] = {}  # pairs' identities, the longest ago first
        self._lock = threading.Lock()

    def offer(self, skip: str | None = None, result_id: str | None = None) -> Offer:
        """The next pair, of all or of one result. A skipped one returns when no other is left."""
        source = self._pairs
        if result_id is not None:
            source = ResultPairs(self._solo, self._results.open(result_id))
        with self._lock:
            if skip in self._offered:
                identity = _identity(self._offered[skip])
                self._skipped.pop(identity, None)
                self._skipped[identity] = None
            votes = [vote for vote in source.among(self._votes.read()[0]) if vote.judge is None]
            pairs = source.left_after(votes)
            if not pairs:
                return Offer(None, 0, no_pair_view(bool(votes)))
            passed = {}
            for pair in in_turn(pairs, votes):
                if (identity := _identity(pair)) not in self._skipped:
                    break
                passed[identity] = pair
            else:
                pair = next(passed[identity] for identity in self._skipped if identity in passed)
            token = os.urandom(16).hex()
            self._offered[token] = pair
            if len(self._offered) > _MOST_ON_OFFER:
                del self._offered[next(iter(self._offered))]
        return Offer(token, sum(map(len, pairs.values())), pair_view(pair, self._photo_store))

    def vote(self, token: str, choice: Choice) -> dict[str, Any]:
        """Save the vote, unless the pair has one, and tell who wrote what on each side."""
        with self._lock:
            if (pair := self._offered.get(token)) is None:
                raise NotFoundError("This pair is no longer on offer. Skip to another.")
            vote = pair.vote(choice)
            standing = self._votes.add(vote)
        left, right = (entry.contestant for entry in pair)
        names = distinct_names([left, right])
        told: dict[str, Any] = {"left": names[left.key], "right": names[right.key]}
        if standing is not vote:
            told["earlier"] = standing.choice_with(left)
        if pair.is_masked():
            told["view"] = pair_view(pair, self._photo_store, blind=False)
        return told

    def ratings(self) -> Ratings:
        return rate(*self._votes.read())


def _identity(pair: Pair) -> str:
    return pair.vote("tie").identity()
