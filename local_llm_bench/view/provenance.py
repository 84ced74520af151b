"""What was measured, and on what."""

from __future__ import annotations

from local_llm_bench.nodes import Node, h
from local_llm_bench.record import Call, Provenance
from local_llm_bench.view import formats
from local_llm_bench.view.parts import facts, notice, number_cell, row, table


def provenance_view(setup: Provenance, calls: list[Call]) -> list[Node]:
    contexts = {call.model: call.memory.context_length for call in calls if call.memory}
    rows = [
        row(
            name,
            model.parameter_size or formats.UNKNOWN,
            model.quantization or formats.UNKNOWN,
            number_cell(formats.number(contexts.get(name))),
            h("code", model.digest[:12], title=model.digest) if model.digest else formats.UNKNOWN,
        )
        for name, model in setup.models.items()
    ]
    servers = [
        (
            name or "Server",
            f"{server.kind} {server.version or '(version unknown)'} at {server.url}"
            + ("" if server.local else ", not on this machine"),
        )
        for name, server in setup.servers.items()
    ]
    shipped = [
        (f"{name}'s own system prompt", model.system_prompt) for name, model in setup.models.items()
    ]
    return [
        table(["Model", "Parameters", "Quantisation", "Context", "Digest"], rows),
        facts([*servers, *shipped, ("Local LLM Bench", setup.product_version)]),
    ]


def server_warnings(setup: Provenance | None) -> list[Node]:
    servers = setup.servers.values() if setup else ()
    return [notice(warning, "warn") for server in servers for warning in server.warnings]
