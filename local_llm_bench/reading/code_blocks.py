"""Find the code in a chat reply, however it is fenced."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

_FENCE = re.compile(r"`{3,}|~{3,}")
_LABEL = re.compile(r"[ \t]*([A-Za-z][\w+#-]*)?")


def code_blocks(answer: str, languages: Collection[str]) -> list[str]:
    """The blocks labelled with one of `languages` (lower case), or else the unlabelled ones.

    A fence may be left open, or share a line with other text. An answer without any fence is one
    block, prose and all: only a parser of the language can tell where its code begins.
    """
    blocks = [(label, code) for label, code in _blocks(answer) if code.strip()]
    labelled = [code for label, code in blocks if label in languages]
    return labelled or [code for label, code in blocks if not label]


def _blocks(answer: str) -> Iterator[tuple[str, str]]:
    lines = answer.replace("\r\n", "\n").split("\n")
    place, fenced = 0, False
    while place < len(lines):
        line = lines[place]
        place += 1
        fence = _opening(line)
        if not fence:
            continue
        label, rest = _labelled(line[fence.end() :])
        if fence[0] in rest:
            code, closed = rest.partition(fence[0])[0].strip(), True
        else:
            margin = len(line) - len(line.lstrip())
            start = place
            body, place, closed = _body(lines, start, fence[0], margin)
            # Words after a label are attributes (`title="a.py"`), unless they start the code.
            first = [rest] if rest.startswith(("<", "{", "[", "def ", "import ", "from ")) else []
            code = "\n".join(first + body)
            if not (fenced or closed or label):
                before = "\n".join([*lines[: start - 1], line[: fence.start()]]).rstrip()
                if before and not before.endswith((":", ".", "!", "*")):
                    yield "", before  # a lone fence that closes code which the prompt began
        fenced = True
        yield label, code.strip("\n").rstrip()
    if not fenced:
        yield "", "\n".join(lines).strip("\n").rstrip()


def _opening(line: str) -> re.Match[str] | None:
    """A fence that starts its line, or backticks after a lead-in; not ones that code quotes."""
    fence = _FENCE.search(line)
    if not fence:
        return None
    before = line[: fence.start()]
    if not before.strip():
        return fence
    after = line[fence.end() :].strip()
    is_quoted = before.count('"') % 2 or before.endswith("'")
    opens = not after or after.isalnum() or fence[0] in after or before.rstrip().endswith(":")
    return fence if fence[0][0] == "`" and opens and not is_quoted else None


def _labelled(text: str) -> tuple[str, str]:
    label = _LABEL.match(text)
    assert label
    if label[1] in (None, "def", "import", "from"):
        return "", text.strip()
    return label[1].lower(), text[label.end() :].strip()


def _body(lines: list[str], start: int, fence: str, margin: int) -> tuple[list[str], int, bool]:
    """The block's lines without the fence's margin, where to read on, and whether it closed."""
    body: list[str] = []
    for place in range(start, len(lines)):
        line, text = lines[place], lines[place].strip()
        indent = len(line) - len(line.lstrip())
        if text.startswith(fence):
            if indent < margin + 4:  # a deeper one is the code's own, as in a docstring
                opens_another = text.lstrip(fence[0]).isalnum()
                return body, place if opens_another else place + 1, True
        elif text.endswith(fence) and text.count(fence) == 1 and fence[0] == "`":
            return [*body, line[min(indent, margin) :].rstrip().rstrip("`")], place + 1, True
        body.append(line[min(indent, margin) :])
    return body, len(lines), False
