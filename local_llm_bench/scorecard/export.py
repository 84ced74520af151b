"""Scores as CSV, with a row for each answer."""

from __future__ import annotations

from local_llm_bench.harness.result import Result
from local_llm_bench.view.writers.csv_file import to_csv

_COLUMNS = ("setup", "case", "repeat", "outcome", "extracted", "reason", "seconds", "tokens")
# Of speeds, the leaderboard, the arena and the list of suites.
_OTHER_HEADINGS = ("seat,prompt_tokens,", "board,suite,hash,", "judge,group,", "suite,cases,about")


def is_our_heading(line: str) -> bool:
    """Whether a file that begins so is an earlier export, of any kind."""
    return line.startswith((",".join(_COLUMNS), *_OTHER_HEADINGS))


def scores_csv(result: Result) -> str:
    prompts = {case.id: case.prompt for case in result.cases}
    rows = (
        [*(getattr(score, column) for column in _COLUMNS), prompts[score.case], score.answer]
        for score in result.scores
    )
    return to_csv([*_COLUMNS, "prompt", "answer"], rows)
