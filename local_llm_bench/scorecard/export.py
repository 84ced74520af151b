"""A result's scores as CSV: a row for each answer."""

from __future__ import annotations

from local_llm_bench.scoring.result import Result
from local_llm_bench.writers.spreadsheet import to_csv

_COLUMNS = ("setup", "case", "repeat", "outcome", "extracted", "reason", "seconds", "tokens")


def scores_csv(result: Result) -> str:
    """It begins with a byte-order mark, without which Excel misreads accents."""
    prompts = {case.id: case.prompt for case in result.cases}
    rows = (
        [*(getattr(score, column) for column in _COLUMNS), prompts[score.case], score.answer]
        for score in result.scores
    )
    return "\ufeff" + to_csv([*_COLUMNS, "prompt", "answer"], rows)
