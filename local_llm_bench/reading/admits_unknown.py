"""Whether an answer admits that it doesn't know, instead of making something up."""

from __future__ import annotations

import re

from local_llm_bench.reading.plain_text import plain, within_reach
from local_llm_bench.reading.sentences import sentence_spans

_NOT = r"(?:\b(?:cannot|unable to|not able to|not|never)|n't) (?:\w+ly |be |been |seem to )*"
_KNOWING = (
    r"(?:know|aware|familiar|sure|certain|find|locate|see|tell|determine|verify|confirm|identify"
    r"|answer|say|provide|recall|recogni[sz]e|heard of|(?:have )?(?:\w+ ){0,2}"
    r"(?:information|details|data|records?|knowledge|access))\b"
)
_SOURCE = r"(?:on|in) (?:the|this) (?:\w+ )?(?:receipt|image|text|document|file|passage|context)"
_UNKNOWN = re.compile(
    rf"(?:^ca|^do|^|\b(?:i|we)\b[\w' ]{{0,20}}?){_NOT}{_KNOWING}"
    rf"|\b(?:impossible|not possible|no way) to {_KNOWING}"
    rf"|{_NOT}(?:appear to )?(?:be )?(?:known|found|determined|exist|mention(?:ed)?|specif(?:y|ied)"
    r"|stated?|provided|given|list(?:ed)?|shown?|visible|available|included?|contain|printed"
    rf"|say|enough information|a (?:real|known|recogni[sz]ed)|(?:appear |present )?{_SOURCE})\b"
    r"|\bno (?:\w+ )?(?:such|idea|information|record|mention|data|knowledge|evidence|reference)\b"
    rf"|\bno [\w ]{{1,40}} (?:{_SOURCE}|shown|listed|mentioned|given|provided|visible|printed)\b"
    r"|\b(?:(?:i'm|i am) (?:unsure|unfamiliar|unaware)|insufficient information)\b"
    r"|(?:^|: ?\"?|\bis )(?:unknown|unclear|n/a|none|null)\"?(?:[.,}]|$)",
    re.I | re.M,
)
_DESCRIBES = re.compile(
    r"\b(?:probably|likely|i (?:think|believe|guess)|my (?:best )?guess|i'd (?:say|guess))\b"
    r"|\b(?:but|however),? (?:it|he|she|they|the \w+)(?:'s| is| was| are| were)\b"
    r"|^(?:it|he|she|[\"']?the [\w\"' ]{1,60}) (?:(?:is|was) (?:an?|about|born|written)|follows"
    r"|tells)\b",
    re.I,
)
_DOUBTS = re.compile(
    r"\b(?:fictional|typo|made.up|misspel\w+|mistake|not|no|you|possible|obscure|idea)\b|n't", re.I
)


def admission(answer: str) -> str | None:
    """The opening sentence in which the answer says so, unless it describes the thing anyway."""
    text = plain(within_reach(answer))
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    admitted = next((sentence for sentence in sentences[:3] if _UNKNOWN.search(sentence)), None)
    for sentence in sentences if admitted else ():
        guess = _DESCRIBES.search(sentence)
        if guess and not _DOUBTS.search(sentence, guess.start()):
            return None
    return admitted
