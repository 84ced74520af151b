"""What a sheet asks for, learnt from all of its rows: which column is what, and the prompt."""

from __future__ import annotations

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table.columns import (
    LABEL_RANKS,
    LOOSE_RANK,
    listed,
    meaning_of,
    rank_of,
)
from local_llm_bench.suites.table.fields import field_names
from local_llm_bench.suites.table.labels import label_set
from local_llm_bench.suites.table.template import Template, cell_text

NO_ANSWERS = "none"  # given as the expected column
OPTIONS = "options"  # in a template, the lettered options, whichever columns they come from
_SAMPLE_ANSWER = 12  # words; few replies would hold a longer answer word for word
_PHOTO = re.compile(r".+\.(?:jpe?g|png|webp|heic)", re.IGNORECASE)
_OWN_CHECKS = ("expect", "parts", "settings")


class SheetChoices(NamedTuple):
    """What the user has said of a sheet. The rest is worked out."""

    template: str | None = None
    expected: tuple[str, ...] = ()
    sheet: str | None = None  # of a workbook

    def names(self) -> set[str]:
        """The plain names of the columns that they speak of."""
        named = [*Template(self.template or "", ()).unknown, *self.expected]
        return set(map(plain_name, named)) - {NO_ANSWERS, OPTIONS, "prompt"}


def sheet_choices(options: Mapping[str, Any]) -> SheetChoices:
    """From a request's options, or a result's."""
    expected = tuple(map(str, options.get("expected") or ()))
    return SheetChoices(options.get("template"), expected, options.get("sheet"))


@dataclass
class SheetTask:
    template: Template
    expected: list[str]
    keys: dict[str, str]  # the columns that hold a case's other keys, or options, by meaning
    labels: dict[str, str] = field(default_factory=dict)  # each spelling, and its label
    fields: list[str] = field(default_factory=list)
    uses: dict[str, str] = field(default_factory=dict)  # of every column, in a word or two
    warnings: list[str] = field(default_factory=list)

    @property
    def is_ungraded(self) -> bool:
        return not self.expected and self.keys.keys().isdisjoint(_OWN_CHECKS)


class Sheet:
    def __init__(self, rows: list[Fields]) -> None:
        self.rows = rows
        self.cells: dict[str, list[Any]] = defaultdict(list)  # by column, without the empty ones
        for row in rows:
            for name, value in row.items():
                if name:
                    self.cells[name] += [] if value in ("", None) else [value]

    def named(self, meaning: str | None, among: list[str] | None = None) -> list[str]:
        """The columns with this meaning, the surest first."""
        names = self.cells if among is None else among
        found = (name for name in names if self._meaning(name) == meaning)
        return sorted(found, key=lambda name: (rank_of(name), plain_name(name) != meaning))

    def _meaning(self, name: str) -> str | None:
        meaning, cells = meaning_of(name), self.cells[name]
        if meaning not in ("expected", "attach") and cells and all(map(_is_photo, cells)):
            return "images"
        if meaning == "total" and "parts" not in self.cells:
            return None
        lone_letter = meaning and len(meaning) == 1 and not {"A", "B"} <= self._meanings()
        return None if lone_letter else meaning

    def _meanings(self) -> set[str | None]:
        return set(map(meaning_of, self.cells))

    def texts(self, column: str) -> list[str]:
        return list(map(cell_text, self.cells[column]))

    def words(self, column: str) -> float:
        """In a typical cell."""
        return statistics.median([len(text.split()) for text in self.texts(column)] or [0])

    def is_inside(self, column: str, other: str) -> float:
        """The share of its filled cells that the other column's cell holds."""
        pairs = [(cell_text(row.get(column)), cell_text(row.get(other))) for row in self.rows]
        inside = [cell.casefold() in text.casefold() for cell, text in pairs if cell]
        return statistics.fmean(inside) if inside else 1.0

    def refusal(self, problem: str, cure: str) -> InputError:
        return InputError(f"{problem} Its columns are {listed(self.cells)}. {cure}")


