"""Which pairs are left for a voter, and which of them comes next.

An answer meets each rival once. The least compared contestant comes first, against the rival that
it has met least. A skipped pair comes back when no other is left.
"""

from __future__ import annotations

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from local_llm_bench.arena.answers import Entry, Source, of_result, of_run
from local_llm_bench.arena.masking import masked
from local_llm_bench.arena.votes import Choice, Side, Vote
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Run
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Listing
from local_llm_bench.records.store import Store

Matchup = tuple[str, str]  # two contestants' keys, sorted
_Spent = set[tuple[str, str, str]]  # question, contestant, answer


class Pair(NamedTuple):
    left: Entry
    right: Entry

    def swapped(self) -> Pair:
        return Pair(self.right, self.left)

    def blinded(self) -> Pair:
        """As a voter sees it: without names, and as pictures only if both sides have one."""
        models = [model for entry in self for model in entry.contestant.models]
        question = self.left.question
        hide = partial(masked, models=models, prompt=f"{question.prompt}\n{question.rule}")
        sides = []
        for entry in self:
            text, picture = hide(entry.text), entry.picture
            if picture and picture.kind == "svg":
                picture = replace(picture, content=hide(picture.content))
            elif text != entry.text:  # the name may be in the screenshot too
                picture = None
            sides.append(replace(entry, text=text, picture=picture))
        both = all(side.picture for side in sides)
        return Pair(*(side if both else replace(side, picture=None) for side in sides))

    def is_masked(self) -> bool:
        return any(shown.text != own.text for shown, own in zip(self.blinded(), self))

    def vote(self, choice: Choice) -> Vote:
        left, right = (Side(entry.contestant, entry.digest) for entry in self)
        return Vote(self.left.question.key, left, right, choice)


class Pairs:
    """An answer meets each rival once, so ten repeats a side make ten pairs, not a hundred."""

    def __init__(self, read_sources: Callable[[], list[Source]]) -> None:
        self._read_sources = read_sources
        self._sources: set[Source] = set()
        self._answers: dict[str, dict[str, dict[str, Entry]]] = {}  # contestant, question, digest
        self._open: dict[Matchup, tuple[_Spent, list[Pair]]] = {}

    def left_after(self, votes: list[Vote]) -> dict[Matchup, list[Pair]]:
        """The pairs that one voter's votes leave. The lists are cached: don't change them."""
        self._refresh()
        spent: dict[Matchup, _Spent] = defaultdict(set)
        for vote in votes:
            spent[_matchup(vote)].update(_answers_in(vote))
        for matchup in itertools.combinations(sorted(self._answers), 2):
            if matchup not in self._open or self._open[matchup][0] != spent[matchup]:
                self._open[matchup] = spent[matchup], list(self._match(matchup, spent[matchup]))
        return {matchup: pairs for matchup, (_, pairs) in self._open.items() if pairs}

    def among(self, votes: list[Vote]) -> list[Vote]:
        """The votes that bear on which pair comes next, and on the ratings."""
        return votes

    def _refresh(self) -> None:
        sources = {one for one in self._read_sources() if one.entries}
        if sources == self._sources:
            return
        self._sources, self._answers, self._open = sources, {}, {}
        for source in sorted(sources, key=lambda source: source.id):
            for entry in source.entries:
                by_question = self._answers.setdefault(entry.contestant.key, {})
                known = by_question.setdefault(entry.question.key, {})
                if entry.picture or entry.digest not in known:
                    known[entry.digest] = entry

    def _match(self, matchup: Matchup, spent: _Spent) -> Iterator[Pair]:
        one, other = (self._answers[key] for key in matchup)
        for question in one.keys() & other.keys():
            # There is nothing to choose between an answer and the same answer.
            shared = one[question].keys() & other[question].keys()
            fresh = (
                [
                    entry
                    for digest, entry in self._answers[key][question].items()
                    if digest not in shared and (question, key, digest) not in spent
                ]
                for key in matchup
            )
            yield from map(Pair, *fresh)


def saved_pairs(runs: Path, solo: str) -> Pairs:
    """The pairs of every run and result in the folder."""
    index = Index(runs, f"answers in {solo}")
    of_runs = Listing(Store(Run, runs), partial(of_run, solo), index)
    of_results = Listing(Store(Result, runs / "harness"), partial(of_result, solo), index)
    return Pairs(lambda: of_runs.read()[0] + of_results.read()[0])


class ResultPairs(Pairs):
    """The pairs of one result. A vote on one counts whichever page it was cast on."""

    def __init__(self, solo: str, result: Result) -> None:
        source = of_result(solo, result)
        super().__init__(lambda: [source])
        self.entries = source.entries

    def among(self, votes: list[Vote]) -> list[Vote]:
        own = {(e.question.key, e.contestant.key, e.digest) for e in self.entries}
        return [vote for vote in votes if _answers_in(vote) <= own]

    def listed(self, votes: list[Vote]) -> list[Pair]:
        return [pair for pairs in self.left_after(votes).values() for pair in pairs]


def in_turn(pairs: dict[Matchup, list[Pair]], votes: list[Vote]) -> Iterator[Pair]:
    """Every pair, with its sides shuffled. The least compared contestants come first."""
    met = Counter(map(_matchup, votes))
    compared = Counter(key for matchup in met.elements() for key in matchup)
    waiting = {matchup: list(own) for matchup, own in pairs.items() if own}

    def need(matchup: Matchup) -> tuple[float, ...]:
        fewer, more = sorted(compared[key] for key in matchup)
        return fewer, met[matchup], more, random.random()

    while waiting:
        matchup = min(waiting, key=need)
        pair = waiting[matchup].pop(random.randrange(len(waiting[matchup])))
        if not waiting[matchup]:
            del waiting[matchup]
        met[matchup] += 1
        compared.update(matchup)
        yield pair.swapped() if random.getrandbits(1) else pair


def _answers_in(vote: Vote) -> _Spent:
    return {(vote.question, side.contestant.key, side.answer) for side in (vote.left, vote.right)}


def _matchup(vote: Vote) -> Matchup:
    one, other = sorted(side.contestant.key for side in (vote.left, vote.right))
    return one, other
