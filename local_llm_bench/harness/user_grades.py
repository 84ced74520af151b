"""The user's own grades, laid over those of the checks."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from local_llm_bench.base.codec import dumps
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Case, Grade, Score


def answer_id(result: Result, case: Case, score: Score) -> str:
    """The same for identical answers to a case, and it names no setup.

    A conversation or a tied vote is graded on several texts, so its id is never shared.
    """
    text = (score.answer or "").strip()
    is_all = score.answer is not None and (case.expect or case.parts or result.check)
    parts = [case.id, text, *([] if is_all else [score.setup, score.repeat])]
    return hashlib.sha256(dumps(parts).encode(errors="replace")).hexdigest()[:24]


def can_overrule(score: Score) -> bool:
    """A failed call left nothing to grade."""
    return score.outcome != "ungraded" and (score.outcome != "unscored" or bool(score.answer))


def with_user_grade(result: Result, case: Case, score: Score) -> Score:
    """The score with the user's grade if there is one, and otherwise with the checks' grade."""
    if found := score.by_checks:
        score = replace(score, outcome=found.outcome, reason=found.reason, sure=found.sure)
        score.by_user, score.by_checks = False, None
    given = {grade.answer: grade.outcome for grade in result.user_grades if grade.case == case.id}
    outcome = given.get(answer_id(result, case, score)) if given and can_overrule(score) else None
    if outcome is None:
        return score
    return replace(
        score,
        outcome=outcome,
        reason=f"Graded by the user. The checks had {score.outcome}: {score.reason}",
        sure=True,
        by_user=True,
        by_checks=Grade(score.outcome, score.extracted, score.reason, sure=score.sure),
    )
