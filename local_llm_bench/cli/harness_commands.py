"""What harness.py does for each of its flags."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from local_llm_bench import arena
from local_llm_bench.arena.pairs import ResultPairs
from local_llm_bench.arena.pick import HAS_GRADES, with_voting
from local_llm_bench.arena.ratings import rate
from local_llm_bench.arena.votes import VoteStore
from local_llm_bench.base import wording
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import BenchError, InputError, StorageError
from local_llm_bench.base.files import write_atomic
from local_llm_bench.base.nodes import Node
from local_llm_bench.base.options import declared, flag_of
from local_llm_bench.base.stop import Stop
from local_llm_bench.checks.registry import runs_code
from local_llm_bench.cli.flags import SETTING
from local_llm_bench.cli.live_text import print_nodes
from local_llm_bench.cli.program import (
    INTERRUPTED,
    chosen_for_you,
    options_from_flags,
    request_from_flags,
    say,
    stopped_by_signals,
)
from local_llm_bench.cli.progress_line import ProgressLine
from local_llm_bench.cli.voting import vote_in_terminal
from local_llm_bench.engine.seats import checked_options, parse_chain
from local_llm_bench.harness.options import AIMS, CREDITS, HarnessOptions, Protocol
from local_llm_bench.harness.plan import HarnessModes, HarnessRequest
from local_llm_bench.harness.progress import TEAM_COMES_LAST, team_comes_last
from local_llm_bench.harness.reproduce import picking_command, resuming_command
from local_llm_bench.harness.result import Result
from local_llm_bench.harness.revisions import set_race
from local_llm_bench.harness.service import NO_SCORE, SUITE_CHANGED, Harness, OpenResult
from local_llm_bench.harness.variants import read_variant
from local_llm_bench.records.case import Suite
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.speed import SPEED
from local_llm_bench.records.store import Store, to_json
from local_llm_bench.scorecard import grid
from local_llm_bench.scorecard.decision import can_carry_on
from local_llm_bench.scorecard.export import is_our_heading
from local_llm_bench.scorecard.junit import is_junit, junit_xml
from local_llm_bench.scorecard.use_this import use_this
from local_llm_bench.scorecard.view import presentation_of, result_csv, terminal_view
from local_llm_bench.suites import select, shipped_suites
from local_llm_bench.view.widgets import notice, number_cell, row, table
from local_llm_bench.view.writers.csv_file import BYTE_ORDER_MARK, to_csv
from local_llm_bench.view.writers.terminal import wants_colour

_ANYWHERE = {"runs", "host", "server", "json", "no_save", "csv", "min_score", "allow_code", "names"}
_OF_SCORES = {"junit", "use_this"}
_RESUME = {"suite", "max_tokens", "chain", "full", "minutes"}
_CHECK = {"check", "check_sha256"}
_PROTOCOL = {setting.name for setting in declared(Protocol)}
_FOR_SPEED = _PROTOCOL | {"suite", "chain", "temperature", "think", *CREDITS}
_LEADERBOARD = {"tier", "price_per_hour", "score_floor", "hosted_price"}


class Commands:
    def __init__(self, harness: Harness, flags: argparse.Namespace) -> None:
        self._harness = harness
        self._flags = flags
        self._solo = harness.modes(None).solo
        self._votes = VoteStore(harness.runs, save=not flags.no_save)
        harness.reads_files = True

    def run(self, given: set[str]) -> int:
        if self._flags.json and self._flags.csv == "-":
            raise InputError("--json and --csv both want standard output. Give --csv a file name.")
        _check_export("--csv", self._flags.csv, is_our_heading)
        _check_export("--junit", self._flags.junit, is_junit)
        if given & _CHECK == {"check_sha256"}:
            raise InputError("--check-sha256 only goes with --check. Add it.")
        if "image" in given:
            raise InputError('In a suite, photos belong to cases. Give a case "images": [...].')
        # Each action, with the flags that it takes. Any other flag is refused rather than ignored.
        actions: dict[str, tuple[Callable[[], int], set[str]]] = {
            "leaderboard": (self._leaderboard, _LEADERBOARD | {"suite"}),
            "arena": (self._arena, {"judge", "limit"}),
            "pick": (self._pick, {"judge", "limit"}),
            "list": (self._list, set()),
            "show": (self._show, {*AIMS, *_OF_SCORES, "only"}),
            "resume": (self._resume, {*AIMS, *_OF_SCORES, *_CHECK, *_RESUME}),
            "rescore": (self._rescore, {*AIMS, *_OF_SCORES, *_CHECK, "suite"}),
            "compare": (self._compare, _OF_SCORES),
        }
        action = next((name for name in actions if name in given), None)
        if action is None:
            return self._new(given)
        act, takes = actions[action]
        if extra := given - _ANYWHERE - takes - {action}:
            raise InputError(f"{_flag(min(extra))} cannot be given with --{action}. Leave it out.")
        return act()

    def _new(self, given: set[str]) -> int:
        flags = self._flags
        measures_speed = flags.suite == SPEED
        if (
            extra := (given - _ANYWHERE - _FOR_SPEED | given & {"min_score"})
            if measures_speed
            else given & _PROTOCOL
        ):
            reason = "cannot be given with" if measures_speed else "only goes with"
            raise InputError(f"{_flag(min(extra))} {reason} `speed`. Leave it out.")
        if extra := given & _LEADERBOARD:
            raise InputError(f"{_flag(min(extra))} only goes with --leaderboard. Leave it out.")
        if "full" in given:
            raise InputError("--full only goes with --resume. Leave it out.")
        for setting in declared(HarnessOptions):
            if setting.needs and setting.name in given and setting.needs not in given:
                raise InputError(f"{setting.flag} only goes with {flag_of(setting.needs)}. Add it.")
        protocol = Protocol(**options_from_flags(flags, Protocol))
        own = options_from_flags(flags, HarnessOptions)
        request = HarnessRequest(**vars(request_from_flags(flags)), **own)
        request.suite = request.suite if flags.suite is None else flags.suite
        request.use_check = flags.check is not None
        request.variant = list(map(read_variant, flags.variant))
        request.protocol = protocol if measures_speed else None
        opened = self._harness.begin(request, not flags.no_save, needs_score="min_score" in given)
        for warning in opened.result.suite.warnings:
            say(f"{opened.result.suite.name}: {warning}")
        for warning in opened.result.warnings:
            say(warning)
        needs_code = any(runs_code(case.expect) for case in opened.result.cases)
        if needs_code and not (flags.allow_code or request.use_check):
            say("Without --allow-code its answers go unscored. --rescore can grade them later.")
        if request.chain is None:
            say(chosen_for_you(opened.result.chain, opened.catalog, opened.modes.mode))
        if team_comes_last(opened.result):
            say(TEAM_COMES_LAST)
        if advice := opened.saved_calls.advice(opened.modes):
            say(advice)
        return self._fill_in(opened, self._harness.store)

    def _resume(self) -> int:
        flags = self._flags
        result, store = self._read(flags.resume), self._harness.store
        if flags.resume.suffix:  # a file is resumed in place, and keeps its name
            store, result.id = Store(Result, flags.resume.parent), flags.resume.stem
        saved = [(seat.model.lower(), seat.options) for seat in result.chain]
        asked = [(s.model.lower(), checked_options(s)) for s in parse_chain(flags.chain or "")]
        if asked != saved[: len(asked)]:
            chain = ", ".join(seat.id for seat in result.chain)
            raise InputError(f"This result's chain is {chain}. Leave --chain out.")
        if flags.check is not None and result.check is None:
            raise InputError(
                "This result was begun without --check. Resume it without, and then give "
                "--check with --rescore."
            )
        set_race(result, flags.full, flags.minutes)
        result = self._with_aims(result)
        keep_in = None if flags.no_save else store
        opened = self._harness.resume(result, keep_in, flags.max_tokens, flags.suite)
        if SUITE_CHANGED in result.suite.warnings:
            say(SUITE_CHANGED)
        return self._fill_in(opened, store)

    def _read(self, file: Path) -> Result:
        return self._fit_for_min_score(self._harness.read(file))

    def _with_aims(self, result: Result) -> Result:
        given = options_from_flags(self._flags, HarnessOptions)
        return self._harness.with_aims(
            result, {name: given[name] for name in AIMS if name in given}
        )

    def _fit_for_min_score(self, result: Result) -> Result:
        if result.ungraded and self._flags.min_score is not None:
            raise InputError(NO_SCORE)
        return result

    def _fill_in(self, opened: OpenResult, store: Store[Result]) -> int:
        result, problem = opened.result, None
        for warning in opened.modes.sandbox_warnings(result):
            say(warning)
        progress = ProgressLine(opened.progress, sys.stderr, rewrites=wants_colour(sys.stderr))
        with stopped_by_signals() as stop:
            try:
                opened.run(stop, progress.say, progress)
                if result.ungraded and result.judge and not stop.asked:
                    progress.close()
                    self._judge(result, result.judge.model, stop)
            except BenchError as error:
                problem = error
            finally:
                progress.close()
        self._present(result)
        if opened.journal:
            path = store.path(result.id)
            if not isinstance(problem, StorageError):
                say(f"Saved {path}")
            self._offer_resume(result, opened.modes, path)
            self._offer_vote(result, path)
        if problem:
            raise problem
        if stop.asked and not (result.race and result.race.ended == "out_of_time"):
            return INTERRUPTED
        return int(self._fails_a_gate(result) or opened.has_gaps())

    def _show(self) -> int:
        result = self._with_aims(self._read(self._flags.show).added_up())
        saved = Suite(result.suite.name, result.cases, result.suite.hash)
        picked = select(saved, self._flags.only, None) if self._flags.only else []
        self._present(result, *grid.answers(result, picked))
        self._offer_vote(result, self._flags.show)
        return int(self._fails_a_gate(result))

    def _pick(self) -> int:
        flags, result = self._flags, self._read(self._flags.pick)
        if not result.ungraded:
            raise InputError(HAS_GRADES)
        if result.status == "running":
            raise InputError(f"{result.id} is still running. Wait for it to end.")
        if flags.limit is not None and flags.limit < 1:
            raise InputError(f"--limit must be 1 or more, not {flags.limit}.")
        stopped = False
        if flags.judge is None:
            pairs, photos = ResultPairs(self._solo.name, result), PhotoStore(self._harness.runs)
            vote_in_terminal(pairs, self._votes, photos, flags.limit)
        else:
            with stopped_by_signals() as stop:
                self._judge(result, flags.judge, stop, flags.limit)
            stopped = stop.asked
        self._present(result)
        return INTERRUPTED if stopped else 0

    def _judge(self, result: Result, judge: str, stop: Stop, limit: int | None = None) -> None:
        runs, catalog = self._harness.runs, self._harness.read_catalog()
        pairs = ResultPairs(self._solo.name, result)
        arena.judge_arena(runs, catalog, judge, self._solo, stop, limit, say, pairs, self._votes)

    def _offer_resume(self, result: Result, modes: HarnessModes, path: Path) -> None:
        command = resuming_command(result, modes, path)
        if presentation_of(result).is_resumable(result):
            say(f"To ask what is missing: {command}")
        elif can_carry_on(result):
            say(f"To ask every setup every case: {command} --full")

    def _offer_vote(self, result: Result, path: Path) -> None:
        voting = with_voting(result, self._solo.name, self._votes).voting
        if voting and voting.left_to_vote:
            say(f"To vote blind: {picking_command(result, path, self._flags.runs)}")
            say("Add --judge MODEL to have a model vote. --show FILE --names tells who wrote what.")

    def _rescore(self) -> int:
        original = self._harness.read(self._flags.rescore)
        suite = self._harness.suite_of(original, self._flags.suite)
        if suite is None:
            say("The suite is not where it was, so the keys saved in the result are used.")
        for warning in self._harness.modes(original.mode).sandbox_warnings(original):
            say(warning)
        result = self._harness.rescore(original, suite, use_check=True)
        result = self._with_aims(self._fit_for_min_score(result))
        self._present(result, *(notice(text, "warn") for text in result.suite.warnings))
        if not self._flags.no_save:
            path = self._harness.store.save(result)
            say(f"Saved {path}")
            self._offer_resume(result, self._harness.modes(result.mode), path)
        return int(self._fails_a_gate(result) or result.has_gaps())

    def _compare(self) -> int:
        from local_llm_bench.harness.compare import paired

        result, notes = paired(*map(self._harness.read, self._flags.compare))
        self._present(result, *map(notice, notes))
        return int(self._fails_a_gate(result))

    def _list(self) -> int:
        keys = ("suite", "cases", "about")
        suites = [(suite.name, len(suite.cases), suite.about) for suite in shipped_suites()]
        rows = [row(name, number_cell(str(size)), about) for name, size, about in suites]
        self._put_out(
            [table(["Suite", "Cases", "What it is for"], rows)],
            lambda: dumps([dict(zip(keys, suite)) for suite in suites]) + "\n",
            lambda: to_csv(keys, suites),
        )
        return 0

    def _arena(self) -> int:
        flags, harness, solo = self._flags, self._harness, self._solo
        with stopped_by_signals() as stop:
            if flags.judge is not None:
                catalog = harness.read_catalog()
                arena.judge_arena(harness.runs, catalog, flags.judge, solo, stop, flags.limit, say)
        ratings = rate(*self._votes.read())
        self._put_out(
            arena.ratings_view(ratings),
            lambda: dumps(ratings) + "\n",
            lambda: arena.ratings_csv(ratings),
        )
        return INTERRUPTED if stop.asked else 0

    def _leaderboard(self) -> int:
        from local_llm_bench import leaderboard

        asked = {name: getattr(self._flags, name) for name in _LEADERBOARD | {"suite"}}
        asked["hosted_price_per_call"] = asked.pop("hosted_price")
        board = leaderboard.Leaderboard(self._harness.store, save=not self._flags.no_save)
        standings = board.read(leaderboard.Query.parse(asked))
        self._put_out(
            leaderboard.standings_view(standings),
            lambda: dumps(standings) + "\n",
            lambda: leaderboard.standings_csv(standings),
        )
        return 0

    def _present(self, result: Result, *first: Node) -> None:
        result = with_voting(result, self._solo.name, self._votes)
        if result.voting and self._flags.names:
            result.voting.unnamed = []
        nodes = [*first, *terminal_view(result)]
        if self._flags.use_this:
            nodes += use_this(result) or [notice("There is no pick that one request could make.")]
        self._put_out(nodes, lambda: to_json(result), lambda: result_csv(result))
        if self._flags.junit:
            write_atomic(Path(self._flags.junit), junit_xml(result).encode())
            say(f"Wrote {self._flags.junit}")

    def _put_out(self, nodes: list[Node], json: Callable[[], str], csv: Callable[[], str]) -> None:
        flags = self._flags
        print_nodes(nodes, sys.stderr if flags.json or flags.csv == "-" else sys.stdout)
        if flags.json:
            sys.stdout.write(json())
        if flags.csv == "-":
            sys.stdout.buffer.write(csv().removeprefix(BYTE_ORDER_MARK).encode())
        elif flags.csv:
            write_atomic(Path(flags.csv), csv().encode())
            say(f"Wrote {flags.csv}")

    def _fails_a_gate(self, result: Result) -> bool:
        rows = result.baseline.rows if result.baseline else []
        return self._misses_min_score(result) or any(r.is_worse or not r.cases for r in rows)

    def _misses_min_score(self, result: Result) -> bool:
        """--min-score applies to the team if there is one, and otherwise to every model."""
        least = self._flags.min_score
        if least is None:
            return False
        team = {setup.name for setup in result.setups if setup.kind == "team"}
        judged = [line for line in result.summary if line.setup in team or not team]
        missed = [line for line in judged if line.rate is None or line.rate < least - 1e-9]
        for line in missed:
            scored = wording.percent(line.rate)
            say(f"{line.setup} scored {scored}, below --min-score {wording.percent(least)}.")
        return bool(missed) or result.has_gaps()


def _check_export(flag: str, name: str | None, is_ours: Callable[[str], bool]) -> None:
    """Refuse to overwrite a file that is not our export, as `--csv questions.csv` would."""
    if name and name != "-" and Path(name).is_file():
        with Path(name).open("rb") as file:
            beginning = file.read(4096).decode("utf-8-sig", "replace")
        if beginning and not is_ours(beginning):
            raise InputError(
                f"{flag} would write over {name}, which is not an earlier export of a result. "
                "Choose another name. A suite is given without a flag."
            )


def _flag(name: str) -> str:
    return "A suite" if name == "suite" else flag_of(name.removeprefix(SETTING))
