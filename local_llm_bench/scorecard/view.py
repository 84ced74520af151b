"""A result's parts, put together for a screen and for the terminal."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.errors import NotFoundError, reading_saved
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.judge import key_of
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.progress import TEAM_COMES_LAST, progress, team_comes_last
from local_llm_bench.harness.result import Result
from local_llm_bench.record import BROKEN
from local_llm_bench.records.case import Score
from local_llm_bench.records.conditions import shown_temperature
from local_llm_bench.scorecard import grid, tables
from local_llm_bench.scorecard.by_tag import by_tag
from local_llm_bench.scorecard.gallery import gallery, is_labelled
from local_llm_bench.scorecard.job_check import job_tables
from local_llm_bench.scorecard.judged import judged_blocks
from local_llm_bench.scorecard.oracle_check import practical_tables
from local_llm_bench.scorecard.speed import describe, speed_blocks
from local_llm_bench.view.provenance import provenance_view, server_warnings
from local_llm_bench.view.run import run_view
from local_llm_bench.view.widgets import facts, fold, notice, section, verbatim
from local_llm_bench.view.writers.report import Report

MOST_IN_TERMINAL = 40  # cases, above which the grid is left to the page and the report


def result_view(result: Result, modes: HarnessModes, with_answers: bool = False) -> Node:
    """The verdict comes first. While a result fills in, its progress stands in that place."""
    live = result.status == "running"
    lead = [_progress(result, modes)] if live else _verdict(result)
    if live:
        result.add_up()
    blocks = speed_blocks(result) if result.protocol else _score_blocks(result, with_answers)
    header = h("header", h("h1", title_of(result)), h("span.muted", _subtitle(result)))
    return h(
        "div.run.result",
        h("div.head", header),
        h("div.notices", *_notices(result)),
        h("div.body", *lead, *blocks),
        _details(result),
        data_status=result.status,
        data_resumable=not live and is_resumable(result),
    )


def _score_blocks(result: Result, with_answers: bool) -> list[Node]:
    blocks = [*_findings(result), section("Cases", *grid.case_grid(result))]
    if not is_labelled(result):
        blocks[:0] = [section("Scores", *tables.scores_table(result), tables.score_plot(result))]
    if result.status != "running" and (pairs := _pairs(result)):
        blocks.append(fold("Pair by pair", pairs, kind="block"))
    if with_answers:
        shown = grid.answers(result, result.cases[: grid.MOST_ROWS])
        blocks.append(h("section.block", h("h2", "Answers"), *shown, data_only="export"))
    return blocks


def result_report(result: Result, modes: HarnessModes) -> Report:
    with reading_saved(f"The result {result.id}"):
        return Report(title_of(result), result_view(result, modes, with_answers=True))


def terminal_view(result: Result) -> list[Node]:
    """The verdict comes last, where the eye lands."""
    header = h("header", h("strong", title_of(result)), h("span.muted", _subtitle(result)))
    if result.protocol:
        return [header, *speed_blocks(result), *_notices(result)]
    # Rows that all say "can't tell" add nothing to the verdict.
    decided = any(pair.could_win for pair in result.comparisons)
    pairs = _pairs(result) if decided and len(result.setups) <= 6 else None
    nodes = [
        header,
        *(grid.case_grid(result) if len(result.cases) <= MOST_IN_TERMINAL else []),
        *([] if is_labelled(result) else tables.scores_table(result)),
        *_findings(result),
        pairs,
        *_notices(result),
        *_verdict(result),
    ]
    return [node for node in nodes if node]


def cell_view(result: Result, modes: HarnessModes, case_id: str, setup: str) -> Node:
    """The grader's reason, and then every run that the cell was drawn from."""
    case = next((case for case in result.cases if case.id == case_id), None)
    scores = [score for score in result.scores if (score.case, score.setup) == (case_id, setup)]
    if case is None or not scores:
        raise NotFoundError("This setup has no answer to that case.")
    nodes = [facts([("Case", case.id), ("Expected", grid.expected(case))])]
    for score in scores:
        nodes.append(grid.graded(result, score, with_answer=False))
        judged = (j for j in result.judgements if key_of(j) == key_of(score))
        names = [*score.runs, *(name for judgement in judged for name in judgement.runs)]
        runs = [replace(result.runs[name], setup=result.setup) for name in names]
        nodes += [run_view(modes.mode_of(run), run) for run in runs]
    return h("div.cell", *nodes)


