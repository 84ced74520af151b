"""What differs between two view trees, so that a live page is sent only that."""

from __future__ import annotations

from local_llm_bench.base.nodes import Node

Change = tuple[list[int], Node]  # a path of child positions, and the element now found there


def changes(old: Node | None, new: Node, path: list[int] | None = None) -> list[Change]:
    if old == new:
        return []
    path = path or []
    if old is None or old[:2] != new[:2] or len(old) != len(new):
        return [(path, new)]
    differing = [(n, a, b) for n, (a, b) in enumerate(zip(old[2:], new[2:])) if a != b]
    if any(isinstance(a, str) or isinstance(b, str) for _, a, b in differing):
        return [(path, new)]
    return [change for n, a, b in differing for change in changes(a, b, [*path, n])]
