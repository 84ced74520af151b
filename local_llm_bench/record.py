"""A run, and the events that are the only way it changes. The saved JSON is these classes."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Optional, Union

from local_llm_bench.backends.interface import Loaded, Message, ModelInfo, ServerInfo, ToolCall
from local_llm_bench.base.codec import decode
from local_llm_bench.base.errors import InputError

DEFAULT_MAX_TOKENS = 1024
REPLY_STOPPED = "reply_stopped"  # a note: the user's latest reply was not answered to its end

Finish = Literal["answered", "cut_off", "looped", "too_long", "failed", "stopped"]
Status = Literal["running", "done", "failed", "stopped", "interrupted"]
RunKind = Literal["team", "alone", "sample", "judge", "speed"]

CUT: tuple[Finish, ...] = ("cut_off", "looped")  # the model's doing; there is text, but not all
BROKEN: tuple[Finish, ...] = ("too_long", "failed", "stopped")  # says nothing about the model


@dataclass
class Seat:
    """One row of the chain."""

    id: str  # its label: the model's name and its options, with " #2" for a copy
    model: str
    role: str
    temperature: Optional[float] = 0.0  # as sent; None when the server's default is unknown
    default_temperature: bool = False
    seed: int = 0
    name: str = ""
    persona: str = ""
    voice: str = ""
    capabilities: list[str] = field(default_factory=list)  # its model's, such as "tools"
    options: dict[str, Any] = field(default_factory=dict)  # those of SEAT_OPTIONS that are set
    variant: str = ""  # the name of the prompt that it is run with, in the harness
    template: str = ""  # the variant's template, which builds the question from a case


@dataclass
class Photo:
    id: str  # its file in runs/images/
    name: str


@dataclass
class Timing:
    """Times are in seconds. None is unknown, and is never shown or added up as 0."""

    # By our own clock:
    seconds: Optional[float] = None  # answering, without loading
    load_s: Optional[float] = None  # only when the model really was loaded for this call
    first_token_s: Optional[float] = None
    first_answer_s: Optional[float] = None  # later than the first token when it thought first
    ended_s: Optional[float] = None  # since the job began
    # As the server reports them:
    prompt_tokens: Optional[int] = None
    cached_tokens: Optional[int] = None
    tokens: Optional[int] = None
    prompt_s: Optional[float] = None
    eval_s: Optional[float] = None
    server_s: Optional[float] = None
    # What follows from both:
    tokens_per_s: Optional[float] = None
    rate_by_clock: bool = False  # the server gave no times, so eval_s and the rate are ours
    cold: Optional[bool] = None
    cached: Optional[bool] = None  # the server had already read how this prompt opens
    waited_s: Optional[float] = None  # a large part of `seconds` that the server leaves unexplained
    contended: bool = False  # other calls of ours were in flight


@dataclass
class Origin:
    """The result for which a call was really made."""

    result: str  # its id
    created: str


@dataclass
class Call:
    id: int  # unique within its run
    seat: str
    model: str
    step: str
    messages: list[Message]
    options: dict[str, Any] = field(default_factory=dict)
    tools: list[dict[str, Any]] = field(default_factory=list)
    text: str = ""
    thinking: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish: Optional[Finish] = None  # None while it is under way
    error: Optional[str] = None  # why it did not end as "answered"
    timing: Timing = field(default_factory=Timing)
    memory: Optional[Loaded] = None
    slow: bool = False  # it thought unasked; while under way, it is expected to
    dropped: int = 0  # old messages that were left out to fit the context
    max_tokens: int = DEFAULT_MAX_TOKENS  # the room for the answer, before any for thinking
    key: str = ""  # equal for calls that asked the same model the same thing in the same way
    reused: bool = False  # a copy of such a call: the model was not asked again
    reused_from: Optional[Origin] = None  # set when that call is another result's
    bad_tool_call: Optional[str] = None  # why the server could not read the model's tool call
    retries: int = 0  # tries that failed before this one; their time is in no timing
    put_off: bool = False  # it failed with a temporary fault, and was queued for one retry
    shrunk_from: Optional[int] = None  # the context's size before lack of memory shrank it

    @property
    def was_sent(self) -> bool:
        """A call to a model that was set aside fails without a request."""
        return self.finish != "failed" or bool(self.options)

    @property
    def has_words(self) -> bool:
        return self.has_text and bool(self.text.strip())

    @property
    def is_empty(self) -> bool:
        """Whether it ended normally, with neither words nor a try at a tool."""
        return self.finish == "answered" and not (
            self.text.strip() or self.tool_calls or self.bad_tool_call
        )

    @property
    def has_text(self) -> bool:
        """Whether the model's reply arrived: whole, cut or even empty."""
        return self.finish == "answered" or self.finish in CUT


@dataclass
class Provenance:
    """What was measured, and on what."""

    product_version: str
    servers: dict[str, ServerInfo] = field(default_factory=dict)  # "" is the main Ollama
    models: dict[str, ModelInfo] = field(default_factory=dict)


