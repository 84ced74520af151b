"""Setups' scores on the same cases, as the recommendation, a race and a baseline need them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from local_llm_bench.records.case import Score
from local_llm_bench.stats.gaps import Gap, gap
from local_llm_bench.stats.summary import Summary, tally

CLEARLY_FASTER = 1.25  # times; smaller differences come and go between runs
_NOISE = 0.005  # seconds


class Aims(NamedTuple):
    margin: float  # a gap too small to matter
    good_enough: float | None = None


class Contest:
    def __init__(
        self,
        scores: Sequence[Score],
        summary: Sequence[Summary],
        caution: Mapping[str, int] | None = None,
        out: Collection[str] = (),
    ) -> None:
        """In a race, `caution` is by `Race.caution`, and `out` are the setups that dropped out."""
        self.scores = scores
        self.lines = {line.setup: line for line in summary}
        self.tallies = tally(scores, list(self.lines))
        self.shares = {
            setup: {case: own.passed / own.scored for case, own in cases.items() if own.scored}
            for setup, cases in self.tallies.items()
        }
        self.rates = {
            setup: sum(own.values()) / len(own) for setup, own in self.shares.items() if own
        }
        self._caution = caution or {}
        still_in = [setup for setup in self.rates if setup not in out] or list(self.rates)
        # One right answer out of one does not make a top scorer.
        enough = max((len(self.shares[setup]) for setup in still_in), default=0) / 2
        self.candidates = [setup for setup in still_in if len(self.shares[setup]) >= enough]

    def gap(self, one: str, other: str) -> Gap:
        return gap(self.shares[one], self.shares[other])

    def caution(self, *setups: str) -> int:
        """The `Race.caution` for comparing these setups: that of the one which stopped first."""
        return min(self._caution.get(setup, 1) for setup in setups)

    def seconds(self, setup: str) -> float | None:
        return self.lines[setup].typical_seconds

    def is_clearly_faster(self, one: str, other: str) -> bool:
        """False when either time is unknown."""
        own, theirs = self.seconds(one), self.seconds(other)
        if own is None or theirs is None:
            return False
        return theirs >= own * CLEARLY_FASTER and theirs - own > _NOISE

    def top(self, rates: Mapping[str, float], among: Sequence[str]) -> str:
        """The highest scorer. Of several, the first unless another is clearly faster."""
        best = max(rates[setup] for setup in among)
        return self.fastest([setup for setup in among if rates[setup] >= best - 1e-9], rates)

    def fastest(self, among: Sequence[str], rates: Mapping[str, float]) -> str:
        """The highest scorer of those that no other is clearly faster than."""
        ranked = sorted(among, key=lambda setup: -rates[setup])
        chosen = ranked[0]
        for setup in ranked[1:]:
            chosen = setup if self.is_clearly_faster(setup, chosen) else chosen
        return chosen
