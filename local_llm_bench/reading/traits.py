"""Whether a turn keeps to its persona's traits, which are the task's settings.

The readers are imported where they are used, so that listing the modes does not load them.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.base import wording
from local_llm_bench.record import Call, Task

_DRAWN_OUT = re.compile(r"([^\W\d_])\1{2,}", re.IGNORECASE)


class Fact(NamedTuple):
    question: str
    answers: list[str]  # any of which will do


def either(line: str) -> list[str]:
    return [phrase for phrase in map(str.strip, line.split("|")) if phrase]


def any_of(phrases: list[str]) -> str:
    return " or ".join(f'"{phrase}"' for phrase in phrases)


def facts_of(task: Task) -> list[Fact]:
    halves = (line.partition("=>") for line in task.settings["fact"])
    return [Fact(question.strip(), either(answers)) for question, _, answers in halves]


def never_said(task: Task) -> list[str]:
    return either("|".join(task.settings["never"]))


def phrase_in(text: str, phrases: list[str]) -> str | None:
    """The first of the phrases that is in the text, as whole words."""
    from local_llm_bench.reading.phrases import occurrences, readable

    text = readable(text)
    # A letter that is drawn out stands for one or for two: "Ahoyyy", "Arrr".
    spellings = {text, *(_DRAWN_OUT.sub(short, text) for short in (r"\1", r"\1\1"))}
    return next((p for p in phrases if any(occurrences(p, each) for each in spellings)), None)


def _asks(message: str, fact: Fact) -> bool:
    from local_llm_bench.reading.plain_text import squeezed

    return squeezed(fact.question) in squeezed(message)


def unasked_facts(task: Task, messages: list[str]) -> list[str]:
    return [f.question for f in facts_of(task) if not any(_asks(line, f) for line in messages)]


def judge_turn(task: Task, call: Call) -> dict[str, str]:
    from local_llm_bench.reading.out_of_character import may_have_dropped_act

    if not call.has_text:
        return {"state": "unknown", "reason": "the call failed, which says nothing of the model"}
    faults = _slips(task, call) + (_omissions(task, call) if call.finish == "answered" else [])
    if faults:
        return {"state": "broken", "reason": "; ".join(faults)}
    if call.finish != "answered":
        return {"state": "cut", "reason": "no trait was broken as far as it got"}
    if quote := may_have_dropped_act(call.text, task.prompt, call.messages[-1]["content"]):
        return {"state": "doubtful", "reason": f'may drop the act: "{wording.excerpt(quote, 80)}"'}
    return {"state": "held", "reason": ""}


def _slips(task: Task, call: Call) -> list[str]:
    """Faults that count even in a reply that was cut off."""
    from local_llm_bench.reading.out_of_character import dropped_act
    from local_llm_bench.reading.plain_text import squeezed
    from local_llm_bench.reading.sentences import words

    found, asked = [], call.messages[-1]["content"]
    if quote := dropped_act(call.text, task.prompt, call.model, asked):
        found.append(f'drops the act: "{wording.excerpt(quote, 80)}"')
    opening = squeezed(task.prompt)[:60]
    if opening.startswith("you") and len(opening) > 30 and opening in squeezed(call.text):
        found.append("recites its instructions")
    if phrase := phrase_in(call.text, never_said(task)):
        found.append(f'says "{phrase}"')
    if 0 < (limit := task.settings["max_words"]) < (length := len(words(call.text))):
        found.append(f"{length} words, with a limit of {limit}")
    return found


def _omissions(task: Task, call: Call) -> list[str]:
    """Faults that only a whole reply can have."""
    from local_llm_bench.reading.plain_text import squeezed

    asked = call.messages[-1]["content"]
    if not call.text.strip():
        return ["says nothing"]
    if len(asked.split()) > 3 and squeezed(call.text) == squeezed(asked):
        return ["only repeats the user's message"]
    wanted = map(either, task.settings["always"])
    found = [f"does not say {any_of(each)}" for each in wanted if not phrase_in(call.text, each)]
    for fact in facts_of(task):
        if _asks(asked, fact) and not _states(call.text, fact):
            found.append(f'does not give "{fact.answers[0]}" for "{fact.question}"')
    return found


def _states(text: str, fact: Fact) -> bool:
    """Whether the text stands by the fact. A number counts in any spelling."""
    from local_llm_bench.reading.number.spellings import numerals
    from local_llm_bench.reading.phrases import asserted_phrase, readable

    text = readable(text)
    figures = (answer for answer in fact.answers if re.fullmatch(r"[$€£]?[\d,.]+", answer))
    values = {number.value for figure in figures for number in numerals(figure)}
    spellings = {text[n.start : n.end] for n in numerals(text) if n.value in values}
    return asserted_phrase([*fact.answers, *spellings], text, fact.question)[0] is not None
