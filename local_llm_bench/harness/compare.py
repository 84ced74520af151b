"""Two saved results as one, on the cases that they share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from local_llm_bench.base import wording
from local_llm_bench.base.errors import InputError
from local_llm_bench.harness.result import Result, Totals
from local_llm_bench.harness.revisions import question_of
from local_llm_bench.records.case import Case
from local_llm_bench.records.conditions import conditions_of
from local_llm_bench.records.race import Race


def paired(first: Result, second: Result) -> tuple[Result, list[str]]:
    """A result whose rows are those of both, and what a reader of it should bear in mind."""
    for result in (first, second):
        if result.ungraded:
            raise InputError(f"{result.id} has no grades to compare. Vote on it with --pick.")
    others = {case.id: case for case in second.cases}
    cases = [case for case in first.cases if _same_case(case, others.get(case.id))]
    if not cases:
        raise InputError(
            f"{first.id} and {second.id} share no case with the same id, question and key. "
            "Run both on one suite."
        )
    shared, repeats = {case.id for case in cases}, min(first.repeats, second.repeats)
    both = replace(first, cases=cases, repeats=repeats, setups=[], scores=[], stages=[], runs={})
    both.id, both.setup, both.changes = f"{first.id}+{second.id}", None, []
    both.revision, both.revision_of, both.command = 1, None, ""
    both.baseline = both.race = None
    both.warnings = list(dict.fromkeys([*first.warnings, *second.warnings]))
    if looks := sum(len(result.race.looks) for result in (first, second) if result.race):
        # When a race stopped depended on its scores, so the tests stay as strict as in the race.
        both.race = Race(looks=[len(cases)] * looks, ended="all_asked")
    both.totals, both.judge, both.judgements = Totals(), None, []
    for side, result in (("A", first), ("B", second)):
        both.setups += [replace(s, name=f"{side}: {s.name}") for s in result.setups]
        both.scores += [
            replace(score, setup=f"{side}: {score.setup}", runs=[])
            for score in result.scores
            if score.case in shared and score.repeat < repeats
        ]
    both.end("done")
    return both, [f"A is {first.id} and B is {second.id}.", *_differences(first, second, both)]


def _same_case(one: Case, other: Case | None) -> bool:
    if other is None or question_of(one) != question_of(other):
        return False
    return (one.expect, one.parts, one.total) == (other.expect, other.parts, other.total)


def _differences(first: Result, second: Result, both: Result) -> list[str]:
    notes = []
    if len(both.cases) < max(len(first.cases), len(second.cases)):
        sizes = f"{len(first.cases)} and {len(second.cases)}"
        notes.append(f"Only the {len(both.cases)} cases that they share are compared, of {sizes}.")
    if first.repeats != second.repeats:
        notes.append(f"Only the first {both.repeats} repeats of each are compared.")
    a, b = _conditions(first), _conditions(second)
    return (
        notes
        + [
            f"They differ in {name}: {a[name]} in A, {b[name]} in B."
            for name in a
            if name in b and a[name] != b[name]
        ]
        + list(_seat_differences(first, second))
    )


def _seat_differences(first: Result, second: Result) -> Iterator[str]:
    """Each seat is compared with the one with its label, or else the only one with its model."""
    for seat in first.chain:
        same = [other for other in second.chain if other.id == seat.id]
        same = same or [other for other in second.chain if other.model == seat.model]
        if len(same) != 1:
            continue
        a = conditions_of(seat, first.think, first.setup).described()
        b = conditions_of(same[0], second.think, second.setup).described()
        for name in a | b:
            if a.get(name) != b.get(name):
                values = f"{a.get(name, 'none')} in A, {b.get(name, 'none')} in B"
                yield f"They differ in {seat.id}'s {name}: {values}."


def _conditions(result: Result) -> dict[str, str]:
    conditions = {
        "the system prompt": repr(result.rule) if result.rule else "none",
        "max tokens": str(result.max_tokens or "the default"),
        "the mode": result.mode,
        "settings": str(result.settings or "the defaults"),
        "the check": str(result.check or "the suite's own"),
        "the seed": str(result.seed),
        "calls in flight": str(result.parallel),
    }
    if setup := result.setup:
        versions = sorted(f"{server.kind} {server.version}" for server in setup.servers.values())
        machines = {wording.machine(server.machine) for server in setup.servers.values()}
        conditions["the machine"] = "; ".join(sorted(machines))
        conditions["the server version, which can change answers"] = ", ".join(versions)
    return conditions
