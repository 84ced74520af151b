"""OpenAI's wire format, as llama-server, LM Studio, vLLM and mlx-lm speak it."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Iterator
from typing import Any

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
    ToolCall,
    TooLongError,
    is_bad_tool_call,
    is_overflow,
)
from local_llm_bench.backends.lm_studio import Loader
from local_llm_bench.backends.openai_models import (
    LLAMA_SERVER,
    LM_STUDIO,
    VLLM,
    Survey,
    by_id,
    survey_of,
)
from local_llm_bench.backends.transport import (
    Address,
    ConnectionLostError,
    ServerError,
    Transport,
    UnusableServerError,
    error_text,
)
from local_llm_bench.base.errors import NoServerError
from local_llm_bench.base.loose_json import (
    as_count,
    as_number,
    as_object,
    as_objects,
    as_text,
    parse_json,
)
from local_llm_bench.base.privacy import without_identity
from local_llm_bench.base.stop import Stop

_REFUSES_OVERFLOW = (LLAMA_SERVER, VLLM)
_OTHER_OVERFLOW_WORDS = (
    "maximum model length",  # vLLM's
    "context length is only",
    "cannot truncate prompt",  # LM Studio's
    "context size has been exceeded",
)
# A seat's sampling options, and what each kind of server that applies one calls it. "" is any.
_SAMPLING = {
    "top_p": {"": "top_p"},
    "top_k": dict.fromkeys((LLAMA_SERVER, VLLM, LM_STUDIO), "top_k"),
    "min_p": dict.fromkeys((LLAMA_SERVER, VLLM), "min_p"),
    "repeat_penalty": {
        LLAMA_SERVER: "repeat_penalty",
        LM_STUDIO: "repeat_penalty",
        VLLM: "repetition_penalty",
    },
    "presence_penalty": {"": "presence_penalty"},
}


class OpenAIClient:
    def __init__(self, address: Address, headers: dict[str, str] | None = None) -> None:
        self.address = address
        self._http = Transport(address, headers)
        self.sets_context = False  # until a survey finds LM Studio
        self._latest: Survey | None = None
        self._loader = Loader(self._http, self._survey)

    def info(self) -> ServerInfo:
        survey = self._survey()
        info = ServerInfo(survey.kind, self.address.url, self.address.is_local, survey.version)
        if survey.kind == VLLM:
            info.version = as_text(self._if_served("/version").get("version"))
        if survey.kind not in _REFUSES_OVERFLOW:
            info.warnings.append(
                f"{self.address.url} may shorten a long prompt without saying so, so overflow "
                "cannot be ruled out."
                + ("" if self.sets_context else " Give its models a context that holds any prompt.")
            )
        return info

    def models(self) -> list[ModelInfo]:
        return list(self._survey().models.values())

    def loaded(self) -> list[Loaded] | None:
        if self._known().in_memory is None:
            return None
        survey = self._survey()
        return [
            Loaded(model.name, survey.context_of(model_id))
            for model_id, model in survey.models.items()
            if model_id in (survey.in_memory or ())
        ]

    def load(self, request: Request, stop: Stop) -> None:
        """Most of these servers load a model on its first use, so use it for one token."""
        if (model_id := self._id_of(request.model)) in self._known().loadable:
            self._loader.load(model_id, request, stop)
        elif not any(entry.model == request.model for entry in self.loaded() or []):
            list(self.chat(request.as_probe(), stop))

    def unload(self, model: str) -> bool:
        model_id = self._known().id_of(model)
        return model_id in self._known().loadable and self._loader.unload(model_id)

    def refusal(self, option: str, model: ModelInfo) -> str | None:
        kind = self._known().kind
        if option == "num_ctx":
            if kind == LM_STUDIO and model.format == "mlx":
                return "LM Studio chooses the context of an MLX model itself."
            if self._known().id_of(own_name(model.name)) in self._known().loadable:
                return None
            return "this server's context is fixed as it loads a model. Set it there."
        if option in ("think", "format") or self._wire_name(option):
            return None
        return f"this server ({kind}) is not known to apply it."

    def _wire_name(self, option: str) -> str | None:
        names = _SAMPLING.get(option, {})
        return names.get(self._known().kind) or names.get("")

    def options(self, request: Request) -> dict[str, Any]:
        survey = self._known()
        model_id = survey.id_of(request.model)
        options = {
            "max_tokens": request.max_tokens,
            "seed": request.seed,
            **_thinking_switch(survey.kind, survey.models.get(model_id), request.think),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if survey.kind == VLLM and request.max_tokens >= (survey.context_of(model_id) or math.inf):
            del options["max_tokens"]  # vLLM then allows what the prompt leaves of the context
        if request.temperature is not None:
            options["temperature"] = request.temperature
        if survey.kind == LLAMA_SERVER:
            options["cache_prompt"] = False
        for option, value in request.options.items():
            if name := self._wire_name(option):
                options[name] = value
        if "format" in request.options:
            options["response_format"] = _response_format(request.options["format"])
        return options

    def chat(self, request: Request, stop: Stop) -> Iterator[Chunk]:
        options = self.options(request)
        try:
            yield from self._chat(request, options, stop)
        except TooLongError:
            # vLLM refuses a limit above what the prompt leaves. Given none, it allows just that.
            if self._known().kind != VLLM or not options.pop("max_tokens", None):
                raise
            yield from self._chat(request, options, stop)

    def _chat(self, request: Request, options: dict[str, Any], stop: Stop) -> Iterator[Chunk]:
        model_id = self._id_of(request.model)
        body = {"model": model_id, "messages": _wire_messages(request.messages)}
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        reply = _Reply()
        try:
            for event in self._events({**body, **options}, stop):
                self._check_author(event, model_id)
                if chunk := reply.add(event):
                    yield chunk
        except ServerError as error:
            words = str(error)
            if is_overflow(words) or any(sign in words.lower() for sign in _OTHER_OVERFLOW_WORDS):
                raise TooLongError(without_identity(words)) from None
            if request.tools and is_bad_tool_call(words):
                raise BadToolCallError(words) from None
            raise
        ending = reply.ending(self._known().context_of(model_id))
        yield Chunk(tool_calls=reply.tool_calls() or None, ending=ending)

    def _events(self, body: dict[str, Any], stop: Stop) -> Iterator[dict[str, Any]]:
        stray: list[bytes] = []
        for line in self._http.lines("/v1/chat/completions", body, stop):
            name, _, data = line.partition(b":")
            if name == b"error":  # older llama-servers
                raise ServerError(error_text(data.decode(errors="replace")))
            if name == b"data":
                if data.strip() == b"[DONE]":
                    return
                yield _unless_error(self._http.decode(data))
            elif name not in (b"", b"event", b"id", b"retry"):
                stray.append(line)
        if stray:
            _unless_error(self._http.decode(b"\n".join(stray)))
            raise ServerError(f"{self.address.url} did not stream its reply.")

    def _check_author(self, event: dict[str, Any], model_id: str) -> None:
        if event.get("system_fingerprint") == "fp_ollama":
            raise self._hidden_ollama()
        author = as_text(event.get("model")) or model_id
        if model_id.lower() not in (author.lower(), self._known().instances.get(author)):
            raise ServerError(
                f"{self.address.url} answered with {error_text(author)} when asked for {model_id}. "
                "Load that model there, or choose the other."
            )

    def _id_of(self, name: str) -> str:
        """Refuse an unlisted name: some servers answer to any, and mlx-lm would download it."""
        if model_id := self._known().id_of(name):
            return model_id
        raise ServerError(f"{self.address.url} does not list {name}. Load it there.")

    def _known(self) -> Survey:
        return self._latest or self._survey()

    def _survey(self) -> Survey:
        entries = self._listed()
        if any(entry.get("owned_by") == "library" for entry in entries.values()):
            raise self._hidden_ollama()
        self._latest = survey = survey_of(entries, self._if_served)
        self.sets_context = bool(survey.loadable)
        return survey

    def _listed(self) -> dict[str, dict[str, Any]]:
        try:
            listing = _unless_error(self._http.json("/v1/models"))
        except ServerError as error:
            if error.status == 503:
                raise NoServerError(f"{self.address.url} is not ready yet ({error}).") from None
            raise
        if not isinstance(listing.get("data"), list):
            raise ServerError("its reply lists no models")
        return by_id(listing["data"])

    def _if_served(self, path: str) -> dict[str, Any]:
        """Empty for a path that this server does not have, or that a proxy does not pass on."""
        try:
            return as_object(self._http.json(path))
        except ServerError as error:
            if isinstance(error, ConnectionLostError) or (error.status, path) == (401, "/props"):
                raise  # llama-server lists its models without a key, and does nothing else
            if self.sets_context and (error.status or 0) >= 500:
                raise  # after a brief 5xx, LM Studio must not be taken for a generic server
            return {}

    def _hidden_ollama(self) -> NoServerError:
        return UnusableServerError(
            f"{self.address.url} is an Ollama of which only /v1 answers. That cannot set the "
            "context or report an overflow, so its /api must be reachable too."
        )


def _unless_error(reply: dict[str, Any]) -> dict[str, Any]:
    if reply.get("error") or reply.get("object") == "error":
        raise ServerError(error_text(reply))
    return reply


def _thinking_switch(kind: str, model: ModelInfo | None, think: bool | str) -> dict[str, Any]:
    level = {"reasoning_effort": think} if isinstance(think, str) else {}
    if kind != LM_STUDIO:
        return {"chat_template_kwargs": {"enable_thinking": bool(think), **level}}
    # LM Studio ignores those. It takes any level for "on", where a model has no levels.
    switch = level or {"reasoning_effort": "medium" if think else "none"}
    return switch if model and model.may("thinking") else {}


def _response_format(wanted: object) -> dict[str, Any]:
    """Always a schema: llama-server ignores a bare json_object, and LM Studio refuses it."""
    schema = {"type": "object"} if wanted == "json" else wanted
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def _wire_messages(messages: list[Message]) -> list[Message]:
    """Records pair a tool's result with its call by name and order; this format wants ids."""
    wire = []
    unanswered: list[dict[str, Any]] = []
    for number, message in enumerate(messages):
        sent = {"role": message["role"], "content": message["content"]}
        if images := message.get("images"):
            text = {"type": "text", "text": message["content"]}
            sent["content"] = [*map(_image_part, images), text]
        if thinking := message.get("thinking"):
            sent["reasoning_content"] = thinking
        if calls := message.get("tool_calls"):
            # Mistral's templates accept only nine letters and digits.
            unanswered = [_wire_call(f"c{number:05}{n:03}", call) for n, call in enumerate(calls)]
            sent["tool_calls"] = list(unanswered)
        if message["role"] == "tool" and unanswered:
            named = (c for c in unanswered if c["function"]["name"] == message.get("tool_name"))
            unanswered.remove(answered := next(named, unanswered[0]))
            sent["tool_call_id"] = answered["id"]
        wire.append(sent)
    return wire


