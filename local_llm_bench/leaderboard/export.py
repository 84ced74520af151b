"""The standings as CSV: a line for each row of each board."""

from __future__ import annotations

from local_llm_bench.base.codec import dumps
from local_llm_bench.leaderboard.rows import Board, Row, SpeedBoard
from local_llm_bench.leaderboard.standings import Standings
from local_llm_bench.view.writers.csv_file import to_csv

_COLUMNS = """board suite hash cases suite_size mode rule settings protocol group best_rank
    worst_rank name kind variant model digest quantization server machine tier complete score
    interval_low interval_high passed scored cut unscored tokens_per_s basis seconds_per_task
    waited prompt_size spread noisy prompt_tokens_per_s first_token_ms problem
    cost_per_million_tokens calls hosted_cost_estimate created author result revision revisions
    newer_unfinished graded_by_user keys_by_user""".split()  # noqa: SIM905


def standings_csv(standings: Standings) -> str:
    """It begins with a byte-order mark, without which Excel misreads accents."""
    boards: list[Board | SpeedBoard] = [*standings.boards, *standings.speed_boards]
    lines = (
        {**_of_board(board), **_of_row(row), "board": number}
        for number, board in enumerate(boards, 1)
        for row in board.rows
    )
    return to_csv(_COLUMNS, ([line.get(name) for name in _COLUMNS] for line in lines))


def _of_board(board: Board | SpeedBoard) -> dict[str, object]:
    if isinstance(board, SpeedBoard):
        return {"suite": board.suite, "protocol": dumps(board.protocol)}
    return {**vars(board), "settings": dumps(board.settings) if board.settings else None}


def _of_row(row: Row) -> dict[str, object]:
    line = {
        **vars(row),
        "machine": row.machine,
        "variant": "; ".join(row.variant),
        "revisions": "; ".join(other.result for other in row.revisions),
    }
    for name in ("model", "digest", "quantization", "server"):
        values = [getattr(member, name) for member in row.members]
        line[name] = "; ".join(value or "unknown" for value in values) if any(values) else None
    line["best_rank"], line["worst_rank"] = row.rank or (None, None)
    line["interval_low"], line["interval_high"] = line.get("interval") or (None, None)
    return line
