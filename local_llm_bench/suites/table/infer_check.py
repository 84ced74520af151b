"""From a plain expected value to the check that follows from it."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import json_values
from local_llm_bench.checks.date import is_time
from local_llm_bench.checks.registry import validate
from local_llm_bench.reading.dates import WRITTEN_DATE, date_key
from local_llm_bench.reading.language import is_english
from local_llm_bench.reading.number.spellings import numerals, spell
from local_llm_bench.reading.options import options_in
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN, plain
from local_llm_bench.reading.yes_no import OPPOSITES
from local_llm_bench.records.case import Expect
from local_llm_bench.suites.keys import quoted
from local_llm_bench.suites.table.assertions import asserted
from local_llm_bench.suites.table.locale_numbers import NumberReader, written_out
from local_llm_bench.suites.table.structured_cells import (
    list_check,
    structure_in,
    structured_check,
)

_FULL_WIDTH = {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，！？：；"
}
NO_VALUE = re.compile(r"#(?:N/A|NAME\?|[A-Z/0]+!|#+)|Err:\d+|NaN|nan|n/a|N/A|-?inf|-?Infinity")
_SECOND_OPTION = re.compile(r"[Bb][.):\]]\s")  # a quick test that most prompts fail
_LETTER = re.compile(r"[(\[]?([A-Za-z])(?:[).:\]](?: (.+))?)?")
_ANSWER_LIKE = ("number", "date", "time", "formula", "choice", "contains", "equals", "decoded")
SHORT_YEAR = re.compile(r"\d\d?([-/])(?:\d\d?|[A-Z][a-z]{2})\1\d\d")
_MIDNIGHT = re.compile(r"[ T]00:00(?::00)?$")
_ASKS_FOR_WORDS = re.compile(r"\b(?:words?|spell\w*|write out|translate|English)\b", re.I)
_ASSERTION = re.compile(r"(?:(?:not-)?i?contains(?:-any|-all)?|equals|regex|starts-with):|is-json$")
_LETTERS = re.compile(r"[A-Z](?:(?:[,;] ?|,? and | & | )?[A-Z]){1,9}")
_INITIALS = {"y": "yes", "n": "no", "t": "true", "f": "false"}
_ASKS_YES_OR_NO = re.compile(
    r"^(?:is|are|was|were|do|does|did|can|has|will) |y/n|t/f|true or", re.I
)
_POINT = re.compile(r"[(\[] ?-?[\d./]+(?:, ?-?[\d./]+)+ ?[)\]]")  # (-1, 6)
_ASKS_POINT = re.compile(r"\b(?:point|vertex|coordinates?|pair|interval|cent(?:re|er))\b", re.I)
_ASKS_RATIO = re.compile(r"\b(?:ratio|odds|scale|score|verse)\b", re.I)
_MATHEMATICS = re.compile(r"\\[a-z]{2}|[√π^²³]|\d[a-z] ?[-+] ?\w|\b[a-z] ?\+ ?\d")  # 2x + 1
_PADDED = re.compile(r"0\d{1,9}")  # 025 is a number for a sum, but 02134 is a postal code
_ASKS_SUM = re.compile(r"\d|\bhow (?:many|much)\b", re.I)
_ASKS_CODE = re.compile(r"\b(?:code|zip|id|pin|binary|bits?|phone|pad\w*|agent|extract)\b", re.I)
_REMARKS = re.compile(r"^[a-z] ?= ?| \([^()]*\)$", re.I)
_COUNTED = re.compile(r"(\S+) ([a-z]{2,})(?: old)?")  # 9 plums
_COUNTED_AT_LENGTH = re.compile(r"(\S+)(?: (?!(?:or|and|to)\b)[A-Za-z'-]{2,}){1,3}")  # 9 Red Plums
_ASKS_COUNT = re.compile(r"\bhow many\b", re.I)
_AS_TEXT = "In a spreadsheet, format the column as text first."


def plain_text(text: str) -> str:
    """Ordinary spaces, letters and digits in place of their look-alikes."""
    return " ".join((text if text.isascii() else text.translate(_FULL_WIDTH)).split())


def infer_check(value: Any, prompt: str, numbers: NumberReader) -> tuple[Expect, str]:
    """The check, and an answer that passes it, or "" where the cell names a check instead."""
    if isinstance(value, str):
        if _ASSERTION.match(value) and (stated := asserted(value.strip())):
            return stated, ""
        value = structure_in(value, prompt)
    if whole := structured_check(value, prompt):
        return whole
    if isinstance(value, list):
        value = [item for item in value if str(item).strip()] or ""
        if len(value) > 1 and all(isinstance(item, str) for item in value):
            return {"contains": [_phrase(plain_text(item)) for item in value]}, value[0]
        value = value[0] if len(value) == 1 else value
    text = _as_text(value)
    if letters := _options_picked(text, prompt):
        return {"choices": letters}, ", ".join(letters)
    if letter := _option_picked(text, prompt):
        return {"choice": letter}, letter
    if type(value) in (int, float):
        return {"number": value}, written_out(value)
    if len(answers := several_answers(text)) == 1:
        return _check_for(text, prompt, numbers, alone=True)
    checks, references = zip(*(_check_for(answer, prompt, numbers) for answer in answers))
    if all("contains" in check for check in checks):
        return {"contains": list(references)}, references[0]
    return {"any": list(checks)}, references[0]


def several_answers(text: str) -> list[str]:
    """Split alternatives at bars, as in `New York | NYC`, but not in `|x|` or `P(A|B)`."""
    if "|" not in text or "(" in text:
        return [text]
    answers = [*map(str.strip, text.split("|"))]
    return answers if all(answers) else [text]


def _check_for(
    text: str, prompt: str, numbers: NumberReader, alone: bool = False
) -> tuple[Expect, str]:
    """`alone` says that the text is the cell's only answer, so that it may be a list."""
    if _POINT.fullmatch(text) and (re.search(r"-|, |,\d\)", text) or _ASKS_POINT.search(prompt)):
        return {"formula": text}, text
    if (number := _number(text, prompt, numbers)) is not None:
        return {"number": number}, written_out(number)
    phrase = _phrase(text)
    word = phrase.lower()
    word = (
        _INITIALS[word] if alone and word in _INITIALS and _ASKS_YES_OR_NO.search(prompt) else word
    )
    opposite = OPPOSITES.get(word)
    if opposite and (word in _INITIALS.values() or not is_english(prompt)):  # else a translation
        return {"first": [word, opposite]}, word
    if date := _date(_MIDNIGHT.sub("", phrase)):
        return {"date": date}, phrase
    if is_time(text) and not _ASKS_RATIO.search(prompt):
        return {"time": text}, text
    if (spelled := _in_words(phrase)) and not _ASKS_FOR_WORDS.search(prompt):
        return _check_for(spelled, prompt, NumberReader(list))
    if _MATHEMATICS.search(text) and not re.search("[A-Za-z]{3}", shown := plain(text)):
        return {"formula": shown}, shown
    if alone and (listed := list_check(phrase, prompt)):
        return listed, phrase
    return {"contains": phrase}, phrase


