"""Blind votes between two answers to one prompt, and the ratings that follow from them."""

from __future__ import annotations

from local_llm_bench.arena.judge import judge_arena
from local_llm_bench.arena.ratings import Ratings, ratings_csv
from local_llm_bench.arena.view import ratings_view
from local_llm_bench.arena.voting import Arena

__all__ = ["Arena", "Ratings", "judge_arena", "ratings_csv", "ratings_view"]
