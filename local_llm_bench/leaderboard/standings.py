"""From every saved result to boards that hold the newest of each.

A revision is as old as its answers. An original that was resumed after it was revised has more
answers, and stands again. A result whose cut answers were redone stands for its old token limit as
well as its new one.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from local_llm_bench.harness.result import Result
from local_llm_bench.leaderboard.from_result import ResultRows, describe
from local_llm_bench.leaderboard.query import Query
from local_llm_bench.leaderboard.ranking import arrange_scores, arrange_speeds
from local_llm_bench.leaderboard.rows import Board, Revision, Row, ScoreRow, SpeedBoard, SpeedRow
from local_llm_bench.leaderboard.tiers import NO_TIER
from local_llm_bench.records.index import Index
from local_llm_bench.records.listing import Damaged, Listing
from local_llm_bench.records.store import Store

_Family = list[ResultRows]  # a result, its revisions and its copies; the one to show is first


@dataclass
class Standings:
    query: Query
    suites: list[str]  # all that have results, whatever the query
    damaged: list[Damaged]
    boards: list[Board] = field(default_factory=list)
    speed_boards: list[SpeedBoard] = field(default_factory=list)


class Leaderboard:
    def __init__(self, store: Store[Result], save: bool = True) -> None:
        self.listing = Listing(store, describe, Index(store.folder.parent, "leaderboard", save))

    def read(self, query: Query) -> Standings:
        results, damaged = self.listing.read()
        results = [result for result in results if not result.ungraded]
        suites = sorted({result.board.suite for result in results})
        standings = Standings(query, suites, sorted(damaged, key=lambda each: each.file))
        by_board: dict[str, list[_Family]] = defaultdict(list)
        for family in _families(results):
            if query.suite is None or query.suite.lower() == family[0].board.suite.lower():
                by_board[family[0].board_key].append(family)
        for families in by_board.values():
            _add_board(standings, families[0][0].board, _newest(families))
        # Within a suite: all cases before a subset, no system prompt or settings before some, then
        # the newest.
        standings.boards.sort(
            key=lambda b: (b.suite, b.cases < b.suite_size, bool(b.rule or b.settings))
        )
        return standings


def _families(results: list[ResultRows]) -> list[_Family]:
    """The newest first. A revision is as old as its answers."""
    by_id = {result.id: result for result in results}
    families: dict[str, _Family] = defaultdict(list)
    # An original that was resumed after it was revised has answers that the revision lacks.
    for result in sorted(results, key=lambda r: (r.replies, r.revision, r.id), reverse=True):
        families[by_id.get(result.revision_of or "", result).family].append(result)
    return sorted(families.values(), key=lambda f: (f[0].created, f[0].id), reverse=True)


def _newest(families: list[_Family]) -> list[Row]:
    """A copy of each model's newest complete row, or if it has none, of its newest.

    A result whose cut answers were redone counts under every token limit that it has had.
    """
    rows: dict[str, dict[frozenset[int | None], Row]] = defaultdict(dict)
    for result, *others in families:
        for key, row in result.rows.items():
            limits = next((each for each in rows[key] if each & result.limits), result.limits)
            newer = rows[key].get(limits)
            if newer is None or (row.complete and not newer.complete):
                revisions = [Revision(other.id, other.revision) for other in others]
                unfinished = newer.result if newer else None
                rows[key][limits] = replace(row, revisions=revisions, newer_unfinished=unfinished)
    return [row for by_limits in rows.values() for row in by_limits.values()]


def _add_board(standings: Standings, board: Board | SpeedBoard, rows: list[Row]) -> None:
    query = standings.query

    def wanted(row: Row) -> bool:
        return query.tier in (None, row.tier or NO_TIER)

    if isinstance(board, Board):
        scores = [row for row in rows if isinstance(row, ScoreRow)]
        arrange_scores(scores, query)
        if scores := list(filter(wanted, scores)):
            standings.boards.append(replace(board, rows=scores))
    else:
        speeds = [row for row in rows if isinstance(row, SpeedRow)]
        arrange_speeds(speeds, query)
        if speeds := list(filter(wanted, speeds)):
            standings.speed_boards.append(replace(board, rows=speeds))
