"""The mathematics of a scorecard: intervals, exact paired tests, correction and sample size."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

ALPHA = 0.05
POWER = 0.8

_Z95 = 1.959963984540054
_MAX_SIZE = 30  # finer differences than one part in this many are rounded
_ROUND_NUMBERS = (5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
_SMALLEST_P = 1e-12  # the Fourier sum cannot resolve less


def wilson(passed: float, cases: int, z: float = _Z95) -> tuple[float, float]:
    """Wilson's 95% interval for a pass rate. `passed` may be a sum of per-case means."""
    middle = passed + z**2 / 2
    half = z * math.sqrt(passed * (cases - passed) / cases + z**2 / 4)
    whole = cases + z**2
    return max(0.0, (middle - half) / whole), min(1.0, (middle + half) / whole)


def mcnemar(a_only: int, b_only: int) -> float:
    """The exact two-sided McNemar p: how often a fair coin splits at least this unevenly."""
    n, fewer = a_only + b_only, min(a_only, b_only)
    if n - 2 * fewer <= 1:
        return 1.0
    # Summed relative to the largest term, so that nothing overflows and the loop ends early.
    tail = term = 1.0
    for k in range(fewer, 0, -1):
        term *= k / (n - k + 1)
        tail += term
        if term < 1e-17:
            break
    log_ways = math.lgamma(n + 1) - math.lgamma(fewer + 1) - math.lgamma(n - fewer + 1)
    p = tail * math.exp(log_ways - (n - 1) * math.log(2))
    return float(f"{p:.12g}")


def sign_flip(differences: Mapping[int, int]) -> float:
    """The exact two-sided paired permutation p, given how many cases had each difference.

    It is the chance of a total this far from zero if every difference were as likely to have had
    the other sign. The unit does not matter. With differences of one size it is McNemar's test.
    """
    counts = {size: count for size, count in differences.items() if size and count}
    if len({abs(size) for size in counts}) <= 1:
        ahead = sum(count for size, count in counts.items() if size > 0)
        return mcnemar(ahead, sum(counts.values()) - ahead)
    largest = max(map(abs, counts))
    steps = min(largest // math.gcd(*counts), _MAX_SIZE)
    sizes: Counter[int] = Counter()
    total = 0
    for difference, count in counts.items():
        # Rounding ignores the sign, so the test stays exact.
        size = round(difference * steps / largest)
        sizes[abs(size)] += count
        total += size * count
    return _two_tails(dict(sizes.most_common()), abs(total))


def p_ahead(differences: Mapping[int, int]) -> float:
    """The one-sided p for the first setup being the better."""
    is_ahead = sum(size * count for size, count in differences.items()) > 0
    return sign_flip(differences) / 2 if is_ahead else 1.0


def _two_tails(sizes: Mapping[int, int], total: int) -> float:
    """P(|sum| >= total) when each size gets a random sign.

    The sum's Fourier transform is a product of cosines, and inverting it takes time in proportion
    to the sum's standard deviation, where convolving would take its square.
    """
    if total <= 1:
        return 1.0
    # By Hoeffding's inequality, less than 1e-13 of the distribution lies beyond 8 deviations.
    points = math.ceil(8 * math.sqrt(sum(size**2 * count for size, count in sizes.items())))
    if total >= points:
        return _SMALLEST_P
    points |= 1  # an odd number of points pair off around the first
    inside = float(total - 1)
    for k in range(1, points // 2 + 1):
        angle = math.pi * k / points
        transform = 1.0
        for size, count in sizes.items():
            transform *= math.cos(size * angle) ** count
            if -1e-18 < transform < 1e-18:
                break
        else:
            inside += 2 * transform * math.sin((total - 1) * angle) / math.sin(angle)
    return max(_SMALLEST_P, round(1 - inside / points, 12))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction for multiple comparisons, in the order of `ps`."""
    corrected = [1.0] * len(ps)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        floor = max(floor, min(1.0, ps[index] * (len(ps) - rank)))
        corrected[index] = floor
    return corrected


def more_cases(differences: Mapping[float, int], gap: float, alpha: float = ALPHA) -> int:
    """About how many more cases give the paired test an 80% chance, if the real gap is `gap`.

    `differences` counts the cases so far by their difference, from -1 to 1. They stay in the test,
    and new cases are taken to be as noisy. This is a normal approximation to the exact test.
    """
    from statistics import NormalDist  # slow to import, and seldom needed

    z_alpha, z_power = map(NormalDist().inv_cdf, (1 - alpha / 2, POWER))
    cases, lead, squares = _moments(differences)
    step = min((abs(size) for size in differences if size), default=1)
    square = max(squares / cases, gap * step)  # a real gap implies at least this much disagreement
    more = 1
    while True:
        spread = math.sqrt(squares + more * square)
        # Each disagreement also raises the test's threshold, by `rise` times its square.
        rise = z_alpha / (2 * spread)
        variance = square + (rise * step) ** 2 * square - 2 * rise * step**2 * gap
        variance = max(0.0, variance - (gap - rise * square) ** 2)
        if lead + more * gap - step >= z_alpha * spread + z_power * math.sqrt(more * variance):
            return more
        more += 1 + more // 50


def gap_bounds(differences: Mapping[float, int]) -> tuple[float, float]:
    """The size of the observed gap, and the far end of an approximate 95% interval for it.

    Two disagreements each way are added, so that setups which never differed keep some doubt.
    """
    cases, lead, squares = _moments(differences)
    return lead / cases, (lead + _Z95 * math.sqrt(squares + 4)) / cases


def _moments(differences: Mapping[float, int]) -> tuple[int, float, float]:
    lead = abs(sum(size * count for size, count in differences.items()))
    squares = sum(size**2 * count for size, count in differences.items())
    return sum(differences.values()), round(lead, 9), squares


def round_up(count: int) -> int:
    """Round a number of cases up, never down, so that the power claimed for it holds."""
    scale: int = 10 ** max(0, len(str(count)) - 2)
    return next(n * scale for n in _ROUND_NUMBERS if n * scale >= count)
