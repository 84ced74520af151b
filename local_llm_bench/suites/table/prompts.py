"""The template for a sheet that came with none: which columns it shows, and what it asks."""

from __future__ import annotations

from typing import NamedTuple

from local_llm_bench.reading.yes_no import OPPOSITES
from local_llm_bench.suites.keys import plain_name, quoted
from local_llm_bench.suites.table.columns import (
    Rank,
    is_label_name,
    may_tell_the_answer,
    meaning_of,
    rank_of,
)
from local_llm_bench.suites.table.labels import label_set
from local_llm_bench.suites.table.sheet import Sheet

_PROSE = 3  # words; a shorter cell is more likely a code, a name or a status
_PASSAGE = 25  # words


class Shown(NamedTuple):
    """The columns that the model sees."""

    question: str | None  # a prompt as it stands
    texts: list[str]  # what the question is about, or with no question, what is to be worked on

    @property
    def columns(self) -> list[str]:
        return [self.question, *self.texts] if self.question else self.texts


def shown_columns(sheet: Sheet, expected: list[str]) -> Shown:
    free = [name for name in sheet.cells if name not in expected]
    question = _question(sheet, free, expected)
    others = sheet.filled(name for name in free if name != question)
    texts = _passages(sheet, others, question, expected) if question else _texts(sheet, others)
    return Shown(question, [name for name in others if name in texts])


def _question(sheet: Sheet, free: list[str], expected: list[str]) -> str | None:
    named = sheet.named("prompt", sheet.filled(free)) or sheet.named("prompt", free)
    if len(named) > 1 and rank_of(named[0]) == rank_of(named[1]):
        raise sheet.refusal(
            f"{quoted(named[0])} and {quoted(named[1])} could both be the prompt column.",
            f"Say which with --template, such as '{{{named[0]}}}'.",
        )
    wants_label_or_fields = len(expected) > 1 or any(
        meaning_of(name) != "expected" or is_label_name(name) for name in expected
    )
    if named and not (wants_label_or_fields and rank_of(named[0]) == Rank.INPUT):
        return named[0]
    # If no column is named like a question, a single leftover column may be one: `riddle,answer`.
    others = sheet.named("context", free) + sheet.named(None, free)
    if len(others) != 1:
        return None
    asks = not wants_label_or_fields and sheet.holds_questions(others[0])
    return others[0] if asks or not expected else None


def _passages(sheet: Sheet, others: list[str], question: str, expected: list[str]) -> list[str]:
    # An `email` or a `ticket` of one word is an address or a number.
    found = [
        name
        for name in sheet.named("context", others)
        if sheet.words(name) > 1 or plain_name(name) in ("text", "context")
    ]
    # Beside a `question`, a `query` is a translation or the answer, but an `input` belongs to it.
    found += [
        name
        for name in sheet.named("prompt", others)
        if rank_of(question) < Rank.QUESTION or rank_of(name) == Rank.INPUT
    ]
    # Long texts ahead of the answer, as in `contract,question,answer`. Worked solutions come after
    # it.
    order = list(sheet.cells)
    ahead = order[: order.index(expected[0])] if expected else order
    found += [
        name
        for name in sheet.named(None, ahead)
        if isinstance(next(iter(sheet.cells[name]), None), str)
        if sheet.words(name) >= _PASSAGE and not may_tell_the_answer(name)
    ]
    found = [name for name in found if not sheet.is_always_inside(name, question)]
    return [] if list(map(plain_name, found)) == ["title"] else found  # alone, it names the row


def _texts(sheet: Sheet, others: list[str]) -> list[str]:
    named = sheet.named("context", others) + sheet.named("prompt", others)
    named += [name for name in others if plain_name(name) == "subject"]  # here, an email's
    unknown = [name for name in sheet.named(None, others) if not may_tell_the_answer(name)]
    prose = [name for name in unknown if sheet.words(name) >= _PROSE]
    # A `description` is the body that goes with a title, however short.
    prose += [name for name in unknown if plain_name(name) == "description"]
    return named + prose or unknown or sheet.named(None, others)[:1]


def with_question(shown: Shown) -> str:
    """An instruction comes before its input, and a question after its passage."""
    parts = [_listing(shown.texts), f"{{{shown.question}}}"]
    leads = rank_of(shown.question or "") in (Rank.PROMPT, Rank.INSTRUCTION)
    return _paragraphs(*(reversed(parts) if leads else parts))


def with_request(
    sheet: Sheet, texts: list[str], expected: list[str], labels: list[str], fields: list[str]
) -> str:
    """For a sheet with no question: its texts, and a request for the label or the fields."""
    about = "the photo" if sheet.named("images") else "the text above"
    if not (texts or sheet.named("images")):
        raise sheet.refusal("there is no prompt column.", "Build the prompt with --template.")
    if labels:
        request = f"{_which(expected[0], labels, about)} Reply with exactly {_one_of(labels)}"
    elif fields or _is_one_field(sheet, expected, texts):
        request = _form(sheet, fields or expected, texts, about)
    elif sheet.named("options") or sheet.named("A"):
        request = ""
    else:
        example = f"Answer this: {{{max(texts, key=sheet.words)}}}" if texts else "Describe it"
        raise sheet.refusal(
            "no column says what the model is to do.",
            f"Say it with --template, such as '{example}'.",
        )
    return _paragraphs(_listing(texts), request)


def _which(column: str, labels: list[str], about: str) -> str:
    """`priority` names a kind of label. `is_spam` and `stars` name what is asked about."""
    kind = _kind_of_label(column)
    are_values = all(label.isdecimal() or label.lower() in OPPOSITES for label in labels)
    if are_values and kind not in ("label", "sentiment", "intent"):
        return f'Label {about} for "{kind}".'
    return f"Which {kind} fits {about}?"


def _kind_of_label(column: str) -> str:
    """`priority` says what is asked; `gold_label` and `column2` do not."""
    name = plain_name(column).removeprefix("expected_")
    tells = meaning_of(name) != "expected" or name in ("intent", "sentiment")
    return name.replace("_", " ") if tells and not name[-1:].isdecimal() else "label"


def _is_one_field(sheet: Sheet, expected: list[str], texts: list[str]) -> bool:
    """A column such as `total`, whose values are to be found in the photo or the text."""
    if not expected or meaning_of(expected[0]) == "expected":
        return False
    return not texts or any(sheet.is_mostly_inside(expected[0], text) for text in texts)


def _form(sheet: Sheet, fields: list[str], texts: list[str], about: str) -> str:
    lines = [f"Fill in this form from {about}. Leave a field empty if it is not there."]
    # A `priority` cannot be copied from the text, so the model must be told the sheet's words.
    for name in (name for name in fields if name in sheet.cells and texts):
        labels = set(label_set(sheet.texts(name), is_likely=False).values())
        is_words = labels and not any(label[0].isdecimal() for label in labels)
        if is_words and not any(sheet.is_mostly_inside(name, text) for text in texts):
            lines.append(f"For {name}, use {_one_of(sorted(labels, key=str.casefold))}")
    return "\n".join([*lines, *(f"{name}:" for name in fields)])


def _one_of(labels: list[str]) -> str:
    mark = "; " if "," in "".join(labels) else ", "
    return f"one of these: {mark.join(labels)}."


def _listing(texts: list[str]) -> str:
    """One text stands alone. Several get their names: `Subject: {subject}`."""
    if len(texts) == 1:
        return f"{{{texts[0]}}}"
    return "\n".join(f"{name.replace('_', ' ').capitalize()}: {{{name}}}" for name in texts)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
