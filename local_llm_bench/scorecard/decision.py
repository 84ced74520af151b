"""What a scorecard concludes: the recommendation, the baseline, and how a race went."""

from __future__ import annotations

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.records.race import Race
from local_llm_bench.scorecard.label_check import no_better_than_guessing
from local_llm_bench.stats.verdict import Kind, Verdict
from local_llm_bench.view.widgets import row, table


def conclusion(result: Result) -> Verdict | None:
    """The recommendation, in the place of the verdict on every pair."""
    found, verdict = result.recommendation, result.verdict
    if found is None or verdict is None:
        return verdict
    against = [line.text for line in result.baseline.rows] if result.baseline else []
    if found.use in no_better_than_guessing(result):
        against.insert(0, f"{found.use} did no better than always guessing the commonest label.")
    is_open = found.is_guess or found.open_answers
    kind: Kind = "winner" if found.shown else "withheld" if is_open else "leaders"
    return Verdict(kind, found.text, [*against, *verdict.notes])


def race_block(result: Result) -> Node | None:
    """Who dropped out, when and why."""
    if (race := result.race) is None or not (result.runs or race.ended == "out_of_time"):
        return None
    has_paused = race.asked and result.status != "running"
    if not (race.dropped or race.ended or has_paused):
        return None
    rows = [
        row(drop.setup, wording.counted(drop.after, "case"), drop.reason, data_key=drop.setup)
        for drop in race.dropped
    ]
    return h(
        "div.race",
        h("p", _ending(result, race)) if race.ended or has_paused else None,
        table(["Dropped out", "After", "Why"], rows) if rows else None,
        data_raced=bool(race.ended) and can_carry_on(result),
    )


def can_carry_on(result: Result) -> bool:
    """Whether a race has left out anything that a full run would ask."""
    race = result.race
    return race is not None and bool(race.dropped or race.asked < len(result.cases))


def _ending(result: Result, race: Race) -> str:
    asked = f"{race.asked:,} of {wording.counted(len(result.cases), 'case')}"
    if not race.ended:
        return (
            f"The race is not over. The pick goes by the first {asked}, which every setup that is "
            "still in has answered."
        )
    if not race.asked:
        answered = {score.setup for score in result.scores}
        silent = wording.listed([row.name for row in result.setups if row.name not in answered])
        whom = f" There is no answer from {silent}." if silent else ""
        return f"Time ran out before every setup had answered one case.{whom}"
    how = {
        "one_left": f"One setup was left after {asked}",
        "out_of_time": f"Time ran out after {asked}",
    }.get(race.ended or "", "The race went on to the last case")
    whole = len(result.setups) * len(result.cases) * result.repeats
    share = wording.percent(len(result.scores) / whole)
    return f"{how}. It took {len(result.scores):,} answers, {share} of a full run's."
