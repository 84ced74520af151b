"""Marks within a paragraph: emphasis, code, formulas, links and line breaks."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.view.markdown import formulas

# One step of a Windows path, with its wildcards. Stars that end it close some emphasis.
_FOLDER = r"(?:\\(?![(\[])(?:\*\*(?=\\)|\*(?!\*))?(?:[\w.$~#-]|\*(?=\.\w))*)"
# Each scan stops where the next token of its kind could begin, which keeps the whole linear.
_TOKEN = re.compile(
    r"""(?=[`\\$!\[*_~\n<])(?:
      (?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)
    | (?P<formula>"""
    + formulas.PATTERN
    + rf""")
    | (?P<path>
          (?<=\b[A-Za-z]:){_FOLDER}+(?:(?:[ ][\w()]+){{1,3}}(?=\\[\w*]){_FOLDER}+)*
        | (?:(?<=%)|(?<=[.~])(?<!\w.)|(?=\\\\?[^\W_])){_FOLDER}+
      )"""
    + r"""
    | (?P<literal>(?<!\w)__[^\W_]+(?:_[^\W_]+)*__|\\\\)
    | (?P<br><(?i:br)[ ]?/?>)
    | \\(?P<escaped>[*_`~|\#$])
    | (?:!|(?<![A-Za-z0-9\]]))\[(?P<label>[^\[\]\n]*)\]\((?P<address>
          (?=[A-Za-z]+:|[\#/]|\.\.?/|[\w/-]+\.[A-Za-z])
          [^\s()]*(?:\([^\s()]*\)[^\s()]*){0,3}(?:[ ]"[^"\n]*")?
      )\)
    | (?:(?<=[A-Za-z])\*\*|\*\*(?=[A-Za-z]+\*\*[A-Za-z]))(?P<letters>[A-Za-z]+)\*\*
    | (?P<marks>\*+|_+|~+)
    | \n
    )""",
    re.VERBOSE | re.DOTALL,
)
_MAX_OPEN = 6  # older marks stay text, which bounds the depth of the tree
_FIRST_UNSPACED_SCRIPT = "\u2e80"  # Chinese and Japanese put no spaces around emphasis


@dataclass
class _Opener:
    marks: str
    index: int


def parse_inline(text: str, in_cell: bool = False) -> list[Node]:
    nodes: list[Node] = []
    openers: deque[_Opener] = deque(maxlen=_MAX_OPEN)
    position = 0
    for token, formula in _tokens(text):
        start, end = token.span()
        gap = text[position:start]
        # A displayed formula fills its line, so its indent would be left as a blank line above it.
        is_displayed = isinstance(formula, list) and "display" in formula[1]
        nodes.append("" if is_displayed and nodes[-2:] == [h("br"), ""] and gap.isspace() else gap)
        position = end
        marks = token["marks"]
        if not marks:
            nodes += [formula] if isinstance(formula, list) else _token_nodes(token, in_cell)
            continue
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        is_emphasis = len(marks) == 2 if marks[0] == "~" else len(marks) <= 3
        if is_emphasis and _can_close(marks, before, after):
            marks = _close(marks, nodes, openers)
        if is_emphasis and marks and _can_open(marks, before, after):
            openers.append(_Opener(marks, len(nodes)))
        nodes.append(marks)
    nodes.append(text[position:])
    return _join_text(nodes)


def _tokens(text: str) -> Iterator[tuple[re.Match[str], Node | None]]:
    position = 0
    while token := _TOKEN.search(text, position):
        formula = formulas.read(token) if token["formula"] else None
        if token["formula"] and not formula:  # money, though the second $ may open a formula
            position = token.start() + 1
            continue
        position = token.end()
        yield token, formula


def _token_nodes(token: re.Match[str], in_cell: bool) -> list[Node]:
    if token["br"] and in_cell:  # a cell has no other way to break a line
        return [h("br")]
    if token["code"]:
        return [h("code", token["code"].replace("\n", " ").strip() or " ")]
    if token["address"]:
        label = parse_inline(token["label"].strip()) or [token["address"]]
        return [h("span.link", *label, title=token["address"])]
    if token["letters"]:  # st**r**awberry
        return [h("strong", token["letters"])]
    first, *rest = (token["escaped"] or token[0]).split("\n")
    return [first, *(node for line in rest for node in (h("br"), line))]


def _in_word(char: str) -> bool:
    return char.isalnum() and char < _FIRST_UNSPACED_SCRIPT


def _can_open(marks: str, before: str, after: str) -> bool:
    if after.isspace() or after in ",;)]}" or _in_word(before) or before in ")]}^":
        return False
    return len(marks) > 1 or (not (before in "/'\"" and not after.isalpha()) and after not in "./")


def _can_close(marks: str, before: str, after: str) -> bool:
    if before.isspace() or before in "([{":
        return False
    if marks.startswith("**") and before in ":.!?":  # **Answer:**391
        return True
    if marks == "**" and before >= _FIRST_UNSPACED_SCRIPT:
        return True
    return not _in_word(after) and after != "(" and (len(marks) > 1 or before not in "/^")


def _close(marks: str, nodes: list[Node], openers: deque[_Opener]) -> str:
    """Wrap the nodes since each matching opener, and return the marks left over."""
    while marks and any(opener.marks[0] == marks[0] for opener in openers):
        while openers[-1].marks[0] != marks[0]:
            openers.pop()
        opener = openers[-1]
        used = min(len(opener.marks), len(marks), 2)
        tag = "del" if marks[0] == "~" else "strong" if used == 2 else "em"
        opener.marks, marks = opener.marks[used:], marks[used:]
        nodes[opener.index :] = [opener.marks, h(tag, *_join_text(nodes[opener.index + 1 :]))]
        if not opener.marks:
            openers.pop()
    return marks


def _join_text(nodes: list[Node]) -> list[Node]:
    joined: list[Node] = []
    for kind, group in groupby(filter(None, nodes), type):
        run = list(group)
        joined += ["".join(map(str, run))] if kind is str else run
    return joined
