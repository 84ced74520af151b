"""A result's parts, put together for a screen and for the terminal."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.errors import NotFoundError, reading_saved
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.grading import is_labelled
from local_llm_bench.harness.judge import key_of
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.progress import TEAM_COMES_LAST, Progress, team_comes_last
from local_llm_bench.harness.result import Result
from local_llm_bench.record import BROKEN
from local_llm_bench.records.case import Score
from local_llm_bench.records.conditions import shown_temperature
from local_llm_bench.scorecard import grid
from local_llm_bench.scorecard.presentation import Presentation
from local_llm_bench.scorecard.reused import reuse_notices
from local_llm_bench.scorecard.review import decision_buttons, review_offer
from local_llm_bench.scorecard.speed import SPEEDS
from local_llm_bench.scorecard.suite import LABELS, RACE, SCORES
from local_llm_bench.scorecard.ungraded import UNGRADED
from local_llm_bench.stats.verdict import Verdict
from local_llm_bench.view.faults import fault_notices
from local_llm_bench.view.provenance import provenance_view, server_warnings
from local_llm_bench.view.run import run_view
from local_llm_bench.view.widgets import facts, fold, notice, verbatim
from local_llm_bench.view.writers.report import Report


def presentation_of(result: Result) -> Presentation:
    if result.protocol:
        return SPEEDS
    if result.ungraded:
        return UNGRADED
    return LABELS if is_labelled(result) else RACE if result.race else SCORES


def result_view(result: Result, modes: HarnessModes, with_answers: bool = False) -> Node:
    """The verdict comes first. While a result fills in, its progress stands in that place."""
    result, shown = result.added_up(), presentation_of(result)
    live = result.status == "running"
    lead = (
        [_progress(result, shown.progress(result, modes))]
        if live
        else _verdict(shown.verdict(result))
    )
    blocks = [*shown.blocks(result), *(shown.report_blocks(result) if with_answers else [])]
    risks = [] if with_answers else modes.sandbox_warnings(result)  # a report runs nothing
    return h(
        "div.run.result",
        h("div.head", _header(result, shown, "h1")),
        h("div.notices", *(notice(risk, "warn") for risk in risks), *_notices(result)),
        h("div.body", *lead, *review_offer(result), *blocks),
        _details(result),
        data_status=result.status,
        data_resumable=not live and shown.is_resumable(result),
    )


def result_report(result: Result, modes: HarnessModes) -> Report:
    with reading_saved(f"The result {result.id}"):
        title = presentation_of(result).title(result)
        return Report(title, result_view(result, modes, with_answers=True))


def terminal_view(result: Result) -> list[Node]:
    """The verdict comes last, so that it is on screen when the output ends."""
    shown = presentation_of(result)
    return [
        _header(result, shown, "strong"),
        *shown.terminal_blocks(result),
        *_notices(result),
        *_verdict(shown.verdict(result)),
    ]


def result_csv(result: Result) -> str:
    return presentation_of(result).csv(result)


def cell_view(
    result: Result, modes: HarnessModes, case_id: str, setup: str, can_revise: bool = False
) -> Node:
    """The grader's reason, and then every run that the cell was drawn from."""
    case = next((case for case in result.cases if case.id == case_id), None)
    scores = [score for score in result.scores if (score.case, score.setup) == (case_id, setup)]
    if case is None or not scores:
        raise NotFoundError("This setup has no answer to that case.")
    nodes = [facts([("Case", case.id), ("Expected", grid.expected(result, case))])]
    for score in scores:
        nodes.append(grid.graded(result, score, with_answer=False))
        if can_revise and (buttons := decision_buttons(result, case, score)):
            nodes.append(buttons)
        judged = (j for j in result.judgements if key_of(j) == key_of(score))
        names = [*score.runs, *(name for judgement in judged for name in judgement.runs)]
        runs = [replace(result.runs[name], setup=result.setup) for name in names]
        nodes += [run_view(modes.mode_of(run), run) for run in runs]
    return h("div.cell", *nodes)


def _remedy(result: Result, score: Score) -> str:
    runs = (result.runs[name] for name in score.runs if name in result.runs)
    endings = {call.finish for run in runs for call in run.calls}
    if "too_long" in endings:
        return "Shorten the case, or use a model with a longer context."
    if endings & set(BROKEN):
        return "Once that is put right, Resume (--resume) tries again."
    return "What was answered is kept, and Rescore (--rescore) grades it again."


def _header(result: Result, shown: Presentation, tag: str) -> Node:
    subtitle = f"{shown.extent(result)} · {wording.moment(result.created)}"
    return h("header", h(tag, shown.title(result)), h("span.muted", subtitle))


def _verdict(verdict: Verdict | None) -> list[Node]:
    if verdict is None:
        return []
    details = [h("li", text) for text in verdict.details]
    words = h("p", h("strong", verdict.headline)), h("ul", *details) if details else None
    return [h("section.verdict", *words, data_kind=verdict.kind)]


def _progress(result: Result, so_far: Progress) -> Node:
    width = round(100 * so_far.share, 1)
    bar = h("svg.progress", h("rect", width=f"{width}%", height="100%"), aria_hidden="true")
    note = h("p.muted", TEAM_COMES_LAST) if team_comes_last(result) else None
    return h("section.verdict", h("p", str(so_far)), bar, note, data_kind="running")


def _notices(result: Result) -> list[Node]:
    nodes = server_warnings(result.setup) + reuse_notices(result)
    nodes += [notice(text, "warn") for text in result.warnings]
    nodes += fault_notices(result.runs.values())
    if result.check:
        nodes.append(notice(f"Graded by the user's own check, {result.check}."))
    causes = Counter((score.reason, _remedy(result, score)) for score in result.unscored())
    for (reason, fix), count in causes.most_common(3):
        cause = wording.excerpt(reason, 300).rstrip(".")
        nodes.append(notice(f"{count:,} unscored: {cause}. {fix}", "warn"))
    if result.status not in ("done", "running"):
        missing = len(result.unasked())
        left = f", with {wording.counted(missing, 'answer')} still to ask" if missing else ""
        nodes.append(notice(f"Unfinished{left}. {result.error or ''}".strip(), "warn"))
    return nodes


def _details(result: Result) -> Node:
    calls = [call for run in result.runs.values() for call in run.calls]
    asked = [
        ("Suite", f"{result.suite.name}, SHA-256 {result.suite.hash[:16]}"),
        ("Check", f"{result.check.path}, SHA-256 {result.check.hash}" if result.check else None),
        ("Temperatures", ", ".join(f"{s.id}: {shown_temperature(s)}" for s in result.chain)),
        ("System prompt", result.rule and verbatim(result.rule)),
        ("Settings", ", ".join(wording.settings(result.settings))),
        ("Max tokens", ", ".join(f"{n:,}" for n in sorted({call.max_tokens for call in calls}))),
        ("Seed", str(result.seed)),
        ("Order", f"by {result.order}{', unloading before each' if result.cold else ''}"),
        ("About the suite", " ".join(result.suite.warnings)),
        ("Author", result.author),
        ("Reviewer", result.reviewer),
        ("Reproduce", result.command and verbatim(result.command)),
        ("Result", result.id),
    ]
    measured = provenance_view(result.setup, calls) if result.setup else []
    return fold("Details", *measured, facts(asked), kind="block")
