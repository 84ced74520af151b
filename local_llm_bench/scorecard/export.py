"""Scores as CSV, with a row for each answer."""

from __future__ import annotations

from local_llm_bench.harness.keys import key_text
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Score
from local_llm_bench.view.writers.csv_file import to_csv

_COLUMNS = ("setup", "case", "repeat", "outcome", "extracted", "reason", "seconds", "tokens")
# How the other CSV exports begin: speeds, the leaderboard, the arena and the list of suites.
_OTHER_HEADINGS = ("seat,prompt_tokens,", "board,suite,hash,", "judge,group,", "suite,cases,about")


def is_our_heading(line: str) -> bool:
    """Whether a file that begins so is an earlier export, of any kind."""
    return line.startswith((",".join(_COLUMNS), *_OTHER_HEADINGS))


def scores_csv(result: Result) -> str:
    """New columns go last, so that a program which counts columns keeps working."""
    cases = {case.id: case for case in result.cases}
    corrected = {key.case for key in result.user_keys}
    rows = (
        [
            *(getattr(score, column) for column in _COLUMNS),
            cases[score.case].prompt,
            score.answer,
            key_text(cases[score.case]),
            *_how_graded(score),
            "user" if score.case in corrected else None,
        ]
        for score in result.scores
    )
    headings = [*_COLUMNS, "prompt", "answer", "expected", "sure", "graded_by", "key_corrected_by"]
    return to_csv(headings, rows)


def _how_graded(score: Score) -> tuple[str | None, str | None]:
    if score.outcome not in ("pass", "fail"):
        return None, None
    return str(score.sure).lower(), "user" if score.by_user else "checks"
