"""How the answers to a suite are shown: as scores, or as labels where its checks give those."""

from __future__ import annotations

from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.progress import suite_progress
from local_llm_bench.harness.race import race_progress
from local_llm_bench.harness.result import Result
from local_llm_bench.record import BROKEN
from local_llm_bench.scorecard import grid, tables
from local_llm_bench.scorecard.by_tag import by_tag
from local_llm_bench.scorecard.check_tables import check_tables
from local_llm_bench.scorecard.decision import conclusion, race_block
from local_llm_bench.scorecard.export import scores_csv
from local_llm_bench.scorecard.gallery import gallery
from local_llm_bench.scorecard.judged import judged_blocks
from local_llm_bench.scorecard.pairs import comparisons_table
from local_llm_bench.scorecard.presentation import Presentation
from local_llm_bench.scorecard.scores import score_plot, scores_table, variants_table
from local_llm_bench.scorecard.use_this import use_this
from local_llm_bench.view.widgets import fold, section

MOST_IN_TERMINAL = 40  # cases, above which the grid is left to the page and the report


def _extent(result: Result) -> str:
    cases = wording.counted(result.suite.size, "case")
    if len(result.cases) < result.suite.size:
        cases = f"{len(result.cases):,} of {cases}"
    return f"{cases} × {result.repeats} repeats" if result.repeats > 1 else cases


def _score_blocks(result: Result) -> list[Node]:
    has_ended = result.status != "running"
    recipe = use_this(result) if has_ended else []
    pairs = comparisons_table(result) if has_ended else None
    blocks = [
        fold("Use this", *recipe, hint="the pick, ready to copy", kind="block") if recipe else None,
        section("Scores", *scores_table(result), score_plot(result)),
        *_case_blocks(result),
        fold("Pair by pair", pairs, kind="block") if pairs else None,
    ]
    return [block for block in blocks if block]


def _case_blocks(result: Result) -> list[Node]:
    return [*_findings(result), section("Cases", *grid.case_grid(result))]


def _answers(result: Result) -> list[Node]:
    asked = result.race.asked if result.race and result.race.ended else len(result.cases)
    shown = grid.answers(result, result.cases[: min(asked, grid.MOST_ROWS)])
    return [h("section.block", h("h2", "Answers"), *shown, data_only="export")]


def _terminal_scores(result: Result) -> list[Node]:
    # Rows that all say "can't tell" add nothing to the recommendation.
    decided = any(pair.could_win for pair in result.comparisons)
    pairs = comparisons_table(result) if decided and len(result.setups) <= 3 else None
    nodes = [*_terminal_grid(result), *scores_table(result), *_findings(result), pairs]
    return [node for node in nodes if node]


def _terminal_grid(result: Result) -> list[Node]:
    return grid.case_grid(result) if len(result.cases) <= MOST_IN_TERMINAL else []


def _findings(result: Result) -> list[Node]:
    own_tables = check_tables(result)  # which show their checks' part-scores in more detail
    found = (
        ("Models and prompts", variants_table(result)),
        ("The race", race_block(result)),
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
    verdict=conclusion,
    is_resumable=_is_resumable,
)
RACE = replace(SCORES, progress=race_progress)
# No percentage sums up labels, so they get no table of scores, no comparison and no pick.
LABELS = replace(
    SCORES,
    blocks=_case_blocks,
    terminal_blocks=lambda result: [*_terminal_grid(result), *_findings(result)],
    verdict=lambda result: None,
)
