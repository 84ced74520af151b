"""Choosing some of a suite's cases."""

from __future__ import annotations

import hashlib

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.suites.keys import quoted

_TAGS_SPREAD = 3  # how many of a case's tags count


def select(suite: Suite, only: list[str], limit: int | None) -> list[Case]:
    """The cases named in `only` (all, if it is empty), at most `limit`, in the suite's order."""
    cases = _named(suite, only) if only else list(suite.cases)
    if limit is None:
        return cases
    if limit < 1:
        raise InputError(f"The limit should be 1 or more, not {limit}.")
    if not any(case.tags for case in cases):
        return cases[:limit]
    chosen = {case.id for case in _spread(cases)[:limit]}
    return [case for case in cases if case.id in chosen]


def _named(suite: Suite, only: list[str]) -> list[Case]:
    known = {case.id for case in suite.cases}
    for name in only:
        if name not in known:
            hint = did_you_mean(name, sorted(known))
            raise InputError(f"The suite {suite.name} has no case {quoted(name)}.{hint}")
    wanted = set(only)
    return [case for case in suite.cases if case.id in wanted]


def _spread(cases: list[Case]) -> list[Case]:
    """An order in which every prefix is a fair sample, so a larger limit only adds cases."""
    # Suites often run from easy to hard, so the first of each tag would flatter a model.
    shuffled = sorted(cases, key=lambda case: hashlib.sha256(case.id.encode()).digest())
    return _take_turns(shuffled, depth=0)


def _take_turns(cases: list[Case], depth: int) -> list[Case]:
    """Each first tag takes its turn, and within it each second tag, and so on."""
    if depth == _TAGS_SPREAD:
        return cases
    groups: dict[tuple[str, ...], list[Case]] = {}
    for case in cases:
        groups.setdefault(tuple(case.tags[depth : depth + 1]), []).append(case)
    turns = [
        (turn, case)
        for group in groups.values()
        for turn, case in enumerate(_take_turns(group, depth + 1))
    ]
    return [case for _, case in sorted(turns, key=lambda pair: pair[0])]
