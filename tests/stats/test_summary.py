import json
from dataclasses import asdict

import pytest

from benchmarks.false_winners import false_winner_rate
from local_llm_bench.records.case import Checked, Score
from local_llm_bench.stats.summary import compare, summarise
from tests.support.samples import scored


def test_cut_counts_as_not_passed_and_unscored_is_left_out():
    [row] = summarise(*scored(a="p" * 17 + "ffffcuu"))
    assert (row.passed, row.scored, row.cut, row.unscored, row.cases) == (17, 22, 1, 2, 22)
    assert type(row.passed) is type(row.scored) is int
    assert (row.rate, row.interval, row.flipped) == (17 / 22, [0.566, 0.899], None)


def test_nothing_scored_is_unknown_not_zero():
    rows = summarise(*scored(b="uu", a=""))
    assert [(row.setup, row.unscored) for row in rows] == [("b", 2), ("a", 0)]
    for row in rows:
        assert row.rate is row.interval is row.seconds_per_task is row.calls_per_task is None


def test_repeats_do_not_narrow_the_interval():
    once, thrice = summarise(*scored(a="pppf", b="ppp ppp ppp fff"))
    assert thrice.interval == once.interval
    assert (thrice.passed, thrice.scored, thrice.cases, thrice.flipped) == (9, 12, 4, 0)


def test_each_case_weighs_the_same_however_many_repeats_were_scored():
    [row] = summarise(*scored(a="puu pff fcf uuu"))
    assert row.rate == pytest.approx((1 + 1 / 3 + 0) / 3)
    assert (row.cases, row.flipped) == (3, 1)


def test_costs_and_metrics_are_means_of_what_is_known():
    def checks(**metrics):
        return [Checked("parts", True, None, "", metrics)]

    scores = [
        Score("a", "1", "pass", seconds=2, tokens=10, calls=1, checks=checks(plan=1, merge=1)),
        Score("a", "2", "cut", seconds=4, calls=3, checks=checks(plan=0, odd=float("nan"))),
        Score("a", "3", "unscored", seconds=0.01, tokens=0),
        Score("other", "1", "pass", seconds=99),
    ]
    [row] = summarise(scores, ["a"])
    assert (row.seconds_per_task, row.tokens_per_task, row.calls_per_task) == (3, 10, 2)
    assert json.loads(json.dumps(asdict(row)))["metrics"] == {"plan": 0.5, "merge": 1}


def test_pairs_use_the_cases_both_have_scored():
    [pair] = compare(*scored(a="pppfpfpp", b="ffcppfu"))
    assert (pair.a_only, pair.b_only, pair.cases, pair.p, pair.winner) == (3, 1, 6, 0.625, None)


def test_repeats_that_agree_give_mcnemars_p():
    assert compare(*scored(a="ppp ppp ppp fff", b="fff fff fff ppp"))[0].p == 0.625


def test_the_size_of_a_difference_counts_with_repeats():
    a, b = "pfff " * 12 + "ffff " * 3, "ffff " * 12 + "pppp " * 3
    [pair] = compare(*scored(a=a, b=b))
    assert (pair.a_only, pair.b_only, pair.p) == (12, 3, 1)


def test_a_win_must_survive_the_correction():
    assert compare(*scored(a="f" * 6, b="p" * 6))[0].winner == "b"
    pair = compare(*scored(a="f" * 6, b="p" * 6, c="pppfff"))[0]
    assert (pair.p, pair.p_corrected, pair.winner) == (0.03125, 0.09375, None)


@pytest.mark.parametrize(
    ("a", "b", "winner", "could_win"),
    [
        ("pppppp", "fffffc", None, ["a"]),
        ("ppppppu", "ffffffp", None, ["a"]),
        ("ppppppp", "ffffffc", "a", ["a"]),
        ("ppppppc", "fffffff", "a", ["a"]),
        ("uuuuuu", "uuuuuu", None, ["a", "b"]),
        ("ppc", "ffu", None, []),
    ],
)
def test_a_win_must_survive_cut_and_unscored_answers(a, b, winner, could_win):
    [pair] = compare(*scored(a=a, b=b))
    assert (pair.winner, pair.could_win) == (winner, could_win)


@pytest.mark.parametrize(
    ("setups", "cases", "repeats", "distinct"),
    [(2, 40, 1, False), (2, 20, 3, False), (2, 20, 3, True), (5, 25, 1, True), (5, 14, 2, True)],
)
def test_equal_setups_seldom_get_a_winner(setups, cases, repeats, distinct):
    assert false_winner_rate(setups, cases, repeats, distinct, trials=600) <= 0.05
