"""The five tools, and how the calls in one reply are carried out."""

from __future__ import annotations

from typing import Any, NamedTuple

from local_llm_bench.backends.interface import ToolCall
from local_llm_bench.workspace.scratch import Scratch, ToolError
from local_llm_bench.workspace.work import as_text

MOST_AT_ONCE = 20

_TOOLS: dict[str, tuple[str, tuple[str, ...]]] = {
    "list": ("List every file in the folder.", ()),
    "read": ("Read a file.", ("path",)),
    "write": ("Create or replace a file, with its whole content.", ("path", "content")),
    "copy": ("Copy one file. Both paths include the file's name.", ("source", "destination")),
    "finish": ("Hand in the work, once all of it is done.", ()),
}
NAMES = tuple(_TOOLS)
SCHEMAS: list[dict[str, Any]] = [
    {
        "name": name,
        "description": about,
        "parameters": {
            "type": "object",
            "properties": {parameter: {"type": "string"} for parameter in parameters},
            "required": list(parameters),
        },
    }
    for name, (about, parameters) in _TOOLS.items()
]


class Used(NamedTuple):
    name: str
    arguments: dict[str, Any]
    result: str  # what the model is told
    done: bool

    @property
    def title(self) -> str:
        paths = (self.arguments.get(key) for key in ("path", "source", "destination"))
        return " ".join([self.name, *(path for path in paths if isinstance(path, str))])[:200]


def use_all(scratch: Scratch, calls: list[ToolCall]) -> list[Used]:
    """Carry out one reply's calls.

    A write after a read is refused: the model hasn't seen the result yet, so it would be making the
    content up.
    """
    used: list[Used] = []
    for call in calls[:MOST_AT_ONCE]:
        name, given = str(call.get("name")), call.get("arguments")
        arguments = given if isinstance(given, dict) else {}
        try:
            _check_turn(name, used)
            used.append(Used(name, arguments, _use(scratch, name, arguments), True))
        except ToolError as error:
            used.append(Used(name, arguments, f"Not done: {error}", False))
    return used


def _check_turn(name: str, earlier: list[Used]) -> None:
    if any(each.name == "finish" and each.done for each in earlier):
        raise ToolError("the work was already handed in.")
    if name in ("write", "copy", "finish") and any(e.name in ("list", "read") for e in earlier):
        raise ToolError("first look at what you asked to see, then send this again.")
    if name == "finish" and not all(each.done for each in earlier):
        raise ToolError("something before it went wrong. Mend that, then finish.")


def _use(scratch: Scratch, name: str, arguments: dict[str, Any]) -> str:
    if name not in _TOOLS:
        raise ToolError(f"there is no tool {name[:40]!r}. The tools are {', '.join(NAMES)}.")
    if name == "finish":
        return "Handed in."
    if name == "list":
        return scratch.list(str(arguments.get("path") or ""))
    if arguments.get("content") is not None:
        arguments = {**arguments, "content": as_text(arguments["content"])}
    parameters = _TOOLS[name][1]
    if not all(isinstance(arguments.get(parameter), str) for parameter in parameters):
        raise ToolError(f"{name} needs {' and '.join(parameters)}, as text.")
    return str(getattr(scratch, name)(*(arguments[parameter] for parameter in parameters)))
