"""Going back to a saved result: to finish it, or to grade it again."""

from __future__ import annotations

import os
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
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Regraded, Result
from local_llm_bench.record import new_id
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.records.store import BusyError
from local_llm_bench.suites import load_suite


def source_of(typed: str) -> str:
    """How a result names the suite that the user gave, so that it is found again."""
    if os.path.basename(typed) == typed and (SUITES / f"{typed}.json").is_file():
        return typed
    return without_identity(os.path.abspath(os.path.expanduser(typed)))


def current_suite(result: Result, typed: str | None = None) -> Suite | None:
    """The result's suite as it is now, or None when it is no longer where it was."""
    if typed is not None:
        return load_suite(typed, result.seed)
    try:
        source = result.suite.source
        return load_suite(with_identity(source), result.seed) if source else None
    except NotFoundError:
        return None


def reopen(
    result: Result,
    modes: HarnessModes,
    catalog: Catalog,
    suite: Suite | None,
    max_tokens: int | None,
) -> None:
    """Make a result ready to ask what is missing or unscored, and what more room could finish."""
    if result.status == "running":
        raise BusyError(f"{result.id} is still running elsewhere. Wait for it to end.")
    if suite and suite.hash != result.suite.hash:
        raise InputError(
            f"The suite {result.suite.name} has changed since this result was begun, so the "
            "answers cannot be mixed. Start a new run, or use --rescore if only the keys changed."
        )
    check_same_models(result.setup, [seat.model for seat in result.seats()], catalog)
    _check_same_servers(result, catalog)
    check_options(RunOptions(max_tokens=max_tokens))
    if max_tokens is not None:
        rooms = (run.max_tokens for run in result.runs.values() if run.kind != "judge")
        earlier = max([result.max_tokens or 0, *rooms])
        if max_tokens < earlier:
            raise InputError(f"--max-tokens can be raised from {earlier}, but not lowered.")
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
    result.status, result.error = "running", None
    earned = {key_of(score): score for score in result.scores if score.outcome in ("pass", "fail")}
    grade_all(result, modes)
    # A grade is not lost because its tool, or the consent to run it, is missing this time.
    result.scores = [
        earned.get(key_of(score), score) if score.outcome == "unscored" else score
        for score in result.scores
    ]


def rescored(result: Result, modes: HarnessModes, suite: Suite | None) -> Result:
    """A new revision, graded by today's checks and by the suite's keys as they now stand."""
    if result.status == "running":
        raise BusyError(f"{result.id} is still running. Wait for it to end.")
    revised = replace(
        result,
        id=new_id()[0],
        revision=result.revision + 1,
        revision_of=result.revision_of or result.id,
    )
    if suite:
        revised.cases, unmatched = with_current_keys(result.cases, suite)
        if not unmatched and {case.id for case in suite.cases} >= {c.id for c in result.cases}:
            revised.suite = replace(result.suite, hash=suite.hash, size=len(suite.cases))
        if unmatched:
            kept = f"{unmatched} cases are no longer in the suite, and kept their saved keys."
            revised.suite = replace(result.suite, warnings=[*result.suite.warnings, kept])
    grade_all(revised, modes)
    revised.add_up()
    before = {(score.setup, score.case, score.repeat): score.outcome for score in result.scores}
    revised.changes = [
        Regraded(score.setup, score.case, score.repeat, was, score.outcome, score.reason)
        for score in revised.scores
        if (was := before.get((score.setup, score.case, score.repeat))) and was != score.outcome
    ]
    return revised


def question_of(case: Case) -> str:
    return dumps([case.question(), case.rule, case.images, case.files, case.settings])


def with_current_keys(saved: list[Case], suite: Suite) -> tuple[list[Case], int]:
    """The cases as the suite has them now, and how many it no longer has.

    A saved answer is only held against the key of the very question that it answered, which may
    have moved to another row, and so to another id.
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
            warning = f"Begun on {then} and resumed on {today}, so its times are a mixture."
            recorded.warnings = list(dict.fromkeys([*recorded.warnings, warning]))
        if recorded.machine != now.machine:
            recorded.machine = None
