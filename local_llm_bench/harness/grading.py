"""From finished runs to scores. It calls no model, so saved answers can be graded again."""

from __future__ import annotations

import contextlib
from functools import partial

from local_llm_bench.base.errors import InputError, reading_saved
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.checks.registry import shows_as_label
from local_llm_bench.engine.timing import total
from local_llm_bench.harness.judge import read_judgements
from local_llm_bench.harness.plan import HarnessModes, run_names, trials
from local_llm_bench.harness.result import Finding, Graded, Result, Row
from local_llm_bench.harness.user_grades import with_user_grade
from local_llm_bench.mode import Grader
from local_llm_bench.record import BROKEN, CUT, Call, Run, Trial
from local_llm_bench.records.case import Case, Checked, Grade, Score, UngradableError


def has_ended(run: Run | None) -> bool:
    return run is not None and run.status in ("done", "failed")


def is_labelled(result: Result) -> bool:
    """Whether the findings are all words, which no percentage should sum up."""
    by_own_checks = bool(result.cases) and not result.check
    return by_own_checks and all(shows_as_label(case.expect) for case in result.cases)


def grade_trial(
    result: Result, modes: HarnessModes, trial: Trial, ended: str | None = None
) -> Graded:
    """Score the rows that the run `ended` completes, or else all of the trial's that are ready."""
    case = result.cases[trial.number]
    graded = Graded([], [])
    grader, team = _grader(result, modes, case), None
    for setup in result.setups:
        if result.race and not result.race.is_in(setup.name, trial.number):
            continue
        names = run_names(result, setup, trial)
        ready = names and all(has_ended(result.runs.get(name)) for name in names)
        if ready and (ended is None or ended in names):
            runs = [result.runs[name] for name in names]
            score = _score(modes, setup, case, trial.repeat, runs, grader)
            graded.scores.append(with_user_grade(result, case, score))
            team = runs[0] if setup.kind == "team" and not result.ungraded else team
    if team and team.status == "done" and modes.scoring.stages and not _broken(team.calls):
        # An ungradable answer is not blamed on any stage.
        with contextlib.suppress(UngradableError):
            stages = modes.scoring.stages(team, case, partial(_right_or_wrong, grader))
            graded.stages = [Finding(case.id, trial.repeat, **vars(stage)) for stage in stages]
    return graded


def grade_all(result: Result, modes: HarnessModes) -> None:
    result.scores, result.stages = [], []
    with reading_saved(f"The result {result.id}"):
        for trial in trials(result):
            result.apply(grade_trial(result, modes, trial))
        result.judgements = read_judgements(result)


def _grader(result: Result, modes: HarnessModes, case: Case) -> Grader:
    if result.check is None:
        return _no_grade if result.ungraded else partial(grade_case, case, consent=modes.consent)
    if modes.check is None or modes.check.file.hash != result.check.hash:
        raise InputError(f"Only {result.check} grades this result. Rescore it with --check.")
    return partial(modes.check.grade, case)


def _right_or_wrong(grader: Grader, answer: str) -> Grade:
    grade = grader(answer)
    if grade.outcome == "unscored":
        raise UngradableError(grade.reason)
    return grade


def _no_grade(answer: str) -> Grade:
    return Grade("ungraded", None, "" if answer.strip() else "the answer is empty")


def _score(
    modes: HarnessModes, setup: Row, case: Case, repeat: int, runs: list[Run], grader: Grader
) -> Score:
    if setup.kind == "team":
        calls = modes.scoring.calls(runs[0], setup.row)
    else:
        calls = [call for run in runs for call in run.calls]
    if broken := _broken(calls):
        who = "" if setup.kind == "alone" else f"{broken.seat}: "
        answer, grade = None, Grade("unscored", None, f"{who}{broken.error}")
    elif setup.kind in ("vote", "sampled"):
        answer, grade = _grade_vote(modes, case, runs, grader)
    else:
        answer, grade = _grade_row(modes, case, runs[0], setup.row or setup.seats[0], calls, grader)
    if grader is _no_grade and grade.outcome == "fail":  # a team that came to no answer
        grade.outcome = "ungraded"
    cut = next((call for call in calls if call.finish in CUT), None)
    if cut and grade.outcome == "fail" and setup.kind != "alone":
        # With more room, that call might have led the others to the right answer.
        grade.outcome, grade.reason = "cut", f"{cut.seat} was cut off on the way. {grade.reason}"
    if grade.outcome == "cut" and not grade.checks:
        grade.checks = [Checked(name, False, None, grade.reason) for name in case.expect]
    tokens = [call.timing.tokens for call in calls]
    reused = [call for call in calls if call.reused_from]
    untimed = any(call.timing.seconds is None for call in reused)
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
        seconds=None if untimed else total(call.timing.seconds for call in calls),
        tokens=None if None in tokens else sum(filter(None, tokens)),
        calls=len(calls),
        reused=min((c.reused_from.created for c in reused if c.reused_from), default=None),
        sure=grade.sure or grade.outcome not in ("pass", "fail"),
    )


def _grade_row(
    modes: HarnessModes, case: Case, run: Run, row: str, calls: list[Call], grader: Grader
) -> tuple[str | None, Grade]:
    answer = run.answers.get(row)
    if run.status == "failed":  # though no call broke, so it was the models' doing
        return answer, Grade("fail", None, str(run.error))
    own_grading = modes.scoring.grade if run.mode == modes.mode.name else None
    if own_grading and (grade := own_grading(run, case, row, grader)):
        return answer, grade
    cut = [call for call in calls if call.finish in CUT]
    if run.endings.get(row) in CUT:
        ended_it = [call for call in cut if answer and answer in call.text] or cut
        return answer, Grade("cut", None, str(ended_it[-1].error))
    return answer, grader(answer or "")


def _grade_vote(
    modes: HarnessModes, case: Case, runs: list[Run], grader: Grader
) -> tuple[str | None, Grade]:
    """A cut answer casts no vote."""
    from local_llm_bench.checks.majority import count_votes

    labels = [(run, run.chain[0].id) for run in runs]
    answers = [run.answers[label] for run, label in labels if run.endings.get(label) == "answered"]
    if not answers:
        return None, Grade("cut", None, "Every answer was cut off, so there was no vote.")
    answer = modes.scoring.vote(runs[0], answers) if modes.scoring.vote else None
    how = ""
    if answer is None:
        count = count_votes(case, answers)
        answer, how = answers[count.winner], f"{count.how} "
    grade = grader(answer)
    grade.reason = how + grade.reason
    return answer, grade


def _broken(calls: list[Call]) -> Call | None:
    return next((call for call in calls if call.finish in BROKEN), None)
