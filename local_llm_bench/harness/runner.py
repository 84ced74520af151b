"""Asking a result's open questions, and keeping each answer as it comes."""

from __future__ import annotations

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.privacy import without_identity
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.driver import ActiveRun, Driver, FindSaved
from local_llm_bench.engine.server_lock import sole_use
from local_llm_bench.harness.grading import grade_trial, has_ended
from local_llm_bench.harness.judge import judge_runs, read_judgements
from local_llm_bench.harness.plan import HarnessModes, new_runs, run_names, sampled_setup, trials
from local_llm_bench.harness.progress import Progress, suite_progress
from local_llm_bench.harness.result import (
    Result,
    ResultEvent,
    Row,
    RunBegun,
    RunChanged,
    SetupAdded,
)
from local_llm_bench.record import Event, Run, RunEnded, Status, Trial, is_journalled
from local_llm_bench.records.store import Journal


class Runner(ABC):
    """Fills in a result, new or resumed. The result changes only while `lock` is held."""

    def __init__(
        self,
        result: Result,
        modes: HarnessModes,
        caller: Caller,
        journal: Journal[Result] | None = None,
        watch: Callable[[ResultEvent], None] = lambda event: None,
        lock: AbstractContextManager[object] | None = None,
        find_saved: FindSaved = lambda run, ask: None,
    ) -> None:
        self._result = result
        self._modes = modes
        self._caller = caller
        self._journal = journal
        self._watch = watch
        self._lock = lock or contextlib.nullcontext()
        self._driver = Driver(
            caller, self._on_run_event, self._checkpoint, result.parallel, find_saved
        )

    def run(self, on_wait: Callable[[str], None]) -> None:
        """Ask until done or stopped. However it ends, the result is left added up and resumable."""
        result, catalog = self._result, self._caller.catalog
        servers = [catalog.locate(catalog.models[seat.model])[0].address for seat in result.seats()]
        started, failure = None, None
        self._caller.retries.on_wait = on_wait
        try:
            with sole_use(servers, self._caller.stop, on_wait):
                # The time says nothing about a result that was resumed.
                started = None if result.runs else time.perf_counter()
                self._ask_everything()
        except BenchError as error:
            failure = without_identity(str(error))
            raise
        finally:
            with self._lock:
                started = None if self._caller.retries.has_waited else started
                result.totals.wall_s = started and round(time.perf_counter() - started, 6)
                ending: Status = "done" if self._is_complete() else "interrupted"
                result.end("failed" if failure else ending, failure)

    @staticmethod
    @abstractmethod
    def progress(result: Result, modes: HarnessModes) -> Progress: ...

    @staticmethod
    def has_gaps(result: Result) -> bool:
        return result.has_gaps()

    @abstractmethod
    def _ask_everything(self) -> None: ...

    @abstractmethod
    def _is_complete(self) -> bool: ...

    def _reserve(self, runs: Iterable[Run]) -> None:
        caller = self._caller
        for run in runs:
            carried = self._modes.mode_of(run).carried(run)
            caller.contexts.reserve_for(run, carried, caller.catalog.models)

    def _begin(self, run: Run) -> ActiveRun:
        earlier = self._result.runs.get(run.id)
        self.record(RunBegun(run))
        return ActiveRun(run, self._modes.mode_of(run).run(run), earlier.calls if earlier else [])

    def _on_run_event(self, run: Run, event: Event) -> None:
        self.record(RunChanged(run.id, event), is_journalled(event))

    def record(self, event: ResultEvent, keep: bool = True) -> None:
        with self._lock:
            self._result.apply(event)
        if keep and self._journal:
            self._journal.add(event)
        self._watch(event)

    def _checkpoint(self) -> None:
        """Commit the journal.

        A full disk or a dead server ends the job, rather than fail each call.
        """
        if self._journal:
            self._journal.commit()
        if self._caller.outage:
            raise self._caller.outage


class SuiteRunner(Runner):
    progress = staticmethod(suite_progress)

    def _ask_everything(self) -> None:
        result = self._result
        self._driver.remember(call for run in result.runs.values() for call in run.calls)
        self._ask([setup for setup in result.setups if setup.kind != "sampled"])
        if self._caller.stop.asked:
            return
        if result.owes_samples():
            with self._lock:
                result.add_up()
            self.record(SetupAdded(sampled_setup(result)))
        self._ask([setup for setup in result.setups if setup.kind == "sampled"])
        if result.judge and not self._caller.stop.asked:
            self._judge()

    def _judge(self) -> None:
        """Ask the judge about all the answers at the end, so that it loads only once."""
        runs = self._unjudged()
        self._reserve(runs)
        try:
            self._driver.drive(map(self._begin, runs))
        finally:
            with self._lock:
                self._result.judgements = read_judgements(self._result)

    def _unjudged(self) -> list[Run]:
        """What the judge has not been asked, or was asked about an answer since redone."""
        saved = self._result.runs
        return [
            run
            for run in judge_runs(self._result, self._modes.solo)
            if not (has_ended(saved.get(run.id)) and saved[run.id].prompt == run.prompt)
        ]

    def _ask(self, setups: list[Row], only: list[Trial] | None = None) -> None:
        result, caller = self._result, self._caller
        groups = [self._open_runs(setups, trial) for trial in only or trials(result)]
        self._reserve(run for group in groups for run in group)
        if result.order == "model":
            groups = [[run for group in groups for run in group]]
        for group in filter(None, groups):
            if caller.stop.asked:
                break
            if result.cold:
                for model in dict.fromkeys(seat.model for seat in result.chain):
                    caller.unload(model)
            self._driver.drive(map(self._begin, group), is_last=False)
        self._driver.drive([])

    def _open_runs(self, setups: list[Row], trial: Trial) -> list[Run]:
        result = self._result
        ended = {
            name
            for s in setups
            for name in run_names(result, s, trial)
            if has_ended(result.runs.get(name))
        }
        open_rows = (s for s in setups if not ended.issuperset(run_names(result, s, trial)))
        runs = {run.id: run for s in open_rows for run in new_runs(result, self._modes, s, trial)}
        return [run for run in runs.values() if run.id not in ended]

    def _is_complete(self) -> bool:
        return not (self._result.unasked() or self._result.owes_samples() or self._unjudged())

    def _on_run_event(self, run: Run, event: Event) -> None:
        super()._on_run_event(run, event)
        if isinstance(event, RunEnded) and run.trial:
            if self._journal:
                self._journal.commit()  # a check may take seconds, and a kill may come meanwhile
            self.record(grade_trial(self._result, self._modes, run.trial, ended=run.id))
