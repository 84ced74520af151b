"""A harness result: cases, the runs that answered them, and their scores. Saved as it stands."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Optional, Union

from local_llm_bench.base.codec import decode, dumps
from local_llm_bench.base.errors import InputError
from local_llm_bench.engine.timing import total
from local_llm_bench.harness.options import MARGIN, MOST_REPEATS, CallOrder, JudgeBy, Protocol
from local_llm_bench.harness.upgrade import upgrade_run
from local_llm_bench.record import BROKEN, Event, Photo, Provenance, Run, Seat, Status, read_event
from local_llm_bench.records.case import Case, CheckFile, Outcome, Score
from local_llm_bench.records.race import Race
from local_llm_bench.records.review import UserGrade, UserKey
from local_llm_bench.records.speed import Speed
from local_llm_bench.records.voting import Voting
from local_llm_bench.stats.baseline import Baseline, held_against
from local_llm_bench.stats.confusion import confusions
from local_llm_bench.stats.contest import Aims, Contest
from local_llm_bench.stats.recommendation import Recommendation, recommend
from local_llm_bench.stats.recommendation_text import recommendation_text
from local_llm_bench.stats.summary import Comparison, Summary, compare, summarise
from local_llm_bench.stats.verdict import Verdict, verdict

Preference = Literal["answer", "reference", "tie"]


@dataclass
class SuiteInfo:
    name: str
    hash: str
    size: int  # cases in all of it, however many were picked
    about: str = ""
    source: Optional[str] = None  # a shipped suite's name or a file's path
    warnings: list[str] = field(default_factory=list)  # about how its file was read


@dataclass
class Row:
    """One row of the scorecard."""

    name: str
    # "team": one of the mode's answers. "alone": one member. "vote": the members' own answers,
    # counted by code. "sampled": one member asked as often as the team made calls, then voted.
    kind: Literal["team", "alone", "vote", "sampled"]
    seats: list[str]
    row: str = ""  # which of the team's answers
    about: str = ""
    variant: str = (
        ""  # rows that got another version of the cases are only compared among themselves
    )


@dataclass
class Finding:
    """A mode's Stage, for one run of a team."""

    case: str
    repeat: int
    name: str
    found: bool
    detail: str = ""


@dataclass
class Judgement:
    """A judge model's opinion of one answer. It never enters a score that code gave."""

    setup: str
    case: str
    repeat: int
    runs: list[str]
    ratings: dict[str, Optional[int]] = field(default_factory=dict)  # 1 to 5, by dimension
    # Against the reference, shown first and then second. None could not be read.
    picks: list[Optional[Preference]] = field(default_factory=list)


@dataclass
class Totals:
    calls: int = 0  # really made; a reused call counts once
    loads: Optional[int] = None
    load_s: Optional[float] = None
    answering_s: Optional[float] = None
    server_s: Optional[float] = None
    wall_s: Optional[float] = None


@dataclass
class Regraded:
    setup: str
    case: str
    repeat: int
    was: Outcome
    now: Outcome
    reason: str


@dataclass
class RunBegun:
    """A new run, or one that starts over."""

    run: Run
    type: str = "run_begun"


@dataclass
class RunChanged:
    run: str
    event: Event
    type: str = "run_changed"


@dataclass
class Graded:
    scores: list[Score]
    stages: list[Finding]
    type: str = "marked"


@dataclass
class SetupAdded:
    setup: Row
    type: str = "setup_added"


@dataclass
class Measured:
    speed: Speed
    type: str = "measured"


@dataclass
class RaceChanged:
    race: Race
    type: str = "race_changed"


@dataclass
class ReviewTaken:
    """What the user decided about answers that are about to be reused."""

    grades: list[UserGrade]
    warnings: list[str]
    type: str = "review_taken"


ResultEvent = Union[RaceChanged, RunBegun, RunChanged, Graded, SetupAdded, Measured, ReviewTaken]
_PLAIN_EVENTS: dict[str, type[ResultEvent]] = {
    "run_begun": RunBegun,
    "marked": Graded,
    "setup_added": SetupAdded,
    "measured": Measured,
    "race_changed": RaceChanged,
    "review_taken": ReviewTaken,
}