@dataclass
class Task:
    """All that a mode is given."""

    mode: str
    prompt: str
    chain: list[Seat]
    rule: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    images: list[Photo] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # a folder to work in: text by path
    max_tokens: int = DEFAULT_MAX_TOKENS
    think: bool = False
    seed: int = 0  # every seat's seed and every shuffle follow from it
    schema: Optional[dict[str, Any]] = None  # of the answer, for seats with format=schema

    def seats(self, role: str) -> list[Seat]:
        return [seat for seat in self.chain if seat.role == role]

    def seat(self, label: str) -> Seat:
        for seat in self.chain:
            if seat.id == label:
                return seat
        raise InputError(f"This run has no seat {label!r}.")

    def opening(self, system: str = "") -> list[Message]:
        """The system message, with the user's rule. An empty one would replace the model's own."""
        content = "\n\n".join(filter(str.strip, (system, self.rule)))
        return [{"role": "system", "content": content}] if content else []

    def messages(self, prompt: str, system: str = "") -> list[Message]:
        return [*self.opening(system), {"role": "user", "content": prompt}]


@dataclass
class CallStarted:
    """Sent again, with the same id, when a call starts over."""

    call: Call
    type: str = "call_started"


@dataclass
class TextArrived:
    call_id: int
    text: str
    thinking: str
    type: str = "text"


@dataclass
class CallEnded:
    call: Call
    type: str = "call_ended"


@dataclass
class Note:
    """Something that code decided, such as a tally. It is recorded, never worked out again."""

    name: str
    value: Any
    type: str = "note"


@dataclass
class RunEnded:
    status: Status
    answers: dict[str, str] = field(default_factory=dict)
    endings: dict[str, Finish] = field(default_factory=dict)
    error: Optional[str] = None
    type: str = "run_ended"


Event = Union[CallStarted, TextArrived, CallEnded, Note, RunEnded]
_JOURNALLED: dict[str, type[Event]] = {"call_ended": CallEnded, "note": Note, "run_ended": RunEnded}


def is_journalled(event: Event) -> bool:
    return event.type in _JOURNALLED


def read_event(data: Any) -> Event:
    kind = _JOURNALLED.get(str(data.get("type"))) if isinstance(data, dict) else None
    if kind is None:
        raise InputError("The journal holds an unknown event.")
    return decode(kind, data, "The journal")


@dataclass(frozen=True)
class Trial:
    """One repeat of one case in a harness result."""

    number: int  # the case's place among the result's cases
    repeat: int

    def run_id(self, name: str) -> str:
        return f"{self.number}-{self.repeat}-{name}"


@dataclass
class Run(Task):
    VERSION: ClassVar[int] = 1

    version: int = 1
    id: str = ""
    created: str = ""
    status: Status = "running"
    error: Optional[str] = None
    setup: Optional[Provenance] = None  # None inside a harness result, which holds it once
    calls: list[Call] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    endings: dict[str, Finish] = field(default_factory=dict)  # how each answer's call ended
    # Only inside a harness result:
    kind: Optional[RunKind] = None
    trial: Optional[Trial] = None  # a speed test has none

    def apply(self, event: Event) -> None:
        if isinstance(event, TextArrived):
            (call,) = self.calls[self._place_of(event.call_id)]
            # Python extends a string in place only if nothing else holds it. A copy is quadratic.
            text, thinking, call.text, call.thinking = call.text, call.thinking, "", ""
            text += event.text
            thinking += event.thinking
            call.text, call.thinking = text, thinking
        elif isinstance(event, (CallStarted, CallEnded)):
            self.calls[self._place_of(event.call.id)] = [event.call]
        elif isinstance(event, Note):
            self.notes[event.name] = event.value
        else:
            self.status, self.error = event.status, event.error
            self.answers, self.endings = self.answers | event.answers, self.endings | event.endings

    def replay(self, data: Any) -> None:
        self.apply(read_event(data))

    def interrupt(self) -> None:
        self.apply(RunEnded("interrupted"))

    def flaw(self) -> str | None:
        seats = {seat.id for seat in self.chain}
        if not seats or any(call.seat not in seats for call in self.calls):
            return "a seat is missing from its chain"
        sent = (message for call in self.calls for message in call.messages)
        if not all(type(m.get("role")) is type(m.get("content")) is str for m in sent):
            return "a message has lost its role or its content"
        return None

    def snapshot(self) -> Run:
        """A copy that later events leave alone."""
        calls = [call if call.finish else replace(call) for call in self.calls]
        return replace(self, calls=calls, notes=dict(self.notes))

    def calls_at(self, step: str) -> list[Call]:
        """The calls of a step and of the steps under it: "work" includes "work/2"."""
        return [call for call in self.calls if f"{call.step}/".startswith(f"{step}/")]

    def own_calls(self) -> list[Call]:
        """All but the step "reply", in which the user went on with one seat afterwards."""
        return [call for call in self.calls if not call.step.startswith("reply/")]

    def call_at(self, step: str, seat: str | None = None) -> Call | None:
        matches = (call for call in self.calls if call.step == step and seat in (None, call.seat))
        return next(matches, None)

    def _place_of(self, call_id: int) -> slice:
        """The slice that holds this call, or the empty one where it belongs.

        Calls are in id order.
        """
        end = len(self.calls)
        while end and self.calls[end - 1].id > call_id:
            end -= 1
        return slice(end - 1 if end and self.calls[end - 1].id == call_id else end, end)


def new_id() -> tuple[str, str]:
    """An id that sorts by time and that no other process will pick, and that time in UTC."""
    now = time.time()
    utc, milliseconds = time.gmtime(now), f"{int(now % 1 * 1000):03}"
    return (
        f"{time.strftime('%Y%m%d-%H%M%S', utc)}-{milliseconds}{os.urandom(4).hex()}",
        f"{time.strftime('%Y-%m-%dT%H:%M:%S', utc)}.{milliseconds}Z",
    )
