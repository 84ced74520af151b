"""For cases graded by the `job` check: the four scores by job, and how far confidence holds."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.reading.thinking import split_thinking
from local_llm_bench.records.case import Score
from local_llm_bench.scorecard.by_tag import by_main_tag
from local_llm_bench.scorecard.tables import setup_chip
from local_llm_bench.stats.summary import mean_over_cases
from local_llm_bench.view.widgets import footnote, notice, number_cell, row, table

_ENOUGH_CASES = 20
_COLUMNS = {
    "correctness": "Correct",
    "completeness": "Complete",
    "format": "Format",
    "conciseness": "Concise",
    "composite": "Composite",
}
_BIN_EDGES = (0.6, 0.8, 0.95)
_BINS = ("Under 60%", "60% to 80%", "80% to 95%", "95% or more")


class _Answer(NamedTuple):
    score: Score
    metrics: dict[str, float]


class _Prediction(NamedTuple):
    case: str
    confidence: float
    right: bool


def job_tables(result: Result) -> list[tuple[str, Node]]:
    groups, answers = by_main_tag(result, "job", "All jobs"), _answers(result)
    blocks = [("Jobs", _scores(result, groups, answers))]
    if labelled := {case.id for case in result.cases if "label" in case.expect.get("job", ())}:
        blocks.append(("Confidence", _confidence(result, labelled, answers)))
    return blocks


def _answers(result: Result) -> dict[str, list[_Answer]]:
    """By setup. One that is empty or cut off has no metrics, and counts as 0 in each."""
    answers: dict[str, list[_Answer]] = {setup.name: [] for setup in result.setups}
    for score in result.scores:
        checked = [c for c in score.checks if c.check == "job" and c.passed is not None]
        if score.outcome == "cut" or (checked and score.outcome != "unscored"):
            answers[score.setup].append(_Answer(score, checked[0].metrics if checked else {}))
    return answers


def _scores(
    result: Result, groups: list[tuple[str, set[str]]], answers: dict[str, list[_Answer]]
) -> Node:
    from local_llm_bench.checks.job import WEIGHTS

    rows = []
    for job, case_ids in groups:
        for setup, own in answers.items():
            found = [(score.case, metrics) for score, metrics in own if score.case in case_ids]
            means = (mean_over_cases((c, m.get(name, 0)) for c, m in found) for name in _COLUMNS)
            cells = (number_cell(wording.number(mean, 2), mean) for mean in means)
            rows.append(row(job, setup_chip(result, setup), *cells, _cases(len(dict(found)))))
    weights = " + ".join(f"{weight:.2f} {name}" for name, weight in WEIGHTS.items())
    note = (
        f"Means from 0 to 1. Composite: {weights}. An empty or cut answer counts as 0, and an "
        f"unscored one is left out. A score from fewer than {_ENOUGH_CASES} cases is provisional."
    )
    headings = ["Job", "Setup", *_COLUMNS.values(), "Cases"]
    return h("div", table(headings, rows), footnote(note))


def _cases(count: int) -> Node:
    return f"{count} (provisional)" if 0 < count < _ENOUGH_CASES else str(count)


def _confidence(result: Result, case_ids: set[str], answers: dict[str, list[_Answer]]) -> Node:
    rows, bins, silent = [], [], []
    for setup, own in answers.items():
        asked = [answer for answer in own if answer.score.case in case_ids]
        predictions = [each for each in map(_prediction, asked) if each]
        if predictions:
            rows.append(row(setup_chip(result, setup), *_calibration(predictions, len(asked))))
            bins.append(row(setup_chip(result, setup), *_binned(predictions)))
        else:
            why = "no label with a confidence could be read in" if asked else "it has"
            silent.append(notice(f"{setup}: {why} {wording.counted(len(asked), 'scored answer')}."))
    if not rows:
        return h("div", *silent)
    note = (
        "Over the answers in which a label and a confidence could be read. Brier is the mean "
        "squared gap between confidence and being right: 0 is best, and always saying 50% gets "
        "0.25. The second table shows right/answers at each stated confidence."
    )
    return h(
        "div",
        table(["Setup", "Read", "Mean confidence", "Accuracy", "Brier", "Cases"], rows),
        table(["Setup", *_BINS], bins),
        *silent,
        footnote(note),
    )


def _prediction(answer: _Answer) -> _Prediction | None:
    from local_llm_bench.reading.facts import stated_confidence

    score, metrics = answer
    confidence = stated_confidence(split_thinking(score.answer or "")[1])
    # With a confidence, a label of any kind earns something for its format.
    if confidence is None or not metrics.get("composite"):
        return None
    return _Prediction(score.case, confidence, metrics["correctness"] == 1)


def _calibration(predictions: list[_Prediction], asked: int) -> list[Node]:
    confidence = sum(each.confidence for each in predictions) / len(predictions)
    accuracy = sum(each.right for each in predictions) / len(predictions)
    brier = sum((each.confidence - each.right) ** 2 for each in predictions) / len(predictions)
    return [
        number_cell(f"{len(predictions)} of {asked}", len(predictions)),
        number_cell(wording.percent(confidence), confidence),
        number_cell(wording.percent(accuracy), accuracy),
        number_cell(wording.number(brier, 3), brier),
        _cases(len({each.case for each in predictions})),
    ]


def _binned(predictions: list[_Prediction]) -> list[Node]:
    bins: list[list[bool]] = [[] for _ in _BINS]
    for each in predictions:
        bins[bisect_right(_BIN_EDGES, each.confidence)].append(each.right)
    return [number_cell(f"{sum(rights)}/{len(rights)}" if rights else "·") for rights in bins]
