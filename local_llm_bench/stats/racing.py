"""A race's rules: how many cases to ask before the next look, and who then drops out.

The three figures were tuned with benchmarks/deciding.py, on half of its subjects.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from local_llm_bench.base import wording
from local_llm_bench.stats.contest import Aims, Contest

SMALLEST_BLOCK = 24  # cases, to be worth loading a model for
GROWTH = 0.25  # of the cases asked so far
DROP_AT = 2.2  # standard errors


def next_look(asked: int, total: int) -> int:
    end = asked + max(SMALLEST_BLOCK, round(asked * GROWTH))
    return total if total - end < SMALLEST_BLOCK / 2 else end


def drop_outs(contest: Contest, setups: Sequence[str], aims: Aims, left: float) -> dict[str, str]:
    """Those of `setups` that are out of the running, and why. `left` is the share still unasked."""
    able = [setup for setup in contest.candidates if setup in setups]
    if not able:
        return {}
    leader = contest.top(contest.rates, able)
    z = DROP_AT * math.sqrt(left)  # the fewer cases are left, the less they can change
    reasons = {
        setup: _reason(contest, setup, leader, aims, z) for setup in setups if setup != leader
    }
    close = [s for s in able if contest.rates[leader] - contest.rates[s] <= aims.margin + 1e-9]
    if (pick := contest.fastest(close, contest.rates)) != leader and contest.rates[pick]:
        # The pick would be recommended for its speed, so it stays, and the leader is tested against
        # it.
        reasons |= {pick: None, leader: _reason(contest, leader, pick, aims, z)}
    if (enough := _surely_good_enough(contest, able, aims)) is not None:
        why = f"{enough} is good enough, and faster"
        reasons |= {setup: why for setup in setups if contest.is_clearly_faster(enough, setup)}
        reasons[enough] = None
    return {setup: reason for setup, reason in reasons.items() if reason}


def _reason(contest: Contest, setup: str, leader: str, aims: Aims, z: float) -> str | None:
    if setup not in contest.rates:
        return "none of its answers could be scored"
    gap, line = contest.gap(setup, leader), contest.lines[setup]
    if not gap.is_below(aims.margin, z):
        return None
    may_do = aims.good_enough is not None and line.interval and line.interval[1] >= aims.good_enough
    if may_do and contest.is_clearly_faster(setup, leader):
        return None
    scores = (wording.percent(contest.rates[name]) for name in (setup, leader))
    cut = f", with {wording.counted(line.cut, 'answer')} cut" if line.cut else ""
    margin = wording.counted(round(100 * aims.margin), "point")
    return "{} against {} for ".format(*scores) + (
        f"{leader}{cut}, so it is unlikely to be better by more than {margin}"
    )


def _surely_good_enough(contest: Contest, able: list[str], aims: Aims) -> str | None:
    """The fastest whose whole interval reaches --good-enough."""
    if aims.good_enough is None:
        return None
    sure = [s for s in able if (contest.lines[s].interval or [0])[0] >= aims.good_enough]
    return contest.fastest(sure, contest.rates) if sure else None