@dataclass
class Result:
    VERSION: ClassVar[int] = 1

    suite: SuiteInfo
    mode: str
    chain: list[Seat]
    setups: list[Row]
    version: int = 1
    id: str = ""
    created: str = ""
    status: Status = "running"
    error: Optional[str] = None
    # What was asked for:
    rule: str = ""
    settings: dict[str, Any] = field(default_factory=dict)  # only those that the user gave
    max_tokens: Optional[int] = None  # None leaves it to each case
    earlier_max_tokens: list[Optional[int]] = field(default_factory=list)  # before a resume
    think: bool = False
    seed: int = 0
    repeats: int = 1
    order: CallOrder = "model"
    cold: bool = False
    equal_cost: bool = False
    parallel: int = 1
    judge: Optional[Seat] = None
    judge_by: JudgeBy = "rubric"  # "rubric" falls back to the reference for a case without one
    margin: float = MARGIN
    good_enough: Optional[float] = None
    options: dict[str, Any] = field(default_factory=dict)  # those given that have no field here
    protocol: Optional[Protocol] = None  # set when it measures speed instead of scoring a suite
    ungraded: bool = False  # no case expects an answer
    check: Optional[CheckFile] = None  # the user's own, which grades in place of the cases' checks
    warnings: list[str] = field(default_factory=list)  # about what was asked
    setup: Optional[Provenance] = None
    author: Optional[str] = None
    reviewer: Optional[str] = None
    command: str = ""  # one that reproduces it
    # Where it stands among its revisions:
    revision: int = 1
    revision_of: Optional[str] = None  # the id of the first
    changes: list[Regraded] = field(default_factory=list)  # since the one it was made from
    user_grades: list[UserGrade] = field(default_factory=list)
    user_keys: list[UserKey] = field(default_factory=list)
    # What came of it:
    voting: Optional[Voting] = None  # never saved: it is read from the arena's votes when shown
    recommendation: Optional[Recommendation] = None
    baseline: Optional[Baseline] = None
    race: Optional[Race] = None
    verdict: Optional[Verdict] = None
    summary: list[Summary] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    totals: Totals = field(default_factory=Totals)
    speed: list[Speed] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    stages: list[Finding] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    photos: dict[str, Photo] = field(default_factory=dict)  # by the names that cases use
    runs: dict[str, Run] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for run in self.runs.values():
            self._upgrade(run)

    def _upgrade(self, run: Run) -> None:
        upgrade_run(run, measures_speed=self.protocol is not None)

    def apply(self, event: ResultEvent) -> None:
        if isinstance(event, RunChanged):
            self.runs[event.run].apply(event.event)
        elif isinstance(event, RunBegun):
            self.runs[event.run.id] = event.run
        elif isinstance(event, Graded):
            self.scores += event.scores
            self.stages += event.stages
        elif isinstance(event, RaceChanged):
            self.race = event.race
        elif isinstance(event, ReviewTaken):
            self.user_grades, self.warnings = event.grades, [*self.warnings, *event.warnings]
        elif isinstance(event, Measured):
            self.speed = [*self.speed, event.speed]
        else:
            self.setups = [*self.setups, event.setup]

    def replay(self, data: Any) -> None:
        fields = data if isinstance(data, dict) else {}
        if kind := _PLAIN_EVENTS.get(str(fields.get("type"))):
            event = decode(kind, data, "The journal")
            if isinstance(event, RunBegun):
                self._upgrade(event.run)
            self.apply(event)
        elif str(fields.get("run")) in self.runs:
            self.apply(RunChanged(fields["run"], read_event(fields.get("event"))))
        else:
            raise InputError("The journal holds an unknown event.")

    def interrupt(self) -> None:
        self.end("interrupted")

    def end(self, status: Status, error: str | None = None) -> None:
        self.runs = {key: r for key, r in self.runs.items() if r.calls or r.status != "running"}
        for run in self.runs.values():
            if run.status == "running":
                run.interrupt()
        self.add_up()
        self.status, self.error = status, error

    def snapshot(self) -> Result:
        """A copy that later events leave alone."""
        runs = {
            key: run.snapshot() if run.status == "running" and run.calls else run
            for key, run in self.runs.items()
        }
        return replace(self, scores=list(self.scores), stages=list(self.stages), runs=runs)

    def added_up(self) -> Result:
        """With its summary up to date. It is copied if it needs that, and never changed."""
        is_before_recommendations = self.verdict and not self.recommendation
        if self.status != "running" and not is_before_recommendations:
            return self
        copy = replace(self)
        copy.add_up()
        if self.status != "running" and self.verdict and copy.verdict:
            copy.verdict = replace(self.verdict, notes=copy.verdict.notes)
        return copy

    def add_up(self) -> None:
        """Work out the summary, the recommendation, the verdict and the totals from the scores."""
        names = [setup.name for setup in self.setups]
        row = {name: place for place, name in enumerate(names)}
        place = {case.id: number for number, case in enumerate(self.cases)}
        self.scores = sorted(self.scores, key=lambda s: (row[s.setup], place[s.case], s.repeat))
        self.summary, self.recommendation = self._summary(), None
        if self.ungraded:  # its cut answers alone must not make a score
            unrated: dict[str, Any] = {"rate": None, "interval": None, "flipped": None}
            self.summary = [replace(line, scored=0, cases=0, **unrated) for line in self.summary]
            self.comparisons, self.verdict, self.totals = [], None, self._totals()
            return
        by_setup = {} if self.check else confusions(self.cases, self.scores)
        for line in self.summary:
            line.confusion = by_setup.get(line.setup, {})
        # What is still to be asked could change the verdict, just as what went unscored could.
        scores = self._compared() if self.race else self.scores + self.unasked()
        self.comparisons, self.verdict = [], None
        for variant in sorted({setup.variant for setup in self.setups}):
            group = [setup.name for setup in self.setups if setup.variant == variant]
            pairs = compare(scores, group, self._caution())
            rows = [line for line in self.summary if line.setup in group]
            found = verdict(scores, group, rows, pairs, {s.name: s.kind for s in self.setups})
            self.comparisons += pairs
            if self.verdict is None:
                self.verdict = found
                self._recommend(self.contest(rows))
            else:
                apart = f"Ranked apart, on the {variant}: {found.headline}"
                self.verdict.details.append(apart)
                self.verdict.notes.append(apart)
        if self.baseline:
            contest = self.contest(self.summary)
            self.baseline = held_against(self.baseline, contest, self.margin, self.graded_by())
        self.totals = self._totals()

    def graded_by(self) -> dict[str, str]:
        """By case, a hash of its key and of the user's own check."""
        check = self.check and self.check.hash
        keys = {case.id: dumps([case.expect, case.parts, check]) for case in self.cases}
        return {
            case: hashlib.blake2b(key.encode(errors="replace"), digest_size=6).hexdigest()
            for case, key in keys.items()
        }

    def aims(self) -> Aims:
        return Aims(self.margin, self.good_enough)

    def contest(self, summary: list[Summary] | None = None) -> Contest:
        out = [drop.setup for drop in self.race.dropped] if self.race else []
        return Contest(self._compared(), summary or self._summary(), self._caution(), out)

    def _recommend(self, contest: Contest) -> None:
        if found := recommend(contest, self.aims()):
            skipped = len(self.cases) - self.race.asked if self.race else 0
            if self.race:  # its wide bound is owed to its many looks, and not only to few cases
                found.more_cases = None
            found.text = recommendation_text(found, contest, self.aims(), skipped)
        self.recommendation = found

    def _summary(self) -> list[Summary]:
        summary = summarise(self.scores, [row.name for row in self.setups], self._caution())
        unasked = Counter(score.setup for score in self.unasked())
        return [replace(line, unasked=unasked[line.setup]) for line in summary]

    def _caution(self) -> dict[str, int] | None:
        return {row.name: self.race.caution(row.name) for row in self.setups} if self.race else None

    def _compared(self) -> list[Score]:
        """A race's setups are compared as of its last look, wherever it was stopped."""
        if not (self.race and self.race.asked):
            return self.scores
        looked_at = {case.id for case in self.cases[: self.race.asked]}
        return [score for score in self.scores if score.case in looked_at]

    def flaw(self) -> str | None:
        if not 1 <= self.repeats <= MOST_REPEATS:
            return f"its repeats are not from 1 to {MOST_REPEATS}"
        names = [s.setup for s in self.scores] + [line.setup for line in self.summary]
        names += [name for pair in self.comparisons for name in (pair.a, pair.b)]
        seats = [label for setup in self.setups for label in setup.seats]
        parts = {
            "setup": (names, {setup.name for setup in self.setups}),
            "case": ([score.case for score in self.scores], {case.id for case in self.cases}),
            "seat": (seats + [speed.seat for speed in self.speed], {s.id for s in self.chain}),
        }
        for part, (named, present) in parts.items():
            if missing := set(named) - present:
                return f"it has lost the {part} {min(missing)}"
        return next(filter(None, (run.flaw() for run in self.runs.values())), None)

    def seats(self) -> list[Seat]:
        """Every seat that is asked, the judge's too."""
        return [*self.chain, *filter(None, [self.judge])]

    def owes_samples(self) -> bool:
        """Whether the row for --equal-cost is still to be added."""
        return self.equal_cost and all(setup.kind != "sampled" for setup in self.setups)

    def has_gaps(self) -> bool:
        broke = any(call.finish in BROKEN for run in self.runs.values() for call in run.calls)
        compared_none = self.race is not None and not self.race.asked
        return broke or compared_none or self.status != "done" or bool(self.unscored())

    def unscored(self) -> list[Score]:
        """The scores that lack a grade, apart from those labelled for a person to review."""
        unscored = (score for score in self.scores if score.outcome == "unscored")
        return [score for score in unscored if not any(check.label for check in score.checks)]

    def unasked(self) -> list[Score]:
        """The answers that are still to be asked for, without those that a race has left out."""
        if self.race and self.race.ended:
            return []
        if len(self.scores) == len(self.setups) * len(self.cases) * self.repeats:
            return []
        asked = {(score.setup, score.case, score.repeat) for score in self.scores}
        return [
            Score(setup.name, case.id, "unscored", repeat=repeat)
            for setup in self.setups
            if not (self.race and self.race.drop_of(setup.name))
            for case in self.cases
            for repeat in range(self.repeats)
            if (setup.name, case.id, repeat) not in asked
        ]

    def _totals(self) -> Totals:
        calls = (call for run in self.runs.values() for call in run.calls)
        timings = [
            call.timing for call in calls if call.finish and call.was_sent and not call.reused
        ]
        colds = [timing.cold for timing in timings if timing.cold is not None]
        return Totals(
            calls=len(timings),
            loads=sum(colds) if colds else None,
            load_s=total(timing.load_s for timing in timings),
            answering_s=total(timing.seconds for timing in timings),
            server_s=total(timing.server_s for timing in timings),
            wall_s=self.totals.wall_s,
        )
