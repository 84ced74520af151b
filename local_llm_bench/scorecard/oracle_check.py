"""For cases graded by the `oracle` check: the Practical Score, and what went wrong."""

from __future__ import annotations

from collections import Counter

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Checked, Score
from local_llm_bench.scorecard.by_tag import by_main_tag
from local_llm_bench.scorecard.tables import setup_chip
from local_llm_bench.stats.summary import mean_over_cases
from local_llm_bench.view.widgets import footnote, number_cell, row, table

_DIAGNOSTICS = ("visible checks", "oracle checks", "protected files")
_SCORE_NOTE = (
    "Practical Score = 0.5 × resolved rate + 0.5 × core rate. Core: the central facts are right. "
    "Resolved: everything is. Unscored cases are left out."
)
_DIAGNOSTICS_NOTE = (
    "The mean share of checks that held. Visible: it finished, and its files are there and well "
    "formed. Oracle: what they hold. Protected: no source file changed. A failure is counted once "
    "for each answer that has it."
)


def practical_tables(result: Result) -> list[tuple[str, Node]]:
    groups = by_main_tag(result, "oracle", "All")
    _, everything = groups[-1]
    scores = [
        _score_row(result, part, setup.name, ids)
        for part, ids in groups
        for setup in sorted(result.setups, key=lambda setup: setup.variant)
    ]
    diagnostics = [_diagnostics_row(result, setup.name, everything) for setup in result.setups]
    headings = ["Part", "Setup", "Practical Score", "Resolved", "Core", "Cases"]
    checks = ["Setup", *map(str.capitalize, _DIAGNOSTICS), "Failures"]
    return [
        ("Practical Score", h("div", table(headings, scores), footnote(_SCORE_NOTE))),
        ("Diagnostics", h("div", table(checks, diagnostics), footnote(_DIAGNOSTICS_NOTE))),
    ]


def _counted(result: Result, setup: str, ids: set[str]) -> list[Score]:
    own = (score for score in result.scores if score.setup == setup and score.case in ids)
    return [score for score in own if score.outcome != "unscored"]


def _finding(score: Score) -> Checked:
    missing = Checked("oracle", False, None, "")
    return next((found for found in score.checks if found.check == "oracle"), missing)


def _rate(scores: list[Score], metric: str) -> float | None:
    return mean_over_cases((score.case, _finding(score).metrics.get(metric, 0)) for score in scores)


def _score_row(result: Result, part: str, setup: str, ids: set[str]) -> Node:
    scores = _counted(result, setup, ids)
    resolved, core = _rate(scores, "resolved"), _rate(scores, "core")
    practical = None if resolved is None or core is None else 0.5 * resolved + 0.5 * core
    scored = len({score.case for score in scores})
    cases = number_cell(str(scored) if scored == len(ids) else f"{scored} of {len(ids)}", scored)
    return row(part, setup_chip(result, setup), *map(_share, (practical, resolved, core)), cases)


def _diagnostics_row(result: Result, setup: str, ids: set[str]) -> Node:
    scores = _counted(result, setup, ids)
    failed = (found for found in map(_finding, scores) if not found.passed)
    failures = Counter(name for f in failed for name in (f.extracted or "no answer").split(", "))
    named = ", ".join(f"{name} ×{count}" for name, count in failures.most_common())
    shares = (_share(_rate(scores, metric)) for metric in _DIAGNOSTICS)
    return row(setup_chip(result, setup), *shares, named or ("none" if scores else wording.UNKNOWN))


def _share(value: float | None) -> Node:
    return number_cell(wording.percent(value), value)
