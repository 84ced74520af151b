"""How far apart two setups could truly be, from their results on the same cases."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

Shares = Mapping[str, float]  # by case: the share of its answers that passed


class Gap(NamedTuple):
    """One setup's score minus another's."""

    cases: float
    total: float  # of the differences
    squares: float

    @property
    def mean(self) -> float:
        return self.total / self.cases if self.cases else 0.0

    def reversed(self) -> Gap:
        return self._replace(total=-self.total)

    def scaled(self, times: float) -> Gap:
        """As it would be with this many times the cases, all like those so far."""
        return Gap(*(value * times for value in self))

    def at_most(self, z: float) -> float:
        """The upper end of Tango's score interval, which holds up with few disagreements."""
        if not self.cases:
            return 1.0
        low, high = self.mean, 1.0
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if self._z(middle) < z else (low, middle)
        return high

    def is_below(self, true_gap: float, z: float) -> bool:
        """Whether `at_most(z)` is below this gap."""
        return bool(self.cases) and self._z(true_gap) > z

    def _z(self, true_gap: float) -> float:
        """How many standard errors the observed gap lies below this one."""
        n, split = self.cases, max(self.squares, abs(self.total))
        lost = (split - self.total) / 2
        b = (2 * n - self.total) * true_gap - split
        spread = true_gap * (1 - true_gap)
        likeliest_loss = (math.sqrt(max(0, b * b + 8 * n * lost * spread)) - b) / (4 * n)
        variance = n * (2 * likeliest_loss + spread)
        return (n * true_gap - self.total) / math.sqrt(max(variance, 1e-12))


def gap(one: Shares, other: Shares) -> Gap:
    differences = [share - other[case] for case, share in one.items() if case in other]
    return Gap(len(differences), math.fsum(differences), math.fsum(d * d for d in differences))


@cache
def critical_z(alpha: float, rivals: int = 1) -> float:
    """Dunnett's one-sided critical value: 1.64 for one rival at 5%, and 2.23 for five.

    `alpha` is the chance that any of the equal rivals is this many standard errors ahead by luck.
    """
    steps = [step / 5 for step in range(-40, 41)]  # the setup's own luck
    weights = [math.exp(-x * x / 2) for x in steps]
    low, high = 0.0, 8.0
    for _ in range(16):
        z = (low + high) / 2
        none_ahead = (math.erfc(-z - x / math.sqrt(2)) / 2 for x in steps)
        chance = sum(w * p**rivals for w, p in zip(weights, none_ahead)) / sum(weights)
        low, high = (z, high) if 1 - chance > alpha else (low, z)
    return high
