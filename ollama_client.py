"""Ollama's wire format, and nothing else."""

from __future__ import annotations

import base64
import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from local_llm_bench.backends.catalog import own_name
from local_llm_bench.backends.interface import (
    BadToolCallError,
    Chunk,
    Ending,
    Loaded,
    Message,
    ModelInfo,
    Request,
    ServerInfo,
    TooLongError,
    is_bad_tool_call,
    is_cloud_name,
    is_overflow,
)
from local_llm_bench.backends.transport import (
    Address,
    ConnectionLostError,
    ServerError,
    Transport,
    error_text,
)
from local_llm_bench.base.loose_json import as_count, as_number, as_object, as_objects, as_text
from local_llm_bench.base.stop import Stop

KEEP_ALIVE = "5m"
UNLOAD_DEADLINE = 15.0
FALLBACK_TEMPERATURE = 0.8  # Ollama's own, for a model that ships none
FIRST_TO_REFUSE_OVERFLOW = (0, 12, 6)
# A seat's options that go into a request's `options`, under the same names.
SAMPLING = ("top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty")
# Before 0.30, Ollama ran these families on an engine of its own, which ignores penalties.
FIRST_WITH_ALL_PENALTIES = (0, 30)
_OWN_ENGINE = re.compile(
    r"gemma[34]|qwen3|qwen25vl|gpt-?oss|llama4|mllama|mistral3|olmo3|deepseek(?:2|ocr)|nemotron_h"
    r"|glm4moelite|glmocr|lfm2"
)


