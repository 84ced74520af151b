"""A board's rows: their places, their costs and their order."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from local_llm_bench.base import wording
from local_llm_bench.leaderboard.query import Query
from local_llm_bench.leaderboard.rows import BASES, Row, ScoreRow, SpeedRow

_UNFINISHED = "Not ranked: unfinished"


def arrange_scores(rows: list[ScoreRow], query: Query) -> None:
    _rank(rows)
    order = {}
    for row in rows:
        _price(row, query)
        if query.hosted_price_per_call is not None and row.calls:
            row.hosted_cost_estimate = row.calls * query.hosted_price_per_call
        place, row.group, cost = _score_group(row, query)
        order[id(row)] = (place, cost, -(row.score or 0), row.name, row.machine)
    rows.sort(key=lambda row: order[id(row)])


def arrange_speeds(rows: list[SpeedRow], query: Query) -> None:
    """The fastest come first, and at one price per hour they are also the cheapest."""
    groups = defaultdict(list)
    for row in rows:
        _price(row, query)
        prompt = f"Prompts of {row.prompt_size:,} tokens, {BASES[row.basis]}"
        row.group = prompt if row.complete else f"{_UNFINISHED}. {prompt}"
        groups[row.group].append(row)
    for group in groups.values():
        _rank(group)
    bases = list(BASES)
    rows.sort(
        key=lambda row: (
            (not row.complete, row.prompt_size, bases.index(row.basis)),
            (-(row.tokens_per_s or 0), row.name, row.machine),
        )
    )


def _rank(rows: Sequence[Row]) -> None:
    """One row is only ahead of another when their bounds do not overlap."""
    lows = sorted(row.bounds[0] for row in rows if row.bounds)
    highs = sorted(row.bounds[1] for row in rows if row.bounds)
    for row in rows:
        if row.bounds:
            ahead = len(lows) - bisect_right(lows, row.bounds[1])
            behind = bisect_left(highs, row.bounds[0])
            row.rank = [1 + ahead, len(lows) - behind]


def _price(row: Row, query: Query) -> None:
    # Calls that share the machine share its price, so one call's speed says nothing of the cost.
    if query.price_per_hour is not None and row.tokens_per_s and row.basis != "contended":
        row.cost_per_million_tokens = query.price_per_hour / 3600 / row.tokens_per_s * 1e6


def _score_group(row: ScoreRow, query: Query) -> tuple[int, str, float]:
    """The place of the row's group, its title, and the cost that the row is sorted by."""
    if not row.complete:
        return 4, _UNFINISHED, 0
    if query.score_floor is not None and round(row.score or 0, 9) < round(query.score_floor, 9):
        return 3, f"Below the floor of {wording.percent(query.score_floor)}", 0
    if query.price_per_hour is None:
        return 0, "", 0
    if row.cost_per_million_tokens is None:
        return 2, "Cost unknown", 0
    title = f"Cheapest first, {BASES[row.basis]}"
    return int(row.basis != "server"), title, row.cost_per_million_tokens
