"""What a check is: a function from a value and a reply to a finding, with its validation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from local_llm_bench.errors import InputError
from local_llm_bench.scoring.case import Checked


@dataclass(frozen=True)
class Context:
    """What the user has allowed."""

    allow_code: bool = False


class Reply(NamedTuple):
    text: str  # without its thinking, and never empty
    question: str
    context: Context


Run = Callable[[Any, Reply], Checked]
Settle = Callable[[Any, Reply], "str | None"]


class Check(NamedTuple):
    name: str
    run: Run
    needs: str
    accepts: Callable[[Any], bool]
    settle: Settle | None
    runs_code: bool

    def validate(self, value: object) -> None:
        if not self.accepts(value):
            raise InputError(f"The check {self.name} needs {self.needs}, not {brief(repr(value))}.")


def check(
    needs: str,
    accepts: Callable[[Any], bool],
    settle: Settle | None = None,
    name: str = "",
    runs_code: bool = False,
) -> Callable[[Run], Check]:
    """Make a function into a check, which suites call by the function's name unless given another.

    `accepts` says whether a suite's value will do, and may raise an InputError that says more than
    `needs` does. `settle` gives the form of an answer in which votes are counted.
    """
    return lambda run: Check(name or run.__name__, run, needs, accepts, settle, runs_code)


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def is_count(value: object) -> bool:
    return type(value) is int and value > 0


def brief(text: str, limit: int = 80) -> str:
    """One short line, to quote in a reason."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
