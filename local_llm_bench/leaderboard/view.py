"""The standings, for the page and for the terminal."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar
from urllib.parse import quote

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.base.paths import command
from local_llm_bench.leaderboard.from_result import FEWEST_SAMPLES
from local_llm_bench.leaderboard.query import Query
from local_llm_bench.leaderboard.rows import BASES, Board, Row, ScoreRow, SpeedBoard, SpeedRow
from local_llm_bench.leaderboard.standings import Standings
from local_llm_bench.scorecard.speed import describe
from local_llm_bench.view.charts import interval_bar
from local_llm_bench.view.widgets import footnote, notice, number_cell, row, table

R = TypeVar("R", bound=Row)
_Cells = dict[str, Node]  # by heading


def standings_view(standings: Standings) -> list[Node]:
    query, nodes = standings.query, []
    alike = Counter((board.suite, board.mode, _conditions(board)) for board in standings.boards)
    modes = Counter(suite for suite, _ in {(b.suite, b.mode) for b in standings.boards})
    for board in standings.boards:
        about = _conditions(board)
        if alike[board.suite, board.mode, about] > 1:
            about += f" · selection {board.cases_hash[:8]}"
        if modes[board.suite] > 1:
            about += f" · a model alone is asked in {board.mode} mode"
        nodes.append(_board(board.suite, about, board.rows, query, _score_cells))
    for speeds in standings.speed_boards:
        nodes.append(_board(speeds.suite, _protocol(speeds), speeds.rows, query, _speed_cells))
    nodes += [footnote(text) for text in _legend(standings)] if nodes else []
    unread = [
        notice(f"Left out: {wording.excerpt(d.error, 300)}", "warn") for d in standings.damaged
    ]
    return [*(nodes or [notice(_why_empty(standings))]), *unread]


def _board(
    title: str, about: str, rows: Sequence[R], query: Query, figures: Callable[[R, Query], _Cells]
) -> Node:
    nodes = [h("h2", wording.excerpt(title)), h("p.muted", about)]
    # A terminal has no room for these in the table, so there they are numbered and follow it.
    sources = {text: n for n, text in enumerate(dict.fromkeys(map(_source, rows)), 1)}
    for heading, members in groupby(rows, lambda each: each.group):
        group = list(members)
        lines = [_cells(r, query, figures(r, query), sources[_source(r)]) for r in group]
        nodes += [h("h3", heading)] if heading else []
        # Not sortable: a column of speeds may hold some that must not be ranked together.
        nodes.append(table(list(lines[0]), [row(*line.values()) for line in lines], "standings"))
        bounds = [each.bounds for each in group if each.bounds]
        if len(bounds) > 1 and max(low for low, _ in bounds) <= min(high for _, high in bounds):
            what = "scores" if isinstance(group[0], ScoreRow) else "speeds"
            nodes.append(notice(f"These {what} overlap, so this board cannot tell them apart."))
    listed = h("ol", *(h("li", text) for text in sources), data_only="export")
    return h("section.block.board", *nodes, listed)


def _cells(line: Row, query: Query, figures: _Cells, source: int) -> _Cells:
    rank = "–".join(map(str, dict.fromkeys(line.rank))) if line.rank else wording.UNKNOWN
    if query.price_per_hour is not None:
        figures["Cost per 1M tokens"] = number_cell(_money(line.cost_per_million_tokens))
    if query.hosted_price_per_call is not None and isinstance(line, ScoreRow):
        estimate = _money(line.hosted_cost_estimate)
        figures["Hosted (estimate)"] = _figure(estimate, wording.counted(line.calls, "call"))
    on_page = h("div", *_links(line), *_under(*_place(line)), data_only="page")
    return {
        "Rank": number_cell(rank),
        "Model": h("td", h("strong", wording.excerpt(line.name)), *_under(*_about(line))),
        **figures,
        "From": h("td", on_page, h("span", f"[{source}]", data_only="export")),
    }


def _about(line: Row) -> list[str | None]:
    tier = line.tier or "size unknown"
    how = [*line.variant, "remote" if any(member.remote for member in line.members) else None]
    if line.kind != "alone":
        return [wording.lineup((m.model, m.role) for m in line.members), tier, *how]
    [model, *_] = line.members
    digest = (model.digest or "").removeprefix("sha256:")[:8]
    return [tier, model.quantization, digest, *how]


def _score_cells(line: ScoreRow, query: Query) -> _Cells:
    interval: Node = wording.UNKNOWN
    if line.interval and line.score is not None:
        low, high = line.interval
        floor = query.score_floor
        doubt = "spans the floor" if floor is not None and low < floor < high else None
        words = h("span", wording.interval(line.interval))
        interval = h(
            "td.interval", interval_bar(line.score, line.interval, 0), words, *_under(doubt)
        )
    counts = [f"{count:,} {name}" for name in ("cut", "unscored") if (count := getattr(line, name))]
    if line.graded_by_user:
        counts.append(f"{line.graded_by_user:,} graded by the user")
    if line.keys_by_user:
        counts.append(f"{wording.counted(line.keys_by_user, 'key')} corrected by the user")
    is_plain = line.basis == "server" or (line.basis == "clock" and not line.tokens_per_s)
    return {
        "Score": _figure(wording.percent(line.score), f"{line.passed}/{line.scored}", *counts),
        "95% interval": interval,
        "Tokens/s": _figure(
            wording.number(line.tokens_per_s, 1), None if is_plain else BASES[line.basis]
        ),
        "Time/task": _figure(
            wording.seconds(line.seconds_per_task), "waited" if line.waited else None
        ),
    }


def _speed_cells(line: SpeedRow, query: Query) -> _Cells:
    return {
        "Tokens/s": _figure(wording.number(line.tokens_per_s, 1), line.problem),
        "Spread": _figure(wording.percent(line.spread), "noisy" if line.noisy else None),
        "Prompt tokens/s": number_cell(wording.number(line.prompt_tokens_per_s)),
        "First token (ms)": number_cell(wording.number(line.first_token_ms)),
    }


def _figure(text: str, *notes: str | None) -> Node:
    return h("td.num", text, *_under(*notes))


def _under(*notes: str | None) -> list[Node]:
    return [h("br"), h("small.muted", _dotted(*notes))] if any(notes) else []


def _dotted(*parts: str | None) -> str:
    return " · ".join(wording.excerpt(part, 240) for part in parts if part)


def _place(line: Row) -> list[str | None]:
    servers = dict.fromkeys(member.server for member in line.members)
    revision = f"revision {line.revision}" if line.revision > 1 else None
    return [line.machine, *servers, line.author and f"by {line.author}", revision]


def _related(line: Row) -> Iterator[tuple[str, str]]:
    """The label and the id of each revision, copy or newer try of the row's result."""
    for other in line.revisions:
        label = "original" if other.revision == 1 else f"revision {other.revision}"
        yield "also saved" if other.revision == line.revision else label, other.result
    if line.newer_unfinished:
        yield "newer, unfinished", line.newer_unfinished


