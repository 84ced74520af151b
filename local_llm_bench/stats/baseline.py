"""Is a setup no worse than the one in use today?"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Optional

from local_llm_bench.base import wording
from local_llm_bench.stats.contest import Contest
from local_llm_bench.stats.exact_tests import ALPHA
from local_llm_bench.stats.gaps import critical_z, gap
from local_llm_bench.stats.recommendation_text import points


@dataclass
class AgainstBaseline:
    setup: str
    baseline: str
    cases: int  # that both have scored
    gap: Optional[float]  # its score minus the baseline's
    worse_at_most: Optional[float]  # a 95% bound
    is_worse: bool  # shown to be worse by more than the margin
    text: str


@dataclass
class Baseline:
    setup: str  # a row of this result, or of the saved one
    result: Optional[str] = None  # the saved one's id
    # Its rows' scores by this result's case ids, kept so that its file is not needed again.
    shares: dict[str, dict[str, float]] = field(default_factory=dict)
    # By the same ids, what they were graded by. Scores by another key or check do not compare.
    graded_by: dict[str, str] = field(default_factory=dict)
    # For a row that it has no namesake of: its best one of the same model.
    counterparts: dict[str, str] = field(default_factory=dict)
    rows: list[AgainstBaseline] = field(default_factory=list)


def held_against(
    baseline: Baseline, contest: Contest, margin: float, graded_by: Mapping[str, str]
) -> Baseline:
    """Compare each row with the baseline: in a saved result, the row of its name if any."""
    changed = {case for case, then in baseline.graded_by.items() if graded_by.get(case) != then}
    shares = {
        setup: {case: share for case, share in own.items() if case not in changed}
        for setup, own in baseline.shares.items()
    }
    alike = replace(baseline, shares=shares)
    setups = [setup for setup in contest.lines if baseline.result or setup != baseline.setup]
    rows = [_row(alike, contest, setup, margin, len(setups)) for setup in setups]
    return replace(baseline, rows=rows)


def _row(
    baseline: Baseline, contest: Contest, setup: str, margin: float, of: int
) -> AgainstBaseline:
    if baseline.result:
        other = baseline.counterparts.get(setup, baseline.setup)
        name = setup if setup in baseline.shares else other
        theirs, alpha = baseline.shares.get(name, {}), ALPHA / contest.caution(setup)
        name = f"{name} as saved"
    else:
        name, theirs = baseline.setup, contest.shares.get(baseline.setup, {})
        alpha = ALPHA / contest.caution(setup, name)
    lead = gap(contest.shares[setup], theirs)
    if not lead.cases:
        return AgainstBaseline(
            setup, name, 0, None, None, False, f"{setup} and {name} have no scored case in common."
        )
    most = math.ceil(1000 * max(lead.reversed().at_most(critical_z(alpha)), 0)) / 1000
    # Any row can fail the gate, so each is tested more strictly.
    is_worse = lead.is_below(-margin, critical_z(alpha, of))
    seen = f"{100 * lead.mean:+.0f} on {wording.counted(int(lead.cases), 'case')}"
    if is_worse:
        finding = (
            f"is worse than {name} by more than {points(margin)}, and at most {points(most)} worse"
        )
    else:
        finding = (
            f"is at most {points(most)} worse than {name}" if most else f"is no worse than {name}"
        )
    return AgainstBaseline(
        setup, name, int(lead.cases), lead.mean, most, is_worse, f"{setup} {finding} ({seen})."
    )