class OllamaClient:
    sets_context = True

    def __init__(self, address: Address, headers: dict[str, str] | None = None) -> None:
        self.address = address
        self._http = Transport(address, headers)
        self._described: dict[tuple[str | None, ...], ModelInfo] = {}
        self._with_mlx: set[str] = set()
        self._version: tuple[int, ...] = ()

    def info(self) -> ServerInfo:
        version = self._http.json("/api/version").get("version")
        if not isinstance(version, str):
            raise ServerError("its reply names no version")
        info = ServerInfo("ollama", self.address.url, self.address.is_local, version)
        self._version = tuple(map(int, re.findall(r"\d{1,9}", version)[:3]))
        if self._is_before(FIRST_TO_REFUSE_OVERFLOW):
            info.warnings.append(
                f"Ollama {version} may shorten a long prompt without saying so. "
                "Upgrade to 0.12.6 or later."
            )
        return info

    def models(self) -> list[ModelInfo]:
        rows: dict[str, list[dict[str, Any]]] = {}
        for entry in self._listed("/api/tags"):
            rows.setdefault(entry["name"], []).append(entry)
        self._with_mlx = {
            name
            for name, entries in rows.items()
            if any(_as_listed(entry).format == "safetensors" for entry in entries)
        }
        return list(map(self._describe, rows.values()))

    def loaded(self) -> list[Loaded]:
        return [_loaded(entry) for entry in self._listed("/api/ps")]

    def load(self, request: Request, stop: Stop) -> None:
        for _ in self._replies(replace(request, messages=[], tools=[]), stop):
            pass

    def unload(self, model: str) -> bool:
        self._http.json("/api/chat", {"model": model, "messages": [], "keep_alive": 0})
        # The reply comes before the model has left.
        deadline = time.monotonic() + UNLOAD_DEADLINE
        while any(entry.model == model for entry in self.loaded()):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    def refusal(self, option: str, model: ModelInfo) -> str | None:
        if option not in ("think", "format", "num_ctx", *SAMPLING):
            return "Ollama has no such option."
        if option == "num_ctx" and own_name(model.name) in self._with_mlx:
            return "Ollama does not limit the context of a model that it runs with MLX."
        own_engine = _OWN_ENGINE.match(model.family or "")
        if option.endswith("_penalty") and own_engine and self._is_before(FIRST_WITH_ALL_PENALTIES):
            return f"before 0.30, Ollama ignores penalties for {model.family} models. Upgrade it."
        return None

    def options(self, request: Request) -> dict[str, Any]:
        switches, sampling = _settings(request)
        return {**sampling, **switches}

    def chat(self, request: Request, stop: Stop) -> Iterator[Chunk]:
        began = ended = False
        try:
            for reply in self._replies(request, stop):
                began, ended = began or "message" in reply, bool(reply.get("done"))
                yield _chunk(reply, request)
        except ServerError as error:
            if is_overflow(str(error)):
                raise TooLongError(str(error)) from None
            if request.tools and is_bad_tool_call(str(error)):
                raise BadToolCallError(str(error)) from None
            if "token repeat limit" not in str(error):
                raise
            began = True
        if not (began or ended):
            raise ServerError("The server's reply held no message.")
        if not ended:  # a clean end with no last line is how Ollama gives up on a repeating model
            yield Chunk(ending=Ending("repeat"))

    def _is_before(self, version: tuple[int, ...]) -> bool:
        return (0, 0, 0) < self._version < version  # 0.0.0 is a build from source

    def _replies(self, request: Request, stop: Stop) -> Iterator[dict[str, Any]]:
        """Builds every chat request, preloads too, since differing options cause a reload."""
        switches, sampling = _settings(request)
        body = {
            "model": request.model,
            "messages": [_wire_message(message) for message in request.messages],
            "stream": True,
            "options": sampling,
            **switches,
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        reply: dict[str, Any] = {}
        try:
            for line in self._http.lines("/api/chat", body, stop, closing_ends=False):
                reply = self._http.decode(line)
                if reply.get("error"):
                    raise ServerError(error_text(reply["error"]))
                yield reply
        except ConnectionLostError:
            if not reply.get("done"):  # a cut after the last line loses nothing
                raise

    def _listed(self, path: str) -> list[dict[str, Any]]:
        entries = self._http.json(path).get("models")
        return [entry for entry in as_objects(entries) if isinstance(entry.get("name"), str)]

    def _describe(self, entries: list[dict[str, Any]]) -> ModelInfo:
        """A name may be listed once for each runner, with no sign of which one will run.

        What its entries disagree on, such as the digest, is then unknown.
        """
        model, *others = listed = list(map(_as_listed, entries))
        key = (model.name, *(each.digest for each in listed))
        if key in self._described:
            return self._described[key]
        model.cloud = any(each.cloud for each in listed)
        for fact in ("digest", "size", "quantization", "parameter_size", "family", "format"):
            if any(getattr(other, fact) != getattr(model, fact) for other in others):
                setattr(model, fact, None)
        if not model.cloud:  # even asking about a cloud model is forwarded
            try:
                _add_shown(model, self._http.json("/api/show", {"model": model.name}))
            except ServerError as error:
                return replace(model, problem=str(error))
        self._described[key] = model
        return model


def _as_listed(entry: dict[str, Any]) -> ModelInfo:
    details = as_object(entry.get("details"))
    return ModelInfo(
        name=entry["name"],
        digest=as_text(entry.get("digest")),
        size=as_count(entry.get("size")),
        quantization=as_text(details.get("quantization_level")),
        parameter_size=as_text(details.get("parameter_size")),
        family=as_text(details.get("family")),
        format=as_text(details.get("format")),
        cloud=bool(entry.get("remote_host")) or is_cloud_name(entry["name"]),
    )


def _loaded(entry: dict[str, Any]) -> Loaded:
    size, video = as_count(entry.get("size")), as_count(entry.get("size_vram"))
    loaded = Loaded(entry["name"], as_count(entry.get("context_length")), size, video)
    if size and video is not None:
        loaded.ran_on = "CPU" if video == 0 else "GPU" if video >= size else "GPU and CPU"
    return loaded


def _settings(request: Request) -> tuple[dict[str, Any], dict[str, Any]]:
    """What goes at the top of a request, and what goes in its `options`."""
    switches = {"think": request.think, "truncate": False, "shift": False, "keep_alive": KEEP_ALIVE}
    sampling: dict[str, Any] = {
        "num_ctx": request.context,
        "num_predict": request.max_tokens,
        "seed": request.seed,
    }
    if request.temperature is not None:
        sampling["temperature"] = request.temperature
    sampling |= {name: request.options[name] for name in SAMPLING if name in request.options}
    if "format" in request.options:
        switches["format"] = request.options["format"]
    return switches, sampling


def _wire_message(message: Message) -> Message:
    wire = dict(message)
    if "images" in message:
        wire["images"] = [base64.b64encode(image).decode() for image in message["images"]]
    if "tool_calls" in message:
        wire["tool_calls"] = [{"function": call} for call in message["tool_calls"]]
    return wire


def _chunk(reply: dict[str, Any], request: Request) -> Chunk:
    message = as_object(reply.get("message"))
    chunk = Chunk(as_text(message.get("content")) or "", as_text(message.get("thinking")) or "")
    if "tool_calls" in message:
        functions = [as_object(call.get("function")) for call in as_objects(message["tool_calls"])]
        chunk.tool_calls = [
            {"name": as_text(asked.get("name")) or "", "arguments": asked.get("arguments", {})}
            for asked in functions
        ]
    if reply.get("done"):
        tokens = as_count(reply.get("eval_count"))
        chunk.ending = Ending(
            _reason(reply.get("done_reason"), tokens, request.max_tokens),
            prompt_tokens=as_count(reply.get("prompt_eval_count")),
            cached_tokens=as_count(reply.get("prompt_eval_cached_count")),
            tokens=tokens,
            load_s=_seconds(reply.get("load_duration")),
            prompt_s=_seconds(reply.get("prompt_eval_duration")),
            eval_s=_seconds(reply.get("eval_duration")),
            total_s=_seconds(reply.get("total_duration")),
        )
    return chunk


def _reason(given: object, tokens: int | None, limit: int) -> Literal["stop", "length"]:
    if given == "length" or (not given and tokens and tokens >= limit):
        return "length"
    if given == "stop" or (not given and tokens):
        return "stop"
    raise ServerError(
        f"The server ended the reply early ({error_text(given or 'no reason given')})."
    )


def _add_shown(model: ModelInfo, shown: dict[str, Any]) -> None:
    facts = as_object(shown.get("model_info"))
    listed = shown.get("capabilities")
    if isinstance(listed, list):
        model.capabilities = [name for name in listed if isinstance(name, str)]
    else:  # servers before 0.6.4
        pools = any(key.endswith(".pooling_type") for key in facts)
        model.capabilities = ["embedding" if pools else "completion"]
        model.capabilities += ["vision"] if shown.get("projector_info") else []
    model.max_context = as_count(facts.get(f"{facts.get('general.architecture')}.context_length"))
    model.parameter_count = as_count(facts.get("general.parameter_count"))
    model.system_prompt = as_text(shown.get("system"))
    model.cloud = bool(shown.get("remote_host"))
    _add_thinking(model, shown)
    model.temperature = FALLBACK_TEMPERATURE
    for line in (as_text(shown.get("parameters")) or "").splitlines():
        name, _, value = line.strip().partition(" ")
        if name == "temperature":
            with contextlib.suppress(ValueError):
                model.temperature = as_number(float(value))


def _add_thinking(model: ModelInfo, shown: dict[str, Any]) -> None:
    thinking = as_object(shown.get("thinking"))
    values = thinking.get("values")
    if isinstance(values, list):
        spelled = ("on" if v is True else "off" if v is False else as_text(v) for v in values)
        model.think_values = list(filter(None, spelled))
    elif "thinking" in model.capabilities and model.family in ("gptoss", "gpt-oss"):
        model.think_values = ["low", "medium", "high"]  # older servers list no values
    if "on" not in model.think_values and thinking.get("default") in model.think_values:
        model.think_default = thinking["default"]


def _seconds(nanoseconds: object) -> float | None:
    count = as_count(nanoseconds)
    return count / 1e9 if count else None
