"""What the terminal and the page both do with results: begin, resume, grade again, finish."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.errors import InputError, NotFoundError
from local_llm_bench.base.options import check_options, flag_of
from local_llm_bench.base.privacy import with_identity
from local_llm_bench.base.stop import Stop
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.user_check import UserCheck
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.request import provenance
from local_llm_bench.engine.retries import patience
from local_llm_bench.harness.baseline import find_baseline
from local_llm_bench.harness.judge import appoint_judge
from local_llm_bench.harness.looks import look_again
from local_llm_bench.harness.named_check import NamedCheck, check_to_rescore, check_to_resume
from local_llm_bench.harness.options import HarnessOptions, check_margin
from local_llm_bench.harness.plan import HarnessModes, HarnessRequest, new_result, pick_cases
from local_llm_bench.harness.progress import Progress
from local_llm_bench.harness.race import RaceRunner
from local_llm_bench.harness.reproduce import reproducing_command
from local_llm_bench.harness.result import Result, ResultEvent
from local_llm_bench.harness.reuse import SavedCalls
from local_llm_bench.harness.revisions import current_suite, reopen, rescored, source_of
from local_llm_bench.harness.runner import Runner, SuiteRunner
from local_llm_bench.harness.speed.protocol import SpeedRunner, check_protocol, speed_result
from local_llm_bench.mode import Mode
from local_llm_bench.records.case import Suite
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.speed import SPEED
from local_llm_bench.records.store import Journal, Store, read_record
from local_llm_bench.suites import load_suite, sheet_choices
from local_llm_bench.suites.table.answer_columns import NO_ANSWERS, NoExpectedColumnError

NO_SCORE = "The suite has no expected answers, so there is no score. Leave --min-score out."
SUITE_CHANGED = (
    "The suite has changed since this result was begun. It was resumed from its own saved cases."
)


@dataclass
class OpenResult:
    """A result with all that is needed to fill it in."""

    runner: type[Runner]
    result: Result
    modes: HarnessModes
    catalog: Catalog
    photo_store: PhotoStore
    journal: Journal[Result] | None = None  # None saves nothing
    saved_calls: SavedCalls = field(init=False)

    def progress(self) -> Progress:
        return self.runner.progress(self.result, self.modes)

    def has_gaps(self) -> bool:
        return self.runner.has_gaps(self.result)

    def run(
        self,
        stop: Stop,
        on_wait: Callable[[str], None],
        watch: Callable[[ResultEvent], None],
        lock: AbstractContextManager[object] | None = None,
    ) -> None:
        """Ask, and then save whatever there is, also when asking ends in an error."""
        caller = Caller(self.catalog, self.photo_store, stop, contended=self.result.parallel > 1)
        find = self.saved_calls.find
        try:
            runner = self.runner(self.result, self.modes, caller, self.journal, watch, lock, find)
            self.saved_calls.read(stop, on_wait)
            if review := self.saved_calls.review(self.modes):
                runner.record(review)
            runner.run(on_wait)
        finally:
            if self.journal:
                self.journal.finish()
                self.saved_calls.index_result()


class Harness:
    def __init__(
        self,
        runs: Path,
        find_mode: Callable[[str | None, bool], Mode],
        read_catalog: Callable[[], Catalog],
        allow_code: bool = False,
        check: NamedCheck | None = None,
    ) -> None:
        self.runs = runs
        self.reads_files = False  # a baseline may be a path in the terminal, never on the page
        self.allow_code = allow_code
        self.check = check
        self.store = Store(Result, runs / "harness")
        self._find_mode = find_mode
        self.read_catalog = read_catalog

    def modes(self, mode: str | None, has_photos: bool = False) -> HarnessModes:
        consent = Consent(self.allow_code)
        return HarnessModes(
            self._find_mode(mode, has_photos), self._find_mode(None, False), consent
        )

    def read(self, file: Path) -> Result:
        """A result by its file's name, or by its id."""
        try:
            return read_record(Result, file)
        except NotFoundError:
            if len(file.parts) == 1 and not file.suffix:
                return self.store.open(file.name)
            raise

    def _read_baseline(self, name: str) -> Result:
        return self.read(Path(with_identity(name))) if self.reads_files else self.store.open(name)

    def with_aims(self, result: Result, aims: dict[str, Any]) -> Result:
        """The result, with its conclusions redone for another margin, good-enough or baseline."""
        if not aims:
            return result
        if result.ungraded or result.protocol:
            raise InputError(f"It has no scores, so {flag_of(min(aims))} has nothing to go by.")
        wanted = HarnessOptions(**aims)
        check_options(wanted)
        check_margin(wanted.margin)
        before = result.aims()
        result = replace(result, **{n: getattr(wanted, n) for n in aims.keys() - {"baseline"}})
        if result.aims() != before:
            look_again(result)
        if wanted.baseline:
            result.baseline = find_baseline(wanted.baseline, result, self._read_baseline)
        result.add_up()
        return result

    def begin(
        self, request: HarnessRequest, save: bool = True, needs_score: bool = False
    ) -> OpenResult:
        """All that can be checked without a server is checked before one is asked."""
        photo_store = PhotoStore(self.runs)
        runner: type[Runner]
        if request.suite == SPEED:
            runner = SpeedRunner
            modes = self.modes(None)
            check_protocol(request, modes)
            catalog = self.read_catalog()
            result = speed_result(request, modes, catalog)
        else:
            name = with_identity(request.suite)  # as a recorded command spells it
            suite = _load(name, request)
            modes = self.modes(request.mode or suite.mode, any(case.images for case in suite.cases))
            if request.moderator is None:
                known = {setting.name for setting in modes.mode.settings} & suite.settings.keys()
                request.settings = {name: suite.settings[name] for name in known} | request.settings
            modes = replace(modes, check=self._check_for(request))
            cases = pick_cases(suite, request, modes)
            if needs_score and modes.is_ungraded(cases):
                raise InputError(NO_SCORE)
            catalog = self.read_catalog()
            result = new_result(suite, cases, request, modes, catalog, photo_store)
            result.suite.source = source_of(name)
            runner = RaceRunner if result.race else SuiteRunner
            if request.baseline:
                result.baseline = find_baseline(request.baseline, result, self._read_baseline)
            if request.judge is not None:
                appoint_judge(result, request.judge, request.judge_by, catalog)
        result.author, result.reviewer = request.author, request.reviewer
        result.command = reproducing_command(result, request, modes)
        return self._opened(
            OpenResult(runner, result, modes, catalog, photo_store), self.store if save else None
        )

    def resume(
        self,
        result: Result,
        store: Store[Result] | None,
        max_tokens: int | None = None,
        suite_name: str | None = None,
    ) -> OpenResult:
        try:
            suite = self.suite_of(result, suite_name)
        except InputError:
            if result.protocol or suite_name is not None:
                raise
            suite = None  # its file can no longer be read, and the result has its own cases
        modes = replace(self.modes(result.mode), check=check_to_resume(result, self.check))
        catalog, photo_store = self.read_catalog(), PhotoStore(self.runs)
        reopen(result, modes, catalog, max_tokens)
        if suite and suite.hash != result.suite.hash:
            result.suite.warnings = list(dict.fromkeys([*result.suite.warnings, SUITE_CHANGED]))
        for name, photo in result.photos.items():
            if suite and name in suite.image_files:
                photo_store.add_file(suite.image_files[name])
            photo_store.read(photo.id)
        return self._opened(
            OpenResult(
                RaceRunner if result.race else SuiteRunner, result, modes, catalog, photo_store
            ),
            store,
        )

    def rescore(self, result: Result, suite: Suite | None, use_check: bool = False) -> Result:
        """With `use_check`, the --check file grades it, whatever graded it before."""
        check = check_to_rescore(result, self.check, use_check)
        return rescored(result, replace(self.modes(result.mode), check=check), suite)

    def _check_for(self, request: HarnessRequest) -> UserCheck | None:
        if not request.use_check:
            return None
        if self.check is None:
            raise InputError(
                "There is no check of your own. Start the server with --check FILE.py."
            )
        return self.check.current()

    @staticmethod
    def suite_of(result: Result, name: str | None = None) -> Suite | None:
        """The suite to resume or rescore against, unless it is no longer where it was."""
        if result.protocol:
            raise InputError("This result measured speed, so it has no answers to go back to.")
        return current_suite(result, name)

    def _opened(self, opened: OpenResult, store: Store[Result] | None) -> OpenResult:
        patience()  # a bad setting is refused before anything is saved
        now = provenance(opened.result.seats(), opened.catalog)
        saves_here = store is not None and store.folder.resolve() == self.store.folder.resolve()
        opened.saved_calls = SavedCalls(self.runs, opened.result, now, saves_here)
        if store:
            opened.photo_store.save()
            opened.journal = store.begin(opened.result)
        return opened


def _load(name: str, request: HarnessRequest) -> Suite:
    """The user's own check is given the whole row, so it needs no expected column."""
    try:
        return load_suite(name, request.seed or 0, sheet_choices(vars(request)))
    except NoExpectedColumnError:
        if not request.use_check:
            raise
    request.expected = [NO_ANSWERS]
    return load_suite(name, request.seed or 0, sheet_choices(vars(request)))
