"""From the votes on one result's pairs to the setup to use, and how firm that is."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from local_llm_bench.arena.answers import Entry
from local_llm_bench.arena.pairs import ResultPairs
from local_llm_bench.arena.ratings import FEWEST_ANSWERS, Board, Rating, rate
from local_llm_bench.arena.votes import Side, Vote, VoteStore
from local_llm_bench.base import wording
from local_llm_bench.harness.result import Result
from local_llm_bench.records.voting import Pick, VoteCount, Voting

HAS_GRADES = "Votes pick for a suite with no expected answers. This result is read by its scores."


def with_voting(result: Result, solo: str, store: VoteStore) -> Result:
    """A copy of the result to show, with the picks that follow from the current votes."""
    if not result.ungraded or result.status == "running":
        return result
    pairs = ResultPairs(solo, result)
    votes = pairs.among(store.read()[0])
    left = pairs.listed([vote for vote in votes if vote.judge is None])
    unvoted = {pair.left.question.key for pair in left}
    unnamed = dict.fromkeys(e.case for e in pairs.entries if e.question.key in unvoted)
    every = pairs.listed([])
    # Copies of a model are one contestant, which goes by the first one's row.
    rows = {entry.contestant.key: entry.setup for entry in reversed(pairs.entries)}
    rivals = {rows[entry.contestant.key] for pair in every for entry in pair}

    def by_row(side: Side) -> Side:
        return replace(side, contestant=replace(side.contestant, name=rows[side.contestant.key]))

    named: list[Vote] = [replace(v, left=by_row(v.left), right=by_row(v.right)) for v in votes]
    missing = _missing(result, pairs.entries)
    picks = [_pick(result, b, len(every), rivals, missing) for b in rate(named, []).boards]
    return replace(result, voting=Voting(len(every), len(left), list(unnamed), picks))


def _missing(result: Result, entries: list[Entry]) -> dict[str, int]:
    """By setup, the answers that no voter can see."""
    whole = Counter(entry.setup for entry in entries)
    asked = len(result.cases) * result.repeats
    return {setup.name: asked - whole[setup.name] for setup in result.setups}


def _pick(
    result: Result, board: Board, pairs: int, rivals: set[str], missing: dict[str, int]
) -> Pick:
    seconds = {line.setup: line.seconds_per_task for line in result.summary}
    group = max(board.groups, key=lambda group: sum(row.votes for row in group.rows))
    level = [row for row in group.rows if row.rating == group.rows[0].rating]
    top = min(level, key=lambda row: (seconds[row.name] is None, seconds[row.name]))
    doubts = _doubts(board, top, group.rows, group.leader, rivals, missing)
    voter = "Your votes" if board.judge is None else f"The votes of {board.judge}"
    if len(level) > 1:
        timed = None not in (seconds[row.name] for row in level)
        names = " and ".join(row.name for row in level)
        why = f"{voter} leave {names} level{', and it took the least time' if timed else ''}."
    else:
        why = f"{voter} prefer it: {_record(top)}."
    firmness = "This is only a best guess." if doubts else "This pick is firm."
    details = doubts or ["Its rating's 95% interval is above every other's."]
    if lacking := [f"{count:,} of {name}" for name, count in missing.items() if count]:
        details.append(f"In no pair, being cut, empty or missing: {', '.join(lacking)}.")
    if board.votes < pairs:
        details.append(f"{board.votes:,} of {wording.counted(pairs, 'pair')} got a vote.")
    if board.flipped is not None:
        flips = f"{board.flipped:,} of {wording.counted(board.votes, 'pair')}"
        details.append(f"The judge's choice changed with the order on {flips}. Those are ties.")
    rows = [top, *(row for each in board.groups for row in each.rows if row is not top)]
    counts = [VoteCount(row.name, row.wins, row.losses, row.ties, row.both_bad) for row in rows]
    headline = f"Use {top.name}. {why} {firmness}"
    return Pick(board.judge, top.name, not doubts, headline, details, counts)


def _doubts(
    board: Board,
    top: Rating,
    rows: list[Rating],
    leader: str | None,
    rivals: set[str],
    missing: dict[str, int],
) -> list[str]:
    """Each reason why the pick is not firm."""
    doubts = []
    if any(row.interval is None for row in rows):
        doubts.append(
            f"A firm pick takes votes on {FEWEST_ANSWERS} answers of each setup, or more."
        )
    elif leader is None:
        doubts.append("A lead this small could be chance. Votes on more prompts would settle it.")
    if unmet := sorted(rivals - {row.name for row in rows}):
        doubts.append(f"No vote compares it with {', '.join(unmet)}.")
    if missing[top.name] > min(missing.values()):
        doubts.append("It gave fewer whole answers than another setup, and votes don't count that.")
    if 2 * top.both_bad >= top.votes:
        doubts.append(f"Both answers were bad in {top.both_bad:,} of its {top.votes:,} pairs.")
    if board.flipped and 2 * board.flipped >= board.votes:
        doubts.append("The judge is no steadier than guessing. Try a larger one, or vote yourself.")
    return doubts


def _record(row: Rating) -> str:
    level = row.ties + row.both_bad
    return f"it won {row.wins:,} and lost {row.losses:,}" + f", with {level:,} level" * bool(level)
