"""From a suite and a chain to a result that is yet to be filled in: its rows and its runs."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Optional

from local_llm_bench.backends.catalog import Catalog, unusable
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.options import flag_of, given_options
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.registry import answer_schema
from local_llm_bench.checks.sandbox_warning import code_checks_of, sandbox_warnings
from local_llm_bench.checks.user_check import UserCheck
from local_llm_bench.engine.mode_settings import with_defaults
from local_llm_bench.engine.request import (
    RunRequest,
    check_question,
    check_request,
    make_chain,
    provenance,
    seeded,
)
from local_llm_bench.engine.seats import typed
from local_llm_bench.harness.options import AIMS, HarnessOptions, Protocol, check_margin
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.harness.variants import Variant, prompt_for, variant_warnings, with_variants
from local_llm_bench.mode import Mode, Scoring, derive_seed
from local_llm_bench.record import DEFAULT_MAX_TOKENS, Run, RunKind, Seat, Trial, new_id
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.race import Race
from local_llm_bench.suites import select

SAMPLING_TEMPERATURE = 0.7  # at 0, every sample would be the same


@dataclass
class HarnessRequest(HarnessOptions, RunRequest):
    """The body of `POST /api/harness`, and what the flags add up to."""

    suite: str = "basics"
    protocol: Optional[Protocol] = None  # for the suite "speed"
    use_check: Optional[bool] = None  # whether the file that --check named grades it
    variant: list[Variant] = field(default_factory=list)


@dataclass(frozen=True)
class HarnessModes:
    """The modes that a result's runs use, and the consent that grading them needs."""

    mode: Mode
    solo: Mode  # the mode in which a model just gets the prompt
    consent: Consent = field(default_factory=Consent)
    check: UserCheck | None = None  # the user's own

    @property
    def scoring(self) -> Scoring:
        if self.mode.scoring is None:
            raise InputError(f"{self.mode.title} mode has no right answers, so it can't be scored.")
        return self.mode.scoring

    @property
    def alone(self) -> Mode:
        return self.mode if self.scoring.alone_in_mode else self.solo

    def is_ungraded(self, cases: list[Case]) -> bool:
        """Whether no case has an expected answer, and the user has no check of their own."""
        has_keys = any(case.expect or case.parts for case in cases)
        return self.scoring.uses_expect and not (has_keys or self.check)

    def sandbox_warnings(self, result: Result) -> list[str]:
        would_run = self.consent.allow_code and not (self.check or result.check)
        return sandbox_warnings(code_checks_of(result.cases)) if would_run else []

    def mode_of(self, run: Run) -> Mode:
        return self.mode if run.mode == self.mode.name else self.solo


def trials(result: Result) -> Iterator[Trial]:
    for repeat in range(result.repeats):
        for number in range(len(result.cases)):
            yield Trial(number, repeat)


def pick_cases(suite: Suite, request: HarnessRequest, modes: HarnessModes) -> list[Case]:
    """Check all that needs no server, and return the cases to ask."""
    mode, scoring = modes.mode, modes.scoring
    check_request(mode, request)
    if request.parallel > 1 and request.cold:
        raise InputError("--cold unloads before every case, so it cannot be used with --parallel.")
    cases = select(suite, request.only, request.limit)
    ungraded = modes.is_ungraded(suite.cases)
    if ungraded and suite.mode not in (None, mode.name) and any(c.settings for c in cases):
        raise InputError(f"{mode.title} mode needs an expected answer. Leave --mode out.")
    if ungraded and request.equal_cost:
        raise InputError("--equal-cost needs expected answers, to find the best member by.")
    if modes.check and not scoring.uses_expect:
        raise InputError(f"{mode.title} mode does its own grading. Leave --check out.")
    needs_keys = not (ungraded or modes.check)
    _check_deciding(request, modes, ungraded)
    if request.race or request.minutes:
        cases = sorted(cases, key=lambda case: _place_in_race(case, request.seed or 0))
    for case in cases:
        try:
            check_question(mode, case.question(), len(case.images))
            with_defaults(mode, case.settings)
            if needs_keys and bool(case.expect or case.parts) != scoring.uses_expect:
                what = "needs an" if scoring.uses_expect else "does not check an"
                raise InputError(f"{mode.title} mode {what} expected answer. Change the mode.")
            if case.files and not mode.takes_files:
                raise InputError(
                    f"{mode.title} mode cannot show a model its folder. Leave --mode out."
                )
        except InputError as error:
            raise InputError(f"{suite.name}, case {case.id}: {error}") from None
    return cases


