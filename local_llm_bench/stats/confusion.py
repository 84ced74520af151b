"""For cases that expect a label: what was picked in place of what."""

from __future__ import annotations

from collections.abc import Iterable

from local_llm_bench.records.case import Case, Score

Confusion = dict[str, dict[str, int]]  # {expected: {picked: answers}}
NO_LABEL = ""


def right_labels(cases: Iterable[Case]) -> dict[str, str]:
    """The expected label by case id, for the cases that have one."""
    values = ((case.id, case.expect.get("label")) for case in cases)
    return {case: str(value.get("right")) for case, value in values if isinstance(value, dict)}


def confusions(cases: Iterable[Case], scores: Iterable[Score]) -> dict[str, Confusion]:
    """By setup. An answer that is cut or empty picks no label, and an unscored one is left out."""
    right = right_labels(cases)
    found: dict[str, Confusion] = {}
    for score in scores if right else ():
        if score.case in right and score.outcome != "unscored":
            picks = (check.extracted for check in score.checks if check.check == "label")
            picked = next(picks, None) or NO_LABEL
            counts = found.setdefault(score.setup, {}).setdefault(right[score.case], {})
            counts[picked] = counts.get(picked, 0) + 1
    return found
