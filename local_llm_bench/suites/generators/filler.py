"""Plain prose about a village, without a numeral or a repeated sentence."""

from __future__ import annotations

import re

from local_llm_bench.suites.generators.dice import Dice

# Common words only, because tokenizers differ least on those.
_WORDS = {
    "who": "the baker|the doctor|a young teacher|the old farmer|a visitor from the coast|the mayor"
    "|our neighbor|the painter|a student|the driver|the judge|a nurse|the cook|the captain"
    "|a friend of the family|the priest|a writer|the new clerk|my brother|my aunt|the engineer"
    "|a soldier on leave|the singer|the owner of the shop",
    "when": "in the morning|after lunch|late in the evening|before the rain|on market day|at noon"
    "|early in the spring|during the storm|at the end of the week|after dark|that winter"
    "|before breakfast|later that day|in the heat of summer|the next day|toward the end of autumn",
    "where": "by the river|near the church|behind the school|on the hill|in the square|at the farm"
    "|along the main road|under the bridge|beside the lake|at the edge of the forest|in the park"
    "|outside the bank|across the valley|in the lower field|by the old wall|down at the beach",
    "thing": "a wooden chair|a box of letters|an old map|a bag of flour|a broken clock|a small boat"
    "|a pair of boots|a basket of apples|a heavy coat|a roll of wire|a glass bowl|a long rope"
    "|a pile of books|a silver ring|a can of paint|an empty bottle|a new wheel|a paper flag",
    "did": "found|carried|sold|bought|left|dropped|cleaned|borrowed|noticed|asked for|picked up"
    "|looked for|brought back|gave away|drew a picture of|forgot about",
    "acted": "waited|walked|rested|worked|sang|sat down|stopped to talk|fell asleep|stood quietly"
    "|read the paper|had some tea|watched the birds|played cards|wrote a letter",
    "topic": "the price of bread|the state of the roads|the coming election|the poor harvest"
    "|the plans for the fair|the history of the town|the lack of rain|the new train service"
    "|the noise at night|the cost of coal|the football match|the future of the school"
    "|the health of the trees|the letter from the council",
    "weather": "the wind grew cold|the sky cleared|a light rain fell|the air was still"
    "|the clouds moved east|snow began to fall|the sun came out|the ground was wet"
    "|fog covered the fields|the light began to fade|the water ran high|the streets were quiet",
    "felt": "pleased|worried|tired|surprised|calm|curious|angry|proud|certain|confused|happy|sorry",
}
_SENTENCES = (
    "{when}, {who} {did} {thing} {where}.",
    "{who} {acted} {where} while {weather}.",
    "{weather} {when}, so {who} {acted} {where}.",
    "{who} spoke about {topic} {when} and seemed {felt}.",
    "nobody knew why {who} {did} {thing} {when}.",
    "there was some talk {where} about {topic}, but {who} only {acted}.",
    "it was {who} who {did} {thing} {where}.",
    "although {weather}, {who} {did} {thing} and went home {felt}.",
    "people say that {who} {acted} {where} {when}.",
    "{who}, who was {felt} after the meeting on {topic}, {acted} {where}.",
    "{where}, someone {did} {thing} just as {weather}.",
    "when asked about {topic}, {who} looked {felt} and then {acted}.",
    "{thing} turned up {where} {when}, which left {who} {felt}.",
    "{when} {weather}, and the conversation {where} turned to {topic}.",
)
_SLOT = re.compile(r"\{(\w+)\}")
_FORMS = [
    (_SLOT.sub("%s", sentence), [_WORDS[slot].split("|") for slot in _SLOT.findall(sentence)])
    for sentence in _SENTENCES
]


def sentences(dice: Dice, characters: int) -> list[str]:
    """As many as fit in that many characters, with a space after each."""
    written: dict[str, None] = {}
    pick = dice.pick
    while True:
        form, slots = pick(_FORMS)
        text = form % tuple(map(pick, slots))
        text = text[0].upper() + text[1:]
        if text not in written:
            characters -= len(text) + 1
            if characters < 0:
                return list(written)
            written[text] = None
