"""Which of a sheet's columns hold the right answers."""

from __future__ import annotations

import re

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.suites.keys import plain_name, quoted
from local_llm_bench.suites.table import assertions
from local_llm_bench.suites.table.columns import Rank, rank_of
from local_llm_bench.suites.table.labels import label_set
from local_llm_bench.suites.table.sheet import Sheet

NO_ANSWERS = "none"  # given as the expected column
OWN_CHECKS = ("expect", "parts", "settings")  # a row with one of these needs no answer
_LONGEST_SAMPLE = 12  # words; few replies would hold a longer answer word for word
_MARKED = re.compile(r"(?:expected|gold)_\D")  # expected_vendor, expected_total


class NoExpectedColumnError(InputError):
    """Some column may hold the right answers, but nothing says which."""


def chosen_answers(sheet: Sheet, names: tuple[str, ...]) -> list[str]:
    """The columns that the user named, as the sheet spells them."""
    by_name = {plain_name(column): column for column in sheet.cells}
    if names == (NO_ANSWERS,) and NO_ANSWERS not in by_name:
        return []
    for name in names:
        if plain_name(name) not in by_name:
            hint = did_you_mean(name, sheet.cells).strip() or "Give one of those to --expected."
            raise sheet.refusal(f"it has no column {quoted(name)}.", hint)
    return list(dict.fromkeys(by_name[plain_name(name)] for name in names))


def found_answers(sheet: Sheet, in_template: list[str], warnings: list[str]) -> list[str]:
    """The answer columns, found by name or else by content. Empty for a list of prompts."""
    free = [name for name in sheet.cells if name not in in_template]
    # An empty `answer` beside a filled `label` is not the answer.
    named = sheet.named("expected", sheet.filled(free)) or sheet.named("expected", free)
    if any(sheet.named(key) for key in OWN_CHECKS):
        return _surest(sheet, [name for name in named if rank_of(name) <= Rank.ANSWER])
    marked = [name for name in sheet.named(None, free) if _MARKED.match(plain_name(name))]
    if marked and not (named and rank_of(named[0]) < Rank.SAMPLE):
        return marked
    if not named:
        # A template that holds the answer is refused later, which is better than a guess.
        shown = [name for name in sheet.named("expected") if rank_of(name) < Rank.SAMPLE]
        return shown[:1] or _guessed(sheet, free)
    if rank_of(named[0]) == Rank.SAMPLE and sheet.words(named[0]) > _LONGEST_SAMPLE:
        warnings.append(
            f"The answers in {quoted(named[0])} are too long for code to check, so nothing is "
            "graded. Name that column as the expected one to grade by it all the same."
        )
        return []
    return _surest(sheet, named)


def _surest(sheet: Sheet, named: list[str]) -> list[str]:
    are_tied = len(named) > 1 and rank_of(named[0]) == rank_of(named[1])
    if are_tied and not all(map(assertions.COLUMN.fullmatch, named[:2])):  # those all apply
        raise sheet.refusal(
            f"{quoted(named[0])} and {quoted(named[1])} could both be the expected column.",
            "Name one with --expected.",
        )
    return named[:1]


def _guessed(sheet: Sheet, free: list[str]) -> list[str]:
    """Guess the answer columns, unless a column is a question: we might grade against a remark."""
    unknown = sheet.filled(sheet.named(None, free))
    asks = any(rank_of(name) < Rank.INPUT for name in sheet.named("prompt"))
    if not asks and (guess := _label_or_fields(sheet, free, unknown)):
        return guess
    if sheet.named("images") and len(unknown) == 1:  # photo, question, count
        return unknown
    if len(unknown) == len(sheet.cells) == 2 and sheet.holds_questions(unknown[0]):
        return unknown[1:]
    if not unknown or len(sheet.cells) == 1:
        return []
    hint = did_you_mean(unknown[0], ["expected", "expect"], cutoff=0.75)
    cure = f"Name it with --expected COLUMN, or give --expected {NO_ANSWERS} to grade nothing."
    raise NoExpectedColumnError(str(sheet.refusal(f"there is no expected column.{hint}", cure)))


def _label_or_fields(sheet: Sheet, free: list[str], unknown: list[str]) -> list[str]:
    if sheet.named("images") and len(unknown) > 1:  # photo, store, total
        return unknown
    maybe = unknown + sheet.named("tags", free)
    closed = [name for name in maybe if label_set(sheet.texts(name), is_likely=True)]
    texts = sheet.named("context") + sheet.named("prompt")
    copied = [name for name in unknown[:20] if texts and sheet.is_mostly_inside(name, texts[0])]
    # A date or an amount is seldom spelled in the sheet as it is in the text.
    figures = [name for name in unknown[:20] if copied and sheet.holds_figures(name)]
    are_all_found = len({*copied, *figures}) == len(unknown) > 2
    if are_all_found or len(copied) >= max(2, len(unknown) / 2):  # text, vendor, date, total
        return unknown
    return closed if len(closed) == 1 and len(sheet.cells) > 1 else []  # tweet, stance
