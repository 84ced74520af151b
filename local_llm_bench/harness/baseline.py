"""Finding what --baseline names: a row of the result, or a saved result."""

from __future__ import annotations

from collections.abc import Callable

from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import InputError, NotFoundError, did_you_mean
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Case
from local_llm_bench.stats.baseline import Baseline


def find_baseline(name: str, result: Result, read: Callable[[str], Result]) -> Baseline:
    rows = [row.name for row in result.setups]
    if named := [
        row for row in rows if name.lower() in (row.lower(), row.lower().removesuffix(":latest"))
    ]:
        if len(rows) == 1:
            raise InputError(f"{name} is the only setup, so nothing can be held against it.")
        return Baseline(named[0])
    try:
        saved = read(name).added_up()
    except NotFoundError:
        hint = did_you_mean(name, rows) or f" The setups are {', '.join(rows)}."
        raise InputError(f"The baseline {name!r} is no setup and no saved result.{hint}") from None
    if (saved.check and saved.check.hash) != (result.check and result.check.hash):
        then, now = (each.check or "the suite's own checks" for each in (saved, result))
        raise InputError(
            f"The baseline {saved.id} was graded by {then}, and this by {now}. Grade both alike."
        )
    ids = _same_cases(saved.cases, result.cases)
    shares = {
        setup: {ids[case]: share for case, share in own.items() if case in ids}
        for setup, own in saved.contest().shares.items()
    }
    if saved.recommendation is None or not any(shares.values()):
        raise InputError(
            f"The baseline {saved.id} has no score for any of these cases. Run both on one suite."
        )
    scored = {setup: own for setup, own in shares.items() if own}
    rates = {line.setup: line.rate or 0 for line in saved.summary if line.setup in scored}
    models = _models(saved)
    best = {models[row]: row for row in sorted(rates, key=rates.__getitem__) if row in models}
    counterparts = {row: best[model] for row, model in _models(result).items() if model in best}
    return Baseline(saved.recommendation.use, saved.id, scored, result.graded_by(), counterparts)


def _models(result: Result) -> dict[str, str]:
    """By row, for those of one model alone."""
    models = {seat.id: seat.model for seat in result.chain}
    return {row.name: models[row.seats[0]] for row in result.setups if row.kind == "alone"}


def _same_cases(then: list[Case], now: list[Case]) -> dict[str, str]:
    """Map earlier case ids to today's. A row stays the same case when its template changes."""

    def identity(case: Case) -> str:
        return dumps([case.row or case.question(), case.images, case.expect, case.parts])

    def asked(case: Case) -> str:
        return dumps([case.question(), case.images, case.expect, case.parts])

    def key(case: Case) -> str:
        return dumps([case.id, case.expect, case.parts])

    found: dict[str, str] = {}
    is_reworded = set(map(key, then)) == set(map(key, now))  # only its prompts can have changed
    for same in (identity, asked, *[key] * is_reworded):
        taken = set(found.values())
        ids: dict[str, list[str]] = {}
        for case in now:
            if case.id not in taken:
                ids.setdefault(same(case), []).append(case.id)
        for case in then:
            if case.id not in found and ids.get(same(case)):
                found[case.id] = ids[same(case)].pop(0)
    return found
