"""Arithmetic told as a story."""

from __future__ import annotations

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import (
    EASY,
    HARD,
    MEDIUM,
    NAMES,
    SMALL_THINGS,
    Puzzle,
    listed,
)

_GOODS = ("notebooks", "candles", "mugs", "plants", "towels", "puzzles", "brushes", "posters")


def _shopping(dice: Dice, level: int) -> Puzzle:
    name = dice.pick(NAMES)
    basket = [
        (dice.between(2, (5, 9, 19)[level]), goods, dice.between(2, (6, 15, 48)[level]))
        for goods in dice.sample(_GOODS, (1, 2, 5)[level])
    ]
    cost = sum(count * price for count, _, price in basket)
    bought = listed(f"{count} {goods} at ${price} each" for count, goods, price in basket)
    story = f"{name} {dice.either('buys', 'orders', 'picks out')} {bought}"
    if level == EASY:
        return Puzzle(f"{story}. How many dollars does {name} spend?", cost)
    paid = (cost // 50 + dice.between(1, 2)) * 50
    ask = f"How many dollars does {name} get back in change?"
    return Puzzle(f"{story}, and pays with ${paid}. {ask}", paid - cost)


def _passengers(dice: Dice, level: int) -> Puzzle:
    vehicle = dice.either("bus", "tram", "train", "ferry")
    most = (5, 19, 89)[level]
    aboard = dice.between(most, 2 * most)
    story = [f"A {vehicle} sets out with {aboard} passengers."]
    for _ in range((1, 3, 8)[level]):
        off, on = dice.between(2, min(most, aboard)), dice.between(2, most)
        if level == EASY:
            off = 0
            story.append(f"Then {on} more get on.")
        elif level == HARD and aboard % 2 == 0:
            off = aboard // 2
            story.append(f"At the next stop half of the passengers get off, and then {on} get on.")
        else:
            story.append(f"At the next stop {off} get off and {on} get on.")
        aboard += on - off
    return Puzzle(f"{' '.join(story)} How many passengers are on the {vehicle} now?", aboard)


def _ages(dice: Dice, level: int) -> Puzzle:
    elder, younger = dice.sample(NAMES, 2)
    age, times, years = dice.between(4, 15), dice.between(2, 5), dice.between(2, 9)
    if level == EASY:
        story = f"{younger} is {age} years old. {elder} is {years} years older than {younger}."
        return Puzzle(f"{story} How many years old is {elder}?", age + years)
    if level == MEDIUM:
        story = (
            f"{elder} is {times} times as old as {younger}. "
            f"Their ages add up to {age * (times + 1)}."
        )
        return Puzzle(f"{story} How many years old is {elder}?", age * times)
    ahead = dice.between(2, 12)
    story = (
        f"{years} years ago, {elder} was {times} times as old as {younger} was then. In {ahead} "
        f"years from now, their ages will add up to {age * (times + 1) + 2 * (years + ahead)}."
    )
    return Puzzle(f"{story} How many years old is {elder} now?", age * times + years)


def _packing(dice: Dice, level: int) -> Puzzle:
    name, things = dice.pick(NAMES), dice.pick(SMALL_THINGS)
    holders = dice.either("bags", "jars", "tins", "packets")
    count, each = (dice.between(*((2, 5), (4, 12), (23, 68))[level]) for _ in range(2))
    story = f"{name} has {count} {holders} with {each} {things} in each."
    if level == EASY:
        return Puzzle(f"{story} How many {things} does {name} have in all?", count * each)
    lost, size = dice.between(2, count * each // 3), dice.between(*((3, 7), (11, 19))[level - 1])
    left = count * each - lost
    story += f" {name} gives away {lost} of the {things}"
    if level == HARD:
        found = dice.between(101, 399)
        left += found
        story += f", is given {found} more,"
    story += f" and then packs all that remain into boxes that hold at most {size} each."
    return Puzzle(f"{story} What is the smallest number of boxes needed?", -(-left // size))


def _journey(dice: Dice, level: int) -> Puzzle:
    name, chaser = dice.sample(NAMES, 2)
    if level == HARD:
        gain, start, stop = dice.between(6, 19), dice.between(2, 5), dice.between(2, 3)
        speed = gain * dice.between(2, 4)
        story = (
            f"{name} leaves a town by road at a steady {speed} km an hour and never stops. "
            f"{chaser} leaves the same town by the same road {start} hours later at {speed + gain} "
            f"km an hour, but once, before catching up, stands still for {stop} hours."
        )
        ask = f"How many km from the town does {chaser} catch up with {name}?"
        return Puzzle(f"{story} {ask}", (start + stop) * speed // gain * (speed + gain))
    legs = [
        (dice.between(2, 5), dice.between(*((2, 6), (11, 29))[level])) for _ in range((1, 3)[level])
    ]
    moves = dice.pick((("walks", "hikes", "rows"), ("cycles", "sails", "rides"))[level])
    told = ", then ".join(f"for {hours} hours at {speed} km an hour" for hours, speed in legs)
    distance = sum(hours * speed for hours, speed in legs)
    return Puzzle(f"{name} {moves} {told}. How many km does {name} travel in all?", distance)


TEMPLATES = (_shopping, _passengers, _ages, _packing, _journey)