def _check_deciding(request: HarnessRequest, modes: HarnessModes, ungraded: bool) -> None:
    given = given_options(request)
    if ungraded and (
        needing := [name for name in (*AIMS, "race", "minutes", "vote") if name in given]
    ):
        raise InputError(
            f"The suite has no expected answers, so {flag_of(needing[0])} has no scores to go by."
        )
    check_margin(request.margin)
    if request.minutes == 0:
        raise InputError("Minutes must be above 0.")
    if (request.race or request.minutes) and (request.equal_cost or request.cold):
        raise InputError("A race cannot go with --equal-cost or --cold. Leave one out.")
    if request.vote and (modes.mode.takes_files or not modes.scoring.uses_expect):
        raise InputError(f"{modes.mode.title} mode has no single answers to vote on.")


def _place_in_race(case: Case, seed: int) -> bytes:
    """A case's sort key in a race.

    Adding cases leaves the others' order, so calls can be reused.
    """
    return hashlib.sha256(f"race/{seed}/{case.id}".encode(errors="replace")).digest()


def new_result(
    suite: Suite,
    cases: list[Case],
    request: HarnessRequest,
    modes: HarnessModes,
    catalog: Catalog,
    photo_store: PhotoStore,
) -> Result:
    settings = with_defaults(modes.mode, cases[0].settings | request.settings)
    chain = make_chain(modes.mode, request, settings, catalog, many=not modes.scoring.rows)
    as_typed = ",".join(map(typed, chain))
    if request.variant:
        chain = with_variants(chain, request.variant, suite, catalog)
    _check_schemas(chain, cases)
    names = dict.fromkeys(name for case in cases for name in case.images)
    result_id, created = new_id()
    result = Result(
        suite=SuiteInfo(
            suite.name, suite.hash, len(suite.cases), suite.about, None, suite.warnings
        ),
        mode=modes.mode.name,
        chain=chain,
        setups=[],
        id=result_id,
        created=created,
        settings=request.settings,
        setup=provenance(chain, catalog),
        cases=cases,
        ungraded=modes.is_ungraded(cases),
        check=modes.check.file if modes.check else None,
        photos={n: replace(photo_store.add_file(suite.image_files[n]), name=n) for n in names},
    )
    keep_options(result, request)
    if result.cold:
        result.order = "case"
    if request.race or request.minutes:
        result.race = Race(request.minutes)
    result.setups = _setups(result, modes, catalog)
    if request.variant:
        if result.setups[0].kind == "team":
            raise InputError("Variants are run with each model alone. Leave the team's mode out.")
        result.options["chain"] = as_typed
        result.warnings = variant_warnings(chain, suite)
    if request.vote and result.setups[-1].kind != "vote":
        raise InputError("A majority vote needs at least two seats.")
    if request.equal_cost and result.setups[0].kind != "team":
        raise InputError("--equal-cost needs a team to match. Add --mode debate or orchestrator.")
    return result


def keep_options(result: Result, request: HarnessRequest) -> None:
    for name, value in given_options(request).items():
        # These three fields hold more than the option: a seat, a race's state, a comparison.
        if name not in ("judge", "race", "baseline") and hasattr(result, name):
            setattr(result, name, value)
        else:
            result.options[name] = value


def run_names(result: Result, setup: Row, trial: Trial) -> list[str]:
    """The ids of the runs that a row's score on this trial is drawn from."""
    if setup.kind == "team":
        return [trial.run_id("team")]
    if setup.kind == "sampled":
        team = result.runs.get(trial.run_id("team"))
        return [trial.run_id(f"sample{n}") for n in range(len(team.calls) if team else 0)]
    places = (place for place, seat in enumerate(result.chain) if seat.id in setup.seats)
    return [trial.run_id(f"seat{place}") for place in places]


def new_runs(result: Result, modes: HarnessModes, setup: Row, trial: Trial) -> list[Run]:
    """The runs that a row needs of its own. A vote needs none."""
    if setup.kind == "vote":
        return []
    names = run_names(result, setup, trial)
    if setup.kind == "team":
        return [_run(result, modes.mode, result.chain, trial, "team", names[0])]
    member = next(seat for seat in result.chain if seat.id in setup.seats)
    seat = replace(member, role=modes.alone.role_at("rest").name)
    if setup.kind == "alone":
        return [_run(result, modes.alone, [seat], trial, "alone", names[0])]
    seat = replace(seat, temperature=sampling_temperature(seat), default_temperature=False)
    return [_run(result, modes.alone, [seat], trial, "sample", name) for name in names]


