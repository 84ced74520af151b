"""Questions of six kinds at three levels, whose answers are computed."""

from __future__ import annotations

import re
from string import ascii_uppercase
from typing import Any

from local_llm_bench.suites.generators import (
    counting,
    dates,
    ordering,
    tracking,
    units,
    word_problems,
)
from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import Puzzle

_CASES = 200
_LEVELS = ("easy", "medium", "hard")
_KINDS = (
    ("word-problems", word_problems.TEMPLATES),
    ("counting", counting.TEMPLATES),
    ("dates", dates.TEMPLATES),
    ("ordering", ordering.TEMPLATES),
    ("units", units.TEMPLATES),
    ("tracking", tracking.TEMPLATES),
)
_NUMBER_FORMS = (
    "End your reply with the answer as a single number.",
    "Give your final answer as a single number.",
    "Finish with the answer, written as a whole number.",
)
_LETTER_FORMS = (
    "End your reply with the letter of the right option.",
    "Give your final answer as the letter of one option.",
)


def cases(seed: int) -> list[dict[str, Any]]:
    """Ids and tags are the same for every seed, so every set has the same mix."""
    made = []
    asked: set[str] = set()
    for index in range(_CASES):
        turn, place = divmod(index, len(_KINDS))
        kind, templates = _KINDS[place]
        lap, level = divmod(turn, len(_LEVELS))
        copy, which = divmod(lap, len(templates))
        template = templates[which]
        name = f"{template.__name__.strip('_').replace('_', '-')}-{_LEVELS[level]}-{copy + 1}"
        dice = Dice("reasoning", seed, name)
        puzzle = template(dice, level)
        while puzzle.text in asked or _gives_itself_away(puzzle):
            puzzle = template(dice, level)
        asked.add(puzzle.text)
        made.append({"id": name, "tags": [kind, _LEVELS[level]], **_posed(puzzle, dice)})
    return made


def _gives_itself_away(puzzle: Puzzle) -> bool:
    """Whether a reply could pass by repeating a given number, or by saying "one" or "none"."""
    if isinstance(puzzle.answer, str):
        return False
    return puzzle.answer < 2 or puzzle.answer in map(int, re.findall(r"\d+", puzzle.text))


def _posed(puzzle: Puzzle, dice: Dice) -> dict[str, Any]:
    if isinstance(puzzle.answer, int):
        return {
            "prompt": f"{puzzle.text} {dice.pick(_NUMBER_FORMS)}",
            "expect": {"number": puzzle.answer},
            "reference": f"The answer is {puzzle.answer}.",
        }
    options = dice.shuffled(puzzle.options)
    lines = [f"{letter}) {option}" for letter, option in zip(ascii_uppercase, options)]
    right = ascii_uppercase[options.index(puzzle.answer)]
    return {
        "prompt": "\n".join([puzzle.text, *lines, dice.pick(_LETTER_FORMS)]),
        "expect": {"choice": right},
        "reference": f"The answer is {right}.",
    }
