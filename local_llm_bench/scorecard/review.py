"""Answers as a person reviews them: without names, and identical ones once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from local_llm_bench.arena.masking import MASK, masked
from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.keys import key_text
from local_llm_bench.harness.result import Result
from local_llm_bench.harness.review import can_correct
from local_llm_bench.harness.user_grades import answer_id, can_overrule
from local_llm_bench.records.case import Case, Outcome, Score
from local_llm_bench.scorecard import grid
from local_llm_bench.view.widgets import clamped, facts, photo_figures, prose, verbatim


@dataclass
class ToReview:
    case: str
    answer: str  # its id
    outcome: Outcome
    sure: bool
    by_user: bool
    key: Optional[str]  # None where it cannot be corrected here
    view: list[Node]


def to_review(result: Result, only_case: str | None = None) -> list[ToReview]:
    """The unsure answers, or all of one case's, in an order that does not reveal their setups."""
    cases = {case.id: (place, case) for place, case in enumerate(result.cases)}
    alike: dict[tuple[int, str], list[Score]] = {}
    for score in filter(can_overrule, result.scores):
        if only_case in (None, score.case):
            place, case = cases[score.case]
            alike.setdefault((place, answer_id(result, case, score)), []).append(score)
    return [
        _item(result, result.cases[place], answer, scores)
        for (place, answer), scores in sorted(alike.items())
        if only_case is not None or not all(score.sure for score in scores)
    ]


def review_offer(result: Result) -> list[Node]:
    unsure = sum(line.unsure for line in result.summary)
    if not unsure or result.status == "running":
        return []
    button = h(
        "button",
        f"Review {wording.counted(unsure, 'unsure grade')}",
        type="button",
        data_action="review",
    )
    about = h("span.muted", "A check had to guess. You decide, with the names hidden.")
    return [h("div.actions.decide", button, about, data_only="page", data_key="review")]


def decision_buttons(result: Result, case: Case, score: Score) -> Node | None:
    """The buttons in a cell's dialog that overrule a grade or correct the key."""
    if not can_overrule(score):
        return None
    labels = {"pass": "Mark right", "fail": "Mark wrong"}
    if score.sure:
        labels.pop(score.outcome, None)
    if score.by_user:
        labels[""] = "Take my grade back"
    where = {"data_case": case.id, "data_answer": answer_id(result, case, score)}
    buttons = [
        h("button", label, type="button", data_action="grade", data_outcome=outcome, **where)
        for outcome, label in labels.items()
    ]
    if can_correct(result, case):
        key = {"data_case": case.id, "data_value": key_text(case)}
        buttons.append(h("button", "Correct the key", type="button", data_action="key", **key))
    return h("div.actions.decide", *buttons, data_only="page")


def _item(result: Result, case: Case, answer: str, scores: list[Score]) -> ToReview:
    score = min(scores, key=lambda score: score.sure)
    models = [seat.model for seat in result.chain]
    text = masked(score.answer or "", models, case.prompt)
    # Use the checks' reasons, since a team's own reason would reveal its members and its vote.
    deciding = [check for check in score.checks if not check.sure] or score.checks
    why = "; ".join(check.reason for check in deciding) or score.reason
    for seat in result.chain:
        why = why.replace(seat.id, MASK)
    copies = h("span.muted", f"given {len(scores):,} times") if len(scores) > 1 else None
    photos = [result.photos[name] for name in case.images if name in result.photos]
    question = case.question()
    view = [
        facts(
            [
                ("Case", case.id),
                ("Prompt", clamped(verbatim(question), question)),
                ("Photos", photo_figures(photos) if photos else None),
                ("Expected", grid.expected(result, case)),
            ]
        ),
        h(
            "article.card",
            h("header", h("strong", "Answer"), copies),
            prose(text) if text else h("p.muted", "There is no single answer."),
        ),
        facts(
            [
                ("Grade", h("span", *grid.grade_badges(score))),
                ("Read as", masked(score.extracted or "", models, case.prompt)),
                ("The checks", masked(why, models, case.prompt)),
            ]
        ),
    ]
    key = key_text(case) if can_correct(result, case) else None
    return ToReview(case.id, answer, score.outcome, score.sure, score.by_user, key, view)
