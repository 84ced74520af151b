"""A scorecard's numbers: how each setup did, and how each pair compares on the same cases."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple, Optional

from local_llm_bench.records.case import Outcome, Score
from local_llm_bench.stats.exact_tests import ALPHA, holm, sign_flip, wilson
from local_llm_bench.stats.gaps import critical_z


@dataclass
class Summary:
    """How one setup did. The four counts are of answers, so each repeat counts in them."""

    setup: str
    passed: int
    scored: int  # passed, failed or cut
    cut: int
    unscored: int
    interval: Optional[list[float]]  # Wilson's at 95%, for `rate` over `cases`
    rate: Optional[float] = None  # the mean over cases of each case's share of passes
    cases: int = 0  # with at least one scored answer
    flipped: Optional[int] = None  # cases passed on some repeats only; None without repeats
    seconds_per_task: Optional[float] = None
    tokens_per_task: Optional[float] = None
    calls_per_task: Optional[float] = None
    metrics: dict[str, float] = field(default_factory=dict)
    typical_seconds: Optional[float] = None  # the median, which one stall does not move
    unasked: int = 0  # answers still to be asked for
    unsure: int = 0  # passes and fails for which a check had to guess
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)  # {expected: {picked: n}}
    by_user: int = 0  # grades that the user gave
    ungraded: int = 0  # answers to a suite that expects none


@dataclass
class Comparison:
    """Two setups on the cases that both have scored."""

    a: str
    b: str
    a_only: int  # cases on which a did better
    b_only: int
    p: float
    winner: Optional[str] = None  # wins however the cut and unscored answers would have gone
    p_corrected: float = 1.0
    cases: int = 0
    could_win: list[str] = field(default_factory=list)  # wins if they all go its way


class Tally:
    """One setup's answers to one case. Equal tallies are one object, which is quick to count."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.passed = outcomes.count("pass")
        self.failed = outcomes.count("fail")
        self.cut = outcomes.count("cut")
        self.unscored = outcomes.count("unscored")
        self.asked = len(outcomes)
        self.scored = self.asked - self.unscored


def tally(scores: Iterable[Score], setups: Sequence[str]) -> dict[str, dict[str, Tally]]:
    """Setup -> case -> its answers counted. Scores of other setups are ignored."""
    outcomes: dict[str, dict[str, tuple[Outcome, ...]]] = {setup: {} for setup in setups}
    for score in scores:
        cases = outcomes.get(score.setup)
        if cases is not None:
            cases[score.case] = (*cases.get(score.case, ()), score.outcome)
    patterns = {pattern for cases in outcomes.values() for pattern in cases.values()}
    shared = cache(Tally)
    counted = {pattern: shared(tuple(sorted(pattern))) for pattern in patterns}
    return {
        setup: {case: counted[pattern] for case, pattern in cases.items()}
        for setup, cases in outcomes.items()
    }


def summarise(
    scores: Sequence[Score], setups: Sequence[str], caution: Mapping[str, int] | None = None
) -> list[Summary]:
    """One summary a setup, in the order of `setups`. `caution` is by `Race.caution`."""
    tallies = tally(scores, setups)
    # A call that failed at once would make its setup look fast and cheap.
    counted: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        if score.outcome != "unscored":
            counted[score.setup].append(score)
    return [
        _summary(
            setup, Counter(tallies[setup].values()), counted[setup], (caution or {}).get(setup, 1)
        )
        for setup in setups
    ]


def _summary(
    setup: str, tallies: Mapping[Tally, int], scores: list[Score], caution: int
) -> Summary:
    scored = [(case, count) for case, count in tallies.items() if case.scored]
    cases = sum(count for _, count in scored)
    passes = math.fsum(count * case.passed / case.scored for case, count in scored)
    repeated = any(case.scored > 1 for case, _ in scored)
    flipped = sum(count for case, count in scored if 0 < case.passed < case.scored)
    widened = [critical_z(ALPHA / 2 / caution)] if caution > 1 else []
    times = sorted(s.seconds for s in scores if s.seconds is not None and math.isfinite(s.seconds))
    return Summary(
        setup,
        passed=sum(case.passed * count for case, count in scored),
        scored=len(scores),
        cut=sum(case.cut * count for case, count in scored),
        unscored=sum(case.unscored * count for case, count in tallies.items()),
        interval=[round(end, 3) for end in wilson(passes, cases, *widened)] if cases else None,
        rate=passes / cases if cases else None,
        cases=cases,
        flipped=flipped if repeated else None,
        seconds_per_task=_mean([score.seconds for score in scores]),
        tokens_per_task=_mean([score.tokens for score in scores]),
        calls_per_task=_mean([score.calls for score in scores]),
        metrics=_metrics(scores),
        typical_seconds=times[(len(times) - 1) // 2] if times else None,
        unsure=sum(not score.sure for score in scores),
        by_user=sum(score.by_user for score in scores),
        ungraded=sum(score.outcome == "ungraded" for score in scores),
    )


def mean_over_cases(values: Iterable[tuple[str, float]]) -> float | None:
    """Of values by case. Repeats are averaged first, so that every case weighs the same."""
    by_case: dict[str, list[float]] = defaultdict(list)
    for case, value in values:
        by_case[case].append(value)
    return _mean([_mean(repeats) for repeats in by_case.values()])


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None and math.isfinite(value)]
    return math.fsum(known) / len(known) if known else None