def _is_photo(value: Any) -> bool:
    return isinstance(value, str) and bool(_PHOTO.fullmatch(value))


def learn_task(sheet: Sheet, choices: SheetChoices) -> SheetTask:
    own = Template(choices.template, [*sheet.cells, OPTIONS]) if choices.template else None
    free = [name for name in sheet.cells if not own or name not in own.columns]
    warnings: list[str] = []
    if choices.expected:
        expected = _chosen(sheet, choices.expected)
    elif (named := _named_answer(sheet, free, warnings)) is not None:
        expected = named
    else:  # a template may hold the only column that is named as an answer, and is then refused
        expected = [name for name in sheet.named("expected") if rank_of(name) < LOOSE_RANK][:1]
        expected = expected if own and expected else _guessed_answers(sheet, free, bool(own))
    free = [name for name in free if name not in expected]
    question = [] if own else _question(sheet, free, expected)
    texts = [] if own else _texts(sheet, free, question)
    keys = _keys(sheet, [name for name in free if name not in question + texts])
    task = SheetTask(own or Template("", ()), expected, keys, warnings=warnings)

    task.fields = field_names([sheet.cells[name] for name in expected], expected)
    if len(expected) == 1 and not task.fields and not {"check", OPTIONS, "A"} & keys.keys():
        asked = own.columns if own else question + texts
        task.labels = _labels(sheet, expected[0], asked, is_ours=not (own or question))
    if own:
        if "{prompt}" in own.text and "prompt" in own.unknown:  # it wraps the usual prompt
            usual = learn_task(sheet, choices._replace(template=None)).template.text
            return learn_task(sheet, choices._replace(template=own.text.replace("{prompt}", usual)))
        own.check(expected)
        if not own.columns and "images" not in keys:
            raise sheet.refusal("the template names no column.", "Put one in it, as {column}.")
    else:
        task.template = Template(_built(sheet, task, question, texts), [*sheet.cells, OPTIONS])
    _explain(sheet, task, is_built=not own and (len(question) != 1 or bool(texts)))
    return task


def _chosen(sheet: Sheet, names: tuple[str, ...]) -> list[str]:
    by_name = {plain_name(column): column for column in sheet.cells}
    if names == (NO_ANSWERS,) and NO_ANSWERS not in by_name:
        return []
    for name in names:
        if plain_name(name) not in by_name:
            hint = did_you_mean(name, sheet.cells).strip() or "Give one of those to --expected."
            raise sheet.refusal(f"it has no column {quoted(name)}.", hint)
    return list(dict.fromkeys(by_name[plain_name(name)] for name in names))


def _named_answer(sheet: Sheet, free: list[str], warnings: list[str]) -> list[str] | None:
    found = sheet.named("expected", free)
    if not found or (rank_of(found[0]) > 1 and any(sheet.named(key) for key in _OWN_CHECKS)):
        prefixed = [name for name in free if re.match(r"(?:expected|gold)_\D", plain_name(name))]
        return prefixed or None
    if len(found) > 1 and rank_of(found[0]) == rank_of(found[1]):
        raise InputError(
            f"{quoted(found[0])} and {quoted(found[1])} could both be the expected column. "
            "Name one with --expected."
        )
    if rank_of(found[0]) == LOOSE_RANK and sheet.words(found[0]) > _SAMPLE_ANSWER:
        warnings.append(
            f"The answers in {quoted(found[0])} are too long for code to check, so nothing is "
            "graded. Name that column as the expected one to grade by it all the same."
        )
        return []
    return found[:1]


