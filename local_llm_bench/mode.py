"""What a mode is. Its `run` is a generator that yields asks and does no I/O of its own."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, Literal, Optional, TypeVar, Union

from local_llm_bench.backends.interface import Message, ModelInfo
from local_llm_bench.base.nodes import Node
from local_llm_bench.base.options import Setting as Setting  # a mode declares its own
from local_llm_bench.record import CUT, Call, Finish, Note, Run, Seat, Task
from local_llm_bench.records.case import Case, Grade

MAX_SEATS = 32

T = TypeVar("T")


@dataclass
class Ask:
    seat: Seat
    messages: list[Message]
    step: str  # "plan", "work/2", "round/1"
    # If set, old messages after this many leading ones are left out when the context is full.
    # If not, a prompt that does not fit ends as too long.
    pinned: int | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    own_form: bool = False  # the prompt asks for a form that code reads, so `format` is not forced


@dataclass
class Answer:
    """An answer that code put together, rather than one call's text."""

    text: str
    finish: Finish | None = "answered"


Answers = dict[str, Union[Call, Answer]]
Steps = Generator[Union[list[Ask], Note], list[Call], T]


class RunFailedError(Exception):
    """Raised inside a mode that cannot go on. It ends that run alone."""


def ask_all(asks: list[Ask]) -> Steps[list[Call]]:
    """Make independent asks, which the driver may reorder. Any of the calls may have failed."""
    return (yield asks)


def ask(one: Ask) -> Steps[Call]:
    """Make one call. If it fails, the run fails."""
    (call,) = yield [one]
    if not call.has_text:
        raise RunFailedError(f"{call.seat}: {call.error}")
    return call


def note(name: str, value: object) -> Steps[None]:
    """Record what code decided, as plain JSON values, under `run.notes[name]`."""
    yield Note(name, value)


def quoted(said: Call | Answer) -> str:
    """A reply as another model is shown it."""
    return said.text.strip() + (" (cut off here)" if said.finish in CUT else "")


def derive_seed(*parts: object) -> int:
    """The same parts give the same seed on every machine."""
    return zlib.crc32("/".join(map(str, parts)).encode(errors="replace")) & 0x7FFFFFFF


@dataclass
class Reply:
    """What the user adds to a saved run."""

    text: str = ""
    seat: Optional[str] = None
    rounds: Optional[int] = None


@dataclass
class Ruling:
    """The user's correction of one step of a saved run. A state of None removes it."""

    step: str
    state: Optional[str] = None


@dataclass(frozen=True)
class Role:
    name: str
    label: str
    # "first" takes the chain's top row and "rest" the others. "apart" is a row of its own above
    # the chain (--moderator); unless one is named, the largest model in the chain fills it.
    place: Literal["first", "rest", "apart"] = "rest"
    most: int = MAX_SEATS
    needs: str | None = None  # a capability, such as "vision"
    when: dict[str, list[Any]] = field(default_factory=dict)  # only for these values of settings
    characters: dict[str, str] = field(default_factory=dict)  # name -> persona, offered per seat


@dataclass(frozen=True)
class Preset:
    """A starting point that fills in the prompt, some settings, or both."""

    name: str
    prompt: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass
class Stage:
    """A yes-or-no finding about how a team got to its answer. The scorecard counts them by name."""

    name: str
    found: bool
    detail: str = ""


Grader = Callable[[str], Grade]  # grades a text as an answer to the case at hand


@dataclass(frozen=True)
class Scoring:
    """How the harness scores a mode. Each member is always scored alone as well."""

    # The scorecard's rows for the team, each graded from `run.answers[row]`. None: no team.
    rows: Callable[[Task], list[str]] | None = None
    # Whether a member alone runs this mode, as its only seat, instead of getting the bare prompt.
    # Its row is its seat's label.
    alone_in_mode: bool = False
    # Grades a row some other way, or returns None to have its answer graded as usual.
    grade: Callable[[Run, Case, str, Grader], Grade | None] | None = None
    # The calls that a row depends on. They are its cost, and if one failed the row is unscored.
    calls: Callable[[Run, str], list[Call]] = lambda run, row: run.calls
    stages: Callable[[Run, Case, Grader], list[Stage]] | None = None
    # Names the version of the task that a seat gets, if not the usual one. It is ranked apart.
    variant: Callable[[list[Case], Seat], str] = lambda cases, seat: ""
    # What a reader of the scorecard should know about one of the team's rows.
    about: Callable[[Task, str], str] = lambda task, row: ""
    # Whether a case's `expect` is graded. If not, the case is described by its settings alone.
    uses_expect: bool = True
    # Counts a vote among answers some other way, or returns None for the usual count.
    vote: Callable[[Task, list[str]], str | None] | None = None


@dataclass(frozen=True)
class Mode:
    name: str  # as saved
    title: str
    about: str
    roles: tuple[Role, ...]
    run: Callable[[Task], Steps[Answers]]
    view: Callable[[Run], list[Node]]  # pure, and given unfinished runs too
    summary: Callable[[Run], list[Node]] = lambda run: []  # the terminal's closing lines
    settings: tuple[Setting, ...] = ()
    presets: tuple[Preset, ...] = ()
    aliases: tuple[str, ...] = ()
    prompt_label: str = "Prompt"
    prompt_needed: bool = True
    photos: int = 0  # the most that it takes
    photos_needed: bool = True  # at least one, if it takes any
    takes_files: bool = False  # whether it works on Task.files
    has_tab: bool = True  # False for a mode that only suites can give a task
    shows_timings: bool = False  # its view has the Done table, so Details leaves that out
    # Picks from the suitable installed models, which come smallest first.
    default_chain: Callable[[list[ModelInfo]], list[ModelInfo]] = lambda models: models[:4]
    # How many earlier answers its longest prompt can hold, for sizing the context.
    carried: Callable[[Task], int] = lambda task: 0
    # Raises InputError for a task that it cannot run.
    check: Callable[[Task], None] = lambda task: None
    # Extends a saved run. It must raise InputError when called, not later while it is iterated.
    reply: Callable[[Run, Reply], Steps[Answers]] | None = None
    scoring: Scoring | None = None
    # The note that records a ruling. It raises InputError for one that makes no sense.
    overrule: Callable[[Run, Ruling], Note] | None = None

    @property
    def typed_name(self) -> str:
        return (*self.aliases, self.name)[0]

    def sits_apart(self, seat: Seat) -> bool:
        return any(role.name == seat.role and role.place == "apart" for role in self.roles)

    def role_at(self, place: str) -> Role:
        return next(role for role in self.roles if role.place == place)
