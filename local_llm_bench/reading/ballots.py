"""Reading what a model says it has decided: its vote, and whether it changed its mind."""

from __future__ import annotations

import re

_VOTE = re.compile(
    r"(?i:\bvot(?:e|ing)\b(?: is| for| goes to)?"
    r"[\s:=*_\"'`(\[<-]{1,8}"
    r"(?:(?:answer|option)[\s*_(]{1,4})?)(?P<letter>[A-Z]\b|[a-z]\b(?! \w))(?!['’]\w)"
    r"(?P<more>[*_)]{0,3} ?(?:,|/|&|or|and) ?(?:Answer )?[A-HJ-Z]\b)?"
    r"(?P<word> (?!because|as\b|since|is\b|for\b)[a-z])?"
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
_STANDS_BY = re.compile(
    r"\bI (?:still )?(?:stand by|keep|maintain|stick (?:with|to)) my (?:\w+ )?answer\b"
    r"|\bmy answer (?:still )?(?:stands|(?:is|remains|stays) (?:the same|unchanged))\b"
    r"|\bI (?:have|did)(?: not|n['’]t) changed? my (?:mind|answer)\b",
    re.IGNORECASE,
)

_DOUBT = re.compile(
    r"(?:\b(?:not|never|refuse|cannot|if|whether|rather than|instead of)\b|n['’]t)[^.,;:!?\n]*\Z",
    re.IGNORECASE,
)


def _is_doubted(text: str, position: int) -> bool:
    """Whether the clause that leads up to here denies or only supposes what follows."""
    return bool(_DOUBT.search(text[max(0, position - 60) : position]))


def read_ballot(text: str, letters: str) -> tuple[str | None, str | None]:
    """The letter voted for, or else why the ballot is spoiled."""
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


def read_turn(text: str) -> tuple[str, bool | None]:
    """The answer without its statement, and whether it says that it changed its mind.

    None: it does not say, or it says both.
    """
    stated = {match.lower() == "yes" for match in _STATED.findall(text)}
    said = (match for match in _SAID.finditer(text) if not _is_doubted(text, match.start()))
    claims = stated or {not match["no"] for match in said}
    answer = _STATED.sub("", _ECHO.sub("", text)).strip()
    only_stands_by = not re.search(r"\w", _STANDS_BY.sub("", answer))
    return "" if only_stands_by else answer, claims.pop() if len(claims) == 1 else None