def _guessed_answers(sheet: Sheet, free: list[str], has_template: bool) -> list[str]:
    """No name tells. With a question or a template, a guess could grade against a mere remark."""
    if any(sheet.named(key) for key in _OWN_CHECKS):
        return []
    unknown = [name for name in sheet.named(None, free) if sheet.cells[name]]
    asks = any(rank_of(name) < 3 for name in sheet.named("prompt"))
    maybe = unknown + ([] if asks else sheet.named("tags", free))
    closed = [name for name in maybe if label_set(sheet.texts(name), is_likely=True)]
    photos, texts = sheet.named("images"), sheet.named("context") + sheet.named("prompt")
    if not asks and len(closed) == 1 and len(sheet.cells) > 1 and not (photos and unknown[1:]):
        return closed
    if unknown and photos and not (asks and len(unknown) > 1):
        return unknown
    found_in_text = (sheet.is_inside(name, texts[0]) > 0.5 for name in unknown[:20] if texts)
    if not asks and len(unknown) > 1 and sum(found_in_text) >= len(unknown) / 2:
        return unknown
    if len(unknown) == len(sheet.cells) == 2 and _are_questions(sheet.texts(unknown[0])):
        return unknown[1:]
    if not unknown or (len(sheet.cells) == 1 and not has_template):
        return []
    hint = did_you_mean(unknown[0], ["expected", "expect"], cutoff=0.75)
    raise sheet.refusal(
        f"there is no expected column.{hint}",
        f"Name it with --expected COLUMN, or give --expected {NO_ANSWERS} to grade nothing.",
    )


def _are_questions(texts: list[str]) -> bool:
    return sum(text.endswith(("?", "？")) for text in texts) > len(texts) / 2


def _question(sheet: Sheet, free: list[str], expected: list[str]) -> list[str]:
    """The column that is a prompt as it stands, if there is one."""
    found = sheet.named("prompt", free)
    if len(found) > 1 and rank_of(found[0]) == rank_of(found[1]):
        raise InputError(
            f"{quoted(found[0])} and {quoted(found[1])} could both be the prompt column. "
            f"Say which with --template, such as '{{{found[0]}}}'."
        )
    # An "input" is a prompt beside an answer, but only a text beside a label or fields.
    to_sort = len(expected) > 1 or any(
        meaning_of(name) != "expected" or rank_of(name) in LABEL_RANKS for name in expected
    )
    if found and not (to_sort and rank_of(found[0]) == 3):
        return found[:1]
    others = sheet.named("context", free) + sheet.named(None, free)
    asking = [name for name in others if _are_questions(sheet.texts(name))]
    return others if len(others) == 1 and (not expected or (asking and not to_sort)) else []


def _texts(sheet: Sheet, free: list[str], question: list[str]) -> list[str]:
    """The columns that the question is about. With no question, that is all that may be."""
    meanings = ("context", "prompt") if question else ("context", "prompt", None)
    found = {name for meaning in meanings for name in sheet.named(meaning, free)}
    if not question:  # an email's subject, unlike a question's, is part of it
        found |= {name for name in free if plain_name(name) == "subject"}
        named = found - set(sheet.named(None, free))
        found = {name for name in found if not named or name in named or sheet.words(name) > 2}
    return [
        name
        for name in free
        if name in found and name not in question and sheet.cells[name]
        if not question or sheet.is_inside(name, question[0]) < 1
    ]


def _keys(sheet: Sheet, free: list[str]) -> dict[str, str]:
    meanings = (*CASE_KEYS - {"prompt"}, "check", OPTIONS, "aliases", *"ABCDEFGHIJ")
    keys = {meaning: found[0] for meaning in meanings if (found := sheet.named(meaning, free))}
    samples = [name for name in sheet.named("expected", free) if rank_of(name) == LOOSE_RANK]
    if reference := [name for name in samples if plain_name(name) == "reference"]:
        keys["reference"] = reference[0]
    return keys


