"""Converting units. Every answer is whole, so there is no rounding to disagree about."""

from __future__ import annotations

import math

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import EASY, HARD, MEDIUM, NAMES, Puzzle, listed

# What is measured, the large unit, the small one, and how many small make a large.
_METRIC = (
    ("lengths", "meters", "centimeters", 100),
    ("distances", "kilometers", "meters", 1000),
    ("weights", "kilograms", "grams", 1000),
    ("volumes", "liters", "milliliters", 1000),
)
_TIME_UNITS = ("weeks", "days", "hours", "minutes", "seconds")
_TIME_STEPS = (7, 24, 60, 60)
_MADE_UP = ("blip", "zorp", "quib", "dral", "fenk", "morv", "snib", "tulk", "wug", "yarp")


def _decimal(hundredths: int) -> str:
    return f"{hundredths // 100}.{hundredths % 100:02}".rstrip("0").rstrip(".")


def _metric(dice: Dice, level: int) -> Puzzle:
    what, large, small, factor = dice.pick(_METRIC)
    if level == EASY:
        count = dice.between(2, 9)
        ask = dice.either(f"are there in {count} {large}", f"make {count} {large}")
        return Puzzle(f"How many {small} {ask}?", count * factor)
    terms, total = [], 0
    for _ in range((1, 4)[level - 1]):
        hundredths = dice.between(101, 1999) if level == HARD else 25 * dice.between(5, 39)
        extra = dice.between(11, factor - 1)
        terms += [f"{_decimal(hundredths)} {large}", f"{extra} {small}"]
        total += hundredths * factor // 100 + extra
    story = f"Add up these {what}: {listed(dice.shuffled(terms))}."
    return Puzzle(f"{story} How many {small} is the total?", total)


def _duration(dice: Dice, level: int) -> Puzzle:
    steps = (1, 1, 3)[level]
    first = dice.between(0, len(_TIME_STEPS) - steps)
    total = dice.between(2, (4, 12, 6)[level])
    terms = [f"{total} {_TIME_UNITS[first]}"]
    for step in range(first, first + steps):
        total *= _TIME_STEPS[step]
        if level > EASY:
            extra = dice.between(2, _TIME_STEPS[step] - 1)
            terms.append(f"{extra} {_TIME_UNITS[step + 1]}")
            total += extra
    what = dice.either("An experiment lasts", "A timer runs for", "A machine works for")
    ask = f"How many {_TIME_UNITS[first + steps]} is that in all?"
    return Puzzle(f"{what} {listed(terms)}. {ask}", total)


def _made_up_units(dice: Dice, level: int) -> Puzzle:
    units = dice.sample(_MADE_UP, (2, 3, 6)[level])
    rates = [dice.between(2, (5, 9, 9)[level]) for _ in units[1:]]
    facts = [f"1 {a} is worth {rate} {b}s." for a, rate, b in zip(units, rates, units[1:])]
    place = dice.either("In a board game", "On a distant island", "At a fair")
    story = f"{place}, money works like this: {' '.join(dice.shuffled(facts))}"
    count = dice.between(2, (5, 9, 30)[level])
    if level < HARD:
        ask = f"How many {units[-1]}s are {count} {units[0]}s worth?"
        return Puzzle(f"{story} {ask}", count * math.prod(rates))
    large = dice.between(2, 9)
    purse = f"{large} {units[0]}s and {count * math.prod(rates[3:])} {units[5]}s"
    ask = f"How many {units[3]}s are {purse} worth together?"
    return Puzzle(f"{story} {ask}", large * math.prod(rates[:3]) + count)


def _rate(dice: Dice, level: int) -> Puzzle:
    does, do, large, small = dice.either(
        ("A pump moves", "move", "liters", "milliliters"),
        ("A mill grinds", "grind", "kilograms", "grams"),
        ("A cart travels", "travel", "kilometers", "meters"),
    )
    if level == EASY:
        rate = dice.between(2, 9)
        ask = f"How many {small} does it {do} in an hour?"
        return Puzzle(f"{does} {rate} {small} a minute. {ask}", rate * 60)
    if level == MEDIUM:
        rate = 3 * dice.between(1, 15)
        ask = f"How many {small} does it {do} in a minute?"
        return Puzzle(f"{does} {rate} {large} an hour. {ask}", rate * 1000 // 60)
    each_second, minutes, seconds = dice.between(3, 29), dice.between(2, 19), dice.between(2, 59)
    ask = f"How many {small} does it {do} in {minutes} minutes and {seconds} seconds?"
    story = f"{does} {_decimal(each_second * 360)} {large} an hour."
    return Puzzle(f"{story} {ask}", each_second * (minutes * 60 + seconds))


def _portions(dice: Dice, level: int) -> Puzzle:
    stuff, portions, large, small, factor = dice.either(
        ("juice", "glasses", "liters", "milliliters", 1000),
        ("rice", "bags", "kilograms", "grams", 1000),
        ("ribbon", "pieces", "meters", "centimeters", 100),
        ("soup", "bowls", "liters", "milliliters", 1000),
    )
    name = dice.pick(NAMES)
    if level == EASY:
        hundredths, size = 100 * dice.between(2, 5), factor // 2
    else:
        hundredths = dice.between(900, 4000) if level == HARD else 50 * dice.between(5, 19)
        size = dice.between(12, 45) * factor // 100
    amount = hundredths * factor // 100
    story = f"{name} has {_decimal(hundredths)} {large} of {stuff}"
    if level == HARD:
        used = dice.between(101, 499)
        amount -= used * factor // 100
        story += f" and uses {_decimal(used)} {large} of it"
        ask = f"After making as many {portions} as possible, how many {small} are left over?"
        story += f". The rest is divided into {portions} of exactly {size} {small} each."
        return Puzzle(f"{story} {ask}", amount % size)
    ask = f"How many full {portions} of {size} {small} each can {name} make from it?"
    return Puzzle(f"{story}. {ask}", amount // size)


TEMPLATES = (_metric, _duration, _made_up_units, _rate, _portions)
