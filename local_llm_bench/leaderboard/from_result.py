"""One saved result, reduced to its rows. Its totals are recomputed, as anyone may have made it."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from local_llm_bench.backends.interface import ModelInfo, ServerInfo
from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.engine.timing import rate
from local_llm_bench.harness.grading import is_labelled
from local_llm_bench.harness.options import Protocol
from local_llm_bench.harness.result import Result
from local_llm_bench.harness.result import Row as ResultRow
from local_llm_bench.leaderboard.rows import (
    Basis,
    Board,
    Member,
    Row,
    ScoreRow,
    SpeedBoard,
    SpeedRow,
)
from local_llm_bench.leaderboard.tiers import tier_of
from local_llm_bench.record import Seat
from local_llm_bench.records.case import Score
from local_llm_bench.records.conditions import conditions_of, machine_of, traits
from local_llm_bench.records.speed import Measure, Speed, measure
from local_llm_bench.stats.exact_tests import wilson
from local_llm_bench.stats.summary import summarise

# Two equally fast models' ranges miss each other 3% of the time with 4 samples, and 10% with 3.
FEWEST_SAMPLES = 4
_LEAST, _MOST = 1e-9, 1e15  # no true time or rate lies outside these
R = TypeVar("R", bound=Row)


@dataclass
class ResultRows:
    id: str
    created: str
    revision: int
    revision_of: str | None
    # Equal for a result, its revisions and its copies, whatever their files are now called.
    family: str
    replies: int
    board: Board | SpeedBoard  # without rows
    board_key: str
    rows: dict[str, Row]  # by who was measured, how and where
    ungraded: bool = False
    limits: frozenset[int | None] = frozenset([None])  # every --max-tokens that it has had


def describe(result: Result) -> ResultRows:
    try:
        return _result_rows(result)
    except (ArithmeticError, ValueError, RecursionError):
        raise InputError(f"{result.id}.json holds figures that no run could give.") from None


def _result_rows(result: Result) -> ResultRows:
    seats = {seat.id: seat for seat in result.chain}
    board: Board | SpeedBoard
    rows: Sequence[tuple[str, Row]]
    if protocol := result.protocol:
        board = SpeedBoard(result.suite.name, protocol)
        rows = [_speed_row(result, protocol, speed, seats[speed.seat]) for speed in result.speed]
    else:
        board, scores = _board(result), _scores(result)
        rows = [
            _score_row(result, setup, [seats[name] for name in setup.seats], scores[setup.name])
            for setup in result.setups
            if not result.race or len(scores[setup.name]) == len(result.cases) * result.repeats
            if setup.seats and not is_labelled(result)
        ]
    for _, row in rows:  # only after the keys are made, since `limits` tells these rows apart
        row.variant += [f"max tokens {result.max_tokens}"] if result.max_tokens else []
    chain = [_identity(result, seat) for seat in result.chain]
    return ResultRows(
        result.id,
        result.created,
        result.revision,
        result.revision_of,
        family=_hash(result.created, result.suite.name, result.mode, result.rule, chain),
        replies=sum(call.has_text for run in result.runs.values() for call in run.calls),
        board=board,
        board_key=_hash(board),
        # Of two copies of a model the first stays. Keeping the luckier would flatter it.
        rows=dict(reversed(rows)),
        ungraded=result.ungraded,
        limits=frozenset([*result.earlier_max_tokens, result.max_tokens]),
    )


def _hash(*values: object) -> str:
    text = json.dumps(values, default=vars, sort_keys=True, allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _board(result: Result) -> Board:
    # A team gets the questions that its members get alone, so its mode belongs to its own row.
    modes = (
        run.mode for run in result.runs.values() if run.mode != result.mode and run.kind != "judge"
    )
    mode = next(modes, result.mode)
    asked = [
        (c.id, c.question(), c.rule, c.images, c.settings, c.expect, c.parts, c.total)
        for c in sorted(result.cases, key=lambda case: case.id)
    ]
    suite, settings = result.suite, result.settings if mode == result.mode else {}
    board = Board(
        suite.name, suite.hash, len(asked), suite.size, _hash(asked), mode, result.rule, settings
    )
    if result.check:  # the user's check may grade by any cell of a row
        rows = {case.id: case.row or case.reference for case in result.cases}
        board.check, board.cases_hash = result.check.hash, _hash(asked, rows)
    return board


def _scores(result: Result) -> dict[str, list[Score]]:
    """By setup, with at most one for each question that was to be asked."""
    scores = defaultdict(list)
    for score in {(s.setup, s.case, s.repeat): s for s in result.scores}.values():
        if 0 <= score.repeat < result.repeats:
            scores[score.setup].append(score)
    return scores


def _score_row(
    result: Result, setup: ResultRow, seats: list[Seat], scores: list[Score]
) -> tuple[str, Row]:
    row = _row(ScoreRow, result, setup.kind, seats)
    row.name = seats[0].model if setup.kind == "alone" else setup.name
    row.variant += [setup.variant] if setup.variant else []
    who: list[object] = [setup.kind, setup.row, [_identity(result, seat) for seat in seats]]
    # A sampled row depends on its team: it makes as many calls.
    if setup.kind in ("team", "sampled"):
        row.variant += wording.settings(result.settings)
        who += [result.mode, [(seat.role, _identity(result, seat)) for seat in result.chain]]

    [line] = summarise(scores, [setup.name])
    row.score, row.interval = line.rate, line.interval
    row.passed, row.scored, row.cut = line.passed, line.scored, line.cut
    row.graded_by_user, row.keys_by_user = line.by_user, len(result.user_keys)
    row.unscored = max(len(result.cases) * result.repeats - line.scored, 0)
    row.complete = line.scored > 0 and not row.unscored
    if row.complete:
        # As on a scorecard, nothing wins just because its rival was cut off.
        least, most = line.passed / result.repeats, (line.passed + line.cut) / result.repeats
        row.bounds = [wilson(least, line.cases)[0], wilson(most, line.cases)[1]]

    counted = [score for score in scores if score.outcome != "unscored"]
    runs = dict.fromkeys(name for score in counted for name in score.runs if name in result.runs)
    timings = [call.timing for name in runs for call in result.runs[name].calls]
    row.tokens_per_s = _figure(rate(timings))
    contended = any(timing.contended for timing in timings)
    row.basis = _basis(result, any(timing.rate_by_clock for timing in timings), contended)
    row.seconds_per_task = _figure(line.seconds_per_task)
    row.waited = any(timing.waited_s for timing in timings)
    row.calls = int(_figure(sum(score.calls for score in counted)) or 0)
    return _hash(who, row.variant), row


def _speed_row(result: Result, protocol: Protocol, speed: Speed, seat: Seat) -> tuple[str, Row]:
    row = _row(SpeedRow, result, "alone", [seat])
    row.name, row.prompt_size, row.problem = seat.model, speed.size, speed.problem
    row.basis = _basis(result, speed.by_clock)
    if generation := _measured(speed.generation):
        samples = generation.samples
        row.tokens_per_s, row.spread = _figure(generation.mean), generation.spread
        row.noisy = speed.noisy or generation.noisy
        row.complete = bool(row.tokens_per_s) and len(samples) >= protocol.samples
        if row.complete and len(samples) >= FEWEST_SAMPLES:
            row.bounds = [min(samples), max(samples)]
    prompt, first_token = _measured(speed.prompt), _measured(speed.first_token_ms)
    row.prompt_tokens_per_s = prompt.mean if prompt else None
    row.first_token_ms = first_token.mean if first_token else None
    return _hash(_identity(result, seat), row.variant, speed.size, row.basis), row


def _measured(saved: Measure | None) -> Measure | None:
    return measure([_figure(sample) for sample in saved.samples]) if saved else None


def _figure(value: float | None) -> float | None:
    return value if value is not None and _LEAST < value < _MOST else None


def _basis(result: Result, by_clock: bool, contended: bool = False) -> Basis:
    return "contended" if contended or result.parallel > 1 else "clock" if by_clock else "server"


def _row(row_class: type[R], result: Result, kind: str, seats: list[Seat]) -> R:
    return row_class(
        name="",
        kind=kind,
        members=[_member(result, seat) for seat in seats],
        variant=traits(seats, result.think, result.setup),
        tier=tier_of(_model(result, seat)[0] for seat in seats),
        result=result.id,
        created=result.created,
        author=result.author,
        revision=result.revision,
    )


def _model(result: Result, seat: Seat) -> tuple[ModelInfo, ServerInfo | None]:
    if result.setup and (model := result.setup.models.get(seat.model)):
        return model, result.setup.servers.get(model.server)
    return ModelInfo(seat.model), None


def _member(result: Result, seat: Seat) -> Member:
    model, server = _model(result, seat)
    return Member(
        seat.model,
        model.digest,
        model.quantization,
        f"{server.kind} {server.version or ''}".strip() if server else None,
        seat.temperature,
        _machine(server),
        remote=server is not None and not server.local,
        role=seat.role,
    )


def _identity(result: Result, seat: Seat) -> list[object]:
    """What two seats must share to be one row: their conditions and their machine."""
    return [conditions_of(seat, result.think, result.setup), _machine(_model(result, seat)[1])]


def _machine(server: ServerInfo | None) -> str:
    return machine_of(server) or "hardware unknown"
