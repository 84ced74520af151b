"""Tell a model's thinking from its answer when both arrive as one text."""

from __future__ import annotations

import re

_OPENER = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_MENTIONED = re.compile(r"<think(?:ing)?>|(?<![\w.!?`])[`'\"]</think", re.IGNORECASE)
CLOSER = re.compile(r"</think(?:ing)?>", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """Return (thinking, answer).

    Some templates supply the opening tag themselves, so a closing tag is enough. An opening tag
    that never closes means the answer never began.
    """
    opener = _OPENER.match(text)
    start = opener.end() if opener else 0
    closer = CLOSER.search(text, start)
    # An answer may talk about the tags: then one opens mid-text, or the closing one is quoted.
    if closer and not opener and _MENTIONED.search(text, 0, closer.end()):
        return "", text
    if closer:
        return text[start : closer.start()].strip(), text[closer.end() :].lstrip()
    return (text[start:].strip(), "") if opener else ("", text)


def split_so_far(text: str, expect_thinking: bool) -> tuple[str, str]:
    """Like `split_thinking`, for a text that is still arriving or was cut short.

    With `expect_thinking`, a text with no closing tag yet is thinking that a template opened.
    """
    thinking, answer = split_thinking(text)
    if answer == text and (expect_thinking or "<thinking>".startswith(text.lstrip().lower())):
        return text.strip() if expect_thinking else "", ""
    return thinking, answer
