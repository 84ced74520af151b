"""The process in which the user's check runs. It imports nothing of the package.

Each request is a line of JSON that starts with its time limit. The first loads the file, and each
later one grades an answer. A reply is [passed, reason], where `passed` is null if that failed.
"""

from __future__ import annotations

import faulthandler
import json
import os
import reprlib
import sys
import traceback
from types import ModuleType
from typing import Any

Reply = tuple["bool | None", str]


def load(module: ModuleType, path: str, source: str) -> Reply:
    module.__file__, sys.modules[module.__name__] = path, module
    sys.path[0], sys.argv = os.path.dirname(path), [path]  # as if it were run by name
    exec(compile(bytes.fromhex(source), path, "exec", dont_inherit=True), vars(module))
    if not callable(getattr(module, "check", None)):
        return None, "has no function check(answer, row)."
    return True, ""


def grade(module: ModuleType, answer: str, row: dict[str, Any]) -> Reply:
    value = module.check(answer, row)
    passed, reason = value if isinstance(value, tuple) and len(value) == 2 else (value, None)
    # NumPy's comparisons give a bool of its own.
    if type(passed).__name__ not in ("bool", "bool_"):
        return None, f"returned {reprlib.repr(value)}, not a bool or (bool, reason)"
    return bool(passed), "" if reason is None else str(reason)


def raised(error: BaseException, path: str | None) -> Reply:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == path]
    where = f" on line {lines[-1]}" if lines else ""
    return None, f"raised {type(error).__name__}{where}: {error}".rstrip(": ")


def main() -> None:
    with (
        open(os.dup(0), encoding="ascii") as requests,
        open(os.dup(1), "w", encoding="ascii") as replies,
        open(os.devnull, "r+") as nowhere,
    ):
        # What the check prints goes to standard error, and it has nothing to read.
        os.dup2(2, 1)
        os.dup2(nowhere.fileno(), 0)
        sys.stdout = sys.stderr
        module = ModuleType("user_check")
        for number, line in enumerate(requests):
            seconds, *arguments = json.loads(line)
            # This ends even a loop inside C code, and even if the parent has been killed.
            faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
            try:
                reply = grade(module, *arguments) if number else load(module, *arguments)
            except BaseException as error:  # sys.exit too
                reply = raised(error, module.__file__)
            faulthandler.cancel_dump_traceback_later()
            print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
