"""A judge model's opinions, kept apart from code's scores, and how far it can be trusted."""

from __future__ import annotations

from collections import Counter
from statistics import fmean

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.judge import awaiting_judgement, key_of, own_setups
from local_llm_bench.harness.result import Judgement, Result
from local_llm_bench.scorecard.tables import setup_chip
from local_llm_bench.view.widgets import notice, number_cell, row, table

ACCEPTABLE = 3  # a mean rating from which the judge is taken to pass an answer
FEWEST_TO_WARN = 4  # readable replies, before all being the same means anything


def judged_blocks(result: Result) -> list[tuple[str, Node]]:
    if result.judge is None:
        return _left_out(result)
    if result.status == "running" and not result.judgements:
        return []
    nodes = [_table(result), *_reliability(result)]
    if missing := awaiting_judgement(result):
        text = f"{wording.counted(missing, 'answer')} not judged: the judge failed or was stopped."
        nodes.append(notice(f"{text} Resume (--resume) asks again.", "warn"))
    if own := own_setups(result):
        nodes.append(notice(f"Not judged, since a model never judges itself: {', '.join(own)}."))
    return [(f"Judged by {result.judge.model}, not by code", h("div", *nodes))]


def _left_out(result: Result) -> list[tuple[str, Node]]:
    rubrics = [case.rubric for case in result.cases if case.rubric]
    if not rubrics:
        return []
    common = Counter(dimension for rubric in rubrics for dimension in rubric).most_common(5)
    text = (
        f"Code cannot grade the rubrics of {wording.counted(len(rubrics), 'case')} (such as "
        f"{', '.join(name for name, _ in common)}), so the scores say nothing about those "
        "qualities. --judge MODEL has a model rate them."
    )
    return [("Left out", notice(text))]


def _table(result: Result) -> Node:
    rows = []
    for setup in result.setups:
        own = [judgement for judgement in result.judgements if judgement.setup == setup.name]
        means = [mean for judgement in own if (mean := _mean_rating(judgement)) is not None]
        rating = f"{fmean(means):.2f} of 5 ({len(means)})" if means else wording.UNKNOWN
        counts = Counter(_settled_pick(judgement) for judgement in own if judgement.picks)
        picks = (counts[name] for name in ("answer", "tie", "reference", None))
        cells = (number_cell(str(n) if counts else wording.UNKNOWN) for n in picks)
        if own:
            rows.append(row(setup_chip(result, setup.name), number_cell(rating), *cells))
    headings = [
        "Setup",
        "Judged rating (answers)",
        "Beat the reference",
        "Level",
        "Lost",
        "Unclear",
    ]
    return table(headings, rows) if rows else notice("No answer has been judged.")


def _reliability(result: Result) -> list[Node]:
    judgements = result.judgements
    pairs = [j.picks for j in judgements if j.picks and None not in j.picks]
    ratings = [rating for j in judgements for rating in j.ratings.values()]
    replies = [*ratings, *(pick for j in judgements for pick in j.picks)]
    facts = [f"{replies.count(None)} of its {len(replies)} replies could not be read."]
    if pairs:
        swapped = sum(first != second for first, second in pairs)
        shown = wording.counted(len(pairs), "pair")
        facts.append(f"Swapping the order changed its pick in {swapped} of {shown}.")
    warnings = []
    for given in (ratings, [pick for picks in pairs for pick in picks]):
        readable = [reply for reply in given if reply is not None]
        if len(readable) >= FEWEST_TO_WARN and len(set(readable)) == 1:
            warnings.append(
                f"It gave everything the same score ({readable[0]}), so it ranks nothing."
            )
    lines = [h("li", text) for text in [*facts, *_agreement(result)]] if judgements else []
    return [h("ul", *lines), *(notice(text, "warn") for text in warnings)]


def _agreement(result: Result) -> list[str]:
    by_code = {key_of(score): score.outcome == "pass" for score in result.scores}
    both = [
        (passes, by_code[key_of(judgement)])
        for judgement in result.judgements
        if (passes := _passes(judgement)) is not None
    ]
    if not both:
        return []
    judge, code = (fmean(side) for side in zip(*both))
    chance = wording.percent(judge * code + (1 - judge) * (1 - code))
    agreed = sum(one == other for one, other in both)
    return [
        f"It agrees with code on {agreed} of {len(both)} answers that both graded "
        f"({wording.percent(agreed / len(both))}; chance alone would give {chance})."
    ]


def _mean_rating(judgement: Judgement) -> float | None:
    ratings = [rating for rating in judgement.ratings.values() if rating is not None]
    return fmean(ratings) if ratings and len(ratings) == len(judgement.ratings) else None


def _settled_pick(judgement: Judgement) -> str | None:
    """Only a pick that holds in both orders counts."""
    return judgement.picks[0] if len(set(judgement.picks)) == 1 else None


def _passes(judgement: Judgement) -> bool | None:
    if (mean := _mean_rating(judgement)) is not None:
        return mean >= ACCEPTABLE
    pick = _settled_pick(judgement)
    return None if pick is None else pick != "reference"
