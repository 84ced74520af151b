"""A row's options, lettered for the prompt, and which of them its expected value means."""

from __future__ import annotations

import re
from string import ascii_uppercase
from typing import Any

from local_llm_bench.suites.keys import Fields
from local_llm_bench.suites.table.columns import OPTIONS
from local_llm_bench.suites.table.shapes import as_list, options_by_label
from local_llm_bench.suites.table.task import SheetTask
from local_llm_bench.suites.table.template import cell_text

ONE_LETTER = "Answer with the letter of the right option."
ALL_LETTERS = "Answer with the letters of all the right options."
_LETTERS = frozenset(ascii_uppercase)
_SEVERAL = re.compile(r"[A-Z](?:(?:[,;] ?| and | )?[A-Z])+")


class OptionColumns:
    def __init__(self, task: SheetTask) -> None:
        self._keys = task.keys
        self._lettered_columns = sorted(item for item in task.keys.items() if len(item[0]) == 1)
        self._answer = task.expected[0] if task.expected else ""
        self._first_place: int | None = None
        self._answers_are_texts = False
        self.asks_several = False
        self.warnings: list[str] = []

    def of(self, row: Fields) -> dict[str, str]:
        """By the row's own labels."""
        listed = row.get(self._keys.get(OPTIONS, ""))
        if listed not in ("", None):
            return options_by_label(listed)
        return {
            letter: str(cell)
            for letter, name in self._lettered_columns
            if (cell := row.get(name)) not in ("", None)
        }

    def lettered(self, options: dict[str, str]) -> dict[str, str]:
        if _LETTERS.issuperset(options):
            return options
        return dict(zip(ascii_uppercase, options.values()))

    def meant(self, value: Any, options: dict[str, str]) -> Any:
        """A letter, a list of letters, or else the value as it is."""
        letters = dict(zip(options, self.lettered(options)))
        if several := several_letters(value, options):
            return several
        text = cell_text(value)
        if text.isdecimal() and self._first_place is not None:
            return dict(enumerate(letters.values(), self._first_place)).get(int(text), value)
        if text in letters and not self._answers_are_texts:
            return letters[text]
        for label, option in options.items():
            if text in (option, f"{letters[label]}. {option}"):
                return letters[label]
        return value

    def learn(self, readable: list[tuple[Fields, dict[str, str]]]) -> None:
        """Whether numbers are places among the options, and whether they count from 0 or 1."""
        pairs = [(row.get(self._answer), options) for row, options in readable if options]
        self.asks_several = any(several_letters(*pair) for pair in pairs)
        texts = [(cell_text(value), options) for value, options in pairs]
        if not texts or not all(text.isdecimal() and len(text) < 3 for text, _ in texts):
            return
        are_numbers = all(type(value) is int for value, _ in pairs)
        is_mmlu = are_numbers and "subject" in readable[0][0]
        if not is_mmlu and all(text in (*options, *options.values()) for text, options in texts):
            self._answers_are_texts = not all(text in options for text, options in texts)
            return
        if is_mmlu or any(text == "0" for text, _ in texts):
            self._first_place = 0
        elif len(texts) > 1 and any(int(text) == len(options) for text, options in texts):
            self._first_place = 1
        elif are_numbers:
            self._first_place = 0
            self.warnings.append("The right option's number is taken to count from 0.")


def several_letters(value: Any, options: dict[str, str]) -> list[str]:
    """`["A", "C"]`, `A, C` or `AC`, unless that is an option's own text."""
    if isinstance(value, str) and _SEVERAL.fullmatch(value) and value not in options.values():
        value = re.findall("[A-Z]", value)
    value = as_list(value)
    are_letters = isinstance(value, list) and all(str(item) in options for item in value)
    return sorted(set(map(str, value))) if are_letters and len(value) > 1 else []
