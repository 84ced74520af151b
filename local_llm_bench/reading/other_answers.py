"""Whether an answer gives some other name as its answer, and the right one only in passing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from local_llm_bench.reading import stance
from local_llm_bench.reading.plain_text import ends
from local_llm_bench.reading.question import Question, topic

_NAME = r"(?P<name>[A-Z]\w{1,20}(?: [A-Z]\w{1,20}){0,3})"
_IS = r"(?P<verb>is|was) (?:actually |really |in fact |now )?(?:the )?"
_FORMS = [
    re.compile(form)
    for form in (
        # The capital is Lyon. France's capital is Lyon.
        rf"\b(?:[Tt]he|[Ii]ts|[A-Z]\w{{1,20}}'s) (?P<role>(?:[\w']{{1,20}} ){{1,6}}?){_IS}{_NAME}"
        r"\b(?!'s)",
        # ..., but the largest animal is the elephant.
        r"\bbut the (?P<role>(?:\w{1,20} ){1,6}?)is (?:actually )?the (?P<name>[a-z]{1,20})\b",
        # Lyon is the capital. Marlowe wrote Hamlet.
        rf"\b{_NAME} (?=(?:{_IS})?(?P<role>[a-z][\w' ]{{1,60}}))",
        # Answer: Lyon. It's Lyon. But it was written by Marlowe.
        r"(?:\b[Aa]nswer:|(?:\A|\b(?:but|[Aa]ctually|[Hh]owever),? (?:now )?)"
        r"(?:[Ii]t|[Tt]hat)(?:'s| is| was)(?: actually| really| \w+ by)?(?= [\w ]{1,40}[,.;!]))"
        rf" (?:the )?{_NAME}(?![\w']| (?!and|but|who|which)[a-z])",
    )
]
# A claim runs on through another name for the same thing: "Eric Blair, known as George Orwell".
_CLAIM_END = re.compile(
    r"\b(?:which|whom?|although|though|while|whereas|near|but|ahead of)\b|;|[.!?](?:\s|$)|\n|$"
    r"|, (?!(?:or|also|better|known|called|named|aka|i\.e|that is|in|the|an?|under|now)\b)[a-z]"
)
_CLAIM_WORDS = topic("answer correct right final real actual true")
# "What is the capital?"
_SOUGHT = re.compile(r"\b(?:what|which)(?:'s| is| was)?(?: the)? (\w+)", re.I)
_WHO = re.compile(r"[Ww]ho (?:(?:is|was) (?:the )?)?(\w+)")  # "Who painted it?"
_SUPERLATIVE = re.compile(r"\b[a-z]{3,}est\b")  # "Which city is the largest?"
# "What are the capitals of France and Spain?"
_SEVERAL = re.compile(r"\b(?:and|also|each|both|explain|why)\b|\?.*\?", re.I | re.S)
_PAST = re.compile(r"\b(?:was|were|did|who)\b", re.I)  # "Which city was the capital?"
_OPENS = re.compile(rf"{_NAME}[,.;]")  # "George Orwell. The author was English."
# "Marlowe, a rival of Shakespeare."
_LANDMARK = re.compile(
    r"(?:, an? \w+ of|\b(?:(?:north|south|east|west|ahead) of|followed by|near|next to|behind))"
    r" (?:the )?\Z"
)
_NOT_NAMES = topic(
    "yes no sure well oh ah ok okay hmm easy simple certainly absolutely actually so then now"
    " everyone nobody someone none neither one only not"
)


def rival_claim(text: str, found: list[tuple[int, int]], question: Question) -> int:
    """Where the text says "the capital is Lyon", if it never says that of `found`; or -1."""
    if _SEVERAL.search(question.text, question.text.rfind(question.ask)):
        return -1
    opening = _OPENS.match(text)
    if opening and all(_LANDMARK.search(stance.before(text, start)) for start, _ in found):
        return 0 if _is_rival(opening["name"], question) else -1
    if opening and opening[0][-1] == "." and found[0][0] == 0:
        return -1  # "Orwell. The author was English."
    rival = -1
    for claim in _claims(text, question):
        stop = _CLAIM_END.search(text, claim.end(), claim.end() + 80)
        end = stop.start() if stop else claim.end()
        if any(claim.start() < stop and start < end for start, stop in found):
            return -1
        if _is_rival(claim["name"], question):
            rival = max(rival, claim.start())
    return rival


def _claims(text: str, question: Question) -> Iterator[re.Match[str]]:
    """The places where a name is given as the answer."""
    for form in _FORMS:
        for claim in ends(form.finditer(text), 50):
            parts = claim.groupdict()
            if "role" in parts and not _is_sought(topic(parts["role"]), question):
                continue
            history = parts.get("verb") == "was" and not _PAST.search(question.ask)
            if not history and not stance.denied(text, *claim.span("name"), question):
                yield claim


def _is_sought(role: set[str], question: Question) -> bool:
    """Whether these words name the one thing that the question is after."""
    who = _WHO.match(question.ask)
    if who:  # "who painted" is after "the painter"
        doer = {word for word in role if word.startswith((who[1][:4], "author", "answer"))}
        return bool(doer) and role - doer <= question.topic | _CLAIM_WORDS
    if not role or not role <= question.topic | _CLAIM_WORDS:
        return False
    kind = topic(" ".join(_SOUGHT.findall(question.ask)[:1]))
    kind |= topic(" ".join(_SUPERLATIVE.findall(question.ask)))
    nearly_all = len(question.topic - kind - role) <= (len(role) > 1)
    return bool(role & (kind | {"answer"})) or (bool(kind) and nearly_all)


def _is_rival(name: str, question: Question) -> bool:
    words = topic(name) - _NOT_NAMES
    return bool(words) and (" or " in question.ask or not words <= question.topic)
