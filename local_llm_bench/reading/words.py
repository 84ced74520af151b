"""Words in one form, so that "the Blue Whales" and "blue whale" compare as equal."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from local_llm_bench.reading.number.spellings import numerals

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:'[^\W_]+)?(?:\+\+|#)?|&")
_ARTICLES = ("the", "a", "an")
_PAIRS = (
    "&:and st:saint mt:mount dr:doctor jr:junior vs:versus n:and"
    " grey:gray aluminium:aluminum tyre:tire mould:mold plough:plow mice:mouse geese:goose"
    " men:man women:woman children:child feet:foot teeth:tooth people:person oxen:ox"
    " leaves:leaf wolves:wolf knives:knife halves:half calves:calf fungi:fungus cacti:cactus"
    " nuclei:nucleus bacteria:bacterium mitochondria:mitochondrion larvae:larva"
)
_SAME = dict(pair.split(":") for pair in _PAIRS.split())
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SAME |= {word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)}
_ROMAN = "II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX"
_NUMERALS = {word: str(value) for value, word in enumerate(_ROMAN.split(), 2) if len(word) > 1}
_PLURAL = re.compile(r"(?<=..[^s])s$|(?<=[^aeiou]o)es$|(?:(?<=[sx])|(?<=[cs]h))es$")
_BRITISH = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=...)our", "or"),  # colour
        (r"(?<=..[bt])re$", "er"),  # fibre
        (r"(?<=...[iy])s(?=e[dr]?$|ing$|ation)", "z"),  # analyse
        (r"(?<=.)[ao]e(?=...)|^oe", "e"),  # haemoglobin
        (r"(?<=...)ll(?=ed$|er$|ing$)", "l"),  # traveller
        (r"ogue$", "og"),  # catalogue
        (r"ence$", "ense"),  # defence
        (r"sulph", "sulf"),
    )
]


class Word(NamedTuple):
    form: str
    start: int
    end: int


def words_of(text: str) -> list[Word]:
    """Those of a readable text, without articles. Initials are one word: J. R. R. is JRR."""
    found: list[Word] = []
    initials = False
    for match in _WORD.finditer(text):
        word, (start, end) = match[0], match.span()
        letter = len(word) == 1 and word.isalpha()
        if letter and initials and text[found[-1].end : start] in (".", ". "):
            found[-1] = Word(found[-1].form + word.lower(), found[-1].start, end)
        elif word.lower() in _ARTICLES and text[end : end + 1] == " ":
            letter = False
        else:
            found.append(Word(_form(word), start, end))
        initials = letter
    return found


def forms_of(text: str) -> list[str]:
    return [word.form for word in words_of(text)]


def places(forms: list[str], words: list[Word]) -> list[tuple[int, int]]:
    """Where the words spell these forms, whatever the gaps: "ice-cream" is "icecream"."""
    wanted, found = "".join(forms), []
    for place, first in enumerate(words):
        spelled = ""
        for last in words[place : place + len(forms) + 1] if wanted.startswith(first.form) else ():
            spelled += last.form
            if spelled == wanted and (last is first or not wanted.isdigit()):
                found.append((first.start, last.end))
    return found


@lru_cache(maxsize=4096)
def _form(word: str) -> str:
    if word.isupper() and len(word) <= 4:  # AIDS is no plural
        return _NUMERALS.get(word, word.lower())
    if word[:-2].isdigit() and word.endswith(("st", "nd", "rd", "th")):
        return word[:-2]
    word = word.casefold().removesuffix("'s").replace("'", "")
    if word in _SAME:
        return _SAME[word]
    if word.isalpha() and (number := next(numerals(word), None)):
        return str(number.value)
    word = word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)
    word = _SAME.get(word, word)
    for british, american in _BRITISH:
        word = british.sub(american, word)
    return word
