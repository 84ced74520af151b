"""The recommended setup as a request to copy and, for Ollama, as a Modelfile."""

from __future__ import annotations

import json
import shlex
from typing import Any

from local_llm_bench.backends.catalog import own_name
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Call, Seat
from local_llm_bench.view.widgets import footnote, verbatim

# These make a test repeatable or strict, and are no part of the setup.
_FOR_TESTING = (
    "seed",
    "stream",
    "stream_options",
    "cache_prompt",
    "keep_alive",
    "truncate",
    "shift",
)
_OUTSIDE_OPTIONS = ("think", "format")  # in Ollama's request; a Modelfile can hold neither
_PHOTO = "YOUR PHOTO AS BASE64"
_LONGEST_EXAMPLE = 2000  # characters of a prompt


def use_this(result: Result) -> list[Node]:
    """Built from a call that was really made. A team or a vote is no single request."""
    pick = result.recommendation.use if result.recommendation else None
    if not any(line.passed for line in result.summary):
        return []
    setup = next((row for row in result.setups if row.name == pick and row.kind == "alone"), None)
    names = (name for score in result.scores if score.setup == pick for name in score.runs)
    runs = (result.runs[name] for name in names if name in result.runs)
    calls = [run.calls[0] for run in runs if run.calls and run.calls[0].has_text]
    if not (setup and calls and result.setup) or calls[0].tools:
        return []
    seat = next(seat for seat in result.chain if seat.id in setup.seats)
    server = result.setup.servers[result.setup.models[seat.model].server]
    call = min(calls[:20], key=lambda each: len(str(each.messages)))
    options = {k: v for k, v in call.options.items() if k not in _FOR_TESTING and v is not None}
    is_ollama = server.kind == "ollama"
    if is_ollama:
        url, body = f"{server.url}/api/chat", _ollama_body(seat, call, options)
    else:
        url, body = f"{server.url}/v1/chat/completions", _openai_body(seat, call, options)
    data = shlex.quote(json.dumps(body, indent=2, ensure_ascii=False))
    request = f"curl {shlex.quote(url)} -H 'Content-Type: application/json' -d {data}"
    nodes = [_copyable("Request", request), footnote("Its last message is one of your cases.")]
    if seat.template:
        nodes.append(_copyable("Template of that message", seat.template))
    if is_ollama:
        systems = {_system_prompt(each) for each in calls}
        nodes.append(_copyable("Modelfile", _modelfile(seat, options, systems)))
    return nodes


def _ollama_body(seat: Seat, call: Call, options: dict[str, Any]) -> dict[str, Any]:
    messages = [
        message | ({"images": [_PHOTO] * len(photos)} if photos else {})
        for message, photos in _messages(call)
    ]
    return {
        "model": own_name(seat.model),
        "messages": messages,
        "stream": False,
        **{name: options[name] for name in _OUTSIDE_OPTIONS if name in options},
        "options": {name: v for name, v in options.items() if name not in _OUTSIDE_OPTIONS},
    }


def _openai_body(seat: Seat, call: Call, options: dict[str, Any]) -> dict[str, Any]:
    photo = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{_PHOTO}"}}
    messages = [
        message
        | {"content": [{"type": "text", "text": message["content"]}, *[photo] * len(photos)]}
        if photos
        else message
        for message, photos in _messages(call)
    ]
    return {"model": own_name(seat.model), "messages": messages, **options}


def _messages(call: Call) -> list[tuple[dict[str, Any], list[Any]]]:
    """Each message with its photos apart. A very long question gives way to a placeholder."""

    def content(role: str, text: str) -> str:
        return "YOUR TEXT" if role == "user" and len(text) > _LONGEST_EXAMPLE else text

    return [
        ({"role": m["role"], "content": content(m["role"], m["content"])}, m.get("images", []))
        for m in call.messages
    ]


def _system_prompt(call: Call) -> str:
    return "\n\n".join(m["content"] for m in call.messages if m["role"] == "system")


def _modelfile(seat: Seat, options: dict[str, Any], systems: set[str]) -> str:
    lines = ["# ollama create my-model -f Modelfile", f"FROM {own_name(seat.model)}"]
    lines += [f"PARAMETER {k} {v}" for k, v in options.items() if k not in _OUTSIDE_OPTIONS]
    apart = ["format"] * ("format" in options) + ["think"] * ("thinking" in seat.capabilities)
    system = max(systems)
    # The system prompt can't go in if it differs by case, or holds triple quotes, which have no
    # escape.
    if len(systems) > 1 or '"""' in system:
        apart.append("the system prompt")
    elif system:
        lines.append(f'SYSTEM """{system}"""')
    apart += ["the template"] * bool(seat.template)
    if apart:
        lines.append(f"# Send these with each request: {', '.join(apart)}.")
    return "\n".join(lines)


def _copyable(title: str, text: str) -> Node:
    copy = h("button", "Copy", type="button", data_action="copy", data_only="page")
    return h("div.copyable", h("p", h("strong", title), " ", copy), verbatim(text))
