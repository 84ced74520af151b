"""Telling a column of labels from a column of answers."""

from __future__ import annotations

import re
from collections import Counter
from difflib import get_close_matches

from local_llm_bench.reading.options import options_in
from local_llm_bench.suites.keys import quoted
from local_llm_bench.suites.table import assertions
from local_llm_bench.suites.table.columns import is_label_name
from local_llm_bench.suites.table.infer_check import plain_text
from local_llm_bench.suites.table.sheet import Sheet
from local_llm_bench.suites.table.template import cell_text

MOST_LABELS = 200
_LONGEST = 8  # words
_TRUTHS = ({"yes", "no"}, {"true", "false"})
_IS_A_VALUE = re.compile(r"[-+$€£(]?\.?\d|.*\|")  # a number, a date, or alternatives
_LETTER = re.compile(r"\(?([a-z])(?:[).:].*)?")  # b, (b), b. plum


def labels_of(
    sheet: Sheet, column: str, shown: list[str], template: str = "", we_ask: bool = False
) -> dict[str, str]:
    """The column's `label_set`, given what the model sees. `we_ask`: no column is a question."""
    if {list, dict} & set(map(type, sheet.cells[column])):
        return {}
    values = {text.casefold() for text in set(sheet.texts(column))}
    if len(values) > 3 * MOST_LABELS:  # even with a few spellings of each
        return {}
    if assertions.COLUMN.fullmatch(column) and any(":" in value for value in values):
        return {}  # contains: Lima
    if not (we_ask or is_label_name(column)) and all(map(_IS_A_VALUE.match, values)):
        return {}  # the answers to sums repeat too
    prompts = [" ".join([cell_text(row.get(name)) for name in shown]) for row in sheet.rows]
    if _are_options(values, f"{prompts[0]}\n{template}"):
        return {}  # B is another thing in each row, and is graded as a choice
    # "A cat or a dog?" offers its labels, so even two rows show that they are labels.
    wordings = (f"{template} {prompt}".casefold() for prompt in prompts)
    offered = len(values) < 20 and all(value in text for text in wordings for value in values)
    is_named = is_label_name(column)
    likely = is_named or we_ask or (offered and not any(map(str.isdecimal, values)))
    # A question that is repeated word for word does not make its answer a common one.
    answers = (cell_text(row.get(column)) for row in sheet.rows)
    distinct = {(prompt or n, answer) for n, (prompt, answer) in enumerate(zip(prompts, answers))}
    return label_set([answer for _, answer in distinct if answer], likely, is_named or offered)


def likely_typos(cells: list[str], labels: dict[str, str]) -> list[str]:
    """A warning for a label that is used once, and is spelled almost like a commoner one."""
    counts = Counter(labels[cell] for cell in cells if cell in labels)
    common = [label for label, count in counts.items() if count > 1]
    rare = [label for label, count in counts.items() if count == 1 and label.isalpha()]
    return [
        f"The label {quoted(label)} is used once. If it means {quoted(near)}, correct it."
        for label in rare
        for near in get_close_matches(label, common, 1, cutoff=0.85)
        if abs(len(label) - len(near)) < 2  # not valid and invalid
    ][:5]


def _are_options(values: set[str], prompt: str) -> bool:
    marks = [mark[1].upper() for mark in map(_LETTER.fullmatch, values) if mark]
    return len(marks) == len(values) and not options_in(prompt).keys().isdisjoint(marks)


def label_set(cells: list[str], is_likely: bool, is_certain: bool = False) -> dict[str, str]:
    """Each spelling with its label, as the sheet most often spells it. Empty for open answers.

    A column that `is_likely` to hold labels needs only one repeat, and one that `is_certain` none.
    """
    spellings: dict[str, Counter[str]] = {}
    for cell, times in Counter(cells).items():
        spellings.setdefault(plain_text(cell).casefold().rstrip("."), Counter())[cell] = times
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
