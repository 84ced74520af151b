"""The tools as lines of plain text, for models that have no tool calls of their own.

LIST, READ path, COPY source -> destination, FINISH, and WRITE path with its content and a line END.
Preambles, code fences, bullets and a call spelled as JSON are all read.
"""

from __future__ import annotations

import re

from local_llm_bench.backends.interface import ToolCall
from local_llm_bench.reading.json_value import NoJsonError, find_json
from local_llm_bench.workspace.tools import MOST_AT_ONCE, NAMES

HOW = """\
Reply with a command, on a line of its own, then stop and wait for its result. The commands are:

LIST
READ <path>
COPY <path> -> <new path>
WRITE <path>
<the whole content of the file>
END
FINISH"""

_LONGEST_COMMAND = 500
_COMMAND = re.compile(
    r"(?:[-*>#`\s]|\d+[.)]|(?:action|command|tool|step \d+)\**:)*"
    r"(list|read|write|copy|finish)\b[*`:]*(.*)",
    re.I,
)
# In the middle of a line, only the read-only commands are recognised.
_LOOK_IN_PASSING = re.compile(r".*?[\s`*](LIST|READ)\b[*`:]*(.*)")
_PATH = re.compile(r"""["'`<]([^"'`<>]+)["'`>]|([^"'`<>*]*?\.\w+)(?=[.,:;]?(?:[\s`*]|$))|(\S+)""")
_ARROW = re.compile(r"[`*]*\s*(?:-+>|=>|→|,|to\s)?\s*", re.I)
_FENCE = re.compile(r"(`{3,}|~{3,})[\w+-]*")


class UnreadableError(Exception):
    """The message says why, worded for the model."""


def read_calls(reply: str) -> list[ToolCall]:
    """The commands in a reply, whatever is around them. A tool call spelled as JSON will do."""
    lines = reply.replace("\r\n", "\n").split("\n")
    calls: list[ToolCall] = []
    place = 0
    while place < len(lines) and len(calls) < MOST_AT_ONCE:
        call = _command(lines[place].strip())
        place += 1
        if call and call["name"] == "write":
            call["arguments"]["content"], place = _content(lines, place)
        calls += [call] if call else []
    return calls or _json_calls(reply)


def spell(call: ToolCall) -> str:
    """A call, written as a command of this protocol."""
    name, arguments = str(call["name"]).upper(), call["arguments"]
    paths = (str(arguments[key]) for key in ("path", "source", "destination") if key in arguments)
    line = f"{name} {' -> '.join(paths)}".rstrip()
    content = str(arguments.get("content", "")).removesuffix("\n")
    return f"{line}\n{content}\nEND" if name == "WRITE" else line


def _command(line: str) -> ToolCall | None:
    if len(line) > _LONGEST_COMMAND:
        return None
    found = _COMMAND.fullmatch(line) or _LOOK_IN_PASSING.fullmatch(line)
    if not found:
        return None
    name, rest, shouted = found[1].lower(), found[2].strip(), found[1].isupper()
    if name in ("list", "finish"):
        alone = not rest.strip(".!()`* ")
        return {"name": name, "arguments": {}} if alone or (shouted and name == "list") else None
    keys = ("source", "destination") if name == "copy" else ("path",)
    paths, rest = _paths(rest, len(keys))
    # In lower case it may be prose: "Read the instructions", "Write a.txt next".
    bare = not rest.strip(".:`* ") and all(re.fullmatch(r"\S+[./]\w+", path) for path in paths)
    if len(paths) < len(keys) or not (shouted or bare):
        return None
    return {"name": name, "arguments": dict(zip(keys, paths))}


def _paths(text: str, count: int) -> tuple[list[str], str]:
    """Up to `count` paths from the start of the text, and the rest of it."""
    paths: list[str] = []
    while len(paths) < count and (found := _PATH.match(text)):
        paths.append((found[1] or found[2] or found[3]).strip("`* "))
        text = _ARROW.sub("", text[found.end() :], count=1)
    return paths, text


def _content(lines: list[str], start: int) -> tuple[str, int]:
    """A file's text, which is fenced or ends with END, and where to read on."""
    opening = next((n for n in range(start, len(lines)) if lines[n].strip()), start)
    if _is_fence(lines, opening) and _is_fence(lines, opening + 1):
        opening += 1  # the first closed a fence around the command
    fence = _FENCE.fullmatch(lines[opening].strip()) if opening < len(lines) else None
    start = opening + 1 if fence else start
    ends, outer_fence = ("END", fence[1] if fence else "END"), None
    for place in range(start, len(lines)):
        line = lines[place].strip()
        if line.strip("*") in ends:
            return _joined(lines[start:place]), place + 1
        if line.startswith("WRITE "):
            break
        if outer_fence is None and line == "```":
            outer_fence = place
    if outer_fence is None:
        raise UnreadableError("its WRITE has no END line after the content")
    return _joined(lines[start:outer_fence]), outer_fence + 1


def _is_fence(lines: list[str], place: int) -> bool:
    return place < len(lines) and bool(_FENCE.fullmatch(lines[place].strip()))


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _json_calls(reply: str) -> list[ToolCall]:
    try:
        value = find_json(reply).value
    except NoJsonError:
        value = None
    calls = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict) and (name := each.get("name", each.get("tool"))) in NAMES:
            calls.append(
                {"name": name, "arguments": each.get("arguments", each.get("parameters", each))}
            )
    if not calls:
        raise UnreadableError("it holds no command" if reply.strip() else "it was empty")
    return calls