def sampled_setup(result: Result) -> Row:
    """The row for --equal-cost, once it is known which member is best."""
    alone = {setup.name: setup.seats[0] for setup in result.setups if setup.kind == "alone"}
    rows = (row for row in result.summary if row.setup in alone)
    best = alone[max(rows, key=lambda row: row.rate or 0).setup]
    temperature = sampling_temperature(next(seat for seat in result.chain if seat.id == best))
    about = (
        f"The best member, asked as many times as the team made calls (at temperature "
        f"{temperature:g}), with the answers put to a vote."
    )
    return Row(f"{best} sampled and voted", "sampled", [best], about=about)


def sampling_temperature(seat: Seat) -> float:
    return seat.temperature or SAMPLING_TEMPERATURE


def _run(
    result: Result, mode: Mode, chain: list[Seat], trial: Trial, kind: RunKind, run_id: str = ""
) -> Run:
    case = result.cases[trial.number]
    # A seat has the same seed alone as in the team, so identical calls can be shared.
    seed = derive_seed(result.seed, case.id, trial.repeat, run_id if kind == "sample" else "")
    in_own_mode = mode.name == result.mode
    return Run(
        mode=mode.name,
        prompt=prompt_for(case, chain[0]),
        chain=seeded(chain, seed),
        rule="\n\n".join(filter(None, (case.rule, result.rule))),
        settings=with_defaults(mode, case.settings | result.settings if in_own_mode else {}),
        images=[result.photos[name] for name in case.images],
        files=case.files,
        max_tokens=result.max_tokens or case.max_tokens or DEFAULT_MAX_TOKENS,
        think=result.think,
        seed=seed,
        schema=answer_schema(case.expect) if any(map(_wants_schema, chain)) else None,
        id=run_id,
        created=result.created,
        kind=kind,
        trial=trial,
    )


def _wants_schema(seat: Seat) -> bool:
    return seat.options.get("format") == "schema"


def _check_schemas(chain: list[Seat], cases: list[Case]) -> None:
    if seat := next(filter(_wants_schema, chain), None):
        for case in cases:
            if answer_schema(case.expect) is None:
                raise InputError(
                    f"{seat.id}: no schema follows from the case {case.id}, which expects neither "
                    "JSON, fields nor one value. Use format=json, or leave the case out."
                )


def _team_rows(result: Result, modes: HarnessModes) -> list[str]:
    """The answers that the team gives to every case. Each case is checked on the way."""
    mode, rows_of = modes.mode, modes.scoring.rows
    chain = result.chain if rows_of else result.chain[:1]
    shared: list[str] | None = None
    checked = set()
    # Where each model works alone, each must be one that the mode can take.
    for seat in [] if rows_of else result.chain[1:]:
        mode.check(_run(result, mode, [seat], Trial(0, 0), "team"))
    for number, case in enumerate(result.cases):
        if (kind := repr((case.settings, case.images))) not in checked:
            checked.add(kind)
            run = _run(result, mode, chain, Trial(number, 0), "team")
            try:
                mode.check(run)
            except InputError as error:
                place = f"Case {case.id}: " if case.settings else ""
                raise InputError(f"{place}{error}") from None
            rows = rows_of(run) if rows_of else []
            shared = [row for row in rows if shared is None or row in shared]
    return shared or []


def _setups(result: Result, modes: HarnessModes, catalog: Catalog) -> list[Row]:
    members = [seat for seat in result.chain if not modes.mode.sits_apart(seat)]
    needs, taking_part = modes.alone.role_at("rest").needs, [(s.model, s.options) for s in members]
    # A team that does no better than its moderator alone is not worth its cost.
    outsiders = [
        seat
        for seat in result.chain
        if (seat.model, seat.options) not in taking_part
        and not unusable(catalog.models[seat.model], needs)
    ]
    title, labels = modes.mode.title.lower(), [seat.id for seat in result.chain]
    example = _run(result, modes.mode, result.chain, Trial(0, 0), "team")
    team = [
        Row(f"{title} ({row})", "team", labels, row, modes.scoring.about(example, row))
        for row in _team_rows(result, modes)
    ]
    setups = list(team)
    for seat in members + outsiders:
        variant = modes.scoring.variant(result.cases, seat)
        name = f"{seat.id} ({variant})" if variant else seat.id
        setups.append(Row(name, "alone", [seat.id], variant=variant))
    if (team or result.options.get("vote")) and len(members) > 1 and not result.ungraded:
        about = "The members' own answers, counted by code."
        setups.append(Row("majority vote", "vote", [seat.id for seat in members], about=about))
    return setups
