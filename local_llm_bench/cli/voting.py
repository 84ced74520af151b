"""Blind votes in the terminal."""

from __future__ import annotations

import itertools
import sys

from local_llm_bench.arena.pairs import ResultPairs, in_turn
from local_llm_bench.arena.view import pair_view
from local_llm_bench.arena.votes import Choice, VoteStore
from local_llm_bench.base import wording
from local_llm_bench.base.nodes import h
from local_llm_bench.cli.live_text import print_nodes
from local_llm_bench.cli.program import say
from local_llm_bench.records.photos import PhotoStore

_CHOICES: dict[str, Choice] = {"1": "left", "2": "right", "t": "tie", "b": "both_bad"}
_QUESTION = "Type 1, 2, t (tie), b (both bad), s (skip) or q (stop here), then Enter:"


def vote_in_terminal(
    pairs: ResultPairs, store: VoteStore, photo_store: PhotoStore, limit: int | None
) -> None:
    """Each vote is saved as it comes. No name is shown, since an answer may come up again."""
    votes = [vote for vote in pairs.among(store.read()[0]) if vote.judge is None]
    waiting = list(itertools.islice(in_turn(pairs.left_after(votes), votes), limit))
    for number, pair in enumerate(waiting, 1):
        title = h("h1", f"{number} of {wording.counted(len(waiting), 'pair')}")
        print_nodes([title, *pair_view(pair, photo_store, ("Answer 1", "Answer 2"))], sys.stderr)
        typed = _read_choice()
        if typed == "q":
            return
        if typed in _CHOICES:
            vote = pair.vote(_CHOICES[typed])
            if store.add(vote) is not vote:
                say("Not counted: you have voted on this pair elsewhere, and that vote stands.")


def _read_choice() -> str:
    while True:
        say(f"\n{_QUESTION}")
        typed = (sys.stdin.readline() or "q").strip().lower()
        if typed in (*_CHOICES, "s", "q"):
            return typed
