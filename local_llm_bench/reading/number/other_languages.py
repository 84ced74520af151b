"""The number that an answer ends on, for a language whose wording the rules cannot follow."""

from __future__ import annotations

import re

from local_llm_bench.reading.number.roles import Mention, givens
from local_llm_bench.reading.question import Question

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
# 三十五, but not the 一 of 一共, "altogether"
_HAN_NUMERAL = re.compile(f"(?!一[共起样定般些直下緒番])[{''.join([*_DIGITS, *_SCALES])}]{{1,20}}")
_WITH_SCALE = re.compile(r"(?<![\d.,])\d{1,4}万\d{0,4}(?![\d.,千])")  # 1万2000
# Two to ten in German, French, Spanish, Italian, Portuguese and Russian. "One" is also "a".
_WORDS = (
    "zwei deux dos due dois duas два две, drei trois tres tre três три,"
    " vier quatre cuatro quattro quatro четыре, fünf cinq cinco cinque пять,"
    " sechs seis sei шесть, sieben sept siete sette sete семь, acht huit ocho otto oito восемь,"
    " neun neuf nueve nove девять, zehn dix diez dieci dez десять"
)
_VALUES = {word: str(n) for n, words in enumerate(_WORDS.split(","), 2) for word in words.split()}
_SENTENCE_END = re.compile(r"[.!?]\s|[。\n]")


def with_digits(text: str) -> str:
    """Numerals in words as digits. Among digits, 一 or "dos" is more often something else."""
    if any(map(str.isdecimal, text)):
        return _WITH_SCALE.sub(lambda numeral: str(_value(numeral[0])), text)
    text = re.sub(r"[\w-]+", lambda word: _VALUES.get(word[0].lower(), word[0]), text)
    return _HAN_NUMERAL.sub(lambda numeral: str(_value(numeral[0])), text)


def closing_number(text: str, found: list[Mention], question: Question) -> tuple[Mention, bool]:
    """The result in the last sentence that has one, and whether it is plainly the answer."""
    results = [mention for mention in found if not mention.operand] or found
    last = results[-1].number.start
    start = max((end.end() for end in _SENTENCE_END.finditer(text, 0, last)), default=0)
    start = max(start, text.rfind("=", start, last))
    closing = [mention for mention in results if mention.number.start >= start]
    closing = [m for m in closing if m.lead.count("(") <= m.lead.count(")")] or closing
    new = [mention for mention in closing if mention.value not in givens(question)]
    chosen = (new or closing)[-1]
    # The reply may have opened with its answer, or may go on to take this one back.
    opening = _SENTENCE_END.split(text, maxsplit=1)[0]
    rivals = [m for m in results if m.number.end <= len(opening) and "=" not in opening]
    rivals = [m for m in rivals if m.value not in givens(question)] + (new or closing)
    ends_on_it = len(text) - chosen.number.end < 80
    return chosen, ends_on_it and all(rival.value == chosen.value for rival in rivals)


def _value(numeral: str) -> int:
    total = group = digits = 0
    for character in numeral:
        scale = _SCALES.get(character)
        if not scale:
            digits = digits * 10 + (_DIGITS[character] if character in _DIGITS else int(character))
        elif scale < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + (group + digits or 1) * scale, 0, 0
    return total + group + digits
