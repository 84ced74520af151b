"""Showing, reporting or exporting something leaves it as it was, finished or under way."""

import shutil
from dataclasses import replace

import pytest

import report
from local_llm_bench import arena, leaderboard
from local_llm_bench.arena import answers
from local_llm_bench.base.codec import dumps
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result, Totals
from local_llm_bench.leaderboard.from_result import describe
from local_llm_bench.record import Run
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import Store, read_record, to_json
from local_llm_bench.scorecard import view as scorecard
from local_llm_bench.view.changes import changes
from local_llm_bench.view.run import ending_notice
from local_llm_bench.view.timings import done_table
from local_llm_bench.view.writers.report import Report
from local_llm_bench.view.writers.terminal import to_text
from local_llm_bench.web import examples
from local_llm_bench.web.routes.history import describe_result, describe_run
from modes import find_mode
from tests.support.data import ROOT

SAVED = ROOT / "tests/saved/1"
FOLDERS = (SAVED, SAVED / "folder", examples.FOLDER)
RUNS = sorted(path for folder in FOLDERS for path in folder.glob("*.j*"))
RESULTS = sorted(path for folder in FOLDERS for path in folder.glob("harness/*.j*"))
SOLO = find_mode(None)


def unchanged(argument, view):
    """What `view` makes of the argument, which it must leave alone."""
    before = dumps(argument)
    made = view(argument)
    assert dumps(argument) == before, view
    return made


def write_every_way(tree):
    unchanged(tree, lambda tree: Report("", tree).html(PhotoStore(SAVED)))
    unchanged(tree, lambda tree: Report("", tree).markdown())
    unchanged(tree, lambda tree: to_text([tree], 80, colour=False))
    unchanged(tree, lambda tree: changes(["div", {}], tree))
    unchanged(tree, lambda tree: changes(tree, ["div", {}]))
    unchanged(tree, examples.labelled)


def opened(kind, path, tmp_path):
    """From a copy, since reading a dead writer's journal replaces it."""
    return read_record(kind, tmp_path / shutil.copy(path, tmp_path))


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("path", RUNS, ids=lambda path: path.name)
def test_a_run(path, running, tmp_path):
    run = opened(Run, path, tmp_path)
    if running:
        calls = [*run.calls[:-1], replace(run.calls[-1], finish=None)]
        run = replace(run, status="running", calls=calls, answers={}, endings={})
    else:
        unchanged(run, find_mode(run.mode).summary)
    for view in (done_table, ending_notice, describe_run, to_json):
        unchanged(run, view)
    unchanged(run, lambda run: answers.of_run(SOLO.name, run))
    write_every_way(unchanged(run, report.run_report).view)


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_a_result(path, running, tmp_path):
    result = opened(Result, path, tmp_path)
    if running:  # scores come in any order, and nothing is added up until the end
        result = replace(result, status="running", scores=result.scores[::-1], totals=Totals())
        result.summary, result.comparisons, result.verdict = [], [], None
    modes = HarnessModes(find_mode(result.mode), SOLO)
    for view in (scorecard.terminal_view, scorecard.result_csv, describe_result, describe, to_json):
        unchanged(result, view)
    unchanged(result, Result.added_up)
    unchanged(result, lambda result: answers.of_result(SOLO.name, result))
    unchanged(result, lambda result: scorecard.result_view(result, modes))
    unchanged(
        result, lambda r: [scorecard.cell_view(r, modes, s.case, s.setup) for s in r.scores[:8]]
    )
    write_every_way(unchanged(result, lambda result: scorecard.result_report(result, modes)).view)


def test_the_leaderboard_and_the_arena(tmp_path):
    runs = shutil.copytree(SAVED / "folder", tmp_path / "folder")
    shutil.copytree(SAVED / "harness", runs / "harness", dirs_exist_ok=True)
    board = leaderboard.Leaderboard(Store(Result, runs / "harness"))
    standings = board.read(leaderboard.Query())
    assert "smollm2" in dumps(unchanged(standings, leaderboard.standings_view))
    assert "smollm2" in unchanged(standings, leaderboard.standings_csv)
    ratings = arena.Arena(runs, SOLO.name).ratings()
    assert "smollm2" in dumps(unchanged(ratings, arena.ratings_view))
    assert "smollm2" in unchanged(ratings, arena.ratings_csv)
