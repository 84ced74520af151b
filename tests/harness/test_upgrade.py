"""A run's kind and trial: saved with new results, and filled in for those that lack them."""

import json
import shutil

import pytest

import harness
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Trial
from local_llm_bench.records.store import from_json, read_record
from tests.support.data import ROOT
from tests.support.programs import program

SAVED = ROOT / "tests/saved/1"
RESULTS = sorted(SAVED.glob("**/harness/*.j*"))
KIND_OF_RUNS = {"team": "team", "alone": "alone", "vote": "alone", "sampled": "sample"}


def assert_runs_agree_with_scores(result):
    kinds = {row.name: KIND_OF_RUNS[row.kind] for row in result.setups}
    numbers = {case.id: number for number, case in enumerate(result.cases)}
    named = [(s, kinds[s.setup]) for s in result.scores] + [(j, "judge") for j in result.judgements]
    for graded, kind in named:
        for run in map(result.runs.get, graded.runs):
            assert (run.kind, run.trial) == (kind, Trial(numbers[graded.case], graded.repeat))


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_released_results_and_journals_gain_them(path, tmp_path):
    result = read_record(Result, tmp_path / shutil.copy(path, tmp_path))
    assert result.runs
    for run in result.runs.values():
        assert run.kind and (run.kind == "speed") == (run.trial is None) == bool(result.protocol)
    assert_runs_agree_with_scores(result)


def test_new_runs_are_saved_with_what_their_ids_would_give(fake, capsys):
    score = program(harness.main, capsys, "--host", fake.url)
    team = ["--mode", "debate", "--rounds", 1, "--chain", "tiny:1b,mid:3b", "--equal-cost"]
    saved = json.loads(score("basics", "--limit", 2, "--repeats", 2, *team, "--json").out)
    result = from_json(Result, saved, "It")
    assert {run["kind"] for run in saved["runs"].values()} == {"team", "alone", "sample"}
    assert_runs_agree_with_scores(result)
    for run in saved["runs"].values():
        del run["kind"], run["trial"]
    assert from_json(Result, saved, "It") == result


def test_a_saved_kind_outranks_the_id():
    saved = json.loads((SAVED / "harness/debate.json").read_bytes())
    saved["runs"]["0-0-team"] |= {"kind": "judge", "trial": {"number": 1, "repeat": 0}}
    run = from_json(Result, saved, "It").runs["0-0-team"]
    assert (run.kind, run.trial) == ("judge", Trial(1, 0))
