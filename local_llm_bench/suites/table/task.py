"""The task in a sheet, inferred from all of its rows and from the user's choices."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from local_llm_bench.base.errors import did_you_mean
from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import plain_name, quoted
from local_llm_bench.suites.table import assertions
from local_llm_bench.suites.table.answer_columns import (
    NO_ANSWERS,
    OWN_CHECKS,
    chosen_answers,
    found_answers,
)
from local_llm_bench.suites.table.columns import OPTIONS, listed, meaning_of
from local_llm_bench.suites.table.fields import field_names
from local_llm_bench.suites.table.labels import labels_of, likely_typos
from local_llm_bench.suites.table.prompts import shown_columns, with_question, with_request
from local_llm_bench.suites.table.sheet import Sheet
from local_llm_bench.suites.table.template import Template

_OPTION_KEYS = (OPTIONS, *"ABCDEFGHIJ")


class SheetChoices(NamedTuple):
    """The user's choices for a sheet. The rest is inferred."""

    template: str | None = None
    expected: tuple[str, ...] = ()
    sheet: str | None = None  # of a workbook

    def names(self) -> set[str]:
        """The plain names of the columns that the choices mention."""
        named = [*Template(self.template or "", ()).unknown, *self.expected]
        return set(map(plain_name, named)) - {NO_ANSWERS, OPTIONS, "prompt"}


def sheet_choices(options: Mapping[str, Any]) -> SheetChoices:
    """From a request's options, or a result's."""
    expected = tuple(map(str, options.get("expected") or ()))
    return SheetChoices(options.get("template"), expected, options.get("sheet"))


@dataclass
class SheetTask:
    expected: list[str]  # the columns with the right answers
    keys: dict[str, str]  # the other columns that are used, by meaning: {"tags": "Topic"}
    fields: list[str]  # to extract
    labels: dict[str, str] = field(default_factory=dict)  # by spelling: {"Spam.": "spam"}
    template: Template = field(default_factory=lambda: Template("", ()))
    uses: dict[str, str] = field(default_factory=dict)  # of every column: {"Topic": "tags"}
    warnings: list[str] = field(default_factory=list)

    @property
    def is_ungraded(self) -> bool:
        return not self.expected and self.keys.keys().isdisjoint(OWN_CHECKS)

    @property
    def has_options(self) -> bool:
        return not self.keys.keys().isdisjoint(_OPTION_KEYS)

    @property
    def shows_options(self) -> bool:
        """A user's template may leave them out, to ask for the answer in the model's own words."""
        columns = {OPTIONS, *map(self.keys.get, _OPTION_KEYS)}
        return not columns.isdisjoint(self.template.columns)

    @property
    def may_have_labels(self) -> bool:
        has_other_check = self.fields or self.has_options or "check" in self.keys
        return len(self.expected) == 1 and not has_other_check

    @property
    def label_names(self) -> list[str]:
        return sorted(set(self.labels.values()), key=str.casefold)


def learn_task(sheet: Sheet, choices: SheetChoices) -> SheetTask:
    warnings: list[str] = []
    own = Template(choices.template or "", sheet.cells)
    if choices.expected:
        expected = chosen_answers(sheet, choices.expected)
    else:
        expected = found_answers(sheet, own.columns, warnings)
    if not own.text:
        task = _with_built_template(sheet, expected, warnings)
    elif "{prompt}" in own.text and "prompt" in own.unknown:  # "{prompt} Be brief." wraps ours
        task = _with_built_template(sheet, expected, warnings)
        _set_own_template(sheet, task, own.text.replace("{prompt}", task.template.text))
    else:
        task = _task(sheet, expected, own.columns, warnings)
        _set_own_template(sheet, task, own.text)
        if task.may_have_labels:
            task.labels = labels_of(sheet, expected[0], own.columns, own.text)
    if task.labels:
        task.warnings += likely_typos(sheet.texts(expected[0]), task.labels)
    task.uses = {name: _use_of(name, task) for name in sheet.cells}
    task.warnings += map(_unused, [name for name, use in task.uses.items() if use == "unused"][:10])
    return task


def _task(sheet: Sheet, expected: list[str], shown: list[str], warnings: list[str]) -> SheetTask:
    """The sheet's task, without its template and labels."""
    free = [name for name in sheet.cells if name not in expected and name not in shown]
    keys = {}
    for meaning in (*CASE_KEYS - {"prompt"}, "check", "aliases", *_OPTION_KEYS):
        # Options that a template shows, as in "A) {A}", are still options.
        among = [*free, *shown] if meaning in _OPTION_KEYS else free
        if found := sheet.named(meaning, among):
            keys[meaning] = found[0]
    # A `reference` is named like an answer, but beside a surer one it is the case's own key.
    if references := [name for name in free if plain_name(name) == "reference"]:
        keys["reference"] = references[0]
    fields = field_names([sheet.cells[name] for name in expected], expected)
    return SheetTask(expected, keys, fields, warnings=warnings)


def _set_own_template(sheet: Sheet, task: SheetTask, text: str) -> None:
    task.template = Template(text, [*sheet.cells, *[OPTIONS] * task.has_options])
    task.template.check(task.expected)
    if not task.template.columns and "images" not in task.keys:
        raise sheet.refusal("the template names no column.", "Put one in it, as {column}.")


def _with_built_template(sheet: Sheet, expected: list[str], warnings: list[str]) -> SheetTask:
    shown = shown_columns(sheet, expected)
    task = _task(sheet, expected, shown.columns, warnings)
    if task.may_have_labels:
        task.labels = labels_of(sheet, expected[0], shown.columns, we_ask=not shown.question)
    if shown.question:
        text = with_question(shown)
    else:
        text = with_request(sheet, shown.texts, expected, task.label_names, task.fields)
    text += f"\n{{{OPTIONS}}}" if task.has_options else ""
    task.template = Template(text, [*sheet.cells, OPTIONS])
    if shown.texts or not shown.question:
        warnings.append(f"Each prompt is built as {text[:300]!r}.")
        if expected and meaning_of(expected[0]) != "expected":
            warnings.append(f"The right answers are taken from {listed(expected)}.")
        if task.labels and all(map(str.isdecimal, task.label_names)):
            warnings.append("The labels are numbers. Say in the template what each one means.")
    return task


def _use_of(column: str, task: SheetTask) -> str:
    key = next((key for key, name in task.keys.items() if name == column), None)
    if column in task.template.columns or (key in _OPTION_KEYS and task.shows_options):
        return "prompt"
    if column in task.expected or (task.expected and assertions.COLUMN.fullmatch(column)):
        return "expected"
    return key if key and key not in _OPTION_KEYS else "unused"


def _unused(column: str) -> str:
    hint = did_you_mean(column, CASE_KEYS, cutoff=0.75) if meaning_of(column) is None else ""
    if not hint and meaning_of(column) not in ("note", "expected"):
        hint = f" If the model needs it, put {{{column}}} in the template."
    return f"The column {quoted(column)} is not used.{hint}"
