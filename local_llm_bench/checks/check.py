"""What a check is: a function from a value and a reply to a finding, with its validation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.records.case import Checked, UngradableError


@dataclass(frozen=True)
class Consent:
    """What the user has allowed."""

    allow_code: bool = False


class Answer(NamedTuple):
    text: str  # without its thinking, and never empty
    question: str
    consent: Consent


NO_CONSENT = (
    "grading this means running what the model wrote: "
    "pass --allow-code, which also works with --rescore"
)

Grader = Callable[[Any, Answer], Checked]
Settle = Callable[[Any, Answer], "str | None"]


Schema = dict[str, Any]


@dataclass(frozen=True)
class OneValue:
    """The schema of a check that wants one value, which it then reads out of {"answer": ...}."""

    type: str

    def __call__(self, value: object) -> Schema:
        return object_schema({"answer": {"type": self.type}})


def object_schema(properties: dict[str, Schema]) -> Schema:
    exactly = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **exactly}


class Check(NamedTuple):
    name: str
    run: Grader
    needs: str
    accepts: Callable[[Any], bool]
    settle: Settle | None
    runs_code: bool
    shows_as_label: bool
    empty_label: str | None
    schema: Callable[[Any], Schema] | None

    def validate(self, value: object) -> None:
        try:
            accepted = self.accepts(value)
        except UngradableError as error:
            raise InputError(f"In the check {self.name}, {error}.") from None
        if not accepted:
            raise InputError(f"The check {self.name} needs {self.needs}, not {brief(repr(value))}.")


def check(
    needs: str,
    accepts: Callable[[Any], bool],
    settle: Settle | None = None,
    name: str = "",
    runs_code: bool = False,
    shows_as_label: bool = False,
    empty_label: str | None = None,
    schema: Callable[[Any], Schema] | None = None,
) -> Callable[[Grader], Check]:
    """Make a function into a check, which suites call by the function's name unless given another.

    `accepts` says whether a suite's value will do, and may raise an InputError that says more than
    `needs` does. `settle` gives the form of an answer in which votes are counted. The function
    may raise UngradableError, which leaves the answer unscored.

    `shows_as_label` says that its finding is a word (`Checked.label`) that no percentage should
    sum up. `empty_label` is then its word for an empty answer, which no check is run on.

    `schema` gives the form that format=schema forces. It must not give the right answer away.
    """
    return lambda run: Check(
        name or run.__name__,
        run,
        needs,
        accepts,
        settle,
        runs_code,
        shows_as_label,
        empty_label,
        schema,
    )


def doubted(found: Checked, why: str) -> Checked:
    """The finding, marked as unsure if there is a reason for doubt."""
    if not why or not found.sure:
        return found
    return replace(found, sure=False, reason=f"{found.reason} (unsure: {why})")


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def is_count(value: object) -> bool:
    return type(value) is int and value > 0


def list_of(accepts: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """A test for a list that is not empty, and whose every item will do."""
    return lambda value: isinstance(value, list) and bool(value) and all(map(accepts, value))


def as_list(value: Any) -> list[Any]:
    """One value may stand for a list of one."""
    return value if isinstance(value, list) else [value]


def brief(text: str, limit: int = 80) -> str:
    """One short line, to quote in a reason."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
