"""A copy of a folder, held in memory, so that no path and no link can lead out of it."""

from __future__ import annotations

import re
from posixpath import splitext

from local_llm_bench.base.errors import did_you_mean

MOST_FILES = 200
MOST_IN_FILE = 100_000  # characters
MOST_IN_ALL = 1_000_000
_LONGEST_PATH = 200


class ToolError(Exception):
    """A refusal, worded for the model."""


def plain_path(path: str) -> str:
    """The one spelling of a path inside the folder. The folder itself is the empty path."""
    path = path.strip()
    if len(path) > _LONGEST_PATH or not path.isprintable():
        raise ToolError(f"a path is at most {_LONGEST_PATH} printable characters.")
    if "\\" in path:
        raise ToolError(f"{path} has a backslash. Write paths with /.")
    names = [name for name in path.split("/") if name not in ("", ".")]
    if re.match(r"[/~]|[A-Za-z]:", path) or ".." in names:
        raise ToolError(
            f"{path} is outside the folder. Give one with no / at the start and no '..'."
        )
    return "/".join(names)


def check_size(files: dict[str, str]) -> None:
    """The limits apply once to a case's own files, and again to what a model writes."""
    if len(files) > MOST_FILES:
        raise ToolError(f"there is room for at most {MOST_FILES} files.")
    sizes = list(map(len, files.values()))
    if max(sizes, default=0) > MOST_IN_FILE or sum(sizes) > MOST_IN_ALL:
        raise ToolError(
            f"a file may hold at most {MOST_IN_FILE:,} characters, and all files {MOST_IN_ALL:,}."
        )


class Scratch:
    """Each tool returns what the model is told, or raises ToolError and changes nothing."""

    def __init__(self, source: dict[str, str]) -> None:
        self.source = source
        self.files = source  # replaced on every write, never changed in place

    def list(self, path: str = "") -> str:
        folder = plain_path(path)
        found = [name for name in self.files if not folder or f"{name}/".startswith(f"{folder}/")]
        if folder and not found:
            raise ToolError(f"there is no folder {folder}.")
        return "\n".join(sorted(found)) or "The folder is empty."

    def read(self, path: str) -> str:
        return self._text(path) or "The file is empty."

    def write(self, path: str, content: str) -> str:
        name = plain_path(path)
        if not name or path.rstrip().endswith("/") or self._is_folder(name):
            raise ToolError(f"{name or '.'} is a folder. Give the whole path of a file.")
        if file := next((file for file in self.files if name.startswith(f"{file}/")), None):
            raise ToolError(f"{file} is a file, so nothing can be put inside it.")
        files = {**self.files, name: content.encode(errors="replace").decode()}
        check_size({path: text for path, text in files.items() if self.source.get(path) != text})
        self.files = files
        return f"Wrote {name}."

    def copy(self, source: str, destination: str) -> str:
        text = self._text(source)
        # Taken as a file's name, "out" would block out/ for good, since nothing can be deleted.
        if splitext(plain_path(source))[1] and not splitext(name := plain_path(destination))[1]:
            raise ToolError(f"{name or '.'} looks like a folder. Give the whole path of a file.")
        self.write(destination, text)
        return f"Copied {plain_path(source)} to {plain_path(destination)}."

    def _text(self, path: str) -> str:
        name = plain_path(path)
        if name in self.files:
            return self.files[name]
        if not name or self._is_folder(name):
            raise ToolError(f"{name or '.'} is a folder. Name one file in it.")
        raise ToolError(f"there is no file {name}.{did_you_mean(name, self.files)}")

    def _is_folder(self, name: str) -> bool:
        return any(file.startswith(f"{name}/") for file in self.files)
