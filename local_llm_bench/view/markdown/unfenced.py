"""Code and YAML that a model wrote without a fence, which Markdown would take apart."""

from __future__ import annotations

import re

# These match a line that has been stripped.
_KEY = re.compile(r"[a-z_][\w.-]*:(?: |$)")
_INNER_KEY = re.compile(r"""["']?[\w./-]+["']?:(?: |$)""")
_OPENS = re.compile(
    r"(?:async|def|class|if|elif|else|for|while|with|try|except|finally)\b.*:$"
    r"|[^\\$]*[{\[]$|[\w.]+(?: = [\w.]*| \w+)?\($"
)
_STATEMENT = re.compile(
    r"(?:import|from [\w.]+ import|return|const|let|var|package|using|#include) |@\w|//|#!"
    r"|[A-Za-z_][\w.\[\], ]{0,40} [-+*]?= \S|[\w.]+\(.*\);?$|[}\])]+[;,]?$"
)
_BULLET = re.compile(r"[-*•] |[0-9]+[.)] ")


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def code_runs(lines: list[str]) -> dict[int, int]:
    """Where each run of code starts, and the position after it. Only indented code counts."""
    runs = {}
    at = 0
    while at < len(lines):
        end, nested = _run(lines, at) if _is_code(lines[at].strip()) else (at + 1, False)
        if nested:
            runs[at] = end
        at = end
    return runs


def _is_code(line: str) -> bool:
    is_markdown = line.startswith(("# ", "##", ">", "|", "`", "~", "**")) or _BULLET.match(line)
    return not is_markdown and any(kind.match(line) for kind in (_KEY, _OPENS, _STATEMENT))


def _run(lines: list[str], start: int) -> tuple[int, bool]:
    margin = indent_of(lines[start])
    outer = lines[start].strip()  # the last line at the margin
    end, nested = start + 1, False
    for at in range(start + 1, len(lines)):
        line, indent = lines[at].strip(), indent_of(lines[at])
        if not line:
            continue
        if indent < margin or line.startswith(("```", "~~~")):
            break
        if indent > margin:
            nested = nested or _nests(outer, line)
        elif _is_code(line):
            outer = line
        elif not _belongs(lines, at, outer):
            break
        end = at + 1
    return end, nested


def _nests(outer: str, inner: str) -> bool:
    if _KEY.match(outer) and outer.endswith((":", ": |", ": >")) and _INNER_KEY.match(inner):
        return True
    return bool(_OPENS.match(outer)) and not _BULLET.match(inner)


def _belongs(lines: list[str], at: int, outer: str) -> bool:
    """Whether a line is a comment above more code, or an item of a YAML key's list."""
    line = lines[at].strip()
    if line.startswith("# "):
        following = (each.strip() for each in lines[at + 1 : at + 6])
        return _is_code(next((each for each in following if not each.startswith("# ")), ""))
    return line.startswith("- ") and bool(_KEY.fullmatch(outer) and lines[at - 1].strip())
