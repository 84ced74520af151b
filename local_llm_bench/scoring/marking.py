"""From finished runs to scores. It calls no model, so saved answers can be marked again."""

from __future__ import annotations

import contextlib
from functools import partial

from local_llm_bench.case import Case, Checked, Grade, Score, UngradableError
from local_llm_bench.errors import reading_saved
from local_llm_bench.record import BROKEN, CUT, Call, Run
from local_llm_bench.scoring.judge import read_judgements
from local_llm_bench.scoring.parts import grade_case
from local_llm_bench.scoring.plan import Rules, Trial, run_names, trials
from local_llm_bench.scoring.result import Finding, Marked, Result, Setup
from local_llm_bench.timing import total


def has_ended(run: Run | None) -> bool:
    return run is not None and run.status in ("done", "failed")


def mark(result: Result, rules: Rules, trial: Trial, ended: str | None = None) -> Marked:
    """Score the rows that the run `ended` completes, or else all of the trial's that are ready."""
    case = result.cases[trial.number]
    marked = Marked([], [])
    team = None
    for setup in result.setups:
        names = run_names(result, setup, trial)
        ready = names and all(has_ended(result.runs.get(name)) for name in names)
        if ready and (ended is None or ended in names):
            runs = [result.runs[name] for name in names]
            marked.scores.append(_score(rules, setup, case, trial.repeat, runs))
            team = runs[0] if setup.kind == "team" else team
    if team and team.status == "done" and rules.scoring.stages and not _broken(team.calls):
        with contextlib.suppress(UngradableError):  # what is unknown is no stage's fault
            stages = rules.scoring.stages(team, case, partial(_right_or_wrong, rules, case))
            marked.stages = [Finding(case.id, trial.repeat, **vars(stage)) for stage in stages]
    return marked


def mark_all(result: Result, rules: Rules) -> None:
    result.scores, result.stages = [], []
    with reading_saved(f"The result {result.id}"):
        for trial in trials(result):
            result.apply(mark(result, rules, trial))
        result.judgements = read_judgements(result)


def _right_or_wrong(rules: Rules, case: Case, answer: str) -> Grade:
    grade = grade_case(case, answer, rules.context)
    if grade.outcome == "unscored":
        raise UngradableError(grade.reason)
    return grade


def _score(rules: Rules, setup: Setup, case: Case, repeat: int, runs: list[Run]) -> Score:
    if setup.kind == "team":
        calls = rules.scoring.calls(runs[0], setup.row)
    else:
        calls = [call for run in runs for call in run.calls]
    if broken := _broken(calls):
        who = "" if setup.kind == "alone" else f"{broken.seat}: "
        answer, grade = None, Grade("unscored", None, f"{who}{broken.error}")
    elif setup.kind in ("vote", "sampled"):
        answer, grade = _grade_vote(rules, case, runs)
    else:
        answer, grade = _grade_row(rules, case, runs[0], setup.row or setup.seats[0], calls)
    cut = next((call for call in calls if call.finish in CUT), None)
    if cut and grade.outcome == "fail" and setup.kind != "alone":
        # With more room, that call might have led the others to the right answer.
        grade.outcome, grade.reason = "cut", f"{cut.seat} was cut off on the way. {grade.reason}"
    if grade.outcome == "cut" and not grade.checks:
        grade.checks = [Checked(name, False, None, grade.reason) for name in case.expect]
    tokens = [call.timing.tokens for call in calls]
    return Score(
        setup.name,
        case.id,
        grade.outcome,
        grade.extracted,
        grade.reason,
        repeat,
        grade.checks,
        runs=[run.id for run in runs],
        answer=answer,
        seconds=total(call.timing.seconds for call in calls),
        tokens=None if None in tokens else sum(filter(None, tokens)),
        calls=len(calls),
    )


def _grade_row(
    rules: Rules, case: Case, run: Run, row: str, calls: list[Call]
) -> tuple[str | None, Grade]:
    answer = run.answers.get(row)
    if run.status == "failed":  # though no call broke, so it was the models' doing
        return answer, Grade("fail", None, str(run.error))
    grader = partial(grade_case, case, context=rules.context)
    own_grading = rules.scoring.grade if run.mode == rules.mode.name else None
    if own_grading and (grade := own_grading(run, case, row, grader)):
        return answer, grade
    cut = [call for call in calls if call.finish in CUT]
    if run.endings.get(row) in CUT:
        ended_it = [call for call in cut if answer and answer in call.text] or cut
        return answer, Grade("cut", None, str(ended_it[-1].error))
    return answer, grader(answer or "")


def _grade_vote(rules: Rules, case: Case, runs: list[Run]) -> tuple[str | None, Grade]:
    """A cut answer casts no vote."""
    from local_llm_bench.scoring.vote import count_votes

    labels = [(run, run.chain[0].id) for run in runs]
    answers = [run.answers[label] for run, label in labels if run.endings.get(label) == "answered"]
    if not answers:
        return None, Grade("cut", None, "Every answer was cut off, so there was no vote.")
    answer = rules.scoring.vote(runs[0], answers) if rules.scoring.vote else None
    how = ""
    if answer is None:
        count = count_votes(case, answers)
        answer, how = answers[count.winner], f"{count.how} "
    grade = grade_case(case, answer, rules.context)
    grade.reason = how + grade.reason
    return answer, grade


def _broken(calls: list[Call]) -> Call | None:
    return next((call for call in calls if call.finish in BROKEN), None)
