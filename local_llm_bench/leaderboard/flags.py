"""The flags that go with --leaderboard."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from local_llm_bench.leaderboard.query import Query


def add_leaderboard_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("with --leaderboard").add_argument
    add("--tier", help="one size only: micro, small, medium, large, xl, flagship or unknown")
    add("--price-per-hour", metavar="X", help="show the cost of a million tokens, and sort by it")
    add("--score-floor", metavar="X", help="set apart the rows below this, as 0.8 or 80%%")
    add("--hosted-price", metavar="X", help="estimate what the calls would cost at this price each")


def query_from_flags(flags: argparse.Namespace) -> Query:
    from local_llm_bench.leaderboard.query import Query

    return Query.parse(
        {
            "suite": flags.suite,
            "tier": flags.tier,
            "price_per_hour": flags.price_per_hour,
            "score_floor": flags.score_floor,
            "hosted_price_per_call": flags.hosted_price,
        }
    )
