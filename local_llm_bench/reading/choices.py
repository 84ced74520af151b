"""The option that an answer settles on.

In order: its last declared pick; the letter it opens with; the one letter it stands by; the one
option whose words it gives.
"""

from __future__ import annotations

import re
from string import ascii_uppercase
from typing import NamedTuple

from local_llm_bench.reading import stance
from local_llm_bench.reading.phrases import asserted_phrase, occurrences, readable
from local_llm_bench.reading.plain_text import abridged, plain, squeezed, within_reach
from local_llm_bench.reading.question import Question, read_question
from local_llm_bench.reading.sentences import sentence_spans

_OPTION = re.compile(r"(?:^|(?<=\s))[(\[]?([A-Za-z])[.):\]]\s")
_LETTER = re.compile(r"(?<![\w'°^/.-])[A-Za-z](?![\w'/^+#]|[-.]\w)")
_DECLARES = re.compile(
    rf"(?:{stance.ANSWER_LABEL}|⟦|\b(?:choos(?:e|ing)|pick(?:ing)?|select|chose"
    r"|go(?:ing)? (?:with|for)|i'd say|leaves|left with)"
    r"|\b(?:correct|right|best|closest|final|my)\b[\w ]{0,30}?(?::| is| be| to)"
    r"|\b(?:option|choice)\"?(?::| is| (?:with|that|which) [\w ]{1,50} is))"
    r"(?:\W{1,4}(?:option|choice|letter|answer|definitely|clearly|probably|likely|most|therefore"
    r"|actually|indeed|the|either|only|just))*[\s:\"'(\[$]*\Z"
)
_AFFIRMED = re.compile(
    r"[)\]]?(?:[^.\n]{0,40}?[,)])? (?:is|would be|seems) (?:the )?(?:most |more |only )?"
    r"(?:correct|right|best|answer|closest|accurate|appropriate)\b(?!(?: answer)?(?: only)? if )"
    r"|[^.\n]{0,60}, so (?:it|this|that)(?: is|'s) (?:the )?(?:correct|right|answer)"
    r"|[.)\]:][^.\n]{0,60}[-:(—.] ?(?:this is )?(?:correct|right|yes)\b|[^\n]{0,60}[✓✔✅]"
    r"| it is\b|\)?: (?:yes|correct)\b"
)
_NAMED = re.compile(r"\b(?:option|choice|letter|answer)s? [\"'(]?\Z")
_INTRODUCED = re.compile(
    r"(?:\b(?:is|be|it's|that's|so|thus|therefore|hence|say|think|mean|meant|or|and|nor|but|not"
    r"|either|maybe|perhaps|probably|leaving|definitely|clearly|between|both|with|that|actually"
    r"|wait|(?<=that )to|(?<=answer )to)"
    r"|[,:—-]) ?[\"']?\Z"
)
_LETTERED = re.compile(
    r"(?:\b(?:vitamin|plan|type|grade|group|class|appendix|section|part|figure|table|point|line"
    r"|hepatitis|key of|degrees|in|at|of|an?)|\d) \Z"
)
_PROSE = re.compile(
    r" (?!(?:is|or|and|because|since|as|seems|would|was|fits|matches|it is)\b)[\w\"$]|'"
)
_SYMBOL = re.compile(
    r" ?=|\(| is the (?!\w+est|most|only|one|correct|right|answer)\w+(?:,| of the)"
)
_SECOND_CLAUSE = re.compile(r"(?:, and|, while|, whereas|, followed by|;| because| than) ")
_LINE_START = re.compile(r"(?:\A|\n)\(?\Z")
_OPEN_BRACKET = re.compile(r"(?<!\w)[(\[]\Z")
_SUPPOSED = re.compile(r"^(?:if|had) (?:.*would be|you (?:\w+ ){1,2}\Z)")
_BY_PLACE = re.compile(
    r"(?:it's |it is |i \w+ )?the (first|second|third|fourth|fifth|last) (?:one|option|choice)"
    r"(?: is (?:correct|right))?\W*",
    re.I,
)
_SETTLES = ("it's ", "it is ", "must be ", "which is ", "that's ")
_PLACES = dict(zip(("first", "second", "third", "fourth", "fifth"), ascii_uppercase))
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


