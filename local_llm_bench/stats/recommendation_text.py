"""A recommendation in at most three sentences: what to use, the risk, and what else to know."""

from __future__ import annotations

import math

from local_llm_bench.base import wording
from local_llm_bench.stats.contest import Aims, Contest
from local_llm_bench.stats.recommendation import Recommendation

_FRACTIONS = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth", 10: "a tenth"}
_NAMED = 3  # setups, after which they are only counted


def recommendation_text(found: Recommendation, contest: Contest, aims: Aims, unasked: int) -> str:
    """`unasked` counts the cases of a race that were left out."""
    clauses = (_use(found, contest, aims), _risk(found, contest, unasked), _rest(found))
    return " ".join(f"{clause}." for clause in clauses if clause)


def points(gap: float) -> str:
    """Rounded up, so that "at most" stays true."""
    return wording.counted(math.ceil(round(100 * gap, 6)), "point")


def _use(found: Recommendation, contest: Contest, aims: Aims) -> str:
    line = contest.lines[found.use]
    score = f"{wording.percent(line.rate)} ({wording.interval(line.interval or ())})"
    opening = f"Use {found.use}: {score}"
    if not line.passed:
        return f"No setup passed a question, so {found.use} is no better than any: {score}"
    if contest.is_clearly_faster(found.use, found.top):
        share = (contest.seconds(found.use) or 0) / (contest.seconds(found.top) or 1)
        opening += f", at {_share(share)} of {found.top}'s time"
    if (target := aims.good_enough) is None:
        return opening
    wanted = wording.percent(target)
    if contest.rates[found.use] < target - 1e-9:
        return f"{opening}, though none reaches {wanted}"
    is_clear = bool(line.interval and line.interval[0] >= target)
    interval = "and so does its interval" if is_clear else "though its interval does not"
    return f"{opening}; it reaches {wanted}, {interval}"


def _share(share: float) -> str:
    parts = round(1 / share) if share else 0
    is_near = parts in _FRACTIONS and abs(share * parts - 1) < 0.1
    return _FRACTIONS[parts] if is_near else wording.percent(share)


def _risk(found: Recommendation, contest: Contest, unasked: int) -> str:
    if len(contest.lines) == 1:
        return "It is the only setup that was tried"
    if not contest.lines[found.use].passed:
        return "Check the expected answers, and read a few replies"
    if found.shown:
        return "It is shown to be the best"
    if unknown := [setup for setup in contest.lines if not contest.gap(setup, found.use).cases]:
        return f"This is a best guess, as it could not be compared with {_named(unknown)}"
    if not found.behind_at_most:
        return f"{'As scored, no' if found.open_answers else 'No'} other is likely to be better"
    behind = f"at most {points(found.behind_at_most)} behind the best"
    if not found.is_guess:
        return f"It is {behind}"
    cure = f"about {found.more_cases:,} more questions" if found.more_cases else "more questions"
    return (
        f"This is a best guess, {behind}: {'the full suite' if unasked else cure} would firm it up"
    )


def _rest(found: Recommendation) -> str:
    clauses = []
    if found.ruled_out and not found.shown:
        clauses.append(
            f"{_named(found.ruled_out)} {'are' if found.ruled_out[1:] else 'is'} ruled out"
        )
    if counts := found.open_answers:
        kinds = wording.listed([f"{count:,} {kind}" for kind, count in counts.items()])
        clauses.append(f"{kinds} answer{'s' * (sum(counts.values()) > 1)} could change the pick")
    return ", and ".join(clauses)


def _named(setups: list[str]) -> str:
    return wording.listed(setups) if len(setups) <= _NAMED else f"{len(setups)} other setups"
