"""What was measured, and on what."""

from __future__ import annotations

import json

from local_llm_bench.backends.interface import Loaded, ServerInfo
from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.record import Call, Provenance
from local_llm_bench.view.widgets import facts, notice, number_cell, row, table


def provenance_view(setup: Provenance, calls: list[Call]) -> list[Node]:
    last = {call.model: call for call in calls if call.has_text}
    rows = []
    for name, model in setup.models.items():
        memory = (last[name].memory if name in last else None) or Loaded(name)
        rows.append(
            row(
                name,
                model.parameter_size or wording.UNKNOWN,
                model.quantization or wording.UNKNOWN,
                number_cell(wording.number(memory.context_length)),
                memory.ran_on or wording.UNKNOWN,
                h("code", model.digest[:12], title=model.digest)
                if model.digest
                else wording.UNKNOWN,
            )
        )
    machines = dict.fromkeys(wording.machine(s.machine) for s in setup.servers.values() if s.local)
    known: list[tuple[str, Node | None]] = [
        *((name or "Server", _server(server)) for name, server in setup.servers.items()),
        *(("This machine", machine) for machine in machines),
        *((f"Sent to {name}", _options(call)) for name, call in last.items()),
        *((f"{name}'s own system prompt", m.system_prompt) for name, m in setup.models.items()),
        ("Local LLM Bench", setup.product_version),
    ]
    headings = ["Model", "Parameters", "Quantisation", "Context", "Ran on", "Digest"]
    return [table(headings, rows), facts(known)]


def server_warnings(setup: Provenance | None) -> list[Node]:
    nodes = []
    for name, server in setup.servers.items() if setup else ():
        nodes += [notice(warning, "warn") for warning in server.warnings]
        if not server.local and setup:
            models = ", ".join(key for key, model in setup.models.items() if model.server == name)
            nodes.append(notice(f"Not on this machine: {models}, at {server.url}."))
    return nodes


def _server(server: ServerInfo) -> str:
    place = "" if server.local else ", not on this machine"
    return f"{server.kind} {server.version or '(version unknown)'} at {server.url}{place}"


def _options(call: Call) -> str:
    """Seeds and temperatures differ by seat, and are shown with each call."""
    shared = (item for item in call.options.items() if item[0] not in ("seed", "temperature"))
    return ", ".join(f"{name} {json.dumps(value)}" for name, value in shared)
