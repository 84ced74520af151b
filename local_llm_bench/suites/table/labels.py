"""Telling a column of labels from a column of answers."""

from __future__ import annotations

import re
from collections import Counter

from local_llm_bench.suites.table.infer_check import plain_text

MOST_LABELS = 200
_LONGEST = 8  # words
_TRUTHS = ({"yes", "no"}, {"true", "false"})
_IS_A_VALUE = re.compile(r"[-+$€£(]?\.?\d|.*\|")  # a number, a date, or alternatives


def label_set(cells: list[str], is_likely: bool, is_certain: bool = False) -> dict[str, str]:
    """Each spelling with its label, as the sheet most often spells it. Empty for open answers.

    A column that `is_likely` to hold labels needs only one repeat, and one that `is_certain` none.
    """
    spellings: dict[str, Counter[str]] = {}
    for cell in cells:
        spellings.setdefault(plain_text(cell).casefold().rstrip("."), Counter())[cell] += 1
    count = len(spellings)
    repeats_needed = 0 if is_certain and count < 20 else 1 if is_likely and count < 5 else count
    if not 1 < count <= min(MOST_LABELS, len(cells) - repeats_needed):
        return {}
    if any(len(key.split()) > _LONGEST or not key for key in spellings):
        return {}
    values = [key for key in spellings if _IS_A_VALUE.match(key)]
    if values and not (is_likely and all(re.fullmatch(r"-?\d\d?(?: \w+)?", v) for v in values)):
        return {}
    if all(truths & spellings.keys() for truths in _TRUTHS):
        return {}  # one row's yes is another's true
    labels = {
        key: plain_text(min(seen, key=lambda c: (-seen[c], c))) for key, seen in spellings.items()
    }
    return {cell: labels[key] for key, seen in spellings.items() for cell in seen}
