"""Which one label of a closed set a reply picks. It knows every label, but not the right one.

    The sentiment is neutral, as it has both positive and negative parts.

This names three labels. "positive and negative" is a list, which picks nothing, and "is neutral"
says what the thing is, so the pick is neutral. Each mention is ranked by how plainly it is given
as the answer, and the highest rank decides. Where labels tie for it, the pick is a guess or none.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.label_names import LabelNames, Mention, label_names, readable
from local_llm_bench.reading.plain_text import BOX_CLOSE, BOX_OPEN, ends, within_reach
from local_llm_bench.reading.question import Question, read_question
from local_llm_bench.reading.sentences import sentence_spans

_ENOUGH = 100  # mentions to weigh at each end of a text that repeats itself
_BRIEF = 5  # words, in a reply too short to mention a label for another reason

_TAG = re.compile(r"<(/?)(?:answer|label)>", re.I)
_BOX = re.compile(f"{BOX_OPEN}([^{BOX_OPEN}{BOX_CLOSE}]+){BOX_CLOSE}")
# "4 out of 5", "4/5" and "from 1 to 5" name a scale.
_SCALE = re.compile(r"(?<=\d) ?(?:stars? )?(?:/|out of) ?(?:5|10)\b|\b[01] ?(?:to|-) ?(?:5|10)\b")
# Between the labels of a list: "positive, negative or neutral", "both true and false".
_LISTED = re.compile(
    r"[\"')]* ?(?:[,;/|、]|[,(]? ?(?:or|and|to|nor|vs\.?|and/or|oder|und|ou|o|y|или|或|还是))"
    r" ?(?:maybe |perhaps |possibly |even |an? )?[\"'(]*",
    re.I,
)
# What a list adds after a label, "billing (refunds)", and its indents.
_ASIDE = re.compile(r"\A ?\([^()\n]*\)(?=.)|(?<=\n) +\Z", re.S)
_LEAD_IN = (
    r"\s*(?:(?:an?|the|option|clearly|definitely|mostly|overall|therefore|likely) )*[\"'(\[]*\Z"
)
# "The answer is B", "Final label: spam".
_ANSWER = re.compile(rf"(?:{stance.ANSWER_LABEL}|\bfinal \w+(?::| is:?)){_LEAD_IN}", re.I)
# "Sentiment: negative", {"intent": "refund"}, "I would classify it as spam", "the result is True".
_NAMED = re.compile(
    r"(?:\w\"?:"
    r"|\b(?:classif|categori[sz]|label|rate)\w*(?: [\w']+){0,5} (?:as|under):?"
    r"|\b(?:sentiment|label|category|class|classification|intent|topic|result|verdict|rating)"
    rf"(?: (?:of|for|in) [^.\n]{{1,60}})? (?:is|would be):?){_LEAD_IN}",
    re.I | re.M,
)
# "It is spam", "so yes", "I'd say neutral", "Es ist positiv".
_SAID = re.compile(
    r"(?:\b(?:is|are|was|be|seems?|say|choose|pick|returns?|so|therefore|thus|give it|rate it"
    rf"|call it|option|sondern|sino|ist|es|est|e)|'s|是)[:,]?(?: \w+ly)?{_LEAD_IN}",
    re.I,
)
# "a negative sentiment", "the billing category".
_KIND = re.compile(r"[\"']? (?:sentiment|tone|category|class|label|intent)\b", re.I)
# A model that does not stop goes on to make up the next row.
_NEXT_ROW = re.compile(r"\n(?:text|review|message|input|question|q|sentence|example):", re.I)
_OPENS = re.compile(r"(?:\A|\n|[.!?。] ?)[^\w\n]*\Z")
_CLOSES = re.compile(
    r"(?: stars?)?[\"')\]]*(?: ?[.!,;:(—。}\n]| - |\W*\Z| (?:because|since|as|it|they|I)\b)"
)
# "Despite a positive start", "heavier than steel", "if it were spam".
_SET_ASIDE = re.compile(
    r"\b(?:although|though|while|despite|if|unless|than|compared (?:to|with))\b[^,:]*\Z"
)
# "non-toxic", "no spam", "nicht positiv", "no es spam", "不是".
_NEGATED = re.compile(
    r"(?:\b(?:non|no|nicht|kein\w*|pas|nao|niet|не)(?: es| e)?[ -]|[不非没]是?)\Z"
)
_NEGATED_AFTER = (readable("ではな"), readable("じゃな"))
# "Billing is not applicable", "spam doesn't fit".
_UNFIT = re.compile(
    r"[\"']? (?:is|does)(?: not|n't) (?:appl(?:y|icable)|fit|relevant|suitable|appropriate)\b"
)
_HAS_DENIAL = re.compile(r"\b(?:not|no|never|cannot)\b|n't", re.I)


class Rank(IntEnum):
    MENTIONED = 0  # "one positive remark"
    SAID = 1  # "the ending is positive"
    GIVEN = 2  # "Positive.", "Sentiment: positive"
    ANSWER = 3  # "The answer is positive"


class Pick(NamedTuple):
    label: str | None
    doubt: str = ""  # why this is a guess; empty when it is sure
    several: tuple[str, ...] = ()  # what a reply with no pick names instead


class _Claim(NamedTuple):
    label: str
    rank: Rank
    sentence: int  # counted from 0
    opening: str  # of its sentence, up to the label

    @property
    def concludes(self) -> bool:
        return bool(stance.CONCLUSION.search(self.opening))


def picked_label(labels: Sequence[str], answer: str, question: str) -> Pick:
    names, asked = label_names(tuple(labels), question), read_question(question)
    if label := names.whole(answer):
        return Pick(label)
    text = readable(_TAG.sub(r"<\1answer>", within_reach(asked.without_echo(answer))))
    boxes = [box.strip() for box in _BOX.findall(text) if box.strip()]
    if not boxes:
        return _read(text, names, asked)
    picks = [_read(box, names, asked) for box in ends(boxes, _ENOUGH)]
    last = next((pick for pick in reversed(picks) if pick.label), picks[-1])
    differ = any(pick.label not in (None, last.label) for pick in picks)
    return last._replace(doubt="it marks more than one answer") if differ else last


def _read(text: str, names: LabelNames, asked: Question) -> Pick:
    if label := names.whole(text):
        return Pick(label)
    head, *made_up = _NEXT_ROW.split(text, maxsplit=1)
    if made_up and (label := names.whole(head.rpartition(":")[2])):
        return Pick(label)
    if not any(_SCALE.search(label) for label in names.labels):
        text = _SCALE.sub("", text)
    mentions = ends(names.mentions(text), _ENOUGH)
    corrected = stance.last_correction(text)
    mentions = [found for found in mentions if found.start >= corrected] or mentions
    listed = _in_lists(text, mentions)
    spans = sentence_spans(text)
    claims = [_claim(text, m, spans, names, asked) for m in mentions if m not in listed]
    if standing := [claim for claim in claims if claim]:
        pick = _strongest(standing, len(spans) - 1, len(text.split()) <= _BRIEF)
        if not listed or max(claim.rank for claim in standing) > Rank.MENTIONED:
            return pick
    if listed:
        several = tuple(dict.fromkeys(found.label for found in mentions))
        return Pick(None, "it also names one on its own" if standing else "", several)
    return _without_label(text, spans, names, asked)


def _in_lists(text: str, mentions: list[Mention]) -> set[Mention]:
    """Those in "positive, negative or neutral", and those that each head a line of a list."""
    listed = set()
    repeats = {
        right: left
        for left, right in zip(mentions, mentions[1:])
        if left.label == right.label and text[left.end : right.start] == " ("
    }
    items = [found for found in mentions if found not in repeats]
    for left, right in zip(items, items[1:]):
        gap = _ASIDE.sub("", text[left.end : right.start])
        # "Negative, positive words are absent" is no list.
        goes_on = gap in (", ", "; ", "\n") and not _CLOSES.match(text, right.end)
        goes_on = goes_on and not _LISTED.match(text, right.end)
        ends_line = text[right.end : right.end + 1] in ("", "\n")
        one_a_line = _starts_line(text, left) or (ends_line and text.endswith(": ", 0, left.start))
        is_gap = gap == " " or (gap == "\n" and one_a_line) or _LISTED.fullmatch(gap)
        if left.label != right.label and is_gap and not goes_on:
            listed |= {left, right}
    heads = [
        found
        for found in mentions
        if _starts_line(text, found)
        and text[found.end : found.end + 2].startswith((":", " -", " ("))
    ]
    listed.update(heads if len({found.label for found in heads}) > 1 else ())
    return listed | {repeat for repeat, first in repeats.items() if first in listed}


def _starts_line(text: str, found: Mention) -> bool:
    return not found.start or text.endswith(("\n", "\n "), 0, found.start)


def _claim(
    text: str, found: Mention, spans: list[tuple[int, int]], names: LabelNames, asked: Question
) -> _Claim | None:
    """What a mention says, unless the reply does not stand by it."""
    rank, label = _rank(text, found), found.label
    lead = stance.before(text, found.start)
    sentence = sum(start <= found.start for start, _ in spans) - 1
    opening = text[spans[sentence][0] : found.start]
    if rank < Rank.GIVEN and (_SET_ASIDE.search(lead) or _is_quoted(text, found, asked)):
        return None
    if stance.after(text, found.end).endswith("?") and len(spans) > 1 and rank < Rank.GIVEN:
        return None
    negated = _NEGATED.search(lead) or text.startswith(_NEGATED_AFTER, found.end)
    unfit = _UNFIT.match(text, found.end)
    if negated or unfit or stance.denied(text, found.start, found.end, _NO_QUESTION):
        opposite = None if found.weak else names.opposite(label)
        if not opposite:
            return None
        label, rank = opposite, Rank.SAID
    if found.weak and not (rank and _CLOSES.match(text, found.end)):
        return None
    return _Claim(label, rank, sentence, opening[-200:])


def _rank(text: str, found: Mention) -> Rank:
    reach = max(0, found.start - 120)
    closes = _CLOSES.match(text, found.end)
    if _ANSWER.search(text, reach, found.start):
        return Rank.ANSWER
    if closes and any(mark.search(text, reach, found.start) for mark in (_OPENS, _NAMED)):
        return Rank.GIVEN
    said = _SAID.search(text, reach, found.start) or _KIND.match(text, found.end)
    # "Why: positive words abound" only goes on from a colon.
    named = _NAMED.search(text, reach, found.start) and not text[reach : found.start].endswith(": ")
    return Rank.SAID if said or named else Rank.MENTIONED


def _is_quoted(text: str, found: Mention, asked: Question) -> bool:
    """Whether it is inside words quoted from the question: the review says "a positive mess"."""
    line = text.rfind("\n", 0, found.start) + 1
    if text.count('"', line, found.start) % 2 == 0:
        return False
    quote = text[text.rfind('"', 0, found.start) + 1 :].partition('"')[0].strip(".,")
    return len(quote) > found.end - found.start + 2 and quote in asked.text


def _strongest(claims: list[_Claim], last_sentence: int, is_brief: bool) -> Pick:
    rank = max(claim.rank for claim in claims)
    best = [claim for claim in claims if claim.rank == rank]
    tied = tuple(dict.fromkeys(claim.label for claim in best))
    if len(tied) == 1:
        return Pick(tied[0], _doubt(best, claims, last_sentence, is_brief))
    doubt = f"it names {' and '.join(tied[:3])}"
    # "It might be spam. It might be ham." gives each in the same words, as does a label a line.
    alike = len({claim.opening for claim in best}) == 1 < len({claim.sentence for claim in best})
    says_more = last_sentence > len(best)
    if alike and not (says_more and rank == Rank.ANSWER):
        return Pick(None, doubt if says_more else "", tied)
    concluded = [claim for claim in best if claim.concludes or rank == Rank.ANSWER]
    if concluded and (label := _alone_in(concluded[-1].sentence, concluded)):
        return Pick(label, doubt)
    label = _alone_in(0, best) if rank > Rank.MENTIONED else None
    if not label and last_sentence > _BRIEF:  # a long argument ends on its result
        label = _alone_in(last_sentence, claims)
    return Pick(label, doubt, () if label else tied)


def _alone_in(sentence: int, claims: list[_Claim]) -> str | None:
    labels = {claim.label for claim in claims if claim.sentence == sentence}
    return labels.pop() if len(labels) == 1 else None


def _doubt(best: list[_Claim], claims: list[_Claim], last_sentence: int, is_brief: bool) -> str:
    """Why the only label of the highest rank might still not be the pick."""
    label, rank = best[0].label, best[0].rank
    rivals = [claim for claim in claims if claim.label != label]
    for rival in rivals:
        later = rival.sentence >= best[-1].sentence
        opens = rival.sentence == 0 and rival.rank > Rank.MENTIONED and rank < Rank.ANSWER
        if opens or (later and rival.concludes and rank < Rank.ANSWER):
            return f"it also says {rival.label}"
    at_an_end = best[0].sentence == 0 or best[-1].sentence == last_sentence
    if rank >= Rank.GIVEN or (at_an_end and (rank == Rank.SAID or is_brief)):
        return ""
    repeated = best[0].sentence == 0 and len(best) > 1
    return "" if repeated else f"it mentions {label} without giving it as the answer"


def _without_label(
    text: str, spans: list[tuple[int, int]], names: LabelNames, asked: Question
) -> Pick:
    """A reply may say yes by repeating the question: "A whale is indeed a mammal"."""
    if names.yes and names.no and len(names.labels) == 2 and not asked.negative:
        for start, end in (spans[-1], spans[0]):
            sentence = text[start:end]
            if asked.coverage(sentence) > 0.6 and not sentence.endswith("?"):
                denies = _HAS_DENIAL.search(stance.CONCLUSION.split(sentence)[-1])
                label = names.no if denies else names.yes
                return Pick(label, "it answers without saying yes or no")
    # One word that is no label is plainly no pick. A sentence may be a label in other words.
    near = any(label[:3].casefold() in text.casefold() for label in names.labels if label[3:])
    in_other_words = len(text.split()) > 3 or near
    return Pick(None, "it may mean one in other words" if in_other_words else "")


# Passed to `stance.denied` in place of the question, since "true or false" would make that look
# negative, and a denied label would then count as picked.
_NO_QUESTION = Question("")
