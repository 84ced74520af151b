"""An app in one HTML file, graded by using it in a browser. See docs/shipped-suites.md."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import NO_CONSENT, Answer, check
from local_llm_bench.reading.code_blocks import code_blocks
from local_llm_bench.records.case import Artifact, Checked, UngradableError

_KINDS = ("snake", "tetris", "todo")
_LANGUAGES = ("html", "html5", "htm", "xhtml", "xml")
_MOST_CHARACTERS = 1_000_000
_DOCUMENT = re.compile(r"<!doctype html|<html[\s>]", re.IGNORECASE)
_ELEMENT = re.compile(
    r"<(?:head|meta|title|style|script|body|main|section|div|p|h1|canvas|svg|form|input|button|ul)"
    r"[\s>]",
    re.IGNORECASE,
)


@check(f"one of {', '.join(_KINDS)}", lambda value: value in _KINDS, runs_code=True)
def app(value: str, reply: Answer) -> Checked:
    html = _page_in(reply.text)
    if html is None:
        return Checked("app", False, "no artifact", "no artifact: the reply holds no HTML")
    if len(html) > _MOST_CHARACTERS:
        raise UngradableError(f"a page of over {_MOST_CHARACTERS:,} characters is not played")
    artifacts = [Artifact("html", f"{value}.html", html)]
    if not reply.consent.allow_code:
        return Checked("app", None, None, NO_CONSENT, artifacts=artifacts)
    from local_llm_bench.checks.app.probes import try_out

    tried = try_out(value, html)
    if tried.screenshot:
        artifacts.insert(0, Artifact("png", f"{value}.png", tried.screenshot))
    return Checked("app", tried.passed, None, tried.reason, artifacts=artifacts)


def _page_in(answer: str) -> str | None:
    """The longest block of HTML, or else a whole document under whatever label."""
    pages = filter(None, map(_markup, code_blocks(answer, _LANGUAGES)))
    longest = max(pages, key=len, default=None)
    return longest or (_markup(answer) if _DOCUMENT.search(answer) else None)


def _markup(text: str) -> str | None:
    """Without the prose around it. A sentence that only names a tag is not a page."""
    first = _DOCUMENT.search(text) or _ELEMENT.search(text)
    if not first or (last := text.rfind("</")) < first.start():
        return None
    if "<script" in text[last:].lower():  # left open, and to be judged as it stands
        return text[first.start() :]
    return text[first.start() : text.find(">", last) + 1 or None]