def _wire_call(call_id: str, call: ToolCall) -> dict[str, Any]:
    function = {
        "name": call["name"],
        "arguments": json.dumps(call["arguments"], ensure_ascii=False),
    }
    return {"id": call_id, "type": "function", "function": function}


def _image_part(image: bytes) -> dict[str, Any]:
    kind = {b"\x89PNG": "png", b"RIFF": "webp"}.get(image[:4], "jpeg")
    url = f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


class _Reply:
    """Adds up a stream: tool calls come in pieces, and the counts after the finish reason."""

    def __init__(self) -> None:
        self._finish: str | None = None
        self._usage: dict[str, Any] = {}
        self._timings: dict[str, Any] = {}
        self._calls: dict[int, list[dict[str, Any]]] = {}

    def add(self, event: dict[str, Any]) -> Chunk | None:
        self._usage = as_object(event.get("usage")) or self._usage
        self._timings = as_object(event.get("timings")) or self._timings
        choice = next(iter(as_objects(event.get("choices"))), {})
        self._finish = as_text(choice.get("finish_reason")) or self._finish
        delta = as_object(choice.get("delta"))
        for call in as_objects(delta.get("tool_calls")):
            piece, index = as_object(call.get("function")), as_count(call.get("index"))
            if index is None:  # without an index, a name starts the next call
                index = len(self._calls) - (not piece.get("name"))
            self._calls.setdefault(index, []).append(piece)
        text = as_text(delta.get("content"))
        thinking = as_text(delta.get("reasoning_content")) or as_text(delta.get("reasoning"))
        return Chunk(text or "", thinking or "") if text or thinking else None

    def tool_calls(self) -> list[ToolCall]:
        return [_tool_call(pieces) for pieces in self._calls.values()]

    def ending(self, context: int | None) -> Ending:
        if self._finish is None:
            raise ConnectionLostError("The reply broke off: the server gave no finish reason.")
        if self._finish not in ("stop", "tool_calls", "length"):
            raise ServerError(f"The server ended the reply early ({error_text(self._finish)}).")
        usage, timings = self._usage, self._timings
        cached = as_count(as_object(usage.get("prompt_tokens_details")).get("cached_tokens"))
        ending = Ending(
            "length" if self._finish == "length" else "stop",
            prompt_tokens=as_count(usage.get("prompt_tokens")),
            cached_tokens=as_count(timings.get("cache_n")) if cached is None else cached,
            tokens=as_count(usage.get("completion_tokens")),
            prompt_s=_seconds(timings.get("prompt_ms")),
        )
        if (ending.tokens or 0) > 1:  # llama-server gives one token a made-up microsecond
            ending.eval_s = _seconds(timings.get("predicted_ms"))
        if context and (ending.prompt_tokens or 0) + (ending.tokens or 0) > context + 1:
            ending.reason = "length"  # the server must have dropped part of the prompt to go on
        return ending


def _tool_call(pieces: list[dict[str, Any]]) -> ToolCall:
    name = next(filter(None, (as_text(piece.get("name")) for piece in pieces)), "")
    parts = [piece["arguments"] for piece in pieces if piece.get("arguments")]
    text = "".join(part if isinstance(part, str) else json.dumps(part) for part in parts)
    try:
        return {"name": name, "arguments": parse_json(text or "{}")}
    except ValueError:
        return {"name": name, "arguments": text}  # the model's mistake, kept as it was made


def _seconds(milliseconds: object) -> float | None:
    return (as_number(milliseconds) or 0) / 1000 or None
