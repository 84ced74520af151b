"""The newest result for each model and machine, over all that is saved."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from local_llm_bench.leaderboard.export import standings_csv as standings_csv
    from local_llm_bench.leaderboard.flags import query_from_flags as query_from_flags
    from local_llm_bench.leaderboard.query import Query as Query
    from local_llm_bench.leaderboard.standings import Leaderboard as Leaderboard
    from local_llm_bench.leaderboard.standings import Standings as Standings
    from local_llm_bench.leaderboard.view import standings_view as standings_view

_HOMES = {
    "Leaderboard": "standings",
    "Query": "query",
    "Standings": "standings",
    "query_from_flags": "flags",
    "standings_csv": "export",
    "standings_view": "view",
}


def __getattr__(name: str) -> object:
    """Each name is imported when first used, so that `--help` pays for the flags alone."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
