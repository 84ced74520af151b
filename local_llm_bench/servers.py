"""The servers that `--server NAME=URL` adds."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from local_llm_bench.backend import Backend
from local_llm_bench.transport import Address

OllamaFactory = Callable[[Address, dict[str, str]], Backend]


def named_servers(given: Sequence[str], ollama: OllamaFactory) -> dict[str, Backend]:
    return {}
