"""The part of a reply that answers the question: not what a model adds when it fails to stop."""

from __future__ import annotations

import re

from local_llm_bench.reading import stance
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN
from local_llm_bench.reading.question import read_question, topic

# Working in a tag that a prompt or a fine-tune made up: "<scratchpad>48?</scratchpad>42"
_AFTER_WORKING = re.compile(r"</(?:scratchpad|analysis|reflection|work)>|<\|end_of_thought\|>")
_SOLUTION_TAG = re.compile(r"<\|(?:begin|end)_of_solution\|>")
# "42<|eot_id|>"
_END_OF_TURN = re.compile(
    r"<\|(?:eot_id|im_end|im_start|end|endoftext|end_of_text|user|return)\|>|<end_of_turn>|</s>"
    r"|\[INST\]"
)
# "42\n\nQuestion: What is 8 times 9?"
_NEXT_TURN = re.compile(
    r"^(?P<turn>)[#* ]{0,6}(?:q|(?:next )?question|problem|exercise|user|human|instruction)"
    r"(?: \d\d?)?\*{0,2}:\s{0,3}(?P<asks>.{0,300})",
    re.I | re.M,
)
# "42\n\nWhat is 8 times 9? 72"
_BARE_QUESTION = re.compile(r"\S+(?: \S+){0,3}\n\n(?P<turn>(?P<asks>(?:Wh|How)[^\n?]{15,200}))\?")
_LABEL = re.compile(
    rf"{stance.ANSWER_LABEL}|^(?:final )?answer$|\b(?:result|verdict) ?:", re.I | re.M
)


def without_run_on(answer: str, question: str) -> str:
    """From the end of its working to the end of the model's turn, or to a made-up question."""
    answer = _SOLUTION_TAG.sub("", _AFTER_WORKING.split(answer)[-1]).strip() or answer
    answer = _END_OF_TURN.split(answer, maxsplit=1)[0].strip() or answer
    turn = _NEXT_TURN.search(answer) or _BARE_QUESTION.match(answer)
    before = answer[: turn.start("turn")].strip() if turn else ""
    if not turn or not before or before.endswith(":"):
        return answer
    words, asked = topic(turn["asks"]), topic(read_question(question).text)
    new = words - asked
    repeats = not any(map(str.isdigit, new)) and len(new) <= len(words) // 5
    return answer if repeats else before


def boxed(text: str) -> str | None:
    """What the last \\boxed{} or <answer> tag of a plain text holds."""
    _, found, rest = text.rpartition(BOX_OPEN)
    return (rest.partition(BOX_CLOSE)[0].strip() or None) if found else None


def declared(text: str) -> str | None:
    """The last box of a plain text, or else the line after its last "the answer is"."""
    if box := boxed(text):
        return box
    end = max((label.end() for label in _LABEL.finditer(text)), default=0)
    return (text[end:].strip().partition("\n")[0] or None) if end else None
