"""From a suite and a chain to a result that is yet to be filled in: its rows and its runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Optional

from local_llm_bench.case import Case, Suite
from local_llm_bench.catalog import Catalog, unusable
from local_llm_bench.errors import InputError
from local_llm_bench.mode import Mode, Scoring, derive_seed
from local_llm_bench.photos import Album
from local_llm_bench.record import DEFAULT_MAX_TOKENS, Run, Seat, new_id
from local_llm_bench.scoring.checks import Context
from local_llm_bench.scoring.result import (
    MOST_REPEATS,
    CallOrder,
    JudgeBy,
    Result,
    Setup,
    SuiteInfo,
)
from local_llm_bench.scoring.speed.record import Protocol
from local_llm_bench.scoring.suites import select
from local_llm_bench.settings import settle
from local_llm_bench.tasks import Order, check_order, check_question, make_chain, provenance, seeded

MOST_PARALLEL = 256
SAMPLING_TEMPERATURE = 0.7  # at 0, every sample would be the same
TEAM, SAMPLE = "team", "sample"


@dataclass
class HarnessOrder(Order):
    """The body of `POST /api/harness`, and what the flags add up to."""

    suite: str = "basics"
    only: list[str] = field(default_factory=list)
    limit: Optional[int] = None
    repeats: int = 1
    order: CallOrder = "model"
    cold: bool = False
    equal_cost: bool = False
    parallel: int = 1
    protocol: Optional[Protocol] = None  # for the suite "speed"
    judge: Optional[str] = None
    judge_by: JudgeBy = "rubric"
    author: Optional[str] = None
    reviewer: Optional[str] = None


@dataclass(frozen=True)
class Rules:
    """How a result's runs are played and graded."""

    mode: Mode
    bare: Mode  # the mode in which a model just gets the prompt
    context: Context = field(default_factory=Context)

    @property
    def scoring(self) -> Scoring:
        if self.mode.scoring is None:
            raise InputError(f"{self.mode.title} mode has no right answers, so it can't be scored.")
        return self.mode.scoring

    @property
    def alone(self) -> Mode:
        return self.mode if self.scoring.alone_in_mode else self.bare

    def mode_of(self, run: Run) -> Mode:
        return self.mode if run.mode == self.mode.name else self.bare


@dataclass(frozen=True)
class Trial:
    """One asking of one case. Its runs are named after it: "3-0-team", "3-0-seat1"."""

    number: int
    repeat: int

    def run_id(self, name: str) -> str:
        return f"{self.number}-{self.repeat}-{name}"

    @staticmethod
    def of(run: Run) -> Trial:
        number, repeat, _ = run.id.split("-")
        return Trial(int(number), int(repeat))


def trials(result: Result) -> Iterator[Trial]:
    for repeat in range(result.repeats):
        for number in range(len(result.cases)):
            yield Trial(number, repeat)


def pick_cases(suite: Suite, order: HarnessOrder, rules: Rules) -> list[Case]:
    """The cases to ask, once all that can be checked without a server has been."""
    mode, scoring = rules.mode, rules.scoring
    check_order(mode, order)
    for name, most in (("repeats", MOST_REPEATS), ("parallel", MOST_PARALLEL)):
        if not 1 <= getattr(order, name) <= most:
            raise InputError(f"--{name} must be from 1 to {most}, not {getattr(order, name)}.")
    if order.parallel > 1 and order.cold:
        raise InputError("--cold unloads before every case, so it cannot be used with --parallel.")
    cases = select(suite, order.only, order.limit)
    for case in cases:
        try:
            check_question(mode, case.question(), len(case.images))
            settle(mode, case.settings)
            if bool(case.expect or case.parts) != scoring.uses_expect:
                what = "needs an" if scoring.uses_expect else "does not check an"
                raise InputError(f"{mode.title} mode {what} expected answer. Change the mode.")
            if case.files and not mode.takes_files:
                raise InputError(
                    f"{mode.title} mode cannot show a model its folder. Leave --mode out."
                )
        except InputError as error:
            raise InputError(f"{suite.name}, case {case.id}: {error}") from None
    return cases


def new_result(
    suite: Suite,
    cases: list[Case],
    order: HarnessOrder,
    rules: Rules,
    catalog: Catalog,
    album: Album,
) -> Result:
    settings = settle(rules.mode, cases[0].settings | order.settings)
    chain = make_chain(rules.mode, order, settings, catalog, many=not rules.scoring.rows)
    names = dict.fromkeys(name for case in cases for name in case.images)
    result_id, created = new_id()
    result = Result(
        suite=SuiteInfo(
            suite.name, suite.hash, len(suite.cases), suite.about, None, suite.warnings
        ),
        mode=rules.mode.name,
        chain=chain,
        setups=[],
        id=result_id,
        created=created,
        rule=order.rule.strip(),
        settings=order.settings,
        max_tokens=order.max_tokens,
        think=order.think,
        seed=order.seed or 0,
        repeats=order.repeats,
        order="case" if order.cold else order.order,
        cold=order.cold,
        equal_cost=order.equal_cost,
        parallel=order.parallel,
        setup=provenance(chain, catalog),
        cases=cases,
        photos={n: replace(album.add_file(suite.image_files[n]), name=n) for n in names},
    )
    result.setups = _setups(result, rules, catalog)
    if order.equal_cost and result.setups[0].kind != "team":
        raise InputError("--equal-cost needs a team to match. Add --mode debate or orchestrator.")
    return result


