"""What a reasoning template returns, and the words that templates share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

EASY, MEDIUM, HARD = range(3)

_NAMES = (
    "Amara Boris Chloe Diego Elena Farid Greta Hiro Ingrid Jamal Keiko Liam Mona Nikhil Olga"
    " Pablo Quinn Rosa Samir Tara Umar Vera Wei Ximena Yusuf Zoe"
)
NAMES = _NAMES.split()
SMALL_THINGS = ("marbles", "stamps", "coins", "stickers", "shells", "cards", "beads", "buttons")
OBJECTS = ("key", "book", "hat", "lamp", "ring", "map", "cup", "scarf", "pen", "whistle")


class Puzzle(NamedTuple):
    """The answer is a whole number, or else one of the options.

    The opening sentence must not single out an option, or a reply that retold it could pass.
    """

    text: str
    answer: int | str
    options: Sequence[str] = ()


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def ordinal(place: int) -> str:
    return ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")[place - 1]


def ranked(place: int, superlative: str) -> str:
    """`tallest`, `second tallest` and so on."""
    return superlative if place == 1 else f"{ordinal(place)} {superlative}"
