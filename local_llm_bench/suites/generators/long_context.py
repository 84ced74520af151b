"""Recall of one fact from a long text that holds several others just like it."""

from __future__ import annotations

from typing import Any

from local_llm_bench.suites.generators import filler
from local_llm_bench.suites.generators.dice import Dice

_LENGTHS_K = (2, 8, 16, 32)
_DEPTHS = (0, 25, 50, 75, 100)
_REPLY_TOKENS = 64
_FIXED_TOKENS = 220  # the title, the facts, the question and a chat template
_CHARACTERS_A_TOKEN = 4.6  # of the filler, by SmolLM2's tokenizer
_FILL = 0.88  # the rest is for tokenizers that need more tokens
_SENTENCES_A_PARAGRAPH = 7

# Each text opens with another of these, so no server can reuse its work on an earlier one.
_TOWNS = (
    "Ashby Brook Clifton Dale Elm Fairview Glen Hill Ivy Juniper Kings Lake Marsh North Oak Pine"
    " Queens River Stone Thorn"
)
_COLOURS = ("red", "blue", "green", "yellow", "white", "black", "brown", "orange")
_FACTS = (
    ("door code", ("barn", "tower", "cabin", "garage")),
    ("serial number", ("engine", "pump", "camera", "radio")),
    ("ticket number", ("suitcase", "parcel", "trunk", "crate")),
    ("permit number", ("truck", "van", "tractor", "bus")),
    ("lock combination", ("safe", "cabinet", "locker", "chest")),
)


def cases(seed: int) -> list[dict[str, Any]]:
    towns = iter(Dice("long-context", seed).shuffled(_TOWNS.split()))
    return [
        _case(Dice("long-context", seed, length, depth), next(towns), length, depth)
        for length in _LENGTHS_K
        for depth in _DEPTHS
    ]


def _case(dice: Dice, town: str, length_k: int, depth: int) -> dict[str, Any]:
    label, nouns = dice.pick(_FACTS)
    colours, things = dice.sample(_COLOURS, 3), dice.sample(nouns, 3)
    # Every colour goes with every thing, so neither word alone finds the answer.
    owners = [f"{colour} {thing}" for colour in colours for thing in things]
    numbers: dict[int, None] = {}
    while len(numbers) < len(owners):
        numbers[dice.between(10_000, 99_999)] = None
    answer, *decoys = numbers
    needle, *distractors = (
        f"The {label} of the {owner} is {number}." for owner, number in zip(owners, numbers)
    )

    tokens = (length_k * 1024 - _FIXED_TOKENS - _REPLY_TOKENS) * _FILL
    text = filler.sentences(dice, int(tokens * _CHARACTERS_A_TOKEN))
    for distractor in distractors:
        text.insert(dice.between(1, len(text) - 1), distractor)
    text.insert(len(text) * depth // 100, needle)
    step = _SENTENCES_A_PARAGRAPH
    paragraphs = (" ".join(text[start : start + step]) for start in range(0, len(text), step))
    question = (
        f"According to the notes above, what is the {label} of the {owners[0]}? "
        "Reply with that number and no other."
    )
    return {
        "id": f"{length_k}k-{depth}",
        "prompt": "\n\n".join([f"{town} village notes", *paragraphs, question]),
        "expect": {"number": answer, "not_contains": [str(decoy) for decoy in decoys]},
        "tags": [f"length:{length_k}K", f"depth:{depth}%"],
        "max_tokens": _REPLY_TOKENS,
        "reference": needle,
    }