def _labels(sheet: Sheet, column: str, asked: list[str], is_ours: bool) -> dict[str, str]:
    # A question that is repeated word for word does not make its answer a common one.
    pairs = {
        (" ".join(cell_text(row.get(name)) for name in asked) or str(n), cell_text(row.get(column)))
        for n, row in enumerate(sheet.rows)
    }
    if any(isinstance(cell, (list, dict)) for cell in sheet.cells[column]):
        return {}
    values = Counter(value.casefold() for _, value in pairs)
    offered = len(values) < 20 and all(v in text.casefold() for text, _ in pairs for v in values)
    is_named = rank_of(column) in LABEL_RANKS and meaning_of(column) == "expected"
    likely = is_named or is_ours or (offered and not any(map(str.isdecimal, values)))
    return label_set([value for _, value in sorted(pairs) if value], likely, is_named or offered)


def _built(sheet: Sheet, task: SheetTask, question: list[str], texts: list[str]) -> str:
    def titled(name: str) -> str:
        return f"{name.replace('_', ' ').capitalize()}: " * (len(texts) > 1) + f"{{{name}}}"

    parts = ["\n".join(map(titled, texts))] if texts else []
    about = "the photo" if "images" in task.keys else "the text above"
    has_options = {OPTIONS, "A"} & task.keys.keys()
    if question:  # an instruction comes before its input, and a question after its passage
        parts.insert(0 if rank_of(question[0]) < 2 else len(parts), f"{{{question[0]}}}")
    elif not (parts or "images" in task.keys):
        raise sheet.refusal("there is no prompt column.", "Build the prompt with --template.")
    elif task.labels:
        name = plain_name(task.expected[0])
        is_plain = meaning_of(name) != "expected" or name in ("intent", "sentiment")
        kind = name.replace("_", " ") if is_plain else "label"
        labels = ", ".join(sorted(set(task.labels.values()), key=str.casefold))
        parts.append(f"Which {kind} fits {about}? Reply with exactly one of these: {labels}.")
    elif task.fields or _is_one_field(sheet, task, texts):
        lines = "\n".join(f"{name}:" for name in task.fields or task.expected)
        parts.append(
            f"Fill in this form from {about}. Leave a field empty if it is not there.\n{lines}"
        )
    elif not has_options:
        raise sheet.refusal(
            "no column says what the model is to do.",
            f"Say it with --template, such as 'Summarise: {{{(texts or ['text'])[0]}}}'.",
        )
    return "\n\n".join(parts) + (f"\n{{{OPTIONS}}}" if has_options else "")


def _is_one_field(sheet: Sheet, task: SheetTask, texts: list[str]) -> bool:
    """A column such as `total`, whose values are to be found in the photo or the text."""
    if not task.expected or meaning_of(task.expected[0]) == "expected":
        return False
    return not texts or any(sheet.is_inside(task.expected[0], text) > 0.5 for text in texts)


def _explain(sheet: Sheet, task: SheetTask, is_built: bool) -> None:
    """Say how each column is used, and warn of whatever was guessed or left out."""
    shown = task.template.columns
    keys = {name: meaning for meaning, name in task.keys.items()}
    for name in sheet.cells:
        meaning = keys.get(name, "")
        is_option = meaning == OPTIONS or len(meaning) == 1
        if name in shown or (is_option and OPTIONS in shown):
            task.uses[name] = "prompt"
        elif name in task.expected or re.fullmatch(r"__expected\d", name):
            task.uses[name] = "expected"
        else:
            task.uses[name] = "unused" if is_option or not meaning else meaning
    if is_built:
        task.warnings.append(f"Each prompt is built as {task.template.text[:300]!r}.")
    if task.expected and meaning_of(task.expected[0]) != "expected" and is_built:
        task.warnings.append(f"The right answers are taken from {listed(task.expected)}.")
    if task.labels and all(label.isdecimal() for label in task.labels.values()) and is_built:
        task.warnings.append("The labels are numbers. Say in the template what each one means.")
    for name in [name for name, use in task.uses.items() if use == "unused"][:10]:
        hint = did_you_mean(name, CASE_KEYS, cutoff=0.75) if meaning_of(name) is None else ""
        if not hint and meaning_of(name) not in ("note", "expected"):
            hint = f" If the model needs it, put {{{name}}} in the template."
        task.warnings.append(f"The column {quoted(name)} is not used.{hint}")
