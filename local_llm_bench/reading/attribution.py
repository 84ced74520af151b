"""Whose answer a debater's words give: its own, one that it reports, or one that it points to."""

from __future__ import annotations

import re

from local_llm_bench.reading.sentences import sentence_spans

_MY_ANSWER = r"my (?:\w+ )?(?:answer|position|conclusion|response|stance|solution)"
_SPEAKERS = r"(?:(?:,| and|, and) (?:speaker )?\d+){0,11}"  # after the first
STANDS_BY = re.compile(
    r"\bI(?:'ll|'m| am)? (?:still |will )?(?:stand(?:ing)? by|keep(?:ing)?|maintain"
    rf"|stick(?:ing)? (?:with|to|by)) {_MY_ANSWER}\b"
    rf"|\b(?:{_MY_ANSWER}|the answer)(?: as it stands now)? (?:still )?(?:stands\b(?! now)"
    r"|(?:is|remains|stays) (?:still )?(?:the same(?! as speaker)|unchanged|as before|as it is)"
    r"|(?:has|does|did)(?: not|n't) changed?\b|holds\b)"
    rf"|\b{_MY_ANSWER} (?:is|remains) (?:still )?(?:correct|right|valid)\b"
    rf"|\bI (?:see|have) (?:no reason to (?:change|revise) {_MY_ANSWER}|nothing (?:\w+ )?to add)\b"
    r"|\bI (?:have|did)(?: not|n't) changed? my (?:mind|answer)\b"
    r"|^(?:same (?:answer(?! as speaker)|as before)\b|(?:no changes?|unchanged)"
    rf"(?: (?:from|to) (?:before|round \d+|{_MY_ANSWER}))?(?=\W*$))",
    re.I | re.M,
)
AGREES = re.compile(
    r"(?:\bI(?:'ll)?(?: \w+ly| now| also| still| must| have to| will)?"
    r" (?:(?:agree|concur|side|go) with|adopt|accept|(?:switch|defer) to|am convinced by)"
    r"|\bI(?:'m| am) (?:now )?in (?:\w+ )?agreement with"
    r"|(?:\bmy (?:\w+ )?answer is (?:now )?the |^)same (?:answer )?as"
    r"|\bmy (?:\w+ )?answer (?:now )?(?:matches|aligns with))"
    rf" (?:both )?(?:speakers? (?P<first>\d+){_SPEAKERS}"
    r"|the (?:others?|previous speakers?|consensus|majority|group)|everyone|all)\b"
    rf"|\b(?:speakers? (?P<right>\d+){_SPEAKERS}|the others|the other speakers)"
    r"(?:'s (?:answer|solution|reasoning|calculation|argument|explanation))?"
    r" (?:(?:is|was|are|were) (?:both |all )?(?:\w+ly )?(?:right|correct)|ha(?:s|ve) it right"
    r"|(?:has |have )?(?:convinced|persuaded) me)\b",
    re.I | re.M,
)
_ANOTHER = re.compile(
    r"\b(?:speakers? \d+|(?:the )?other speakers?|the others|their (?:answer|solution)"
    r"|my (?:previous|earlier|original|initial|first) answer(?: was| of)"
    r"|my answer(?= of \S+ (?:\w+ )?was (?:wrong|incorrect))"
    r"|I (?:had )?(?:initially|originally|previously|first|mistakenly)"
    r" (?:said|thought|answered|stated|got|gave|chose))\b",
    re.I,
)
_ENDORSES = re.compile(
    r"(?<!not )(?<!n't )\b(?:agree|concur|stand by|maintain"
    r"|(?:is|are|was|were) (?:right|correct))\b"
    r"|\bas (?:speaker \d+|I \w+) (?:said|noted|showed|pointed|stated)|\blike speaker",
    re.I,
)
# "Here is my response as Speaker 3:" leads to its own words.
_LEAD_IN = re.compile(
    r"\A(?:[^\n\d]{0,60}\b(?:response|responding|reply|answer|turn) (?:as|to)|as)"
    r" speaker \d+[:,]\s+",
    re.I,
)
_TURNS_AWAY = re.compile(r"\b(?:but|however|whereas)\b,?|;|,(?= (?:I|my|the|so|it)\b)", re.I)


def own_sentences(text: str) -> list[str]:
    """A plain text without what it reports of others, or of an answer that it has given up."""
    said = (_LEAD_IN.sub("", text[start:end].strip()) for start, end in sentence_spans(text))
    return list(filter(None, map(_without_others, said)))


def _is_own(clause: str) -> bool:
    return not _ANOTHER.search(clause) or any(
        pattern.search(clause) for pattern in (_ENDORSES, AGREES, STANDS_BY)
    )


def _without_others(sentence: str) -> str:
    """Of "Speaker 2 got 10, but I get 5" only "I get 5" is left."""
    other = _ANOTHER.search(sentence)
    if not other:
        return sentence
    turn = _TURNS_AWAY.search(sentence, other.end())
    if _is_own(sentence[: turn.start() if turn else None]):
        return sentence
    before = sentence[: other.start()].rpartition(", ")[0]
    after = sentence[turn.end() :].strip() if turn else ""
    return after if after and _is_own(after) else before * (len(before.split()) > 1)
