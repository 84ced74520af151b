"""Where a formula starts and ends in a model's text, and when a dollar sign is only money."""

from __future__ import annotations

import re

from local_llm_bench.base.nodes import Node
from local_llm_bench.view.markdown.latex import formula, symbols


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]|\\.{inner})*\}}"


_ENVIRONMENT = "|".join(sorted(symbols.ENVIRONMENTS))
_LONE = "|".join(
    name
    for table in (symbols.LETTERS, symbols.UPRIGHT, symbols.OPERATORS, symbols.RELATIONS)
    for name in table
    if len(name) > 1
)
# For a verbose pattern. Each scan stops where the next of its kind could begin.
PATTERN = rf"""
      (?<!\\)\\\((?P<inline>(?:[^\\]|\\[^()])*)\\\)
    | (?<!\\)\\\[(?P<display>(?:[^\\]|\\[^\[\]])*)\\\]
    | (?<![$\\])\$\$(?P<double>(?:[^$\\]|\\.|\$(?!\$))+)\$\$(?!\$)
    | (?<![A-Za-z0-9_$\\])\$(?!(?<=\{{\$)[0-9])
      (?P<single>(?:[^$\n`\\]|\\[^(\[\n]|(?<=\{{)\$(?=[0-9]))+)\$
      (?!(?!(?:th|s)\b)[A-Za-z0-9_])
    | (?P<environment>\\begin\{{(?P<name>(?:{_ENVIRONMENT})\*?)\}}
          (?:(?!\\begin\{{(?P=name)\}}).)*?\\end\{{(?P=name)\}})
    | (?P<command>\\(?:boxed|fbox|[dt]?frac|binom|sqrt(?:\[\w\])?|text(?:bf)?|overline)
          (?:{_braces(6)}){{1,2}})
    | (?<![A-Za-z:\\])(?P<symbol>\\(?:{_LONE}))(?![A-Za-z_\\{{]|\.[A-Za-z])
"""
_KINDS = ("inline", "display", "double", "single", "environment", "command", "symbol")
_LATEX = re.compile(r"\\[A-Za-z]|[\^_]\{|\^[0-9]")
_PROSE = re.compile(
    r"\b(?!sin|cos|tan|log|exp|mod|gcd|lcm|max|min)(?:[A-Z]?[a-z]{3,}|or|to|is|at|in|of)(?=\s)"
    r"|(?<=\s)[a-z]{4,}\b|[\u0400-\u1fff\u2e80-\uffff]"
)
_OPENING = re.compile(rf"\\\\|\\\[|\\\]|\$\$|\\(?:begin|end)\{{(?:{_ENVIRONMENT})\*?\}}")
_MOST_LINES = 60


def read(token: re.Match[str]) -> Node | None:
    """What a match of PATTERN shows as: a formula, or its source. None if it is no formula."""
    kind = next(kind for kind in _KINDS if token[kind] is not None)
    source = token[kind]
    if kind in ("single", "double") and not _is_mathematics(source, token):
        return None
    if kind == "command" and source.endswith("{}"):  # "put it in \boxed{}" speaks of the command
        return source
    return formula(source, display=kind in ("display", "double", "environment")) or token[0]


def _is_mathematics(source: str, token: re.Match[str]) -> bool:
    """Whether two dollar signs enclose a formula, or each belongs to a price or a variable."""
    core = source.strip()
    if not core or core[0] in ")]},;:" or ";\n" in core:
        return False
    is_amount = core[0].isdigit() or core[0] == "."
    if is_amount and token["single"] and core[-1] in "+-–—*/=×x(,~<>" and not _is_term(source):
        return False
    if _LATEX.search(core):
        return True
    if is_amount and source[0] != " " and source[-1] == " " and token["single"]:
        return False
    if core[0] in "({" and token.string.startswith(core[0], token.end()):  # ${a}${b}
        return False
    has_equation = "=" in core and (token["double"] or not is_amount) and ". " not in core
    is_sign = len(core) == 1 and core in "+=<>×÷" and source == core
    return is_sign or (
        any(map(str.isalnum, core)) and bool(has_equation or not _PROSE.search(source))
    )


def _is_term(source: str) -> bool:
    """`$2x$` and `$1 + 2 = 3,$` are formulas, though they end as in "$2 x $3" or "$1, $2"."""
    return source[-1] == "x" or (source[-1] == "," and bool(re.search(r"[=\\^]", source)))


def display_end(lines: list[str], at: int) -> int:
    """The position after this line, or after the formula that it leaves open.

    Within a formula a blank line ends nothing, and `- b` is no bullet.
    """
    closing, start = "", 0
    for mark in _OPENING.finditer(lines[at]):
        if closing:
            closing = "" if mark[0] == closing else closing
        elif mark[0] in ("$$", "\\["):
            closing, start = mark[0].replace("[", "]"), mark.end()
        elif mark[0].startswith("\\begin"):
            closing, start = mark[0].replace("begin", "end"), mark.start()
    if not closing:
        return at + 1
    for end in range(at + 1, min(at + _MOST_LINES, len(lines))):
        last, found, _ = lines[end].partition(closing)
        if found:
            inner = [lines[at][start:], *lines[at + 1 : end], last + found * (len(found) > 2)]
            alone = lines[at].strip() in ("$$", "\\[") and all(map(str.strip, inner[1:-1]))
            source = "\n".join(inner)
            return end + 1 if alone or (_LATEX.search(source) and formula(source, True)) else at + 1
    return at + 1
