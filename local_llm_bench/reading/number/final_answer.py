"""The number that an answer settles on.

In order: what it says after its last correction; its last box or "the answer is"; an opening
answer that the rest only explains; its last conclusion.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.language import (
    NOT_ENGLISH,
    has_negation,
    is_english,
    spaced,
    with_english_labels,
)
from local_llm_bench.reading.number.other_languages import closing_number, with_digits
from local_llm_bench.reading.number.roles import MEASURES, Mention, givens, mentions
from local_llm_bench.reading.number.units import converted, unit_at
from local_llm_bench.reading.number.values import (
    Reading,
    asked_units,
    implied,
    reading_of,
    with_single_units,
)
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN, ends, plain, within_reach
from local_llm_bench.reading.question import Question, read_question, stem, topic
from local_llm_bench.reading.sentences import sentence_spans

# The commonest replies need no reading: "The answer is 391."
_PLAIN_STATEMENT = re.compile(
    r"(?:(?:(?:the )?(?:final )?(?:answer|result)(?: is|:)|it is|it's"
    r"|\d+ (?:[-+*/×÷x]|plus|minus|times|divided by) \d+ (?:=|is|equals)) )?"
    r"(?:\*\*)?(-?\d{1,99})(?:\*\*)?\.?",
    re.I,
)
# "The correct total is 391."
_DECLARATION = re.compile(
    rf"{BOX_OPEN}|{stance.ANSWER_LABEL}|^a:|^(?:final )?answer$"
    r"|\b(?:right|correct|final) (?:figure|number|value|result|total|count)(?: is|:)"
    r"|^(?:so,? the total is|total:)(?= [$€£]?[\d.,]+\Z)",  # as the last line: "Total: 6"
    re.I | re.M,
)
# "#### 72"
_GSM8K_MARK = re.compile(r"^#### (?=[-$]*[\d,.]+\s*$)", re.M)
_SYMBOLIC = re.compile(r"[√π∞+±_]|\d[a-z]\b(?<![mgsl])|\d, ")  # "\boxed{391x}"
# "17 × 23 = 391. Check: 391 / 23 = 17."
_ASIDE = re.compile(
    r"\W*(?:(?:to |let's |let me |we can |you can |quick |as a )?(?:double.)?(?:check|verif)"
    r"|note\b|for (?:example|instance|comparison|reference|context)|by the way|fun fact|p\.s"
    r"|let me know|incidentally|in (?:comparison|contrast)|(?:if|had) .{0,80}(?:would|'d|instead)"
    r"|(?:this|that)(?: is|'s) because|because|i hope)",
    re.I,
)
# "Nine. The other 8 died."
_SHORT_ANSWER = re.compile(
    r"\W*(?:(?:it|that|there|(?:the )?(?:total|result))(?:'s|:| is| are| was| would be) )?"
    r"(?:about |exactly |just |only )?\W*"
)
# "Wait, let me check: 17 × 20 = 340."
_CHECKING = re.compile(r"check|verif|confirm|make sure", re.I)
# "I checked 3 times: 250."
_RESULT = re.compile(
    r"(?:[=≈→:]|\b(?:is|are|was|be|equals?|gives?|gets?|makes?|leaves|leaving|total of|comes to"
    r"|it's|that's|has|have|exactly))(?: us| you| about| approximately| exactly| just"
    r"| only)?\s*[$€£]?\Z"
)
# "In what year was the landing?"
_ASKS_YEAR = re.compile(r"\b(?:what|which) year|^when\b|\bwhen(?: was| did| were|\?)", re.I)
# One in "straw" and two in "berry", making three.
_YIELDS = re.compile(r"\b(?:giving|making|leaving|yielding|totall?ing|(?:which|that) \w+s) \W?\Z")
_LABELLED = re.compile(r"\b(?:result|total|value)\"? ?[:=→] ?\W?\Z")  # {"steps": 2, "result": 72}
# "Straw" has 1 and "berry" has 2, for a total of 3.
_SUMS_UP = re.compile(r"\b(?:total|altogether|in all|exactly|precisely)\b")
_OPENING = re.compile(r"[,:;] (?!or |except |which rounds)")  # "It's 200, so 250 is off."


# How closely a number repeats the question: not in it; in it; in it with the same word on one side;
# with the same words on both sides.
_NEW, _GIVEN, _ECHOED, _COPIED = range(4)


class _Sentence(NamedTuple):
    text: str
    start: int
    claims: list[Mention]


class _Merit(NamedTuple):
    """Reasons to prefer one number in a sentence to another, strongest first."""

    not_restated: bool
    right_kind: bool
    concludes_in_unit: bool
    stands_out: bool
    in_main_clause: bool
    new: bool
    repeats_question: bool
    concludes: bool
    in_unit: bool
    latest_result: int
    sums_up: bool
    words_of_question: int
    follows_is: bool
    earliest: int


def settled_number(answer: str, question: str) -> Reading:
    simple = _PLAIN_STATEMENT.fullmatch(answer)
    if simple:
        return Reading((int(simple[1]),))
    asked = read_question(question)
    answer = within_reach(asked.without_echo(answer))
    text = stance.untagged(plain(_GSM8K_MARK.sub("Answer: ", answer)))
    text, english = with_single_units(text), is_english(text)
    if not english:
        text = with_english_labels(spaced(with_digits(text)))
    box = text.rfind(BOX_OPEN)
    if box > 400:  # the working that led up to a box changes nothing
        text = text[box - 200 :].partition(" ")[2] or text
    found = mentions(text, asked)
    if not found:  # in another language, it may be there in words
        return Reading(implied(text, asked), doubt=NOT_ENGLISH, unread=not english)
    reader = _Reader(text, asked, found)
    chosen = reader.settle()
    if english or reader.stated:
        doubt = "" if reader.stated else "it has several numbers and states no answer"
        others = [mention for mention in found if mention.claimed]
        rivals = reader.rivals(chosen) if chosen else others
    else:
        chosen, alone = closing_number(text, found, asked)
        doubt, others = NOT_ENGLISH, found
        rivals = [] if alone and not has_negation(chosen.lead + chosen.tail) else others
    if chosen is None:
        return Reading(doubt=doubt, others=frozenset(mention.value for mention in others))
    if chosen.hedged:
        return Reading(why_none="offers several numbers and picks none")
    return reading_of(chosen, found, asked, english)._replace(
        doubt=doubt,
        others=frozenset(mention.value for mention in others) - {chosen.value},
        contested=any(mention.value != chosen.value for mention in rivals),
    )


class _Reader:
    def __init__(self, text: str, question: Question, found: list[Mention]) -> None:
        self.text, self.question, self.found = text, question, found
        self.starts = [mention.number.start for mention in found]
        self.last_claim = max((m.number.start for m in found if m.claimed), default=-1)
        self.stated = False  # whether a box or a label settled it

    def settle(self) -> Mention | None:
        corrected = stance.last_correction(self.text)
        start = corrected if self._claims(corrected, len(self.text)) else 0
        if corrected and not start:
            return None
        for label in reversed(list(_DECLARATION.finditer(self.text, start))):
            if stance.supposed(self.text, label.start()):
                continue
            decided, chosen = self._declared(label)
            if decided:
                rethought = self._rethought(label.end())
                self.stated = not rethought
                return rethought or chosen
        return self._rethought(start) or self._undeclared(start)

    def rivals(self, chosen: Mention) -> list[Mention]:
        """The new numbers that are claimed later, unless the reply opens with a bare answer."""
        if not self.text[: chosen.number.start].strip("$€£") and len(chosen.tail.split()) <= 2:
            return []
        later = [m for m in self._claims(chosen.number.end, len(self.text)) if not self._given(m)]
        unit = unit_at(chosen.tail)[0]  # "12 kg (26.5 lb)" is one answer
        return [m for m in later if converted(1, unit_at(m.tail)[0], unit) in (None, 1)]

    def _rethought(self, start: int) -> Mention | None:
        """A new result that is worked out after "Wait" or "Actually"."""
        doubts = list(stance.RETHINK.finditer(self.text, start))
        claims = self._claims(doubts[-1].end(), len(self.text)) if doubts else []
        if not claims:
            return None
        last = claims[-1]
        stated = self._calculated(last) or bool(last.lead and _SHORT_ANSWER.fullmatch(last.lead))
        if doubts[-1][0].lower() != "actually":  # which more often adds a remark
            stated = stated or self.question.coverage(last.clause) >= 0.6
        worked_out = stated and not _CHECKING.search(self.text, doubts[-1].end())
        return last if worked_out or stance.CONCLUSION.search(last.lead) else None

    def _calculated(self, claim: Mention) -> bool:
        """Whether it is the result of an equation, or of a sum in words."""
        if not _RESULT.search(claim.lead[-30:]):
            return False
        start = claim.number.start
        inputs = self._within(start - min(30, len(claim.lead)), start)
        return "=" in claim.lead[-3:] or any(mention.operand for mention in inputs)

    def _within(self, start: int, end: int) -> list[Mention]:
        return self.found[bisect_right(self.starts, start - 1) : bisect_right(self.starts, end - 1)]

    def _claims(self, start: int, end: int) -> list[Mention]:
        return [mention for mention in self._within(start, end) if mention.claimed]

    def _declared(self, label: re.Match[str]) -> tuple[bool, Mention | None]:
        """Whether this box or label decides the matter, and on which number."""
        start = label.end()
        if label[0] == BOX_OPEN:
            end = self.text.find(BOX_CLOSE, start, start + 200)
            end = end if end >= 0 else start + 200
            start = max(start, self.text.rfind("=", start, end), self.text.rfind("≈", start, end))
            inside = self._within(start, end)
            if _SYMBOLIC.search(self.text, start, end) or len({m.value for m in inside}) != 1:
                return end > start, None
            return True, inside[0]
        rest = self.text[start : start + 400]
        start += len(rest) - len(rest.lstrip())
        rest = rest.lstrip()
        end = start + sentence_spans(rest)[0][1]
        claims = self._claims(start, end)
        if not claims:
            return False, None
        if (
            label[0].endswith(":")
            and self.text[start].isalpha()
            and len(rest[: end - start].split()) > 3
        ):
            # "Answer:" may open a whole worked answer.
            return self.last_claim < end, self._best(claims)
        if claims[0].number.start - start <= 2 and not self.text.count("=", start, end):
            return True, claims[0]
        return True, self._best(claims)

    def _undeclared(self, start: int) -> Mention | None:
        claims = self._claims(start, len(self.text))
        if len(claims) == 1 and not claims[0].tail.endswith("?"):
            return None if self._restates(claims[0]) else claims[0]
        sentences = []
        for begin, end in sentence_spans(self.text):
            text = self.text[max(begin, start) : end]
            inside = self._claims(max(begin, start), end)
            if inside and (len(text.split()) < 3 or not text.endswith("?") or inside[0].hedged):
                sentences.append(_Sentence(text, begin, inside))
        telling = [sentence for sentence in sentences if self._tells(sentence)]
        main = [sentence for sentence in telling if not _ASIDE.match(sentence.text)] or telling
        if not main:
            return None
        opens = not any(m.operand for m in self._within(start, main[0].start))
        return self._best((main[0] if opens and self._answers_first(main) else main[-1]).claims)

    def _given(self, mention: Mention) -> int:
        """How closely it repeats the question, from _NEW to _COPIED."""
        lead, unit = mention.neighbours
        sides = givens(self.question).get(mention.value, ())
        return max((_GIVEN + (a == lead != "") + (b == unit != "") for a, b in sides), default=_NEW)

    def _restates(self, only: Mention) -> bool:
        """Whether the reply's only claim is copied from the question, as in an unfinished sum."""
        return len(self.found) > 1 and self._given(only) == _COPIED

    def _tells(self, sentence: _Sentence) -> bool:
        """Whether it says more than the question did."""
        least = min(map(self._given, sentence.claims))
        if least != _ECHOED:
            return least < _ECHOED
        stated = any(_RESULT.search(claim.lead) for claim in sentence.claims)
        return stated or len(self.found) <= 3 or bool(stance.CONCLUSION.search(sentence.text))

    def _answers_first(self, sentences: list[_Sentence]) -> bool:
        """Whether the reply opens with its answer, so that the rest is explanation."""
        first, last = sentences[0], sentences[-1]
        if first is last:
            return True
        opening, closing = self._best(first.claims), self._best(last.claims)
        if closing.lead.endswith("= ") and opening.lead.endswith("= "):
            return False  # two steps of a calculation
        if first.text.endswith("?"):
            return False
        covers, last_covers = map(self.question.coverage, (first.text, last.text))
        outright = _SHORT_ANSWER.fullmatch(opening.lead) and len(opening.tail.split()) <= 3
        news = not self._given(closing)
        on_topic = self._calculated(closing) or self._fit(closing) > 0 or last_covers >= 0.5
        concludes = stance.CONCLUSION.search(last.text) and (news or last_covers >= 0.6)
        weak_opening = not outright and (last_covers >= covers or self._given(opening))
        if concludes and (on_topic or weak_opening):
            return False
        later = self._within(opening.number.end, len(self.text))
        if news and any(m.operand and m.value == opening.value for m in later):
            return False  # it was a step
        if outright:
            upstaged = last_covers >= 0.6 or self._given(opening)
            return not (news and opening.lead.strip() and upstaged)
        if self._calculated(opening) and self._calculated(closing) and news:
            return covers == 1 > last_covers
        if self._fit(opening) != self._fit(closing) and covers >= last_covers:
            return self._fit(opening) > self._fit(closing)
        if any(m.operand for m in later):
            return covers > last_covers and covers >= 0.6
        # A fact comes first and its background after; a story's numbers change as it goes.
        return covers > last_covers or (
            covers == last_covers > 0 and len(givens(self.question)) < 2
        )

    def _fit(self, mention: Mention) -> int:
        """1 if it is the kind of thing asked for, -1 if it is plainly another kind."""
        year = mention.value in range(1000, 2100) and mention.number.end - mention.number.start == 4
        if _ASKS_YEAR.search(self.question.ask):
            return 1 if year else -1
        units = asked_units(self.question)
        measure, asked = mention.measure, units & MEASURES.keys()
        if measure and asked:
            return 1 if measure in map(MEASURES.get, asked) else -1
        named = " ".join(mention.tail.split()[:2])
        if units & topic(named.split(",")[0]) or (
            stem("dollar") in units and mention.lead[-1:] == "$"
        ):
            return 1
        return -1 if year and mention.lead.endswith(("in ", "since ", "from ", ", ")) else 0

    def _best(self, claims: list[Mention]) -> Mention:
        """Of one sentence's numbers, the one that is most likely its answer."""
        if len(claims) == 1:
            return claims[0]
        return max(ends(claims, 10), key=lambda claim: self._merit(claim, claims[0]))

    def _merit(self, claim: Mention, first: Mention) -> _Merit:
        given, fit = self._given(claim), self._fit(claim)
        if not claim.unit and "but" in claim.lead.split():  # "270 bones, but adults have 206"
            fit = fit or self._fit(first)
        concluded = bool(stance.CONCLUSION.search(claim.lead))
        result = bool(_RESULT.search(claim.lead[-30:]))
        opens = _SHORT_ANSWER.fullmatch(claim.lead) and _OPENING.match(claim.tail)
        marked = bool((opens and not claim.subordinate) or _LABELLED.search(claim.lead))
        calculated, clause = self._calculated(claim), claim.clause
        shared = topic(clause) & self.question.topic
        return _Merit(
            not_restated=given < _ECHOED or (result and given < _COPIED) or (concluded and fit > 0),
            right_kind=fit >= 0,
            concludes_in_unit=concluded and fit > 0,
            stands_out=marked,
            in_main_clause=not claim.subordinate,
            new=given == _NEW or calculated,
            repeats_question=given == _NEW and len(shared) == len(self.question.topic) > 1,
            concludes=concluded or bool(_YIELDS.search(claim.lead)),
            in_unit=fit > 0,
            latest_result=claim.number.start if calculated else 0,
            sums_up=bool(_SUMS_UP.search(clause)),
            words_of_question=len(shared - {stem(claim.unit)}),
            follows_is=result,
            earliest=-claim.number.start,
        )
