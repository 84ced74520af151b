"""How the answers to a suite are shown: as scores, or as labels where its checks give those."""

from __future__ import annotations

from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.progress import suite_progress
from local_llm_bench.harness.result import Result
from local_llm_bench.record import BROKEN
from local_llm_bench.scorecard import grid, tables
from local_llm_bench.scorecard.by_tag import by_tag
from local_llm_bench.scorecard.check_tables import check_tables
from local_llm_bench.scorecard.export import scores_csv
from local_llm_bench.scorecard.gallery import gallery
from local_llm_bench.scorecard.judged import judged_blocks
from local_llm_bench.scorecard.presentation import Presentation
from local_llm_bench.view.widgets import fold, section

MOST_IN_TERMINAL = 40  # cases, above which the grid is left to the page and the report


def _extent(result: Result) -> str:
    cases = wording.counted(result.suite.size, "case")
    if len(result.cases) < result.suite.size:
        cases = f"{len(result.cases):,} of {cases}"
    return f"{cases} × {result.repeats} repeats" if result.repeats > 1 else cases


def _score_blocks(result: Result) -> list[Node]:
    scores = section("Scores", *tables.scores_table(result), tables.score_plot(result))
    blocks = [scores, *_case_blocks(result)]
    if result.status != "running" and (pairs := tables.comparisons_table(result)):
        blocks.append(fold("Pair by pair", pairs, kind="block"))
    return blocks


def _case_blocks(result: Result) -> list[Node]:
    return [*_findings(result), section("Cases", *grid.case_grid(result))]


def _answers(result: Result) -> list[Node]:
    shown = grid.answers(result, result.cases[: grid.MOST_ROWS])
    return [h("section.block", h("h2", "Answers"), *shown, data_only="export")]


def _terminal_scores(result: Result) -> list[Node]:
    # Rows that all say "can't tell" add nothing to the verdict.
    decided = any(pair.could_win for pair in result.comparisons)
    pairs = tables.comparisons_table(result) if decided and len(result.setups) <= 6 else None
    nodes = [*_terminal_grid(result), *tables.scores_table(result), *_findings(result), pairs]
    return [node for node in nodes if node]


def _terminal_grid(result: Result) -> list[Node]:
    return grid.case_grid(result) if len(result.cases) <= MOST_IN_TERMINAL else []


def _findings(result: Result) -> list[Node]:
    own_tables = check_tables(result)  # which show their checks' part-scores in more detail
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


def _is_resumable(result: Result) -> bool:
    """Whether asking again could fill a gap. A prompt that was too long would be so again."""
    broken = {call.finish for run in result.runs.values() for call in run.calls} & set(BROKEN)
    return result.status != "done" or bool(broken - {"too_long"})


SCORES = Presentation(
    title=lambda result: f"Scorecard: {result.suite.name}",
    extent=_extent,
    progress=suite_progress,
    blocks=_score_blocks,
    terminal_blocks=_terminal_scores,
    csv=scores_csv,
    report_blocks=_answers,
    verdict=lambda result: result.verdict,
    is_resumable=_is_resumable,
)
# No percentage sums up labels, so they get no table of scores, no comparison and no verdict.
LABELS = replace(
    SCORES,
    blocks=_case_blocks,
    terminal_blocks=lambda result: [*_terminal_grid(result), *_findings(result)],
    verdict=lambda result: None,
)
