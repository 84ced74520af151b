"""Tell a model's thinking from its answer when both arrive as one text."""

from __future__ import annotations

import re

_OPENER = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_CLOSER = re.compile(r"</think(?:ing)?>", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """Return (thinking, answer).

    Some templates supply the opening tag themselves, so a closing tag is enough. An opening tag
    that never closes means the answer never began.
    """
    opener = _OPENER.match(text)
    start = opener.end() if opener else 0
    closer = _CLOSER.search(text, start)
    if closer:
        return text[start : closer.start()].strip(), text[closer.end() :].lstrip()
    return (text[start:].strip(), "") if opener else ("", text)
