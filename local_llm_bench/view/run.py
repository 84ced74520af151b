"""A whole run: what was asked, the mode's own view, and the details."""

from __future__ import annotations

from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.engine.mode_settings import applies
from local_llm_bench.mode import Mode
from local_llm_bench.record import REPLY_STOPPED, Run
from local_llm_bench.view.faults import fault_notices
from local_llm_bench.view.provenance import provenance_view, server_warnings
from local_llm_bench.view.timings import done_table
from local_llm_bench.view.widgets import Tone, clamped, facts, fold, notice, verbatim

_ENDINGS: dict[str, tuple[str, Tone]] = {
    "failed": ("The run could not finish.", "bad"),
    "stopped": ("The run was stopped. Every call that had finished is here.", "warn"),
    "interrupted": ("The run was interrupted. Every call that had finished is here.", "warn"),
}


def run_view(mode: Mode, run: Run) -> Node:
    # A run that was saved before its mode had a setting is shown with the default.
    run = replace(run, settings={s.name: s.default for s in mode.settings} | run.settings)
    return h(
        "div.run",
        _head(mode, run),
        h(
            "div.notices",
            *server_warnings(run.setup),
            *fault_notices([run]),
            *ending_notice(run),
        ),
        h("div.body", *mode.view(run)),
        _details(mode, run),
        data_mode=mode.name,
        data_status=run.status,
        data_caveat=caveat(run),
    )


def ending_notice(run: Run) -> list[Node]:
    notices = []
    if run.status in _ENDINGS:
        text, tone = _ENDINGS[run.status]
        notices.append(notice(f"{text} {run.error or ''}".strip(), tone))
    elif run.status == "done":
        for what, seats in _shortfalls(run).items():
            named = ", ".join(dict.fromkeys(seats))
            notices.append(notice(f"{_calls(run, seats)} {what}: {named}.", "warn"))
    if run.notes.get(REPLY_STOPPED):
        notices.append(notice("The reply was stopped. What had finished is kept.", "warn"))
    return notices


def caveat(run: Run) -> str | None:
    """Why a run that is done was no plain success, in a few words."""
    if run.status != "done":
        return None
    parts = [f"{_calls(run, seats)} {what}" for what, seats in _shortfalls(run).items()]
    if run.notes.get(REPLY_STOPPED):
        parts.append("the reply was stopped")
    return " and ".join(parts) or None


def _shortfalls(run: Run) -> dict[str, list[str]]:
    """The seat of each call that gave nothing, by what happened."""
    calls = run.own_calls()
    found = {
        "failed": [call.seat for call in calls if call.finish in ("failed", "too_long")],
        "came back empty": [call.seat for call in calls if call.is_empty],
    }
    return {what: seats for what, seats in found.items() if seats}


def _calls(run: Run, seats: list[str]) -> str:
    return f"{len(seats)} of {wording.counted(len(run.own_calls()), 'call')}"


def _head(mode: Mode, run: Run) -> Node:
    return h(
        "div.head",
        h("header", h("h1", mode.title), h("span.muted", wording.moment(run.created))),
        h("div.prompt", clamped(verbatim(run.prompt), run.prompt)) if run.prompt else None,
        facts([("System prompt", verbatim(run.rule))]) if run.rule else None,
    )


def _details(mode: Mode, run: Run) -> Node:
    settings = [
        (setting.label, setting.choices.get(value, value))
        for setting in mode.settings
        if applies(setting.when, run.settings)
        and (value := wording.spelled(run.settings[setting.name]))
    ]
    seeds = ", ".join(f"{seat.id}: {seat.seed}" for seat in run.chain)
    limits = [("Max tokens", f"{run.max_tokens:,}"), ("Seed", f"{run.seed} ({seeds})")]
    return fold(
        "Details",
        None if mode.shows_timings else done_table(run),
        *(provenance_view(run.setup, run.calls) if run.setup else []),
        facts([*settings, *limits, ("Run", run.id)]),
        kind="block",
    )
