"""Bradley-Terry strengths on the Elo scale, fitted to all games at once, so order is irrelevant.

A weak normal prior keeps an unbeaten player finite. Intervals follow the likelihood itself, since
a symmetric one would call 12 wins out of 12 a close match. Games on one prompt share answers and
so are not independent: an interval is widened where its error, clustered by prompt, is larger.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

AVERAGE = 1000
POINTS = 400 / math.log(10)  # for one unit of log odds
PRIOR_SPREAD = 600 / POINTS
_Z = 1.959964

_Matrix = list[list[float]]
_Tally = Counter[
    tuple[int, int, float]
]  # games, by their players' places and the first one's share


class Game(NamedTuple):
    one: str
    other: str
    share: float  # what `one` won: 1, 0.5 or 0
    prompt: str


class Estimate(NamedTuple):
    rating: float
    low: float  # at 95%, against the average of its group
    high: float


def fit(games: Iterable[Game]) -> list[dict[str, Estimate]]:
    """The players of each group that games connect, largest group first."""
    ordered = sorted(games)  # even rounding must not depend on the order
    return [
        _fit_group(players, [game for game in ordered if game.one in players])
        for players in _groups(ordered)
    ]


def _groups(games: list[Game]) -> list[frozenset[str]]:
    group_of: dict[str, frozenset[str]] = {}
    for pair in {frozenset((game.one, game.other)) for game in games}:
        joined = pair.union(*(group_of.get(player, ()) for player in pair))
        group_of.update(dict.fromkeys(joined, joined))
    return sorted(set(group_of.values()), key=lambda group: (-len(group), min(group)))


def _fit_group(players: frozenset[str], games: list[Game]) -> dict[str, Estimate]:
    place = {player: number for number, player in enumerate(sorted(players))}
    tally = Counter((place[game.one], place[game.other], game.share) for game in games)
    strengths, covariance = _solve(len(place), tally)
    surprises: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for game in games:
        i, j = place[game.one], place[game.other]
        surprise = game.share - _chance(strengths[i] - strengths[j])
        surprises[game.prompt][i] += surprise
        surprises[game.prompt][j] -= surprise
    estimates = {}
    for player, i in place.items():
        # Votes give only differences, so the prior variance of the group's mean is subtracted.
        weights = [value - PRIOR_SPREAD**2 / len(place) for value in covariance[i]]
        error, errors = math.sqrt(weights[i]), _Z
        if (prompts := sum(i in own for own in surprises.values())) > 1:
            pulls = (sum(weights[j] * by for j, by in own.items()) for own in surprises.values())
            variance = sum(pull**2 for pull in pulls) * prompts / (prompts - 1)
            errors = max(errors, _student(prompts - 1) * math.sqrt(variance) / error)
        down, up = (
            error * _reach(strengths, [sign * weight / error for weight in weights], errors, tally)
            for sign in (-1, 1)
        )
        ends = (strengths[i], strengths[i] - down, strengths[i] + up)
        estimates[player] = Estimate(*(AVERAGE + POINTS * end for end in ends))
    return estimates


def _reach(best: list[float], step: list[float], errors: float, tally: _Tally) -> float:
    """A profile interval's end: the steps after which the log posterior is down by errors²/2."""
    floor = _log_posterior(best, tally) - errors**2 / 2
    near, far = 0.0, 4 * errors
    for _ in range(12):
        middle = (near + far) / 2
        moved = [strength + middle * by for strength, by in zip(best, step)]
        near, far = (middle, far) if _log_posterior(moved, tally) > floor else (near, middle)
    return far


def _log_posterior(strengths: list[float], tally: _Tally) -> float:
    total = -sum(strength**2 for strength in strengths) / PRIOR_SPREAD**2 / 2
    for (i, j, share), count in tally.items():
        lead = strengths[i] - strengths[j]
        total += count * (share * lead - max(lead, 0) - math.log1p(math.exp(-abs(lead))))
    return total


def _solve(size: int, tally: _Tally) -> tuple[list[float], _Matrix]:
    """Newton's method: the likeliest strengths, and their covariance."""
    strengths = [0.0] * size
    for _ in range(100):
        slope = [-strength / PRIOR_SPREAD**2 for strength in strengths]
        curve = [[(i == j) / PRIOR_SPREAD**2 for j in range(size)] for i in range(size)]
        for (i, j, share), count in tally.items():
            chance = _chance(strengths[i] - strengths[j])
            for a, b, sign in ((i, j, 1), (j, i, -1)):
                slope[a] += sign * count * (share - chance)
                curve[a][a] += count * chance * (1 - chance)
                curve[a][b] -= count * chance * (1 - chance)
        covariance = _inverse(curve)
        steps = [sum(a * b for a, b in zip(line, slope)) for line in covariance]
        longest = max(map(abs, steps))
        if longest < 1e-7:
            break
        strengths = [now + step / max(longest, 1) for now, step in zip(strengths, steps)]
    return strengths, covariance


def _chance(lead: float) -> float:
    return (1 + math.tanh(lead / 2)) / 2


def _inverse(matrix: _Matrix) -> _Matrix:
    """Gauss-Jordan. The matrix is positive definite, so no rows need swapping."""
    size = len(matrix)
    rows = [[*line, *(float(i == j) for j in range(size))] for i, line in enumerate(matrix)]
    for i in range(size):
        rows[i] = pivot = [value / rows[i][i] for value in rows[i]]
        for j in range(size):
            if j != i and (factor := rows[j][i]):
                rows[j] = [a - factor * b for a, b in zip(rows[j], pivot)]
    return [line[size:] for line in rows]


def _student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series: within 1% from 4 degrees up."""
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