def _number(text: str, prompt: str, numbers: NumberReader) -> float | str | None:
    """`12 kg` keeps its unit. `9 (plums)`, `x = 9` and `\\frac{18}{2}` are 9."""
    if "\\" in text or (text.startswith("$") and text.endswith("$")):
        text = plain(text.strip("$")).strip(BOX_OPEN + BOX_CLOSE + " ")
    if _PADDED.fullmatch(text):
        return int(text) if _ASKS_SUM.search(prompt) and not _ASKS_CODE.search(prompt) else None
    text = _REMARKS.sub("", text) or text
    if (quantity := numbers.quantity(text)) is not None:
        return quantity
    counted = _COUNTED.fullmatch(text)
    if counted and counted[2] not in ("am", "pm") and not _in_words(text):
        return numbers.read(counted[1])
    if (counted := _COUNTED_AT_LENGTH.fullmatch(text)) and _ASKS_COUNT.search(prompt):
        spans = [text[found.start : found.end] for found in numerals(text)]
        return numbers.read(counted[1]) if spans == [counted[1]] else None  # not 2 million men
    return None


def _date(text: str) -> str | None:
    """In one spelling, if it has a year. A century, or which number is the day, is not guessed."""
    if SHORT_YEAR.fullmatch(text) and date_key(text):
        raise InputError(f"{quoted(text)} looks like a date. Write its year in full. {_AS_TEXT}")
    key = date_key(text) if re.fullmatch(WRITTEN_DATE, text) else None
    if key and "/" in key:
        one, other, year = map(int, key.split("/"))
        readings = f"{year}-{one:02}-{other:02} or {year}-{other:02}-{one:02}"
        raise InputError(f"{quoted(text)} could be {readings}. Write one of those. {_AS_TEXT}")
    return text if key and "?" in key else key


