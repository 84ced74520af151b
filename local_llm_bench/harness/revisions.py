"""Going back to a saved result: to finish it, or to grade it again."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.options import check_options
from local_llm_bench.base.paths import SUITES
from local_llm_bench.base.privacy import with_identity, without_identity
from local_llm_bench.engine.driver import still_good
from local_llm_bench.engine.options import RunOptions
from local_llm_bench.engine.request import check_same_models, provenance
from local_llm_bench.harness.grading import grade_all
from local_llm_bench.harness.judge import key_of
from local_llm_bench.harness.keys import key_text
from local_llm_bench.harness.looks import look_again
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.reproduce import with_check
from local_llm_bench.harness.result import Regraded, Result
from local_llm_bench.record import new_id
from local_llm_bench.records.case import Case, CheckFile, Outcome, Suite
from local_llm_bench.records.race import Race
from local_llm_bench.records.store import BusyError
from local_llm_bench.suites import load_suite, sheet_choices

MIXED = "so its times are a mixture."


def source_of(typed: str) -> str:
    """How a result names the suite that the user gave, so that it is found again."""
    if os.path.basename(typed) == typed and (SUITES / f"{typed}.json").is_file():
        return typed
    return without_identity(os.path.abspath(os.path.expanduser(typed)))


def current_suite(result: Result, typed: str | None = None) -> Suite | None:
    """The result's suite as it is now, or None when it is no longer where it was."""
    if typed is not None:
        return load_suite(typed, result.seed, sheet_choices(result.options))
    try:
        source = result.suite.source
        return (
            load_suite(with_identity(source), result.seed, sheet_choices(result.options))
            if source
            else None
        )
    except NotFoundError:
        return None


def reopen(
    result: Result,
    modes: HarnessModes,
    catalog: Catalog,
    max_tokens: int | None,
) -> None:
    """Make a result ready to ask what is missing or unscored, and what more room could finish.

    It is finished from its own saved cases, whatever has become of the suite.
    """
    if result.status == "running":
        raise BusyError(f"{result.id} is still running elsewhere. Wait for it to end.")
    check_same_models(result.setup, [seat.model for seat in result.seats()], catalog)
    _check_same_servers(result, catalog)
    check_options(RunOptions(max_tokens=max_tokens))
    if max_tokens is not None:
        rooms = (run.max_tokens for run in result.runs.values() if run.kind != "judge")
        earlier = max([result.max_tokens or 0, *rooms])
        if max_tokens < earlier:
            raise InputError(f"--max-tokens can be raised from {earlier}, but not lowered.")
        result.earlier_max_tokens = [*result.earlier_max_tokens, result.max_tokens]
        result.max_tokens = max_tokens
        result.command += f" --max-tokens {max_tokens}"  # the last one counts

    for run in result.runs.values():
        room = run.max_tokens if run.kind == "judge" else result.max_tokens or run.max_tokens
        if run.status != "done" or not all(still_good(call, room) for call in run.calls):
            run.interrupt()
    if any(run.status != "done" for run in result.runs.values()) or result.unasked():
        # Who is sampled, and how often, follows from the other runs. Saved samples are replayed.
        result.setups = [setup for setup in result.setups if setup.kind != "sampled"]
        for run in result.runs.values():
            if run.kind == "sample":
                run.interrupt()
    if result.race:
        _reopen_race(result, result.race)
    result.status, result.error = "running", None
    earned = {key_of(score): score for score in result.scores if score.outcome in ("pass", "fail")}
    grade_all(result, modes)
    # A grade is not lost because its tool, or the consent to run it, is missing this time.
    result.scores = [
        earned.get(key_of(score), score) if score.outcome == "unscored" else score
        for score in result.scores
    ]


def _reopen_race(result: Result, race: Race) -> None:
    """A setup is back in if any answer that it dropped out on is to be asked again."""
    redone = {
        s.setup for s in result.scores for name in s.runs if result.runs[name].status != "done"
    }
    if redone or race.ended == "out_of_time":
        race.ended = None
    if redone:  # a vote stays out, since it needs all of its members
        votes = {row.name for row in result.setups if row.kind == "vote"}
        race.dropped = [d for d in race.dropped if d.setup not in redone - votes]


def _end_race(result: Result) -> None:
    """Make it a full run, in which every setup is asked every case."""
    if result.race is None:
        raise InputError("It is no race, so it is asked in full anyway.")
    result.race = None
    result.options = {k: v for k, v in result.options.items() if k not in ("race", "minutes")}
    result.command = re.sub(r" --race(?= |$)| --minutes [\d.]+", "", result.command)


