"""Counting letters, words, things and numbers."""

from __future__ import annotations

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import EASY, MEDIUM, NAMES, Puzzle, listed

_SHORT_WORDS = "apple banana letter coffee pepper kitten puppy cheese bottle rabbit summer level"
_LONG_WORDS = (
    "assessment bookkeeper committee referee possession independence entertainment tomorrow"
    " restaurant nevertheless millennium parallel engineering statistics refrigerator"
    " interference carelessness territory lieutenant consciousness"
)
_GROUPS = {
    "fruits": ("apples", "pears", "bananas", "plums", "peaches", "lemons", "mangoes"),
    "animals": ("goats", "rabbits", "horses", "cats", "dogs", "donkeys", "pigs"),
    "tools": ("hammers", "saws", "drills", "wrenches", "chisels", "screwdrivers", "shovels"),
    "musical instruments": ("flutes", "violins", "drums", "trumpets", "guitars", "harps", "pianos"),
}
_LOOKALIKES = (
    ("cat", "cap", "car", "can"),
    ("red", "blue", "green", "pink"),
    ("sun", "son", "run", "sum"),
    ("north", "south", "east", "west"),
    ("bell", "ball", "bill", "bull"),
)


def _letters(dice: Dice, level: int) -> Puzzle:
    words = (_SHORT_WORDS if level == EASY else _LONG_WORDS).split()
    text = " ".join(dice.sample(words, (1, 2, 7)[level]))
    letter = dice.pick(text.replace(" ", ""))
    ask = dice.either(
        f'How many times does the letter "{letter}" appear in "{text}"?',
        f'How many times is the letter "{letter}" used in writing "{text}"?',
    )
    return Puzzle(ask, text.count(letter))


def _inventory(dice: Dice, level: int) -> Puzzle:
    name = dice.pick(NAMES)
    group, *others = dice.shuffled(list(_GROUPS))
    wanted = dice.sample(_GROUPS[group], (2, 3, 7)[level])
    rest = dice.sample((thing for other in others for thing in _GROUPS[other]), (0, 3, 11)[level])
    owned = {thing: dice.between(2, (4, 9, 29)[level]) for thing in dice.shuffled(wanted + rest)}
    story = f"{name} has {listed(f'{count} {thing}' for thing, count in owned.items())}."
    total = sum(owned[thing] for thing in wanted)
    return Puzzle(f"{story} How many {group} does {name} have in all?", total)


def _multiples(dice: Dice, level: int) -> Puzzle:
    low = dice.between(*((2, 9), (11, 60), (101, 400))[level])
    high = low + dice.between(*((2, 5), (40, 90), (300, 600))[level])
    span = f"How many whole numbers from {low} to {high}, including both ends,"

    def multiples_of(divisor: int) -> int:
        return high // divisor - (low - 1) // divisor

    if level == EASY:
        return Puzzle(f"{span} are there?", multiples_of(1))
    first = dice.either(3, 4, 6, 8, 9)
    if level == MEDIUM:
        return Puzzle(f"{span} are divisible by {first}?", multiples_of(first))
    second = dice.either(5, 7, 11, 13)  # shares no factor with the first
    count = multiples_of(first) + multiples_of(second) - 2 * multiples_of(first * second)
    return Puzzle(f"{span} are divisible by {first} or by {second}, but not by both?", count)


def _repeats(dice: Dice, level: int) -> Puzzle:
    kinds = dice.sample(dice.pick(_LOOKALIKES), (2, 3, 4)[level])
    words = [dice.pick(kinds) for _ in range((4, 14, 60)[level])]
    lead = dice.either("Here is a list", "A child calls out these words", "A list reads")
    ask = f'How many times does the word "{kinds[0]}" occur?'
    return Puzzle(f"{lead}: {', '.join(words)}. {ask}", words.count(kinds[0]))


def _threshold(dice: Dice, level: int) -> Puzzle:
    top = (30, 99, 999)[level]
    limit, *numbers = dice.sample(range(10, top), (5, 12, 31)[level])
    side = dice.either("greater", "less")
    matching = [number for number in numbers if (number > limit) == (side == "greater")]
    wanted = f"{side} than {limit}"
    if level > MEDIUM:
        odd = dice.between(0, 1)
        matching = [number for number in matching if number % 2 == odd]
        wanted = f"both {('even', 'odd')[odd]} and {wanted}"
    what = dice.either("numbers", "scores", "readings", "prices")
    story = f"Here are some {what}: {', '.join(map(str, numbers))}."
    return Puzzle(f"{story} How many of these {what} are {wanted}?", len(matching))


TEMPLATES = (_letters, _inventory, _multiples, _repeats, _threshold)