def settled_choice(answer: str, question: str) -> str | None:
    """The option's letter, in capitals."""
    asked = read_question(question)
    options = options_in(question)
    text = _without_listing(plain(within_reach(asked.without_echo(answer))), options)
    since = stance.last_correction(text)
    letters = [found for found in _letters(text, options, asked) if found.start >= since]
    hedged = _hedged(text, letters)
    declared = [found for found in letters if found.declared]
    labels = list(re.finditer(stance.ANSWER_LABEL, text[since:], re.I))
    if labels and (not declared or declared[-1].start < since + labels[-1].start()):
        start = since + labels[-1].end()
        worded = _by_words(text[start : start + 400].strip().split("\n")[0], options, question)
        if worded and not any(found.start > start for found in letters):
            return worded
    chosen = declared[-1] if declared else _undeclared(text, letters, since)
    if chosen and _rethought(text, chosen, letters[-1]):
        chosen = letters[-1]
    if chosen:
        return None if chosen in hedged else chosen.letter
    return None if letters else _by_words(text[since:], options, question)


def options_in(question: str) -> dict[str, str]:
    """The last run of options A, B, C... in a question, by letter."""
    text = abridged(question)
    runs: list[list[re.Match[str]]] = []
    one_a_line = [m for m in _OPTION.finditer(text) if text[m.start() - 1 : m.start()] == "\n"]
    for mark in one_a_line if len(one_a_line) > 1 else _OPTION.finditer(text):
        index = ascii_uppercase.index(mark[1].upper())
        if index == 0:
            runs.append([mark])
        elif runs and index == len(runs[-1]):
            runs[-1].append(mark)
    run = next((run for run in reversed(runs) if len(run) > 1), [])
    ends = [mark.start() for mark in run[1:]] + [len(text)]
    return {
        mark[1].upper(): text[mark.end() : end].strip().split("\n")[0].strip(" .,;")
        for mark, end in zip(run, ends)
    }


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
        if match[0].islower() and _PROSE.match(rest) and not _NAMED.search(lead):
            continue  # most letters are the article; this spares them the slower tests
        declared = bool(_DECLARES.search(lead))
        opens = not stance.before(text, start).strip(" \"'(→✅✓✔")
        marked = rest[:1] in (")", "]") and (opens or bool(_OPEN_BRACKET.search(lead)))
        if match[0].islower() and not (marked or declared or len(text) < 4):
            continue
        # In mid-sentence, the article would be in lower case.
        pointed = _NAMED.search(lead) or (declared and match[0] == "A" and lead[-2:-1].isalpha())
        if not pointed and _is_a_word(match[0], rest, options.get(letter, "")):
            continue
        if stance.denied(text, start, end, question) or _SUPPOSED.search(
            stance.before(text, start)
        ):
            continue
        declared = declared or bool(_AFFIRMED.match(rest))
        # In a few words, a capital is an option unless it is part of a name.
        terse = len(text) < 60 and not _LETTERED.search(lead)
        if declared or marked or opens or terse or _NAMED.search(lead) or _INTRODUCED.search(lead):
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
    lines = [
        found for found in letters if _LINE_START.search(text, max(0, found.start - 2), found.start)
    ]
    if not stance.before(text, last.start).strip("(") and len(text) - last.start <= 3:
        return last
    walks_through = len(lines) > 1 and first.letter == "A"
    opens = len(text[since : first.start].split()) <= 2
    return first if opens and not walks_through else None


def _by_words(text: str, options: dict[str, str], question: str) -> str | None:
    """The option that the closing sentence gives in words, or else the opening one."""
    premises = squeezed(read_question(question).text.rpartition("?")[0] or question)
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    # A comparison that is copied from the question picks neither of its sides.
    own = [s for s in sentences if " than " not in s or squeezed(s) not in premises]
    if not own:
        return None
    text, opening, closing = " ".join(own), own[0], own[-1]
    places = [opening, _SECOND_CLAUSE.split(opening)[0]]
    if stance.CONCLUSION.search(closing):
        places.insert(0, stance.CONCLUSION.split(closing)[-1])
    elif len(_named(text, options, question)) == 1:  # not a walk through the options
        places.append(closing)
    named = (_named(place, options, question) for place in places)
    worded = next((letters[0] for letters in named if len(letters) == 1), None)
    place = _BY_PLACE.fullmatch(opening.strip())
    return worded or (_PLACES.get(place[1].lower(), max(options)) if place and options else None)


def _named(text: str, options: dict[str, str], question: str) -> list[str]:
    """The options whose words the text asserts, leaving out any that is part of another."""
    named = {
        letter: words
        for letter, words in options.items()
        if words and asserted_phrase([words, words + "s"], text, question)[0]
    }
    return [
        letter
        for letter, words in named.items()
        if sum(bool(occurrences(words, readable(other))) for other in named.values()) == 1
    ]
