"""Calendars and clocks. A date or a weekday is picked from options, so no format is parsed."""

from __future__ import annotations

from datetime import date, timedelta

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import EASY, HARD, NAMES, Puzzle

# The standard library's names follow the locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = "January February March April May June July August September October November December"
_EVENTS = ("concert", "wedding", "exam", "race", "festival", "meeting", "auction")


def _start(dice: Dice, level: int) -> date:
    """An easy one is early enough for its whole question to stay in the month."""
    day = dice.between(3, 12 if level == EASY else 28)
    return date(dice.between(2019, 2036), dice.between(1, 12), day)


def _gap(dice: Dice, level: int) -> int:
    return dice.between(*((2, 9), (25, 80), (300, 900))[level])


def _written(day: date) -> str:
    return f"{_MONTHS.split()[day.month - 1]} {day.day}, {day.year}"


def _weekday(dice: Dice, level: int) -> Puzzle:
    event, known = dice.pick(_EVENTS), dice.between(0, 6)
    ahead = dice.between(2, 3) if level == EASY else _gap(dice, level)
    ago = _gap(dice, level) if level == HARD else 0
    if (ago + ahead) % 7 == 0:  # else repeating the given day would pass
        ahead += 1
    story = f"{ago} days ago it was" if ago else "Today is"
    story += f" {_WEEKDAYS[known]}. The {event} is {ahead} days from today."
    answer = _WEEKDAYS[(known + ago + ahead) % 7]
    return Puzzle(f"{story} On which day of the week is the {event}?", answer, _WEEKDAYS)


def _days_apart(dice: Dice, level: int) -> Puzzle:
    first, second = dice.sample(_EVENTS, 2)
    start, gap = _start(dice, level), _gap(dice, level)
    story = (
        f"The {first} is on {_written(start)}, and the {second} is on "
        f"{_written(start + timedelta(gap))}."
    )
    return Puzzle(f"{story} How many days after the {first} is the {second}?", gap)


def _due_date(dice: Dice, level: int) -> Puzzle:
    start, gap = _start(dice, level), _gap(dice, level)
    deed = dice.either("borrows a ladder", "rents a piano", "hires a van", "borrows a tent")
    story = f"{dice.pick(NAMES)} {deed} on {_written(start)}. It is due back {gap} days later."
    earliest = gap - dice.between(0, 4)  # so that the answer is no likelier in the middle
    options = [_written(start + timedelta(earliest + step)) for step in range(5)]
    return Puzzle(f"{story} On which date is it due?", _written(start + timedelta(gap)), options)


def _clock(dice: Dice, level: int) -> Puzzle:
    name, task = dice.pick(NAMES), dice.either("reading", "painting", "driving", "working")
    if level == EASY:
        start, length = 60 * dice.between(7, 11) + 5 * dice.between(0, 4), 5 * dice.between(2, 7)
    elif level == HARD:
        start, length = dice.between(19 * 60, 23 * 60), dice.between(361, 700)
    else:
        start, length = dice.between(7 * 60, 12 * 60), dice.between(70, 290)
    begins, ends = (f"{time // 60 % 24:02}:{time % 60:02}" for time in (start, start + length))
    story = f"By a 24-hour clock, {name} starts {task} at {begins} and stops at {ends}"
    if level == HARD:
        breaks, each = dice.between(2, 4), dice.between(11, 29)
        length -= breaks * each
        story += f" the next day, apart from {breaks} breaks of {each} minutes each"
    else:
        story += " the same day"
    return Puzzle(f"{story}. How many minutes does {name} spend {task}?", length)


def _schedule(dice: Dice, level: int) -> Puzzle:
    name = dice.pick(NAMES)
    does, do = dice.either(
        ("waters a fern", "water the fern"),
        ("goes swimming", "go swimming"),
        ("bakes bread", "bake bread"),
        ("cleans the attic", "clean the attic"),
    )
    start, gap = _start(dice, level), _gap(dice, level)
    every = dice.between(*((2, 3), (4, 9), (6, 17))[level])
    story = f"{name} {does} on {_written(start)}, and again every {every} days after that."
    ask = (
        f"Counting the first time, how many times does {name} {do} up to and including "
        f"{_written(start + timedelta(gap))}?"
    )
    return Puzzle(f"{story} {ask}", gap // every + 1)


TEMPLATES = (_weekday, _days_apart, _due_date, _clock, _schedule)
