"""Filling in what older results did not save."""

from __future__ import annotations

import re

from local_llm_bench.record import Run, RunKind, Trial

_RUN_ID = re.compile(r"(\d{1,9})-(\d{1,9})-(team|seat|sample|judge)[\d.]*")
_KINDS: dict[str, RunKind] = {"team": "team", "seat": "alone", "sample": "sample", "judge": "judge"}


def upgrade_run(run: Run, measures_speed: bool) -> None:
    """A run that was saved without its kind and trial has them in its id, as in "3-0-seat1"."""
    if run.kind is not None:
        return
    if measures_speed:
        run.kind = "speed"
    elif found := _RUN_ID.fullmatch(run.id):
        run.kind, run.trial = _KINDS[found[3]], Trial(int(found[1]), int(found[2]))
