"""Reading a model's pick among lettered answers."""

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

_DOUBT = re.compile(
    r"(?:\b(?:not|never|refuse|cannot|if|whether|rather than|instead of)\b|n['’]t)[^.,;:!?\n]*\Z",
    re.IGNORECASE,
)


def is_doubted(text: str, position: int) -> bool:
    """Whether the clause that leads up to here denies or only supposes what follows."""
    return bool(_DOUBT.search(text[max(0, position - 60) : position]))


def read_ballot(text: str, letters: str) -> tuple[str | None, str | None]:
    """The letter voted for, or else why the ballot is spoiled."""
    votes = [
        match
        for match in _VOTE.finditer(text)
        if not is_doubted(text, match.start()) and not (match["word"] and match["letter"] in "AI")
    ]
    lone = _LONE_LETTER.fullmatch(text.strip())
    named = {match["letter"].upper() for match in votes} or ({lone[1].upper()} if lone else set())
    if not named:
        return None, "no vote could be read"
    if len(named) > 1 or any(match["more"] for match in votes):
        return None, "it votes for more than one answer"
    (letter,) = named
    return (letter, None) if letter in letters else (None, f"{letter} is not on its ballot")
