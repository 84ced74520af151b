"""A result as CSV: a row for each answer, or for each speed."""

from __future__ import annotations

from local_llm_bench.harness.result import Result
from local_llm_bench.view.writers.csv_file import to_csv

_COLUMNS = ("setup", "case", "repeat", "outcome", "extracted", "reason", "seconds", "tokens")
# Of speeds, the leaderboard, the arena and the list of suites.
_OTHER_HEADINGS = ("seat,prompt_tokens,", "board,suite,hash,", "judge,group,", "suite,cases,about")


def result_csv(result: Result) -> str:
    return _speed_csv(result) if result.protocol else _scores_csv(result)


def is_our_heading(line: str) -> bool:
    """Whether a file that begins so is an earlier export, of any kind."""
    return line.startswith((",".join(_COLUMNS), *_OTHER_HEADINGS))


def _speed_csv(result: Result) -> str:
    figures = ("generation", "prompt", "first_token_ms")
    plain = ("seat", "prompt_tokens", "noisy", "by_clock", "load_s", "watts", "problem")
    rows = (
        [getattr(speed, column) for column in plain]
        + [getattr(getattr(speed, name), "mean", None) for name in figures]
        for speed in result.speed
    )
    return to_csv([*plain, *figures], rows)


def _scores_csv(result: Result) -> str:
    prompts = {case.id: case.prompt for case in result.cases}
    rows = (
        [*(getattr(score, column) for column in _COLUMNS), prompts[score.case], score.answer]
        for score in result.scores
    )
    return to_csv([*_COLUMNS, "prompt", "answer"], rows)
