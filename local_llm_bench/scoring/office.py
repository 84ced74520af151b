"""What the terminal and the page both do with results: begin, resume, grade again, finish."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from local_llm_bench.calls import Caller
from local_llm_bench.catalog import Catalog
from local_llm_bench.errors import NotFoundError
from local_llm_bench.mode import Mode
from local_llm_bench.photos import Album
from local_llm_bench.privacy import with_identity
from local_llm_bench.scoring.checks import Context
from local_llm_bench.scoring.judge import appoint_judge
from local_llm_bench.scoring.plan import HarnessOrder, Rules, new_result, pick_cases
from local_llm_bench.scoring.reproduce import reproducing_command
from local_llm_bench.scoring.result import Result, ResultEvent
from local_llm_bench.scoring.revisions import current_suite, reopen, source_of
from local_llm_bench.scoring.sitting import SuiteSitting
from local_llm_bench.scoring.speed.protocol import SpeedSitting, check_protocol, speed_result
from local_llm_bench.scoring.speed.record import SPEED
from local_llm_bench.scoring.suites import load_suite
from local_llm_bench.stop import Stop
from local_llm_bench.store import Journal, Store, read_record


@dataclass
class Exam:
    """A result with all that is needed to fill it in."""

    result: Result
    rules: Rules
    catalog: Catalog
    album: Album
    journal: Journal[Result] | None = None  # None saves nothing

    def sit(
        self,
        stop: Stop,
        on_wait: Callable[[str], None],
        watch: Callable[[ResultEvent], None],
        lock: AbstractContextManager[object] | None = None,
    ) -> None:
        """Ask, and then save whatever there is, also when asking ends in an error."""
        caller = Caller(self.catalog, self.album, stop, contended=self.result.parallel > 1)
        sitting = SpeedSitting if self.result.protocol else SuiteSitting
        try:
            sitting(self.result, self.rules, caller, self.journal, watch, lock).sit(on_wait)
        finally:
            if self.journal:
                self.journal.finish()


class Office:
    def __init__(
        self,
        runs: Path,
        find_mode: Callable[[str | None, bool], Mode],
        read_catalog: Callable[[], Catalog],
        allow_code: bool = False,
    ) -> None:
        self.runs = runs
        self.allow_code = allow_code
        self.store = Store(Result, runs / "harness")
        self._find_mode = find_mode
        self.read_catalog = read_catalog

    def rules(self, mode: str | None, has_photos: bool = False) -> Rules:
        context = Context(self.allow_code)
        return Rules(self._find_mode(mode, has_photos), self._find_mode(None, False), context)

    def read(self, file: Path) -> Result:
        """A result by its file's name, or by its id."""
        try:
            return read_record(Result, file)
        except NotFoundError:
            if len(file.parts) == 1 and not file.suffix:
                return self.store.open(file.name)
            raise

    def begin(self, order: HarnessOrder, save: bool = True) -> Exam:
        """All that can be checked without a server is checked before one is asked."""
        album = Album(self.runs)
        if order.suite == SPEED:
            rules = self.rules(None)
            check_protocol(order, rules)
            catalog = self.read_catalog()
            result = speed_result(order, rules, catalog)
        else:
            name = with_identity(order.suite)  # as a recorded command spells it
            suite = load_suite(name, order.seed or 0)
            rules = self.rules(order.mode or suite.mode, any(case.images for case in suite.cases))
            cases = pick_cases(suite, order, rules)
            catalog = self.read_catalog()
            result = new_result(suite, cases, order, rules, catalog, album)
            result.suite.source = source_of(name)
            if order.judge is not None:
                appoint_judge(result, order.judge, order.judge_by, catalog)
        result.author, result.reviewer = order.author, order.reviewer
        result.command = reproducing_command(result, order, rules)
        return self._exam(Exam(result, rules, catalog, album), self.store if save else None)

    def resume(
        self,
        result: Result,
        store: Store[Result] | None,
        max_tokens: int | None = None,
        suite_name: str | None = None,
    ) -> Exam:
        rules, suite = self.rules(result.mode), current_suite(result, suite_name)
        catalog, album = self.read_catalog(), Album(self.runs)
        reopen(result, rules, catalog, suite, max_tokens)
        for name, photo in result.photos.items():
            if suite:
                album.add_file(suite.image_files[name])
            album.read(photo.id)
        return self._exam(Exam(result, rules, catalog, album), store)

    @staticmethod
    def _exam(exam: Exam, store: Store[Result] | None) -> Exam:
        if store:
            exam.album.save()
            exam.journal = store.begin(exam.result)
        return exam
