"""Taking the user's decisions into a result. No model is asked."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Optional

from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.harness.grading import grade_trial
from local_llm_bench.harness.judge import key_of, read_judgements
from local_llm_bench.harness.keys import with_key
from local_llm_bench.harness.looks import look_again
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result, ReviewTaken
from local_llm_bench.harness.revisions import list_changes, next_revision, question_of
from local_llm_bench.harness.user_grades import answer_id, can_overrule, with_user_grade
from local_llm_bench.record import Trial
from local_llm_bench.records.case import Case
from local_llm_bench.records.review import Decided, UserGrade, UserKey


@dataclass
class Decision:
    """The body of `POST /api/harness/<id>/review`."""

    case: str
    grades: dict[str, Optional[Decided]] = field(default_factory=dict)  # None takes one back
    key: Optional[str] = None
    amend: bool = False  # add to this revision, made in the same review


def reviewed(result: Result, modes: HarnessModes, decision: Decision) -> Result:
    """A revision in which only the decision's case is graded anew."""
    revised = next_revision(result)
    before = {key_of(score): score.outcome for score in result.scores}
    if decision.amend:
        if result.revision == 1:
            raise InputError("An original is never changed. Leave amend out, to make a revision.")
        revised.id, revised.revision = result.id, result.revision
        before |= {(c.setup, c.case, c.repeat): c.was for c in result.changes}
    number = next((n for n, case in enumerate(result.cases) if case.id == decision.case), None)
    if number is None:
        raise NotFoundError("This result has no such case.")
    if decision.key is None and not decision.grades:
        raise InputError("Nothing was decided. Give grades or a key.")
    if decision.key is not None:
        _correct_key(revised, modes, number, decision.key)
    _overrule(revised, number, decision.grades)
    if list_changes({key_of(score): score.outcome for score in result.scores}, revised):
        look_again(revised)
    revised.add_up()
    revised.changes = list_changes(before, revised)
    return revised


def review_taken(earlier: list[Result], result: Result) -> ReviewTaken:
    """The user's grades hold for the same answer to the same question, by the same key."""
    by_question = {question_of(case): case for case in result.cases}
    keys_now, grades, uncorrected = result.graded_by(), {}, set()
    for saved in earlier:
        now = {case.id: by_question.get(question_of(case)) for case in saved.cases}
        keys_then = saved.graded_by()
        for score in saved.scores:
            case = now[score.case]
            if score.by_user and case and keys_now[case.id] == keys_then[score.case]:
                answer = answer_id(result, case, score)
                outcome: Decided = "pass" if score.outcome == "pass" else "fail"
                grades[answer] = UserGrade(case.id, answer, outcome)
        for key in saved.user_keys:
            if (case := now.get(key.case)) and case.expect == key.expect:
                uncorrected.add(case.id)
    cases = wording.excerpt(", ".join(sorted(uncorrected)), 80)
    warning = (
        f"You corrected {wording.counted(len(uncorrected), 'key')} in an earlier result, but not "
        f"in the suite, which this one goes by: {cases}."
    )
    return ReviewTaken(list(grades.values()), [warning] if uncorrected else [])


def _overrule(result: Result, number: int, grades: dict[str, Decided | None]) -> None:
    case = result.cases[number]
    known = {
        answer_id(result, case, s) for s in result.scores if s.case == case.id and can_overrule(s)
    }
    if grades.keys() - known:
        raise NotFoundError("This case has no such answer to grade.")
    result.user_grades = [
        *(grade for grade in result.user_grades if grade.answer not in grades),
        *(UserGrade(case.id, answer, outcome) for answer, outcome in grades.items() if outcome),
    ]
    result.scores = [
        with_user_grade(result, case, score) if score.case == case.id else score
        for score in result.scores
    ]
    result.judgements = read_judgements(result)


def can_correct(result: Result, case: Case) -> bool:
    """Whether the key can be corrected. Not with the user's own check, which reads the row."""
    return bool(case.expect) and not case.parts and result.check is None


def _correct_key(result: Result, modes: HarnessModes, number: int, typed: str) -> None:
    if result.check:
        raise InputError(f"{result.check} grades by the row. Correct the suite, and rescore.")
    old = result.cases[number]
    if not can_correct(result, old):
        raise InputError("This case has no single key. Correct it in the suite, and rescore.")
    new = with_key(old, typed)
    first = next(
        (key for key in result.user_keys if key.case == old.id),
        UserKey(old.id, old.expect, old.reference),
    )
    result.user_keys = [key for key in result.user_keys if key is not first]
    if new.expect == first.expect:  # the correction is taken back
        new = replace(new, reference=first.reference)
    else:
        result.user_keys.append(first)
    result.cases = [new if case is old else case for case in result.cases]
    result.scores = [score for score in result.scores if score.case != old.id]
    result.stages = [stage for stage in result.stages if stage.case != old.id]
    for repeat in range(result.repeats):
        result.apply(grade_trial(result, modes, Trial(number, repeat)))
