"""The scorecard's small tables (part-scores, stages, changes), and the notes under its scores."""

from __future__ import annotations

import math
from collections import Counter

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result, Row
from local_llm_bench.records.conditions import shown_temperature, unheeded_thinking
from local_llm_bench.view.cards import COLOURS
from local_llm_bench.view.widgets import footnote, notice, number_cell, row, table


def setup_chip(result: Result, name: str) -> Node:
    return h("span.seat", name, data_colour=setup_colour(result, name))


def best_first(result: Result) -> list[str]:
    """The setups' names, with those that dropped out of a race last."""
    rates = {line.setup: line.rate for line in result.summary}

    def place(setup: Row) -> tuple[str, float, float]:
        drop = result.race.drop_of(setup.name) if result.race else None
        rate = rates.get(setup.name)
        return setup.variant, -drop.after if drop else -math.inf, 1 if rate is None else -rate

    return [setup.name for setup in sorted(result.setups, key=place)]


def notes(result: Result) -> list[Node]:
    return [footnote(text) for text in (*_who(result), *_caveats(result), _cost(result)) if text]


def metrics_table(result: Result) -> Node | None:
    names = dict.fromkeys(name for line in result.summary for name in line.metrics)
    rows = [
        row(name, *(count_cell(line.metrics.get(name), 2) for line in result.summary))
        for name in names
    ]
    return table(["Mean, 0 to 1", *(line.setup for line in result.summary)], rows) if rows else None


def stages_table(result: Result) -> Node | None:
    looked = Counter(stage.name for stage in result.stages)
    cases: dict[str, list[str]] = {name: [] for name in looked}
    for stage in result.stages:
        if stage.found:
            cases[stage.name].append(stage.case)
    rows = [
        row(name, number_cell(f"{len(found)} of {looked[name]}"), _some(found))
        for name, found in cases.items()
    ]
    return table(["Stage", "How often", "In"], rows) if rows else None


def changes_table(result: Result) -> Node | None:
    if result.revision == 1:
        return None
    if not result.changes:
        return notice(f"Revision {result.revision} of {result.revision_of}: no grade changed.")
    rows = [row(c.setup, c.case, f"{c.was} → {c.now}", c.reason) for c in result.changes]
    changed = wording.counted(len(rows), "grade")
    lead = notice(f"Revision {result.revision} of {result.revision_of}: {changed} changed.")
    return h("div", lead, table(["Setup", "Case", "Change", "Why"], rows))


def setup_colour(result: Result, name: str) -> int:
    """A member alone has its seat's colour, and the other rows take those that follow."""
    names = [setup.name for setup in result.setups]
    members = [seat.id for seat in result.chain if seat.id in names]
    return list(dict.fromkeys([*members, *names])).index(name) % COLOURS


def count_cell(value: float | None, digits: int = 0) -> Node:
    return number_cell(wording.number(value, digits), value)


def _some(case_ids: list[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(case_ids))
    more = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + more


def _who(result: Result) -> list[str]:
    """Notes on what the rows' names don't show, such as a team's members and the temperatures."""
    notes = []
    if any(setup.kind == "team" for setup in result.setups):
        team = wording.lineup((seat.id, seat.role) for seat in result.chain)
        notes.append(f"The team: {'; '.join([team, *wording.settings(result.settings)])}.")
    if any(seat.temperature != 0 for seat in result.chain):
        heats = (f"{seat.id} at {shown_temperature(seat)}" for seat in result.chain)
        notes.append(f"Temperatures: {', '.join(heats)}.")
    return notes + [f"{setup.name}: {setup.about}" for setup in result.setups if setup.about]


def _cost(result: Result) -> str:
    totals = result.totals
    if not totals.calls:
        return ""
    parts = [f"{wording.counted(totals.calls, 'call')} took {wording.seconds(totals.answering_s)}"]
    if totals.loads is not None:
        took = f" took {wording.seconds(totals.load_s)}" if totals.loads else ""
        parts.append(f"{wording.counted(totals.loads, 'model load')}{took}")
    if totals.wall_s is not None:
        parts.append(f"{wording.seconds(totals.wall_s)} in all")
    tokens = sum(
        c.timing.tokens or 0 for r in result.runs.values() for c in r.calls if not c.reused
    )
    if result.parallel > 1 and totals.wall_s:
        parts.append(f"{tokens / totals.wall_s:,.1f} tokens a second over all calls together")
    return f"{'; '.join(parts)}. Time per task is the median, and leaves loading out."


def _caveats(result: Result) -> list[str]:
    every = (call for run in result.runs.values() for call in run.calls)
    calls = [call for call in every if call.reused_from or not call.reused]
    notes = []
    if result.user_keys:
        cases = _some([key.case for key in result.user_keys])
        notes.append(
            f"The user corrected {wording.counted(len(result.user_keys), 'key')}: {cases}."
        )
    if any(line.cut for line in result.summary) and not result.ungraded:
        together = any(setup.kind != "alone" for setup in result.setups)
        team = ", or a team or a vote failed with such a reply on the way" if together else ""
        notes.append(f"Cut: a reply ran out of tokens or looped{team}. It counts as not passed.")
    if result.parallel > 1:
        notes.append(f"Times are contended: up to {result.parallel} calls were in flight at once.")
    elif waited := sum(bool(call.timing.waited_s) for call in calls):
        kept = wording.counted(waited, "call")
        notes.append(f"The server kept {kept} waiting, so the times are too high.")
    if slow := dict.fromkeys(call.model for call in calls if call.slow):
        notes.append(f"Slow, because of thinking without being asked to: {', '.join(slow)}.")
    return notes + unheeded_thinking(result.runs.values(), result.setup)
