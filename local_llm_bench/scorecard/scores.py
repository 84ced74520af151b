"""Each setup's score, best first: as a table, as a plot, and as models against prompts."""

from __future__ import annotations

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.scorecard.tables import best_first, count_cell, notes, setup_chip, setup_colour
from local_llm_bench.stats.summary import Summary
from local_llm_bench.view.charts import Point, interval_bar, plot
from local_llm_bench.view.widgets import badge, number_cell, row, table


def scores_table(result: Result) -> list[Node]:
    lines = {line.setup: line for line in result.summary}
    headings = ["Setup", "Score", "95% interval", "Passed", "Cut", "Unscored"]
    any_unsure = any(line.unsure for line in result.summary)
    any_by_user = any(line.by_user for line in result.summary)
    sizes = {name: _size(result, name) for name in lines}
    any_size, has_team = any(sizes.values()), any(s.kind == "team" for s in result.setups)
    headings += ["Unsure"] * any_unsure + ["By the user"] * any_by_user
    headings += ["Flipped"] * (result.repeats > 1) + ["Time/task", "Tokens/task"]
    headings += ["Calls/task"] * has_team + ["Size"] * any_size
    rows = []
    for line in (lines[name] for name in best_first(result) if name in lines):
        seconds, size = _seconds(line), sizes[line.setup]
        cells = [
            h("td", setup_chip(result, line.setup), *_dropped(result, line.setup)),
            number_cell(wording.percent(line.rate), line.rate),
            _interval(result, line),
            number_cell(f"{line.passed}/{line.scored}", line.passed),
            count_cell(line.cut),
            count_cell(line.unscored),
            *([count_cell(line.unsure)] if any_unsure else []),
            *([count_cell(line.by_user)] if any_by_user else []),
            *([count_cell(line.flipped)] if result.repeats > 1 else []),
            number_cell(wording.seconds(seconds), seconds),
            count_cell(line.tokens_per_task),
            *([count_cell(line.calls_per_task, 1)] if has_team else []),
            *([number_cell(wording.size(size), size)] if any_size else []),
        ]
        rows.append(row(*cells, data_key=line.setup))
    return [table(headings, rows, kind="scores", sortable=True), *notes(result)]


def score_plot(result: Result) -> Node | None:
    points = [
        Point(
            line.setup,
            setup_colour(result, line.setup),
            seconds,
            line.rate * 100,
            [end * 100 for end in line.interval],
        )
        for line in result.summary
        if line.rate is not None and line.interval and (seconds := _seconds(line)) is not None
    ]
    return plot(points, "Seconds per task", "Score (%)", top=100)


def variants_table(result: Result) -> Node | None:
    lines = {line.setup: line for line in result.summary}
    models: dict[str, dict[str, Summary]] = {}
    for seat in result.chain:
        if seat.variant and seat.id in lines:
            model = seat.id.removesuffix(f" [{seat.variant}]")
            models.setdefault(model, {})[seat.variant] = lines[seat.id]
    variants = list(dict.fromkeys(name for own in models.values() for name in own))
    rows = [
        row(model, *(_variant_cell(result, own[name]) for name in variants))
        for model, own in models.items()
    ]
    return table(["Model", *variants], rows, kind="variants") if rows else None


def _variant_cell(result: Result, line: Summary) -> Node:
    is_pick = result.recommendation and result.recommendation.use == line.setup
    score = wording.percent(line.rate)
    marks = [" ", badge("the pick", "good")] if is_pick and result.status != "running" else []
    return h("td", score, *marks, *_dropped(result, line.setup))


def _dropped(result: Result, name: str) -> list[Node]:
    drop = result.race.drop_of(name) if result.race else None
    return [" ", badge(f"out after {drop.after:,}", title=drop.reason)] if drop else []


def _seconds(line: Summary) -> float | None:
    """A result that was saved without the median has only the mean."""
    return line.seconds_per_task if line.typical_seconds is None else line.typical_seconds


def _size(result: Result, name: str) -> int | None:
    """The total size of the setup's models, or None if any is unknown."""
    seats = next(setup.seats for setup in result.setups if setup.name == name)
    known = result.setup.models if result.setup else {}
    models = {seat.model for seat in result.chain if seat.id in seats}
    sizes = [known[model].size if model in known else None for model in models]
    return sum(filter(None, sizes)) if sizes and all(sizes) else None


def _interval(result: Result, line: Summary) -> Node:
    if line.interval is None or line.rate is None:
        return wording.UNKNOWN
    bar = interval_bar(line.rate, line.interval, setup_colour(result, line.setup))
    return h(
        "td.interval", bar, h("span", wording.interval(line.interval)), data_value=line.interval[0]
    )