def _metrics(scores: list[Score]) -> dict[str, float]:
    """An empty or cut answer has no part-scores, and counts as 0 in those its check always has."""
    checks = [check for score in scores for check in score.checks]
    always: dict[str, list[str]] = {}
    for check in checks:
        if check.metrics:
            so_far = always.get(check.check, check.metrics)
            always[check.check] = [name for name in so_far if name in check.metrics]
    values: dict[str, list[float]] = defaultdict(list)
    for check in checks:
        missed = always.get(check.check, ()) if check.passed is False else ()
        for name, value in (check.metrics or dict.fromkeys(missed, 0.0)).items():
            values[name].append(value)
    return {name: mean for name in values if (mean := _mean(values[name])) is not None}


class Differences(NamedTuple):
    """How many cases had each value of a's share of passes minus b's, in parts of `whole`."""

    whole: int
    observed: Counter[int]  # on the cases that both have scored
    lowest: Counter[int]  # had a's cut and unscored answers all been wrong, and b's all right
    highest: Counter[int]  # and the other way round


def differences(a: Mapping[str, Tally], b: Mapping[str, Tally]) -> Differences:
    """Pair two setups case by case. A case that only one of them was asked is left out."""
    joint = Counter(zip(a.values(), map(b.get, a)))
    pairs = [(x, y, count) for (x, y), count in joint.items() if y is not None]
    kinds = {case for x, y, _ in pairs for case in (x, y)}
    whole = math.lcm(*(n for case in kinds for n in (case.scored, case.asked) if n))
    mean = {case: whole * case.passed // case.scored for case in kinds if case.scored}
    least = {case: whole * case.passed // case.asked for case in kinds}
    most = {case: whole - whole * case.failed // case.asked for case in kinds}
    found = Differences(whole, Counter(), Counter(), Counter())
    for x, y, count in pairs:
        if x in mean and y in mean:
            found.observed[mean[x] - mean[y]] += count
        found.lowest[least[x] - most[y]] += count
        found.highest[most[x] - least[y]] += count
    return found


def compare(
    scores: Sequence[Score], setups: Sequence[str], caution: Mapping[str, int] | None = None
) -> list[Comparison]:
    """Every pair of setups, in the order of `setups`."""
    tallies = tally(scores, setups)
    comparisons, extremes = [], []
    for a, b in combinations(setups, 2):
        _, observed, lowest, highest = differences(tallies[a], tallies[b])
        times = min(caution[a], caution[b]) if caution else 1
        p = min(1.0, times * sign_flip(observed))
        a_only = sum(count for size, count in observed.items() if size > 0)
        b_only = sum(count for size, count in observed.items() if size < 0)
        comparisons.append(Comparison(a, b, a_only, b_only, p, cases=sum(observed.values())))
        low, high = (
            p if end == observed else min(1.0, times * sign_flip(end)) for end in (lowest, highest)
        )
        extremes.append((_ps(lowest, low), _ps(highest, high)))
    for comparison, corrected in zip(comparisons, holm([each.p for each in comparisons])):
        comparison.p_corrected = corrected
    _name_winners(comparisons, extremes)
    return comparisons


class _Evidence(NamedTuple):
    """A test's p in favour of each side: 1 for a side that is not ahead."""

    a: float
    b: float


def _ps(sizes: Mapping[int, int], p: float) -> _Evidence:
    lead = sum(size * count for size, count in sizes.items())
    return _Evidence(p if lead > 0 else 1.0, p if lead < 0 else 1.0)


def _name_winners(
    comparisons: list[Comparison], extremes: list[tuple[_Evidence, _Evidence]]
) -> None:
    """Judge each pair at the two extremes of what its cut and unscored answers might have been.

    A side's p can only fall when one of its answers improves, and Holm's correction is monotonic in
    the ps, so the extremes bound every outcome in between, the observed one included.
    """
    weakest = holm([min(low.a, high.b) for low, high in extremes])
    strongest = [min(high.a, low.b) for low, high in extremes]
    # Where Holm's procedure stops when every pair is at its most decisive.
    passing = sum(p <= ALPHA for p in holm(strongest))
    limit = ALPHA / max(1, len(strongest) - passing)
    for pair, (low, high), weak in zip(comparisons, extremes, weakest):
        if max(weak, pair.p_corrected) <= ALPHA:
            pair.winner = pair.a if low.a < high.b else pair.b
        pair.could_win = [side for side, p in ((pair.a, high.a), (pair.b, low.b)) if p <= limit]