def _links(line: Row) -> Iterator[Node]:
    for label, result_id in [(wording.moment(line.created), line.result), *_related(line)]:
        yield from (
            h("a", label, href=f"#/harness/{quote(result_id, errors='replace')}", title=result_id),
            " · ",
        )
    yield h(
        "a", "JSON", href=f"/api/harness/{quote(line.result, errors='replace')}", data_only="page"
    )


def _source(line: Row) -> str:
    return _dotted(line.result, *_place(line), *(": ".join(pair) for pair in _related(line)))


def _conditions(board: Board) -> str:
    cases = wording.counted(board.suite_size, "case")
    parts = [
        f"only {board.cases:,} of {cases}" if board.cases < board.suite_size else cases,
        f"hash {board.hash[:12]}",
        *wording.settings(board.settings),
        board.check and f"own check {board.check[:12]}",
        board.rule and f"system prompt: {board.rule}",
    ]
    return _dotted(*parts)


def _protocol(board: SpeedBoard) -> str:
    few = (
        f" (a rank takes {FEWEST_SAMPLES} samples)"
        if board.protocol.samples < FEWEST_SAMPLES
        else ""
    )
    return describe(board.protocol) + few


def _legend(standings: Standings) -> Iterator[str]:
    query = standings.query
    if standings.boards:
        yield (
            "A rank of 1–3 means anywhere from first to third. A row is only ahead of another when "
            "their intervals would not overlap even if the other's cut answers were right. "
            f"{command('harness')} --compare pairs two results, and can tell closer scores apart."
        )
    if standings.speed_boards:
        yield "On a speed board, a row is only ahead when all its samples beat all of the other's."
    if query.tier:
        yield f"Only the {query.tier} tier is shown. Ranks are among all sizes."
    if query.price_per_hour is not None:
        yield (
            f"Cost is for a million tokens written, at {query.price_per_hour:g} an hour on every "
            "machine. It leaves out loading and reading prompts."
        )
    if query.hosted_price_per_call is not None and standings.boards:
        yield (
            f"The hosted cost is an estimate: the same number of calls at "
            f"{query.hosted_price_per_call:g} each. No hosted model was asked or scored."
        )


def _why_empty(standings: Standings) -> str:
    query = standings.query
    if not standings.suites:
        return f"No results yet. Score some models in the Harness, or with {command('harness')}"
    if query.suite and query.suite.lower() not in map(str.lower, standings.suites):
        suites = wording.excerpt(", ".join(standings.suites), 300)
        return f"No result is for a suite named {query.suite!r}. There are results for {suites}."
    return f"No row is in the {query.tier} tier." if query.tier else "No result has a row yet."


def _money(amount: float | None) -> str:
    """Two decimals, or as many as it takes to show three figures."""
    digits = 2 - math.floor(math.log10(amount)) if amount else 2
    return wording.number(amount, min(max(digits, 2), 9))
