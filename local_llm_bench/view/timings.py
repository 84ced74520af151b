"""How long a run took: the Done table for each seat, and the wait for the whole."""

from __future__ import annotations

from collections.abc import Callable

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.engine.timing import FEWEST_FOR_A_RATE, rate, total
from local_llm_bench.record import Call, Run, Seat
from local_llm_bench.records.conditions import shown_temperature, unheeded_thinking
from local_llm_bench.view.cards import SLOW, chip, finish_badge, went_well
from local_llm_bench.view.widgets import facts, footnote, number_cell, row, table


def done_table(run: Run, detail: Callable[[Seat], list[Node]] | None = None) -> Node:
    """On the page, clicking a row opens the seat's `detail` under it."""
    compared = run.own_calls()
    by_seat = [(seat, [call for call in compared if call.seat == seat.id]) for seat in run.chain]
    several = any(len(calls) > 1 for _, calls in by_seat)
    headings = ["Model", "Temp", "Ended", "Time", "Loading", "First token", "Tokens", "Tokens/s"]
    if several:
        headings[3:4] = ["Calls", "Total time", "Average"]
    groups = []
    for seat, calls in by_seat:
        cells = [chip(run, seat.id), shown_temperature(seat), _ended(run, calls)]
        cells += _figures(calls, several)
        if detail:
            under = h("td", *detail(seat), colspan=len(headings))
            opened = h("tr.detail", under, hidden=True, data_only="page")
            rows = [row(*cells, data_action="expand", tabindex=0), opened]
        else:
            rows = [row(*cells)]
        groups.append(h("tbody", *rows, data_key=seat.id))
    notes = _footnotes(compared) + unheeded_thinking([run], run.setup)
    if len(compared) < len(run.calls):
        notes.append("This table compares the first answers. Replies are left out.")
    figures = table(headings, groups, kind="timings", sortable=True)
    return h("div.done", figures, *map(footnote, notes))


def waiting_times(run: Run, results: list[Call]) -> Node:
    """Counted from the start of the first call, since a job may first wait for its turn."""
    ends = [(call, call.timing.ended_s) for call in run.calls if call.timing.ended_s is not None]
    starts = [end - (c.timing.seconds or 0) - (c.timing.load_s or 0) for c, end in ends]
    began = min(starts, default=0)
    waits = [end - began for call, end in ends if call.has_text and call in results]
    whole = max(end for _, end in ends) - began if ends and run.status != "running" else None
    warm = bool(ends) and all(call.timing.cold is False for call, _ in ends)
    loading = wording.seconds(total(call.timing.load_s for call in run.calls))
    return facts(
        [
            ("Time to first result", wording.seconds(min(waits, default=None))),
            ("Total time", wording.seconds(whole)),
            ("Loading time", "none: already in memory" if warm else loading),
        ]
    )


def _ended(run: Run, calls: list[Call]) -> Node:
    """A badge for the seat's last call that is under way or went wrong, else for its last call."""
    notable = [call for call in calls if not went_well(call)] or calls
    return finish_badge(run, notable[-1] if notable else None)


def _figures(calls: list[Call], several: bool) -> list[Node]:
    # How soon a server failed says nothing about a model's speed.
    timings = [call.timing for call in calls if call.has_text]
    time = total(timing.seconds for timing in timings)
    load = total(call.timing.load_s for call in calls)
    warm = bool(calls) and all(call.timing.cold is False for call in calls)
    firsts = [timing.first_token_s for timing in timings if timing.first_token_s is not None]
    first = sum(firsts) / len(firsts) if firsts else None
    tokens, speed = total(timing.tokens for timing in timings), rate(timings)
    cached = "*" if firsts and any(timing.cached is not False for timing in timings) else ""
    cells = [
        number_cell(wording.seconds(time), time),
        number_cell("warm" if warm else wording.seconds(load), 0 if warm else load),
        number_cell(wording.seconds(first) + cached, first),
        number_cell(wording.number(tokens), tokens),
        number_cell(wording.number(speed, 1), speed),
    ]
    if several:
        average = None if time is None else time / len(timings)
        cells[1:1] = [number_cell(wording.seconds(average), average)]
        cells[:0] = [number_cell(str(len(calls)), len(calls))]
    return cells


def _footnotes(calls: list[Call]) -> list[str]:
    ended = [call for call in calls if call.has_text]
    caveats: list[tuple[Callable[[Call], object], str]] = [
        (lambda call: call.slow, f"slow. {SLOW}"),
        (
            lambda call: call.timing.waited_s,
            "the server kept it waiting, probably behind other work, so the time is too high.",
        ),
        (lambda call: call.timing.rate_by_clock, "speed by our clock; the server reports none."),
        (lambda call: call.timing.contended, "timed while other calls were in flight."),
        (_partly_on_cpu, "only partly in video memory, as the server reports it."),
    ]
    notes = [
        f"{', '.join(seats)}: {text}"
        for applies, text in caveats
        if (seats := dict.fromkeys(call.seat for call in ended if applies(call)))
    ]
    if any(call.timing.cached is not False for call in ended):
        notes.append("* May be cached: the server may have read the start of this prompt before.")
    if any(0 < (call.timing.tokens or 0) < FEWEST_FOR_A_RATE for call in ended):
        notes.append(f"A reply of under {FEWEST_FOR_A_RATE} tokens is too short to give a speed.")
    return notes


def _partly_on_cpu(call: Call) -> bool:
    return call.memory is not None and call.memory.ran_on == "GPU and CPU"
