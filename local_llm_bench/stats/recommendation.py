"""Which setup to use, and what that risks. docs/deciding.md gives the method and its figures."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Optional

from local_llm_bench.stats.contest import Aims, Contest
from local_llm_bench.stats.exact_tests import ALPHA, p_ahead, round_up
from local_llm_bench.stats.gaps import critical_z
from local_llm_bench.stats.summary import Summary, differences

WIDEST_FIRM = 0.10  # with a wider bound, the pick is a best guess
FIRM = 0.05  # the bound that more cases should reach
_FAR_BEHIND = 2.5  # standard errors; luck could hardly have put such a setup on top


@dataclass
class Recommendation:
    use: str
    top: str  # the highest scorer; in a race, of those still in it
    shown: bool  # `use` is shown to beat every other
    behind_at_most: float  # 95% bound on how far its true score lies below the truly best one's
    ruled_out: list[str]  # shown not to be the best
    text: str = ""
    is_guess: bool = False
    more_cases: Optional[int] = None  # that would firm up a guess
    # The answers that could change the pick, counted by kind: cut, unscored, unasked, unsure.
    open_answers: dict[str, int] = field(default_factory=dict)


def recommend(contest: Contest, aims: Aims) -> Recommendation | None:
    """The recommendation, with its `text` left for `recommendation_text` to write."""
    if not contest.candidates:
        return None
    top = contest.top(contest.rates, contest.candidates)
    others = [setup for setup in contest.lines if setup != top]
    # Alpha is divided among the others, so that the truly best one is rarely ruled out by luck.
    worse = [s for s in others if _beats(contest, top, s, ALPHA / len(others), as_scored=True)]
    use = _pick(contest, contest.rates, aims, worse)
    others = [setup for setup in contest.lines if setup != use]
    # It must win every one of these tests, so they need no correction for their number.
    shown = bool(others) and all(_beats(contest, use, setup, ALPHA / 2) for setup in others)
    rivals = _rivals(contest, use, aims, worse)
    open_answers = (_open_answers(contest.lines[setup]) for setup in (use, *rivals))
    # One that ran out of tokens, say, is not ruled out while that is all that holds it back.
    held_back = [s for s in worse if rivals and _at_best(contest.lines[s]) >= contest.rates[use]]
    found = Recommendation(
        use,
        top,
        shown,
        behind_at_most=0.0 if shown else _behind_at_most(contest, use, top),
        ruled_out=others if shown else [s for s in worse if s not in (use, *held_back)],
        open_answers=dict(sum(open_answers, Counter())) if rivals else {},
    )
    given_up = max(contest.gap(top, use).mean, 0)  # the score that is traded for speed
    found.is_guess = found.behind_at_most - given_up > WIDEST_FIRM
    if found.is_guess:
        found.more_cases = _more_cases(contest, use, top, FIRM + given_up)
    return found


def _pick(contest: Contest, rates: Mapping[str, float], aims: Aims, worse: Collection[str]) -> str:
    among = contest.candidates
    if aims.good_enough is not None and (
        reaching := [setup for setup in among if rates[setup] >= aims.good_enough - 1e-9]
    ):
        return contest.fastest(reaching, rates)
    top = contest.top(rates, among)
    close = [setup for setup in among if rates[top] - rates[setup] <= aims.margin + 1e-9]
    # A setup that passed nothing is not picked for its speed.
    return contest.fastest([s for s in close if s == top or (rates[s] and s not in worse)], rates)


def _beats(contest: Contest, one: str, other: str, alpha: float, as_scored: bool = False) -> bool:
    """Whether `one` wins an exact paired test, however cut and unscored answers might have gone.

    `as_scored` takes a cut answer as not passed instead, as the score does.
    """
    paired = differences(contest.tallies[one], contest.tallies[other])
    p = p_ahead(paired.observed if as_scored else paired.lowest)
    is_whole = as_scored or not (contest.lines[one].unasked or contest.lines[other].unasked)
    return is_whole and p * contest.caution(one, other) <= alpha


def _behind_at_most(contest: Contest, use: str, top: str, times: float = 1) -> float:
    """Hsu's comparison with the best. The more setups could have come top by luck, the wider."""
    others = [setup for setup in contest.lines if setup != top]
    close = sum(
        not contest.gap(setup, top).scaled(times).is_below(0, _FAR_BEHIND) for setup in others
    )
    bounds = (
        contest.gap(setup, use)
        .scaled(times)
        .at_most(critical_z(ALPHA / contest.caution(setup, use), max(close, 1)))
        for setup in contest.lines
        if setup != use
    )
    return math.ceil(1000 * max([0.0, *bounds])) / 1000


def _more_cases(contest: Contest, use: str, top: str, bound: float) -> int | None:
    """How many more cases would bring the risk down to `bound`, if they go as these did."""
    if len(contest.rates) < len(contest.lines):
        return None
    for times in (1.25, 1.5, *(2 ** (step / 2) for step in range(2, 20))):
        if _behind_at_most(contest, use, top, times) <= bound:
            return round_up(math.ceil(len(contest.shares[use]) * (times - 1)))
    return None


def _open_answers(line: Summary) -> Counter[str]:
    return Counter(cut=line.cut, unscored=line.unscored, unasked=line.unasked, unsure=line.unsure)


def _at_best(line: Summary) -> float:
    """Its score if every answer that was cut or went unscored had passed."""
    return (line.passed + line.cut + line.unscored) / max(line.scored + line.unscored, 1)


def _rivals(contest: Contest, use: str, aims: Aims, worse: Collection[str]) -> list[str]:
    """Who could be the pick instead, if all the unsettled answers went against it."""
    lines = contest.lines
    kinds = {name: _open_answers(line) for name, line in lines.items()}
    if len(lines) < 2 or not any(+counts for counts in kinds.values()):
        return []
    sure = Counter(s.setup for s in contest.scores if s.sure and s.outcome == "pass")
    asked = Counter(score.setup for score in contest.scores)
    rates = dict(contest.rates)
    for name, line in lines.items():
        if count := sum(kinds[name].values()):
            rates[name] = min(
                (sure[name] + count * (name != use)) / (asked[name] + line.unasked), 1
            )
    still_worse = [name for name in worse if not +kinds[name] and not +kinds[use]]
    rivals = {_pick(contest, rates, aims, still_worse)} - {use}
    # A setup with too few scores to be picked may yet be the best.
    rivals |= {
        name
        for name in rates.keys() - contest.candidates
        if +kinds[name] and rates[name] > rates[use] + aims.margin and name not in still_worse
    }
    return sorted(rivals)
