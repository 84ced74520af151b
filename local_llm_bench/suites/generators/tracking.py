"""Following who holds what, and where it is, through a series of changes."""

from __future__ import annotations

from local_llm_bench.suites.generators.dice import Dice
from local_llm_bench.suites.generators.puzzle import (
    EASY,
    HARD,
    NAMES,
    OBJECTS,
    SMALL_THINGS,
    Puzzle,
    listed,
)

_CONTAINERS = ("basket", "drawer", "bucket", "suitcase", "crate", "backpack", "cupboard")
_ROOMS = ("kitchen", "garden", "attic", "cellar", "office", "garage", "bedroom")


def _swaps(dice: Dice, level: int) -> Puzzle:
    people = dice.sample(NAMES, (3, 4, 7)[level])
    held = dict(zip(people, dice.sample(OBJECTS, len(people))))
    story = [listed(f"{name} has the {thing}" for name, thing in held.items()) + "."]
    verb = dice.either("swap", "trade", "exchange")
    for _ in range((1, 4, 14)[level]):
        a, b = dice.sample(people, 2)
        held[a], held[b] = held[b], held[a]
        story.append(f"Then {a} and {b} {verb} what they have.")
    holder = a if level == EASY else dice.pick(people)
    return Puzzle(f"{' '.join(story)} Who has the {held[holder]} now?", holder, people)


def _gifts(dice: Dice, level: int) -> Puzzle:
    people, things = dice.sample(NAMES, (2, 3, 4)[level]), dice.pick(SMALL_THINGS)
    owned = {name: dice.between(*((4, 9), (10, 30), (30, 90))[level]) for name in people}
    story = [listed(f"{name} has {count} {things}" for name, count in owned.items()) + "."]
    for _ in range((1, 4, 12)[level]):
        giver = dice.pick([name for name in people if owned[name] >= 4])
        taker = dice.pick([name for name in people if name != giver])
        count = dice.between(2, owned[giver] // 2)
        owned[giver] -= count
        owned[taker] += count
        given = f"Then {giver} gives {count} {things} to {taker}."
        taken = f"Then {taker} takes {count} {things} from {giver}."
        story.append(given if level == EASY else dice.either(given, taken))
    name = dice.either(giver, taker)
    return Puzzle(f"{' '.join(story)} How many {things} does {name} have now?", owned[name])


def _containers(dice: Dice, level: int) -> Puzzle:
    name, places = dice.pick(NAMES), dice.sample(_CONTAINERS, (3, 4, 6)[level])
    things = dice.sample(OBJECTS, (1, 4, 6)[level])
    where = dict(zip(things, places))
    story = [f"At first {listed(f'the {thing} is in the {at}' for thing, at in where.items())}."]
    for _ in range((1, 4, 12)[level]):
        thing = dice.pick(things)
        source = where[thing]
        target = dice.pick([place for place in places if place != source])
        if level == EASY or dice.between(0, 3) == 0:
            where[thing] = target
            story.append(f"{name} moves the {thing} to the {target}.")
        elif dice.between(0, 2) == 0:
            where = {each: target if at == source else at for each, at in where.items()}
            story.append(f"{name} empties the {source} into the {target}.")
        else:
            swapped = {source: target, target: source}
            where = {each: swapped.get(at, at) for each, at in where.items()}
            story.append(f"{name} swaps the contents of the {source} and the {target}.")
    thing = dice.pick(things)
    return Puzzle(f"{' '.join(story)} Where is the {thing} now?", where[thing], places)


def _circle(dice: Dice, level: int) -> Puzzle:
    people, thing = dice.sample(NAMES, (4, 5, 7)[level]), dice.pick(OBJECTS)
    at = 0 if level == EASY else dice.between(0, len(people) - 1)
    story = [f"{listed(people)} sit in a circle, in that order clockwise."]
    story.append(f"{people[at]} holds a {thing}.")
    for _ in range((1, 3, 9)[level]):
        steps = dice.between(1, (2, 3, 12)[level])
        way = "clockwise" if level == EASY else dice.either("clockwise", "counterclockwise")
        at = (at + (steps if way == "clockwise" else -steps)) % len(people)
        story.append(f"Then it is passed {steps} {'seat' if steps == 1 else 'seats'} {way}.")
    return Puzzle(f"{' '.join(story)} Who holds the {thing} now?", people[at], people)


def _rooms(dice: Dice, level: int) -> Puzzle:
    people, thing = dice.sample(NAMES, (1, 2, 4)[level]), dice.pick(OBJECTS)
    rooms = dice.sample(_ROOMS, (3, 4, 5)[level])
    where = {name: dice.pick(rooms) for name in people}
    holder: str | None = people[0]
    room = where[people[0]]
    story = [f"A house has {listed(f'one {each}' for each in sorted(rooms))}."]
    story.append(listed(f"{name} is in the {at}" for name, at in where.items()) + ".")
    story.append(f"{holder} picks up the {thing}. Whoever has it carries it along.")
    for step in range((1, 5, 18)[level]):
        name = dice.pick(people)
        if step and where[name] == room and dice.between(0, 3 if level == HARD else 1):
            if holder is None:
                story.append(f"{name} picks up the {thing}.")
            elif holder == name:
                story.append(f"{name} puts down the {thing}.")
            else:
                story.append(f"{holder} hands the {thing} to {name}.")
            holder = None if holder == name else name
        name = dice.pick(people)
        where[name] = dice.pick([other for other in rooms if other != where[name]])
        story.append(f"{name} goes to the {where[name]}.")
        room = where[holder] if holder else room
    return Puzzle(f"{' '.join(story)} Where is the {thing} now?", room, rooms)


TEMPLATES = (_swaps, _gifts, _containers, _circle, _rooms)
