"""The part that each number plays in a sentence: a claim, a step of the working, a guess."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from local_llm_bench.reading import stance
from local_llm_bench.reading.language import spaced
from local_llm_bench.reading.number.spellings import Numeral, Value, numerals
from local_llm_bench.reading.question import Question, stem

_OPERATOR_WORDS = r"plus|minus|times|(?:multiplied|divided) by|to the power of|mod"
# "36 divided by 6 is hard to work out."
_OPERAND_BEFORE = re.compile(
    rf"(?:[+×÷/^√±]|[\d)%] ?[-x]|\b(?:{_OPERATOR_WORDS}|root of|% of|sqrt)|% of) ?[($€£]{{0,2}}\Z"
)
# "8 − 20 = −12"
_OPERAND_AFTER = re.compile(
    rf"[%)]?(?: ?[a-z]+(?: [a-z]+)?(?= [-+×÷/] [$\d]))? ?(?:[+×÷^√π]|[-x/] ?[($€£]?\d"
    rf"|(?:{_OPERATOR_WORDS}) [$€£]?"
    r"(?:\d|one|two|three|four|five|six|seven|eight|nine|ten|twe)|squared|cubed|factorial|! ?=)"
    r"|% of [$€£]?[\d.,]+ (?:=|is)|\d|:\d\d|[a-z][_^]"
)
# "Dividing top and bottom by 2 gives 2/3."
_INSTRUCTION = re.compile(
    r"\b(?:multiply|divid)(?:e|ing)? (?:[\w ]{1,30} by )?\Z|(?:^|\bby )(?:add|subtract)(?:ing)? \Z"
)
# "Step 1: 24/4 = 6\nStep 2: 24-6 = 18\nStep 3: done"
_LABEL_BEFORE = re.compile(
    r"\b(?:step|part|case|question|problem|method|task|subtask|example|confidence\"?:?(?: is| of)?"
    r"|base|speaker|speaker \d\d?, round) #?\Z"
)
# "391, and I'm 100% sure."
_LABEL_AFTER = re.compile(r"%? (?:sure|certain|confident|decimal places?|significant)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")  # "The 3rd letter is r. There are two in total."
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much)\b", re.I)  # "How many letters has it?"
# "He'd get $63 for 7 hours, but for 6 he gets $54."
_WOULD = re.compile(r"(?:would|'d) \w+ [$€£]?\Z")
# "He'd get $63 for 7 hours, but for 6 he gets $54."
_OTHER_CASE = re.compile(r" (?:for|with|if|at) .* but ")
# "At least 72."
_BOUND = re.compile(
    r"^(?:it's |it is )?(?:at least|at most|up to) \Z"
    r"|(?<!no )\b(?:(?:less|more|fewer|greater|higher|lower|bigger|smaller|larger) than|over"
    r"|under|above"
    r"|below|exceeds?) [$€£]?\Z|[<>] ?\Z"
)
# "No one knows."
_PRONOUN_BEFORE = re.compile(r"\b(?:the|this|that|which|each|no|any|every|another|a \w+|by) \Z")
# "One might say three."
_PRONOUN_AFTER = re.compile(r" (?:of|way|can|could|might|must|by one|another|moment|that|who)\b")
# "1/4 or 1/2"
_ALTERNATIVE = re.compile(
    r"(?P<unit>%|°\w?| (?!or\b)[a-z]+)?(?:[,?.]? \(?(?:or|but it (?:could|might"
    r"|may))(?: (?:maybe|perhaps"
    r"|possibly|about|it|is|it's|could|might|also|be))*|[,.?]? (?:maybe|perhaps|possibly)"
    r"|(?P<range> to|-| and)|(?P<comma>,)) ?[$€£]?"
)
# "It drops from $60 to $45."
_MOVES_TO = re.compile(r"\b(?:from|add|adding|round|rounding) [$€£]?\Z")
_COMPOUND = re.compile(r" [a-z]+ (?:and )?\d+ [a-z]")  # 2 hours and 30 minutes
# "It is 72 if the boxes are full and 64 otherwise."
_OTHERWISE = re.compile(r" (?:otherwise|if not)\b")
_UNIT = re.compile(r"[ -]?(%|¢|°|[^\W\d]+)")  # "25%"
_MEASURE = re.compile(r" ?(?:degrees )?(%|° ?[cf]\b|[a-z]+)")  # "7.5 m"
_MEASURE_NAMES = (
    "percent %, celsius °c, fahrenheit °f, metres meters m, centimetres cm, kilometres km,"
    " miles mi, feet ft, inches, grams g, kilograms kg, litres liters l, millilitres ml,"
    " seconds sec, minutes min, hours hr h, days, weeks, months, years"
)
# The stem of each way to write a unit, and the unit's name.
MEASURES = {
    stem(word): names[0] for names in map(str.split, _MEASURE_NAMES.split(",")) for word in names
}
# "x = -5, since -5 + 8 = 3."
_REASON = re.compile(
    r"\b(?:because|since|which|as (?:it|there|each|the)|given|assuming|if|after|when|(?<=, )with"
    r"|while|whereas|unlike|although|though|including|compared|out of)\b|[(—;]| - "
)
# "Roughly 400; exactly 391."
_SUPERSEDED = re.compile(r"\b(?:from|close to|nearly|almost|roughly|before|followed by) [$€£]?\Z")
# It is about to be rounded, or is a term of a series that goes on.
# "3, 6, 9, 12"
_LEADS_ON = re.compile(r"[\w% ]{0,12},? (?:which |that )?round(?:s|ed)\b|, \d+(?:,|\.?$)")
# "Fish have 2, but humans have 4."
_CLAUSE_BREAK = re.compile(r"[,;] |\b(?:and|but|while|whereas|so)\b")
# "7 / 2 = 3.5, which rounds down to 3."
_MAIN_AGAIN = re.compile(r"\)|\b(?:rounds|so|therefore|thus|hence|but)\b|, (?!which|and)")


@dataclass
class Mention:
    """A number and its surroundings."""

    number: Numeral
    lead: str  # the words before it, in lower case
    tail: str  # and after it
    operand: bool  # goes into a calculation
    claimed: bool  # is put forward as a fact or a result
    hedged: bool = False  # is one of several on offer

    @property
    def value(self) -> Value:
        return self.number.value

    @property
    def unit(self) -> str:
        word = _UNIT.match(self.tail)
        return word[1] if word else ""

    @property
    def measure(self) -> str | None:
        """The name of its unit, if that is a common one."""
        word = _MEASURE.match(self.tail)
        return MEASURES.get(stem(word[1].replace(" ", ""))) if word else None

    @property
    def neighbours(self) -> tuple[str, str]:
        return "".join(self.lead.split()[-1:]), stem(self.unit)

    @property
    def clause(self) -> str:
        return f"{_CLAUSE_BREAK.split(self.lead)[-1]} {_CLAUSE_BREAK.split(self.tail)[0]}"

    @property
    def subordinate(self) -> bool:
        """Whether it stands in a reason, a condition or brackets, not in the main clause."""
        if _SUPERSEDED.search(self.lead) or _LEADS_ON.match(self.tail):
            return True
        if _WOULD.search(self.lead) and _OTHER_CASE.search(self.tail):
            return True
        start = max((found.end() for found in _REASON.finditer(self.lead)), default=0)
        return start > 0 and not _MAIN_AGAIN.search(self.lead, start)


def mentions(text: str, question: Question) -> list[Mention]:
    found = [_mention(text, number, question) for number in numerals(text)]
    for index in range(len(found) - 1, 0, -1):
        left, right = found[index - 1], found[index]
        if _alternatives(text, left, right):
            left.hedged = right.hedged = left.claimed = right.claimed = True
    return found


@lru_cache(maxsize=16)
def givens(question: Question) -> dict[Value, list[tuple[str, str]]]:
    """The question's own numbers, each with the words on either side of it."""
    found: dict[Value, list[tuple[str, str]]] = {}
    text = spaced(question.text)
    for number in numerals(text):
        lead = text[max(0, number.start - 20) : number.start].lower()
        tail = text[number.end : number.end + 20].lower()
        mention = Mention(number, lead, tail, operand=False, claimed=False)
        found.setdefault(number.value, []).append(mention.neighbours)
    return found


