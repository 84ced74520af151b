"""The option that an answer settles on.

In order: its last declared pick; the letter it opens with; the one letter it stands by; the one
option whose words it gives.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.final_part import declared as stated_answer
from local_llm_bench.reading.language import NOT_ENGLISH, is_english, spaced, with_english_labels
from local_llm_bench.reading.options import option_in_words, options_in, options_named
from local_llm_bench.reading.plain_text import plain, squeezed, within_reach
from local_llm_bench.reading.question import Question, read_question

_LETTER = re.compile(r"(?<![\w'°^/.-])[A-Za-z](?![\w'/^+#]|[-.]\w)")  # "B"
# "answer: b"
_DECLARES = re.compile(
    rf"(?:{stance.ANSWER_LABEL}|⟦|\b(?:choos(?:e|ing)|pick(?:ing)?|select|chose"
    r"|go(?:ing)? (?:with|for)|i'd say|leaves|left with)"
    r"|\b(?:correct|right|best|closest|final|my)\b[\w ]{0,30}?(?::| is| be| to)"
    r"|\b(?:option|choice)\"?(?::| is| (?:with|that|which) [\w ]{1,50} is))"
    r"(?:\W{1,4}(?:option|choice|letter|answer|definitely|clearly|probably|likely|most|therefore"
    r"|actually|indeed|the|either|only|just))*[\s:\"'(\[$]*\Z"
)
# "B was my first thought, but A is correct."
_AFFIRMED = re.compile(
    r"[)\]]?(?:[^.\n]{0,40}?[,)])? (?:is|would be|seems) (?:the )?(?:most |more |only )?"
    r"(?:correct|right|best|answer|closest|accurate|appropriate)\b(?!(?: answer)?(?: only)? if )"
    r"|[^.\n]{0,60}, so (?:it|this|that)(?: is|'s) (?:the )?(?:correct|right|answer)"
    r"|[.)\]:][^.\n]{0,60}[-:(—.] ?(?:this is )?(?:correct|right|yes)\b|[^\n]{0,60}[✓✔✅]"
    r"| it is\b|\)?: (?:yes|correct)\b"
)
# "A violin has strings, a drum has a skin and a harp has strings, so D."
_INTRODUCED = re.compile(
    r"(?:\b(?:is|be|it's|that's|so|thus|therefore|hence|say|think|mean|meant|or|and|nor|but|not"
    r"|either|maybe|perhaps|probably|leaving|definitely|clearly|between|both|with|that|actually"
    r"|wait|(?<=that )to|(?<=answer )to)"
    r"|[,:—-]) ?[\"']?\Z"
)
# "Vitamin C."
_LETTERED = re.compile(
    r"(?:\b(?:vitamin|plan|type|grade|group|class|appendix|section|part|figure|table|point|line"
    r"|hepatitis|key of|degrees|in|at|of|an?)|\d) \Z"
)
# "A leek."
_PROSE = re.compile(
    r" (?!(?:is|or|and|because|since|as|seems|would|was|fits|matches|it is)\b)[\w\"$]|'"
)
# "F = ma"
_SYMBOL = re.compile(
    r" ?=|\(| is the (?!\w+est|most|only|one|correct|right|answer)\w+(?:,| of the)"
)
_OPEN_BRACKET = re.compile(r"(?<!\w)[(\[]\Z")  # "I think it's (d)."
# "C. If you chose B, remember that 9 = 3 × 3."
_SUPPOSED = re.compile(r"^(?:if|had) (?:.*would be|you (?:\w+ ){1,2}\Z)")
_SETTLES = ("it's ", "it is ", "must be ", "which is ", "that's ")
# "A, C", "(A) and (C)", "AC"
_LETTER_LIST = re.compile(
    r"\W{0,2}(?:[A-Za-z](?:\W{0,3}(?:,|\band\b|&|/| )\W{0,3}[A-Za-z]\b){1,9}|[A-Z]{2,9})"
    r"[\"')\]]{0,2}(?:\.|$)"
)
# "B or C"
_RIVALS = re.compile(
    r"[)\]]?(?:[^.\n]{0,30}? or|, or|,| and|/| ?&|,? (?:but )?(?:maybe|perhaps|possibly"
    r"|(?:it )?(?:could|might) be))"
    r"(?: (?:maybe|perhaps|possibly|option))* ?[(\[]?",
    re.I,
)


class _Letter(NamedTuple):
    letter: str
    start: int
    declared: bool


class Pick(NamedTuple):
    letter: str | None  # in capitals
    doubt: str = ""  # why it is a guess, if it is one
    others: frozenset[str] = frozenset()  # the letters that another reading might give


def settled_choice(answer: str, question: str) -> Pick:
    asked = read_question(question)
    options = options_in(question)
    text = with_english_labels(spaced(plain(within_reach(asked.without_echo(answer)))))
    text = _without_listing(text, options)
    since = stance.last_correction(text)
    letters = [found for found in _letters(text, options, asked) if found.start >= since]
    declared = [found for found in letters if found.declared]
    labels = list(re.finditer(stance.ANSWER_LABEL, text[since:], re.I))
    if labels and (not declared or declared[-1].start < since + labels[-1].start()):
        start = since + labels[-1].end()
        line = text[start : start + 400].strip().split("\n")[0]
        worded = option_in_words(line, options, question)
        if worded and not any(found.start > start for found in letters):
            return Pick(worded)
    chosen = declared[-1] if declared else _undeclared(text, letters, since)
    if chosen and _rethought(text, chosen, letters[-1]):
        chosen = letters[-1]
    if chosen in _hedged(text, letters):
        return Pick(None)
    if chosen and (chosen.declared or text[: chosen.start + 2].strip("(") in _alone(chosen.letter)):
        return Pick(chosen.letter)
    if not is_english(text):
        named = frozenset(found for found in _LETTER.findall(text) if found in options)
        only = min(named) if len(named) == 1 else None
        only = only or option_in_words(text, options, question)
        return Pick(chosen.letter if chosen else only, NOT_ENGLISH, named | {only or ""})
    if letters:
        named = frozenset(found.letter for found in letters)
        return Pick(
            chosen and chosen.letter, "it names several options and states no answer", named
        )
    worded = option_in_words(text[since:], options, question)
    if worded and len(text) < 200:
        return Pick(worded)
    return Pick(worded, "it gives no letter", frozenset(options))


def settled_choices(answer: str, question: str) -> tuple[set[str], str]:
    """Every option that the answer picks, where several may be right; and any reason for doubt."""
    asked, options = read_question(question), options_in(question)
    text = with_english_labels(spaced(plain(within_reach(asked.without_echo(answer)))))
    known = "".join(options) or "ABCDEFGHIJ"
    listed = _LETTER_LIST.match(stated_answer(text) or text)
    if listed and (
        letters := set(re.findall("[A-Z]", listed[0].replace("and", "").upper()))
    ) <= set(known):
        return letters, ""
    picked = set()
    for letter in _LETTER.finditer(text):
        rest = text[letter.end() : letter.end() + 80].lower()
        is_option = letter[0] in known and not _is_a_word(letter[0], rest, "")
        if is_option and not stance.denied(text, *letter.span(), asked):
            picked.add(letter[0])
    picked = picked or set(options_named(text, options, question))
    return picked, "it states no list of letters" if len(text) > 80 else ""


def _alone(letter: str) -> tuple[str, ...]:
    """The ways in which a reply opens with its pick."""
    return tuple(form + mark for form in (letter, letter.lower()) for mark in ("", *".):\n"))


def _without_listing(text: str, options: dict[str, str]) -> str:
    """Without lines that only copy the list of options."""
    if "\n" not in text:
        return text
    listed = {squeezed(letter + plain(words)) for letter, words in options.items()}
    lines = text.split("\n")
    copies = [False, *(squeezed(line) in listed for line in lines), False]
    return "\n".join(
        line
        for at, line in enumerate(lines, 1)
        if not (copies[at] and (copies[at - 1] or copies[at + 1]))
    ).strip()


def _letters(text: str, options: dict[str, str], question: Question) -> list[_Letter]:
    """The letters that stand for an option and are not turned down."""
    found = []
    for match in _LETTER.finditer(text):
        letter, (start, end) = match[0].upper(), match.span()
        if letter not in (options or "ABCDEFGHIJ"):
            continue
        lead, rest = text[max(0, start - 80) : start].lower(), text[end : end + 80].lower()
        if match[0].islower() and _PROSE.match(rest):
            continue  # most letters are the article; this spares them the slower tests
        declared = bool(_DECLARES.search(lead))
        opens = not stance.before(text, start).strip(" \"'(→✅✓✔")
        marked = rest[:1] in (")", "]") and (opens or bool(_OPEN_BRACKET.search(lead)))
        if match[0].islower() and not (marked or declared or len(text) < 4):
            continue
        # In mid-sentence, the article would be in lower case.
        pointed = declared and match[0] == "A" and lead[-2:-1].isalpha()
        if not pointed and _is_a_word(match[0], rest, options.get(letter, "")):
            continue
        if stance.denied(text, start, end, question) or _SUPPOSED.search(
            stance.before(text, start)
        ):
            continue
        declared = declared or bool(_AFFIRMED.match(rest))
        # In a few words, a capital is an option unless it is part of a name.
        terse = len(text) < 60 and not _LETTERED.search(lead)
        if declared or marked or opens or terse or _INTRODUCED.search(lead):
            found.append(_Letter(letter, start, declared))
    return found


def _is_a_word(letter: str, rest: str, option: str) -> bool:
    """Whether it is an article, a pronoun or a symbol in a formula."""
    if _SYMBOL.match(rest):
        return True
    quotes_option = letter.isupper() and squeezed(option) and squeezed(rest) == squeezed(option)
    return (letter in "AI" or letter.islower()) and bool(_PROSE.match(rest)) and not quotes_option


def _hedged(text: str, letters: list[_Letter]) -> set[_Letter]:
    hedged = set()
    for left, right in zip(letters, letters[1:]):
        if left.letter != right.letter and _RIVALS.fullmatch(text, left.start + 1, right.start):
            hedged |= {left, right}
    return hedged


def _rethought(text: str, first: _Letter, last: _Letter) -> bool:
    """Whether a doubt after the first pick ends in another: "B. Hmm, 9 is 3 × 3. So it's C"."""
    lead = stance.before(text, last.start)
    concludes = stance.CONCLUSION.search(lead) or lead.endswith(_SETTLES)
    return bool(concludes and stance.RETHINK.search(text, first.start, last.start))


def _undeclared(text: str, letters: list[_Letter], since: int) -> _Letter | None:
    if not letters:
        return None
    first, last = letters[0], letters[-1]
    unopposed = len({found.letter for found in letters}) == 1
    if unopposed or stance.CONCLUSION.search(stance.before(text, last.start)):
        return last
    if not stance.before(text, last.start).strip("(") and len(text) - last.start <= 3:
        return last
    opens = len(text[since : first.start].split()) <= 2
    return first if opens else None
