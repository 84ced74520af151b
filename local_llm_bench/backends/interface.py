"""What the product needs from a model server, whatever its wire format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Optional, Protocol

from local_llm_bench.backends.transport import Address, ServerError
from local_llm_bench.base.machine import Machine
from local_llm_bench.base.stop import Stop

# role and content; perhaps images, thinking, tool_calls and tool_name. In a record an image is a
# photo's id, and in a Request it is the photo's bytes.
Message = dict[str, Any]
ToolCall = dict[str, Any]  # name and arguments

_BAD_TOOL_CALL = re.compile(
    r"XML syntax error|(?:error parsing|failed to parse) (?:tool call|JSON|XML|input at pos)"
    r"|expected element type|empty function name|\btool\b.{0,80}\bnot found",
    re.IGNORECASE,
)


class TooLongError(ServerError):
    """The prompt does not fit in the context."""


class BadToolCallError(ServerError):
    """The model wrote a tool call that the server could not read."""


@dataclass
class ServerInfo:
    kind: str
    url: str
    local: bool
    version: Optional[str] = None
    warnings: list[str] = field(default_factory=list)
    machine: Optional[Machine] = None  # known only for a server on this machine


@dataclass
class ModelInfo:
    name: str
    server: str = ""  # the name given with --server; empty for the main Ollama
    digest: Optional[str] = None
    size: Optional[int] = None
    quantization: Optional[str] = None
    parameter_size: Optional[str] = None
    parameter_count: Optional[int] = None
    family: Optional[str] = None
    format: Optional[str] = None
    capabilities: list[str] = field(default_factory=list)
    max_context: Optional[int] = None
    temperature: Optional[float] = None  # what applies when none is sent
    system_prompt: Optional[str] = None  # what the server adds unless a request brings its own
    cloud: bool = False
    problem: Optional[str] = None  # why the server could not describe it
    capabilities_known: bool = True  # False when the server does not say what its models can do
    # The values of `think` that it accepts: "on", "off" or levels. Empty if the server does not
    # say.
    think_values: list[str] = field(default_factory=list)
    think_default: Optional[str] = None  # the level that "on" means, if it takes only levels

    @property
    def always_thinks(self) -> bool:
        return bool(self.think_values) and "off" not in self.think_values

    def may(self, capability: str) -> bool:
        """Whether it has the capability, or might: if unknown, we try and let the server refuse."""
        return capability in self.capabilities or not self.capabilities_known


@dataclass
class Loaded:
    """A model in memory. The sizes are the server's own estimates."""

    model: str
    context_length: Optional[int] = None
    size: Optional[int] = None
    size_vram: Optional[int] = None
    ran_on: Optional[Literal["GPU", "CPU", "GPU and CPU"]] = None


@dataclass
class Request:
    model: str
    messages: list[Message]
    temperature: float | None
    seed: int
    max_tokens: int
    context: int
    think: bool | str = False  # or a level
    tools: list[dict[str, Any]] = field(default_factory=list)  # name, description, parameters
    # The seat's options: a client sends those in its table. A format is "json" or a schema.
    options: dict[str, Any] = field(default_factory=dict)

    def as_probe(self) -> Request:
        """A request for one token, from the same model with the same context."""
        return replace(self, messages=[{"role": "user", "content": "Hi"}], max_tokens=1, tools=[])


@dataclass
class Ending:
    """How the server closed a reply, with its own counts and times. None is "not reported"."""

    reason: Literal["stop", "length", "repeat"]
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    tokens: int | None = None
    load_s: float | None = None
    prompt_s: float | None = None
    eval_s: float | None = None
    total_s: float | None = None


@dataclass
class Chunk:
    text: str = ""
    thinking: str = ""
    tool_calls: list[ToolCall] | None = None
    ending: Ending | None = None  # on the last chunk only


class Backend(Protocol):
    """Every method may raise NoServerError or ServerError."""

    address: Address
    sets_context: bool  # False when the context was fixed as the server started

    def info(self) -> ServerInfo: ...

    def models(self) -> list[ModelInfo]: ...

    def loaded(self) -> list[Loaded] | None:
        """What is in memory, or None when the server does not say."""

    def load(self, request: Request, stop: Stop) -> None:
        """Load the model, and return when it is ready to start on this request."""

    def unload(self, model: str) -> bool:
        """Return whether the model was seen to leave memory."""

    def refusal(self, option: str, model: ModelInfo) -> str | None:
        """Why this server would not apply a seat's option to this model, as a sentence."""

    def options(self, request: Request) -> dict[str, Any]:
        """All that `chat` sends besides the model, messages and tools."""

    def chat(self, request: Request, stop: Stop) -> Iterator[Chunk]: ...


def is_overflow(message: str) -> bool:
    """Whether a server's error means that the prompt was too long."""
    words = message.lower()
    return "context" in words and any(
        sign in words for sign in ("exceeds", "maximum context length", "overflow", "greater than")
    )


def is_bad_tool_call(message: str) -> bool:
    """Whether a server's error, in answer to a request with tools, blames the model's call."""
    return bool(_BAD_TOOL_CALL.search(message))


def is_cloud_name(name: str) -> bool:
    """Ollama forwards such a name to its cloud, whether or not it is installed."""
    _, has_tag, tag = name.strip().lower().rpartition(":")
    return bool(has_tag) and (tag == "cloud" or tag.endswith("-cloud"))
