"""A drawing, found to be a pass, a fail or one to review. docs/shipped-suites.md describes how."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import Answer, check
from local_llm_bench.records.case import Artifact, Checked

NO_SVG = "no SVG output"

_OPENING = re.compile(r"<svg(?=\s+[\w:-]{1,40}\s*=|\s*>\s*<)")  # not a tag that prose mentions
_CLOSING = "</svg>"
_MARKS = {True: "✓", None: "?", False: "✗"}
_LABELS = {True: "pass", None: "review", False: "fail"}


@check('"city"', lambda value: value == "city", shows_as_label=True, empty_label=NO_SVG)
def svg(value: str, reply: Answer) -> Checked:
    from local_llm_bench.checks.svg.city import Sign, signs_of_a_city
    from local_llm_bench.checks.svg.document import NAMESPACE, UnreadableError, parse
    from local_llm_bench.checks.svg.shapes import read_picture

    source = _svg_in(reply.text)
    if source is None:
        return Checked("svg", False, NO_SVG, "the reply holds no SVG", label=NO_SVG)
    try:
        document = parse(source)
    except UnreadableError as problem:  # never handed to a browser
        return Checked("svg", False, "fail", f"✗ the SVG {problem}", label="fail")
    dependency = document.dependency()
    alone = Sign(not dependency, f"the SVG {dependency or 'is well-formed and stands alone'}")
    signs = [alone, *signs_of_a_city(read_picture(document))]
    found = {sign.found for sign in signs}
    passed = False if False in found else None if None in found else True
    reason = "; ".join(f"{_MARKS[sign.found]} {sign.detail}" for sign in signs)
    if "xmlns" not in document.root.attributes:  # to show what was meant
        source = source.replace("<svg", f'<svg xmlns="{NAMESPACE}"', 1)
    label, drawing = _LABELS[passed], Artifact("svg", f"{value}.svg", source)
    return Checked("svg", passed, label, reason, artifacts=[drawing], label=label)


def _svg_in(answer: str) -> str | None:
    """The longest drawing, however it is fenced, with a DOCTYPE that declares anything for it."""
    drawings = []
    start = depth = 0
    for tag in re.finditer(f"{_OPENING.pattern}|{_CLOSING}|```", answer):
        if tag[0] == "<svg":
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            depth = depth - 1 if tag[0] == _CLOSING else 0
            if not depth:
                drawings.append((start, tag.end() if tag[0] == _CLOSING else tag.start()))
    if depth:
        drawings.append((start, len(answer)))
    if not drawings:
        return None
    start, end = max(drawings, key=lambda span: span[1] - span[0])
    doctype = answer.rfind("<!DOCTYPE", 0, start)
    if doctype >= 0 and "<!ENTITY" in answer[doctype:start]:
        start = doctype
    return answer[start:end]