def _mention(text: str, number: Numeral, question: Question) -> Mention:
    lead, tail = stance.before(text, number.start), stance.after(text, number.end)
    near = lead[-20:]
    operand = bool(
        _OPERAND_AFTER.match(tail) or _OPERAND_BEFORE.search(near) or _INSTRUCTION.search(lead)
    )
    pronoun = text[number.start : number.end].lower() == "one" and bool(
        _PRONOUN_BEFORE.search(near) or _PRONOUN_AFTER.match(tail)
    )
    ordinal = _ORDINAL.match(tail) and _ASKS_AMOUNT.search(question.ask)
    unit = _MEASURE.match(tail)
    end = number.end + (unit.end() if unit and stem(unit[1]) in MEASURES else 0)
    claimed = not (
        operand
        or pronoun
        or ordinal
        or _LABEL_BEFORE.search(near)
        or _LABEL_AFTER.match(tail)
        or _BOUND.search(lead[-24:])
        or stance.denied(text, number.start, end, question)
    )
    return Mention(number, lead, tail, operand, claimed)


def _alternatives(text: str, left: Mention, right: Mention) -> bool:
    """Whether two neighbours are rival guesses or the ends of a range, not one value twice."""
    if right.number.start - left.number.end > 40:
        return False
    link = _ALTERNATIVE.fullmatch(text[left.number.end : right.number.start].lower())
    if left.tail.startswith(" if ") and _OTHERWISE.match(right.tail):
        return True
    if not link or left.value == right.value:
        return False
    if link["comma"]:
        return right.hedged and not link["unit"]
    if link["range"] == "-":
        return left.value < right.value and "=" not in right.tail
    if link["range"]:
        if "where from" in left.lead:
            return True
        return left.lead.rstrip(" $€£").endswith("between") == (link["range"] == " and") and not (
            _MOVES_TO.search(left.lead)
        )
    if left.number.places != right.number.places and -1 < (left.value - right.value) * 100 < 1:
        return False  # "2/3, or 0.67"
    if left.unit == right.unit:
        return not _COMPOUND.match(right.tail)
    converted = link["unit"] or right.unit in ("%", "percent", "cents")
    return not converted or stance.unsure(text, left.number.start, left.number.end)
