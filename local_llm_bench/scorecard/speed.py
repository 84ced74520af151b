"""The speed protocol's findings as they are shown."""

from __future__ import annotations

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.options import Protocol
from local_llm_bench.harness.result import Result
from local_llm_bench.harness.speed.progress import speed_progress
from local_llm_bench.records.speed import NOISY, Measure, Speed
from local_llm_bench.scorecard.presentation import Presentation
from local_llm_bench.view.cards import COLOURS
from local_llm_bench.view.charts import Point, plot
from local_llm_bench.view.widgets import footnote, notice, number_cell, row, section, table
from local_llm_bench.view.writers.csv_file import to_csv

_FIGURES = (
    ("generation", "Generation, tok/s", 1),
    ("prompt", "Prompt, tok/s", 0),
    ("first_token_ms", "First token, ms", 0),
)


def describe(protocol: Protocol) -> str:
    warmups = wording.counted(protocol.warmups, "warm-up")
    samples = wording.counted(protocol.samples, "sample")
    return f"{warmups}, then {samples} of up to {protocol.output_tokens} tokens"


def _blocks(result: Result) -> list[Node]:
    if not result.speed:
        return []
    several_sizes = len({speed.size for speed in result.speed}) > 1
    return [
        section(
            "Speed", _figures(result), *_notes(result), _plot(result) if several_sizes else None
        ),
        section("Loading, memory and power", _costs(result)),
        section("Samples", _samples(result)),
    ]


def _colour(result: Result, speed: Speed) -> int:
    return [seat.id for seat in result.chain].index(speed.seat) % COLOURS


def _lead(result: Result, speed: Speed) -> list[Node]:
    tokens = speed.prompt_tokens or speed.size
    seat = h("span.seat", speed.seat, data_colour=_colour(result, speed))
    return [seat, number_cell(wording.number(tokens), tokens)]


def _figures(result: Result) -> Node:
    rows = [
        row(*_lead(result, s), *(_mean(getattr(s, key), digits) for key, _, digits in _FIGURES))
        for s in result.speed
    ]
    headings = ["Model", "Prompt tokens", *(label for _, label, _ in _FIGURES)]
    # Rates by our clock and by a server's are not the same measure, so they are not ranked.
    return table(headings, rows, sortable=len({speed.by_clock for speed in result.speed}) == 1)


def _mean(found: Measure | None, digits: int) -> Node:
    if found is None:
        return number_cell(wording.UNKNOWN)
    spread = "" if found.spread is None else f" ± {found.spread:.0%}"
    return number_cell(f"{found.mean:,.{digits}f}{spread}{' noisy' * found.noisy}", found.mean)


def _costs(result: Result) -> Node:
    rows = [
        row(
            *_lead(result, speed),
            number_cell(wording.seconds(speed.load_s), speed.load_s),
            number_cell(wording.size(speed.memory.size if speed.memory else None)),
            number_cell(wording.size(speed.memory.size_vram if speed.memory else None)),
            f"{speed.watts:.1f} W ({speed.watts_source})" if speed.watts else "not available",
        )
        for speed in result.speed
    ]
    headings = ["Load time", "Memory, as reported", "Video memory", "Power"]
    return table(["Model", "Prompt tokens", *headings], rows)


def _samples(result: Result) -> Node:
    def listed(found: Measure | None, digits: int) -> str:
        return " ".join(f"{n:.{digits}f}" for n in found.samples) if found else wording.UNKNOWN

    rows = [
        row(*_lead(result, s), *(listed(getattr(s, key), digits) for key, _, digits in _FIGURES))
        for s in result.speed
    ]
    return table(["Model", "Prompt tokens", *(label for _, label, _ in _FIGURES)], rows)


def _notes(result: Result) -> list[Node]:
    notes = [
        notice(f"{speed.seat} at {speed.size:,} tokens: {speed.problem}", "warn")
        for speed in result.speed
        if speed.problem
    ]
    if clocked := dict.fromkeys(speed.seat for speed in result.speed if speed.by_clock):
        text = "timed by our clock, as the server reports no times. Do not compare with the others."
        notes.append(notice(f"{', '.join(clocked)}: {text}"))
    spread = f"± is the standard deviation. Above {NOISY:.0%} is noisy: close other work and rerun."
    return [*notes, footnote(spread)]


def _plot(result: Result) -> Node | None:
    points = [
        Point(
            speed.seat,
            _colour(result, speed),
            speed.prompt_tokens or speed.size,
            found.mean,
            [min(found.samples), max(found.samples)],
        )
        for speed in result.speed
        if (found := speed.generation)
    ]
    return plot(points, "Prompt tokens", "Generation, tokens a second")


def _csv(result: Result) -> str:
    figures = ("generation", "prompt", "first_token_ms")
    plain = ("seat", "prompt_tokens", "noisy", "by_clock", "load_s", "watts", "problem")
    rows = (
        [getattr(speed, column) for column in plain]
        + [getattr(getattr(speed, name), "mean", None) for name in figures]
        for speed in result.speed
    )
    return to_csv([*plain, *figures], rows)


SPEEDS = Presentation(
    title=lambda result: "Speed",
    extent=lambda result: describe(result.protocol or Protocol()),
    progress=speed_progress,
    blocks=_blocks,
    terminal_blocks=_blocks,
    csv=_csv,
)
