"""Putting people, numbers and words in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import (
    EASY,
    HARD,
    NAMES,
    Puzzle,
    listed,
    ordinal,
    ranked,
)

_SCALES = (
    ("taller", "shorter", "tallest"),
    ("older", "younger", "oldest"),
    ("faster", "slower", "fastest"),
    ("richer", "poorer", "richest"),
    ("heavier", "lighter", "heaviest"),
)
_UNLIKE_WORDS = "bread candle dragon forest garden honey jacket lemon mirror pencil river tiger"
_LIKE_WORDS = (
    "stable stack staff stage stain stair stake stalk stamp stand staple starch statue",
    "concert concrete condor cone confetti conga conifer console contest convoy conch conduit",
    "parade parcel parchment pardon parent parish park parlor parrot parsley parsnip party",
)

_Clue = tuple[str, Callable[[int, int], bool]]  # its words, and its test of two people's seats
_CLUES: tuple[_Clue, ...] = (
    ("{} sits directly to the left of {}.", lambda a, b: a + 1 == b),
    ("{} sits somewhere to the left of {}.", lambda a, b: a < b),
    ("{} sits next to {}.", lambda a, b: abs(a - b) == 1),
    ("{} does not sit next to {}.", lambda a, b: abs(a - b) > 1),
    ("Exactly one person sits between {} and {}.", lambda a, b: abs(a - b) == 2),
)


def _place(dice: Dice, level: int, among: Sequence[str]) -> int:
    return 1 if level == EASY else dice.between(2, len(among) - 1)


def _comparisons(dice: Dice, level: int) -> Puzzle:
    more, less, most = dice.pick(_SCALES)
    people = dice.sample(NAMES, (3, 5, 8)[level])
    facts = [
        dice.either(f"{above} is {more} than {below}.", f"{below} is {less} than {above}.")
        for above, below in zip(people, people[1:])
    ]
    place = _place(dice, level, people)
    ask = f"Who is the {ranked(place, most)}?"
    story = f"{listed(sorted(people))} are {dice.either('cousins', 'friends', 'neighbors')}."
    return Puzzle(" ".join([story, *dice.shuffled(facts), ask]), people[place - 1], people)


def _race(dice: Dice, level: int) -> Puzzle:
    order = dice.sample(NAMES, (3, 5, 7)[level])
    race = dice.either("bicycle race", "boat race", "marathon", "ski race")
    story = [f"In a {race}, the order from first to last is {listed(order)}."]
    for _ in range((1, 3, 9)[level]):
        was = dice.between(0, len(order) - 1)
        now = dice.pick([place for place in range(len(order)) if place != was])
        order.insert(now, order.pop(was))
        places = "1 place" if abs(now - was) == 1 else f"{abs(now - was)} places"
        story.append(f"Then {order[now]} {'moves up' if now < was else 'drops back'} {places}.")
    place = _place(dice, level, order)
    return Puzzle(
        f"{' '.join(story)} Who is now in {ordinal(place)} place?", order[place - 1], order
    )


def _scores(dice: Dice, level: int) -> Puzzle:
    people = dice.sample(NAMES, (3, 6, 8)[level])
    if level == HARD:  # where 9.8 beats 9.75, and 9.75 beats 9.125
        pool = {*range(100, 1000, 100), *range(110, 1000, 70), *range(105, 1000, 85)}
        whole = dice.between(5, 19)
        parts = sorted(dice.sample(sorted(pool), len(people)), reverse=True)
        scores = [f"{whole}.{part}".rstrip("0") for part in parts]
    else:
        points = dice.sample(range(2, (20, 200)[level]), len(people))
        scores = [str(score) for score in sorted(points, reverse=True)]
    told = dice.shuffled([f"{name} scored {score}" for name, score in zip(people, scores)])
    game, place = dice.either("quiz", "contest", "game", "talent show"), _place(dice, level, people)
    ask = f"Who had the {ranked(place, 'highest')} score?"
    return Puzzle(f"In a {game}, {listed(told)}. {ask}", people[place - 1], people)


def _alphabet(dice: Dice, level: int) -> Puzzle:
    pool = dice.pick(_LIKE_WORDS) if level == HARD else _UNLIKE_WORDS
    words = dice.sample(pool.split(), (3, 5, 8)[level])
    place = _place(dice, level, words)
    lead = dice.either("Put these words in alphabetical order", "Sort these words alphabetically")
    ask = f"Which word comes {ordinal(place)}?"
    return Puzzle(f"{lead}: {', '.join(words)}. {ask}", sorted(words)[place - 1], words)


def _seating(dice: Dice, level: int) -> Puzzle:
    """True clues are added until only one person can be in the seat asked about."""
    people = dice.sample(NAMES, (3, 4, 6)[level])  # from left to right
    seats = range(len(people))
    asked = _place(dice, level, people) - 1
    plans = list(permutations(seats))  # each person's seat
    clues = []
    while any(plan[asked] != asked for plan in plans):
        (words, holds), (a, b) = dice.pick(_CLUES[: (1, 3, 5)[level]]), dice.sample(seats, 2)
        left = [plan for plan in plans if holds(plan[a], plan[b])] if holds(a, b) else plans
        if len(left) < len(plans):
            plans = left
            clues.append(words.format(people[a], people[b]))
    where = dice.either("on a bench", "at a counter", "in a theater")
    story = (
        f"{listed(sorted(people))} sit side by side {where}, not necessarily in that order. "
        "Left always means as seen from the front."
    )
    ask = f"Who sits {ordinal(asked + 1)} from the left?"
    return Puzzle(" ".join([story, *clues, ask]), people[asked], people)


TEMPLATES = (_comparisons, _race, _scores, _alphabet, _seating)