def _in_words(text: str) -> str | None:
    """`eight` and `$1.2 million` in digits."""
    text = text.lstrip("$€£")
    found = next(numerals(text), None) if text[-2:].isalpha() and len(text) < 60 else None
    whole = found and (found.start, found.end) == (0, len(text))
    return spell(found.value) if found and whole else None


def named_check(
    name: str, value: Any, prompt: str, numbers: NumberReader
) -> tuple[Expect, str | None]:
    """The check that a row names, with an answer that passes where the value is one."""
    if isinstance(value, str) and name == "number":
        number = numbers.quantity(_as_text(value))
        if number is None:
            raise InputError(f"the check is number, but {quoted(value)} is not one.")
        return {name: number}, written_out(number)
    if name == "choice":
        value = _option_picked(_as_text(value), prompt) or value
    expect = _first_valid(name, _readings(value))
    if name not in _ANSWER_LIKE:
        return expect, None
    return expect, str(expect[name][0] if isinstance(expect[name], list) else expect[name])


def _readings(value: Any) -> list[Any]:
    """A cell is always text, but some checks take a count or a list, and JSON is the reverse."""
    if not isinstance(value, str):
        return [value, str(value)] if type(value) in (int, float) else [value]
    with contextlib.suppress(InputError):
        parsed = [item for _, item in json_values(value)]
        if len(parsed) == 1:
            return [parsed[0], value] if isinstance(parsed[0], list) else [value, parsed[0]]
    return [value]


def _first_valid(name: str, readings: list[Any]) -> Expect:
    for reading in readings[:-1]:
        with contextlib.suppress(InputError):
            validate({name: reading})
            return {name: reading}
    validate({name: readings[-1]})
    return {name: readings[-1]}


def _as_text(value: Any) -> str:
    if isinstance(value, (list, dict)):
        raise InputError(f"no check follows from the expected value {quoted(value)}. Name one.")
    text = "" if value is None else plain_text(str(value))
    if not text:
        raise InputError("the expected value is empty. Fill it in, or remove the question.")
    if NO_VALUE.fullmatch(text):
        raise InputError(
            f"the expected value {quoted(text)} marks a missing value or a failed formula. "
            "If it really is the answer, name the check: contains."
        )
    return text


def _phrase(text: str) -> str:
    """`Paris.` ends a sentence; `U.S.` does not."""
    return text[:-1] if len(text) > 1 and text.find(".") == len(text) - 1 else text


def _options_picked(text: str, prompt: str) -> list[str] | None:
    """The letters meant by `A, C`, `A and C` or `AC`, unless those are one option's words."""
    if not _LETTERS.fullmatch(text):
        return None
    options, letters = options_in(prompt), re.findall("[A-Z]", text)
    several = len(set(letters)) == len(letters) and options.keys() >= set(letters)
    in_order = re.search(r"\b(?:order|sort|rank|arrange)", prompt, re.I)
    return letters if several and not in_order and text not in options.values() else None


def _option_picked(text: str, prompt: str) -> str | None:
    """The letter meant by `B`, `(b)`, `B. Plum` or `Plum`."""
    if not _SECOND_OPTION.search(prompt):
        return None
    options = options_in(prompt)
    if not options:
        return None
    words = {letter: plain_text(option).lower() for letter, option in options.items()}
    if written := _LETTER.fullmatch(text):
        letter, rest = written[1].upper(), written[2]
        if letter in words and (not rest or rest.lower().rstrip(".") == words[letter]):
            return letter
    same = [letter for letter, option in words.items() if option == text.lower().rstrip(".")]
    if not same and written and not written[2]:
        raise InputError(f"the expected option is {text}, but the options end at {max(options)}.")
    return same[0] if len(same) == 1 else None
