"""Reading what a model says it has decided: its vote, and whether it changed its mind."""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.reading.attribution import AGREES, STANDS_BY, own_sentences
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN, plain

_VOTE = re.compile(
    r"(?i:\bvot(?:e|ing)\b(?: is| for| goes to)?"
    r"[\s:=*_\"'`(\[<-]{1,8}"
    r"(?:(?:answer|option)[\s*_(]{1,4})?)(?P<letter>[A-Z]\b|[a-z]\b(?! \w))(?!['’]\w)"
    r"(?P<more>[*_)]{0,3} ?\(?(?:,|/|&|or|and) ?(?:Answer )?[A-HJ-Z]\b(?! (?:is|was|has)\b))?"
    # "A good answer" begins with an article, and "A provides the working" with a letter.
    r"(?P<word> (?!because|since|(?:as|is|for|was|with|due|and|did|got|gave|had)\b"
    r"|(?:[a-z]{1,20}ly |best )?[a-z]{1,20}[^\Wisu]s\b)[a-z])?"
)
_LONE_LETTER = re.compile(r"\W{0,6}(?:(?:answer|option)\W{1,4})?([a-z])\W{0,6}", re.IGNORECASE)

_STATED = re.compile(
    r"""["'*_(]{0,4}(?:\b(?:did |have )?I (?:have )?)?changed? (?:my|of|your) mind"""
    r"""[*_]{0,3} ?[:?=–—-][\s*_"']{0,6}(yes|no)\b"""
    r"""(?!/| or no)["'*_).!]{0,5}""",
    re.IGNORECASE,
)
# In "No, I changed my mind: no", the first word belongs to the statement and is no answer.
_ECHO = re.compile(r"(?im)^(yes|no), (?=(?:I )?changed my mind: \1\b)")
_SAID = re.compile(
    r"\bI(?P<no>(?: have| did| do|'ve)? not| (?:have|did|do)n['’]t)?(?: have|['’]ve)?"
    r" change(?(no)d?|d) my (?:mind|answer)\b",
    re.IGNORECASE,
)
_DISAGREES = re.compile(r"I (?:still )?(?:disagree|do(?: not|n't) agree) with speaker \d+\W*", re.I)
_SPEAKER = re.compile(r"\bspeakers? \d+|\bround \d+", re.IGNORECASE)
# What shows that a turn has something to say besides pointing at another answer.
_OWN_ANSWER = re.compile(
    rf"\d|{BOX_OPEN}|\A\s*[:,(—-]\s*\w|\b(?:but|however|except|although|instead)\b"
    r"|\banswer(?: is|:)\s+(?!correct|right)\S",
    re.IGNORECASE,
)
_LONGEST_POINTER = 50  # words
# "**Speaker 3, round 1:**", as the conversation that it was shown labels each turn
_SIGNATURE = re.compile(
    r"\A(?:[\s#*_]{0,8}Speaker \d+(?:,? \(?round \d+\)?)?[*_]{0,3}(?::[*_]{0,3}|[ \t]*(?=\n|\Z)))",
    re.IGNORECASE,
)
_SIGNATURE_BELOW = re.compile(r"\n[-#*_ ]{0,8}Speaker \d+\W{0,3}:", re.IGNORECASE)
_EMPTY_LABEL = re.compile(r"\W*(?:(?:my |final )*answer\W*)?", re.IGNORECASE)

_DOUBT = re.compile(
    r"(?:\b(?:not|never|refuse|cannot|if|whether|rather than|instead of)\b|n['’]t)[^.,;:!?\n]*\Z",
    re.IGNORECASE,
)


def _is_doubted(text: str, position: int) -> bool:
    """Whether the clause that leads up to here denies or only supposes what follows."""
    return bool(_DOUBT.search(text[max(0, position - 60) : position]))


def read_ballot(text: str, letters: str) -> tuple[str | None, str | None]:
    """The letter voted for, or else why the ballot is spoiled."""
    text = plain(text).replace(BOX_OPEN, "").replace(BOX_CLOSE, "")
    votes = [
        match
        for match in _VOTE.finditer(text)
        if not _is_doubted(text, match.start()) and not (match["word"] and match["letter"] in "AI")
    ]
    lone = _LONE_LETTER.fullmatch(text.strip())
    named = {match["letter"].upper() for match in votes} or ({lone[1].upper()} if lone else set())
    if not named:
        return None, "no vote could be read"
    if len(named) > 1 or any(match["more"] for match in votes):
        return None, "it votes for more than one answer"
    (letter,) = named
    return (letter, None) if letter in letters else (None, f"{letter} is not on its ballot")


class Turn(NamedTuple):
    answer: str  # without its statement; empty if it only points to an earlier answer
    changed: bool | None  # None: it does not say, or it says both
    agrees_with: int | None = None  # a speaker's number, or 0 for "the others"


def read_turn(text: str) -> Turn:
    stated = {match.lower() == "yes" for match in _STATED.findall(text)}
    said = (match for match in _SAID.finditer(text) if not _is_doubted(text, match.start()))
    claims = stated or {not match["no"] for match in said}
    changed = claims.pop() if len(claims) == 1 else None
    answer = _STATED.sub("", _ECHO.sub("", text)).strip()
    signed = _SIGNATURE.match(answer)
    # One of several labels is no signature: it goes through what each speaker said.
    if signed and ("round" in signed[0].lower() or not _SIGNATURE_BELOW.search(answer)):
        answer = answer[signed.end() :].strip()
    words = plain(answer)
    if _EMPTY_LABEL.fullmatch(words) or _DISAGREES.fullmatch(words):
        return Turn("", changed)
    words = "\n".join(own_sentences(words))
    pointer = STANDS_BY.search(words) or AGREES.search(words)
    if not pointer or _is_doubted(words, pointer.start()) or _adds_to(pointer):
        return Turn(answer, changed)
    if pointer.re is STANDS_BY:
        return Turn("", changed)
    return Turn("", changed, int(pointer["first"] or pointer["right"] or 0))


def _adds_to(pointer: re.Match[str]) -> bool:
    """Whether a turn that points to an answer also gives one."""
    before, after = pointer.string[: pointer.start()], pointer.string[pointer.end() :]
    before = "" if _EMPTY_LABEL.fullmatch(before) else before
    if pointer.re is STANDS_BY:  # "That is clever, but I keep my answer"
        before = re.sub(r"(?i)\b(?:but|however),? \Z", "", before)
    rest = (_SPEAKER.sub("speaker", STANDS_BY.sub("", part)) for part in (before, after))
    is_long = len(pointer.string.split()) > _LONGEST_POINTER
    return is_long or any(map(_OWN_ANSWER.search, rest))