def run_names(result: Result, setup: Setup, trial: Trial) -> list[str]:
    """The ids of the runs that a row's score on this trial is drawn from."""
    if setup.kind == "team":
        return [trial.run_id(TEAM)]
    if setup.kind == "sampled":
        team = result.runs.get(trial.run_id(TEAM))
        return [trial.run_id(f"{SAMPLE}{n}") for n in range(len(team.calls) if team else 0)]
    places = (place for place, seat in enumerate(result.chain) if seat.id in setup.seats)
    return [trial.run_id(f"seat{place}") for place in places]


def new_runs(result: Result, rules: Rules, setup: Setup, trial: Trial) -> list[Run]:
    """The runs that a row needs of its own. A vote needs none."""
    if setup.kind == "vote":
        return []
    names = run_names(result, setup, trial)
    if setup.kind == "team":
        return [_run(result, rules.mode, result.chain, trial, names[0])]
    member = next(seat for seat in result.chain if seat.id in setup.seats)
    seat = replace(member, role=rules.alone.role_at("rest").name)
    if setup.kind == "alone":
        return [_run(result, rules.alone, [seat], trial, names[0])]
    seat = replace(seat, temperature=sampling_temperature(seat), default_temperature=False)
    return [_run(result, rules.alone, [seat], trial, name, sample=name) for name in names]


def sampled_setup(result: Result) -> Setup:
    """The row for --equal-cost, once it is known which member is best."""
    alone = {setup.name: setup.seats[0] for setup in result.setups if setup.kind == "alone"}
    rows = (row for row in result.summary if row.setup in alone)
    best = alone[max(rows, key=lambda row: row.rate or 0).setup]
    temperature = sampling_temperature(next(seat for seat in result.chain if seat.id == best))
    about = (
        f"The best member, asked as many times as the team made calls (at temperature "
        f"{temperature:g}), with the answers put to a vote."
    )
    return Setup(f"{best} sampled and voted", "sampled", [best], about=about)


def sampling_temperature(seat: Seat) -> float:
    return seat.temperature or SAMPLING_TEMPERATURE


def _run(
    result: Result, mode: Mode, chain: list[Seat], trial: Trial, run_id: str, sample: str = ""
) -> Run:
    case = result.cases[trial.number]
    # A seat has the same seed alone as in the team, so identical calls can be shared.
    seed = derive_seed(result.seed, case.id, trial.repeat, sample)
    in_own_mode = mode.name == result.mode
    return Run(
        mode=mode.name,
        prompt=case.question(),
        chain=seeded(chain, seed),
        rule="\n\n".join(filter(None, (case.rule, result.rule))),
        settings=settle(mode, case.settings | result.settings if in_own_mode else {}),
        images=[result.photos[name] for name in case.images],
        files=case.files,
        max_tokens=result.max_tokens or case.max_tokens or DEFAULT_MAX_TOKENS,
        think=result.think,
        seed=seed,
        id=run_id,
        created=result.created,
    )


def _team_rows(result: Result, rules: Rules) -> list[str]:
    """The answers that the team gives to every case. Each case is checked on the way."""
    mode, rows_of = rules.mode, rules.scoring.rows
    chain = result.chain if rows_of else result.chain[:1]
    shared: list[str] | None = None
    checked = set()
    for number, case in enumerate(result.cases):
        if (kind := repr((case.settings, case.images))) not in checked:
            checked.add(kind)
            run = _run(result, mode, chain, Trial(number, 0), "")
            try:
                mode.check(run)
            except InputError as error:
                place = f"Case {case.id}: " if case.settings else ""
                raise InputError(f"{place}{error}") from None
            rows = rows_of(run) if rows_of else []
            shared = [row for row in rows if shared is None or row in shared]
    return shared or []


def _setups(result: Result, rules: Rules, catalog: Catalog) -> list[Setup]:
    members = [seat for seat in result.chain if not rules.mode.sits_apart(seat)]
    needs, models = rules.alone.role_at("rest").needs, {seat.model for seat in members}
    # A team that does no better than its moderator alone is not worth its cost.
    outsiders = [
        seat
        for seat in result.chain
        if seat.model not in models and not unusable(catalog.models[seat.model], needs)
    ]
    title, labels = rules.mode.title.lower(), [seat.id for seat in result.chain]
    example = _run(result, rules.mode, result.chain, Trial(0, 0), "")
    team = [
        Setup(f"{title} ({row})", "team", labels, row, rules.scoring.about(example, row))
        for row in _team_rows(result, rules)
    ]
    setups = list(team)
    for seat in members + outsiders:
        variant = rules.scoring.variant(result.cases, seat)
        name = f"{seat.id} ({variant})" if variant else seat.id
        setups.append(Setup(name, "alone", [seat.id], variant=variant))
    if team and len(members) > 1:
        about = "The members' own answers, counted by code."
        setups.append(Setup("majority vote", "vote", [seat.id for seat in members], about=about))
    return setups
