"""What the columns of a table, or the keys of a JSON Lines row, mean."""

from __future__ import annotations

import re
from collections.abc import Iterable

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import plain_name, quoted

_OTHER_NAMES = {
    "prompt": ("question", "input", "prompts", "questions", "problem"),
    "expected": (
        "answer",
        "target",
        "answers",
        "ideal",
        "expected_answer",
        "expected_output",
        "correct_answer",
    ),
    "tags": ("tag", "category", "subject", "topic"),
    "images": ("image",),
    "options": ("choices",),
}
_MEANINGS = {
    **{name: name for name in (*CASE_KEYS, "expected", "check", "options")},
    **{other: name for name, others in _OTHER_NAMES.items() for other in others},
}
_OPTION_COLUMN = re.compile(r"(?:option_?|choice_?|answer_)?([a-j])")


def meaning_of(column: str) -> str | None:
    """A case key, `expected`, `check`, `options`, or an option's capital letter."""
    name = plain_name(column)
    option = _OPTION_COLUMN.fullmatch(name)
    return option[1].upper() if option else _MEANINGS.get(name)


def columns_by_meaning(columns: Iterable[str]) -> dict[str, str]:
    rivals: dict[str, list[str]] = {}
    for column in columns:
        if meaning := meaning_of(column):
            rivals.setdefault(meaning, []).append(column)
    if not {"A", "B"} <= rivals.keys():
        rivals = {meaning: found for meaning, found in rivals.items() if len(meaning) > 1}
    return {meaning: _pick(meaning, found) for meaning, found in rivals.items()}


def _pick(meaning: str, columns: list[str]) -> str:
    best = [column for column in columns if plain_name(column) == meaning] or columns
    if len(best) > 1 and (meaning != "tags" or best[0] == best[1]):
        raise InputError(
            f"{quoted(best[0])} and {quoted(best[1])} could both be the {meaning} column. "
            "Rename or remove one."
        )
    return best[0]


def missing_column(meaning: str, columns: Iterable[str]) -> InputError:
    found = ", ".join([quoted(column) for column in columns if column][:8])
    others = " or ".join(_OTHER_NAMES[meaning][:2])
    return InputError(f"there is no {meaning} column among {found}. Name it {meaning}, {others}.")
