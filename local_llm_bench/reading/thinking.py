"""Tell a model's thinking from its answer when both arrive as one text."""

from __future__ import annotations

import re
from typing import NamedTuple


class Markers(NamedTuple):
    """How one family of models sets its thinking apart. Tags match in any case, words do not."""

    openers: tuple[str, ...]
    closer: str  # a pattern
    enders: tuple[str, ...] = ()  # what may follow the answer, and is no part of it
    template_opens: bool = True  # the opener may be in the prompt, so the closer is enough
    xml: bool = False  # also an element that people ask for by name
    words: bool = False  # an answer may begin so too, and only the closer shows that it did not


_GPT_OSS_FINAL = (
    r"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final"
    r"[ \w]{0,20}(?:<\|constrain\|>\w{1,20})?<\|message\|>"
)
MARKERS = (
    # Qwen, DeepSeek, SmolLM and most others. Granite 3.3 wraps its answer too.
    Markers(("<think>", "<thinking>"), "</think(?:ing)?>(?P<wrapped><response>)?"),
    Markers(("[THINK]",), r"\[/THINK\]"),  # Magistral
    Markers(("◁think▷",), "◁/think▷"),  # Kimi
    Markers(("<seed:think>",), "</seed:think>"),  # Seed-OSS
    Markers(("<|channel>thought",), r"<channel\|>"),  # Gemma 4
    Markers(("<thought>",), "</thought>", xml=True),  # EXAONE Deep
    Markers(("<reasoning>",), "</reasoning>", template_opens=False, xml=True),
    Markers(  # gpt-oss
        ("<|channel|>analysis<|message|>", "<|start|>assistant<|channel|>analysis<|message|>"),
        _GPT_OSS_FINAL,
        enders=("<|return|>", "<|end|>"),
    ),
    # gpt-oss, from a server that drops its special tokens
    Markers(("analysis",), r"assistantfinal(?: ?json(?=[{\[]))?", template_opens=False, words=True),
    Markers(  # Granite 3.2
        ("Here is my thought process:", "Here's my thought process:"),
        "Here(?: is|'s) my response:",
        template_opens=False,
        words=True,
    ),
)

_TAGS = [opener.lower() for row in MARKERS if not row.words for opener in row.openers]
# Most texts have no marker, which their characters alone show at a fraction of the cost.
_INITIALS = {opener[0] for row in MARKERS for opener in row.openers}
_BRACKETS = {tag[0] for tag in _TAGS}
_WORD_ENDS = re.compile(r"[\s.,:;_]|\Z")
_NAMES_A_TAG = re.compile(r" (?:is|tags?|elements?)\b")
_NEXT_ELEMENT = re.compile(r"(?i)<(?!svg\b|html\b)[a-z]")  # a drawing or a page is an answer
_TAG_BEGUN = re.compile(r"(?i)<[a-z]*")
_QUOTE = re.compile(r"(?<![\w.!?`])[`'\"]")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:]")


def split_thinking(text: str) -> tuple[str, str]:
    """Return (thinking, answer).

    Some templates supply the opening tag themselves, so a closing tag is enough. An opening tag
    that never closes means the answer never began.
    """
    return _split(text, finished=True)


def split_so_far(text: str, expect_thinking: bool) -> tuple[str, str]:
    """Like `split_thinking`, for a text that is still arriving or was cut short.

    With `expect_thinking`, a text with no closing tag yet is thinking that a template opened.
    """
    thinking, answer = _split(text, finished=False)
    if answer != text or after_reasoning(text):
        return thinking, answer
    if expect_thinking:
        return text.strip(), ""
    begun = text.lstrip().lower()
    return "", "" if any(tag.startswith(begun) for tag in _TAGS) else text


def after_reasoning(text: str) -> str | None:
    """The rest of an answer such as `<reasoning>…</reasoning><answer>…</answer>`, or None.

    Prompts ask for that format and suites check it, so it is not split as thinking is.
    """
    row, start = _opened(text)
    closer = _search(row, row.closer, text, start) if row and row.xml else None
    rest = text[closer.end() :].lstrip() if closer else ""
    return rest if _NEXT_ELEMENT.match(rest) else None


def _split(text: str, finished: bool) -> tuple[str, str]:
    row, start = _opened(text)
    if row:
        closer = _search(row, row.closer, text, start)
    else:
        row, closer = _closed_alone(text)
    if not row:
        return "", text
    if not closer:
        rest = text[start:]
        is_answer = row.xml and (_NAMES_A_TAG.match(rest) or "<answer>" in rest.lower())
        return ("", text) if finished and (row.words or is_answer) else (rest.strip(), "")
    thinking, answer = text[start : closer.start()].strip(), text[closer.end() :].lstrip()
    if not finished and _TAG_BEGUN.fullmatch(answer):  # its name decides what it is part of
        return thinking, ""
    if after_reasoning(text):
        return "", text
    enders = ("</response>",) if closer.lastgroup == "wrapped" else row.enders
    return thinking, _without_ender(answer, enders, finished)


def _opened(text: str) -> tuple[Markers | None, int]:
    """The markers that the text begins with, and where its thinking starts."""
    lead = len(text) - len(text.lstrip())
    if text[lead : lead + 1] not in _INITIALS:
        return None, 0
    for row in MARKERS:
        for opener in row.openers:
            end = lead + len(opener)
            head = text[lead:end]
            begins = head == opener if row.words else head.lower() == opener.lower()
            # A bare word is a marker only where the thinking is run on to it: "analysisWe".
            if begins and not (opener.isalpha() and _WORD_ENDS.match(text, end)):
                return row, end
    return None, 0


def _closed_alone(text: str) -> tuple[Markers | None, re.Match[str] | None]:
    """The first closer that ends thinking which a template opened."""
    if not any(bracket in text for bracket in _BRACKETS):
        return None, None
    found = [
        (row, closer)
        for row in MARKERS
        if row.template_opens and (closer := _search(row, row.closer, text))
        if not _is_mentioned(row, closer, text)
    ]
    return min(found, key=lambda pair: pair[1].start()) if found else (None, None)


def _is_mentioned(row: Markers, closer: re.Match[str], text: str) -> bool:
    """An answer may talk about the tags, or hold them as XML."""
    before = closer.start()
    openers = "|".join(re.escape(opener).replace(">", "[ >]") for opener in row.openers)
    if _search(row, openers, text[:before]):
        return True
    if text.endswith(" ", 0, before):
        return bool(_SENTENCE_GOES_ON.match(text, closer.end()))
    return before > 0 and bool(_QUOTE.match(text, before - 1))


def _without_ender(answer: str, enders: tuple[str, ...], finished: bool) -> str:
    body = answer.rstrip()
    for ender in enders:
        for size in [len(ender)] if finished else range(len(ender), 0, -1):
            if body.endswith(ender[:size]):
                return body[:-size]
    return answer


def _search(row: Markers, pattern: str, text: str, start: int = 0) -> re.Match[str] | None:
    return re.compile(pattern, 0 if row.words else re.IGNORECASE).search(text, start)