def title_of(result: Result) -> str:
    return "Speed" if result.protocol else f"Scorecard: {result.suite.name}"


def is_resumable(result: Result) -> bool:
    """Whether asking again could fill a gap. A prompt that was too long would be so again."""
    broken = {call.finish for run in result.runs.values() for call in run.calls} & set(BROKEN)
    return not result.protocol and bool(result.status != "done" or broken - {"too_long"})


def has_gaps(result: Result) -> bool:
    broke = any(call.finish in BROKEN for run in result.runs.values() for call in run.calls)
    return broke or result.status != "done" or bool(_unscored(result))


def _unscored(result: Result) -> list[Score]:
    """An answer that is labelled for a person to review lacks nothing."""
    unscored = (score for score in result.scores if score.outcome == "unscored")
    return [score for score in unscored if not any(check.label for check in score.checks)]


def _remedy(result: Result, score: Score) -> str:
    runs = (result.runs[name] for name in score.runs if name in result.runs)
    endings = {call.finish for run in runs for call in run.calls}
    if "too_long" in endings:
        return "Shorten the case, or use a model with a longer context."
    if endings & set(BROKEN):
        return "Once that is put right, Resume (--resume) tries again."
    return "What was answered is kept, and Rescore (--rescore) grades it again."


def _pairs(result: Result) -> Node | None:
    return None if is_labelled(result) else tables.comparisons_table(result)


def _subtitle(result: Result) -> str:
    if result.protocol:
        return f"{describe(result.protocol)} · {wording.moment(result.created)}"
    cases = wording.counted(result.suite.size, "case")
    if len(result.cases) < result.suite.size:
        cases = f"{len(result.cases):,} of {cases}"
    repeats = f" × {result.repeats} repeats" if result.repeats > 1 else ""
    return f"{cases}{repeats} · {wording.moment(result.created)}"


def _verdict(result: Result) -> list[Node]:
    if result.verdict is None or is_labelled(result):
        return []
    details = [h("li", text) for text in result.verdict.details]
    words = h("p", h("strong", result.verdict.headline)), h("ul", *details) if details else None
    return [h("section.verdict", *words, data_kind=result.verdict.kind)]


def _progress(result: Result, modes: HarnessModes) -> Node:
    so_far = progress(result, modes)
    width = round(100 * so_far.share, 1)
    bar = h("svg.progress", h("rect", width=f"{width}%", height="100%"), aria_hidden="true")
    note = h("p.muted", TEAM_COMES_LAST) if team_comes_last(result) else None
    return h("section.verdict", h("p", str(so_far)), bar, note, data_kind="running")


def _findings(result: Result) -> list[Node]:
    # These show their checks' part-scores in more detail.
    own_tables = job_tables(result) + practical_tables(result)
    found = (
        *gallery(result),
        *own_tables,
        ("Part-scores", None if own_tables else tables.metrics_table(result)),
        ("Where the team won and lost", tables.stages_table(result)),
        *by_tag(result),
        *judged_blocks(result),
        ("What changed", tables.changes_table(result)),
    )
    return [section(title, node) for title, node in found if node]


def _notices(result: Result) -> list[Node]:
    nodes = server_warnings(result.setup)
    causes = Counter((score.reason, _remedy(result, score)) for score in _unscored(result))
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
        ("Temperatures", ", ".join(f"{s.id}: {shown_temperature(s)}" for s in result.chain)),
        ("Rule", result.rule and verbatim(result.rule)),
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
