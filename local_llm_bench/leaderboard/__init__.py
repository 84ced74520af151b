"""The newest result for each model and machine, over all that is saved."""

from __future__ import annotations

from local_llm_bench.leaderboard.export import standings_csv
from local_llm_bench.leaderboard.query import Query
from local_llm_bench.leaderboard.standings import Leaderboard, Standings
from local_llm_bench.leaderboard.view import standings_view

__all__ = ["Leaderboard", "Query", "Standings", "standings_csv", "standings_view"]