def next_revision(result: Result) -> Result:
    """A shallow copy as the next revision. Replace its lists; don't change them in place."""
    if result.status == "running":
        raise BusyError(f"{result.id} is still running. Wait for it to end.")
    return replace(
        result,
        id=new_id()[0],
        revision=result.revision + 1,
        revision_of=result.revision_of or result.id,
    )


def list_changes(before: dict[tuple[str, str, int], Outcome], revised: Result) -> list[Regraded]:
    return [
        Regraded(score.setup, score.case, score.repeat, was, score.outcome, score.reason)
        for score in revised.scores
        if (was := before.get(key_of(score))) and was != score.outcome
    ]


def rescored(result: Result, modes: HarnessModes, suite: Suite | None) -> Result:
    """A new revision, graded by today's checks and by the suite's keys as they now stand."""
    revised = next_revision(result)
    if suite:
        revised.cases, unmatched = with_current_keys(result.cases, suite)
        _keep_user_keys(result.cases, revised)
        if not unmatched and {case.id for case in suite.cases} >= {c.id for c in result.cases}:
            revised.suite = replace(result.suite, hash=suite.hash, size=len(suite.cases))
        if unmatched:
            kept = f"{unmatched} cases are no longer in the suite, and kept their saved keys."
            revised.suite = replace(result.suite, warnings=[*result.suite.warnings, kept])
    if modes.check:
        _change_check(revised, modes.check.file)
    revised.ungraded = modes.is_ungraded(revised.cases)
    grade_all(revised, modes)
    before = {key_of(score): score.outcome for score in result.scores}
    if list_changes(before, revised):
        look_again(revised)
    revised.add_up()
    revised.changes = list_changes(before, revised)
    return revised


def _change_check(revised: Result, now: CheckFile) -> None:
    before, revised.check = revised.check, now
    revised.command = with_check(revised.command, before, now)
    if before is None or before.hash != now.hash:
        was = before or "the suite's own checks"
        note = f"The check changed in revision {revised.revision}, from {was} to {now}."
        revised.suite = replace(revised.suite, warnings=[*revised.suite.warnings, note])


def _keep_user_keys(saved: list[Case], revised: Result) -> None:
    """A correction stands until the suite itself gives that case a new key."""
    replaced, revised.user_keys = {key.case: key for key in revised.user_keys}, []
    for number, (own, now) in enumerate(zip(saved, revised.cases)):
        if key := replaced.get(own.id):
            old = replace(own, expect=key.expect)
            same = key_text(now) == key_text(old) or (now.reference or "") == key.reference
            if same or now is own:
                revised.cases[number] = replace(now, expect=own.expect, reference=own.reference)
                revised.user_keys.append(key)


def question_of(case: Case) -> str:
    return dumps([case.question(), case.rule, case.images, case.files, case.settings])


def with_current_keys(saved: list[Case], suite: Suite) -> tuple[list[Case], int]:
    """The cases as the suite has them now, and how many it no longer has.

    A saved answer is only graded by the key of the question that it answered, which may have moved
    to another row, and so to another id.
    """
    by_id = {(case.id, question_of(case)): case for case in suite.cases}
    by_question = {question: case for (_, question), case in by_id.items()}
    found = [by_id.get((c.id, question_of(c))) or by_question.get(question_of(c)) for c in saved]
    cases = [replace(now, id=case.id) if now else case for case, now in zip(saved, found)]
    return cases, found.count(None)


def _check_same_servers(result: Result, catalog: Catalog) -> None:
    current = provenance(result.seats(), catalog).servers
    for name, recorded in result.setup.servers.items() if result.setup else ():
        now = current.get(name, recorded)
        then, today = (f"{s.kind} {s.version} at {s.url}" for s in (recorded, now))
        if then != today or recorded.machine != now.machine:
            warning = f"Begun on {then} and resumed on {today}, {MIXED}"
            recorded.warnings = list(dict.fromkeys([*recorded.warnings, warning]))
        if recorded.machine != now.machine:
            recorded.machine = None


def set_race(result: Result, full: bool, minutes: float | None) -> None:
    """Apply --full or --minutes to a race that is being resumed."""
    if full and minutes is not None:
        raise InputError("A full run has no time limit. Give only one of the two.")
    if full:
        _end_race(result)
    elif minutes is not None:
        if result.race is None or not 0 < minutes <= 10_000:
            raise InputError("Minutes go with a race only, and must be from above 0 to 10,000.")
        result.race.minutes = minutes
