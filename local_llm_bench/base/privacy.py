"""Keeping the user's name out of records, which are made to be shared."""

from __future__ import annotations

import os
import re

_USER = "<user>"
_HOMES = re.compile(r"(?:/home|/Users|[A-Za-z]:\\Users)[/\\][^/\\\s\"']+")


def without_identity(text: str) -> str:
    """Write any home folder in the text as `~`, and the user's name in a path as `<user>`."""
    home = os.path.expanduser("~").rstrip("/\\")
    if len(home) > 1:
        text = re.sub(rf"(?<![\w.]){re.escape(home)}(?![\w.-])", "~", text)
    if name := _user_name():
        named = re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])")
        text = re.sub(r"(?<![^\s\"'(])[/\\]\S+", lambda path: named.sub(_USER, path[0]), text)
    return _HOMES.sub("~", text)


def with_identity(path: str) -> str:
    """Undo `without_identity` for a path, using this machine's user."""
    return os.path.expanduser(path.replace(_USER, _user_name()))


def _user_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return ""
