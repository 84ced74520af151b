"""Known values are SciPy 1.17's: binomtest, its Wilson interval, and permutation_test."""

from collections import Counter
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.stats.exact_tests import holm, mcnemar, more_cases, sign_flip, wilson


@pytest.mark.parametrize(
    ("passed", "cases", "interval"),
    [
        (17, 22, (0.5656004682477829, 0.898769600147515)),
        (0, 10, (0, 0.27753279986288926)),
        (10, 10, (0.7224672001371109, 1)),
        (1, 1, (0.20654931437723745, 1)),
        (5000, 10000, (0.49020206181540477, 0.5097979381845952)),
    ],
)
def test_wilson(passed, cases, interval):
    assert wilson(passed, cases) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("a", "b", "p"),
    [
        (2, 12, 0.012939453125),
        (60, 40, 0.05688793364098089),
        (5100, 4900, 0.04658552770494645),
        (700, 300, 1.7665678007949568e-37),
    ],
)
def test_mcnemar(a, b, p):
    assert mcnemar(a, b) == mcnemar(b, a) == pytest.approx(p, rel=1e-9, abs=0)


def test_small_mcnemar_values_carry_no_rounding_noise():
    splits = [(0, 0), (1, 0), (4, 4), (3, 1), (5, 0), (6, 0)]
    assert [mcnemar(*split) for split in splits] == [1, 1, 1, 0.625, 0.0625, 0.03125]


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([3, 3, 2, 2, 1, 1, 1, -1, -2, 3], 0.064453125),
        ([5, 4, 4, 3, -1, 2, 2, 1, -3, 5, 5, 1, 1, -2], 0.024658203125),
        ([1, 1, 1, 1, 1, 1, -3, -3], 1),
        ([7, 7, 7, -7, 0, 0], 0.625),
    ],
)
def test_sign_flip(differences, p):
    assert sign_flip(Counter(differences)) == pytest.approx(p, abs=1e-11)


@given(st.lists(st.integers(-12, 12), max_size=40))
def test_sign_flip_equals_counting_every_sign_pattern(differences):
    ways = Counter({0: 1})
    for size in differences:
        up = Counter({total + size: count for total, count in ways.items()})
        ways = up + Counter({total - size: count for total, count in ways.items()})
    extreme = sum(count for total, count in ways.items() if abs(total) >= abs(sum(differences)))
    exact = extreme / 2 ** len(differences)
    assert sign_flip(Counter(differences)) == pytest.approx(exact, abs=1e-11)


def test_sign_flip_stays_exact_on_many_cases():
    ones, twos = ([comb(n, k) / 2**n for k in range(n + 1)] for n in (500, 300))
    exact = sum(
        x * y
        for i, x in enumerate(ones)
        for j, y in enumerate(twos)
        if abs(2 * i - 500 + 2 * (2 * j - 300)) >= 100
    )
    assert sign_flip({1: 270, -1: 230, 2: 165, -2: 135}) == pytest.approx(exact, abs=1e-11)
    assert sign_flip({1: 5000, 2: 5000}) == 1e-12


def test_sign_flip_rounds_very_fine_differences():
    assert sign_flip({10**15: 6, 10**15 + 1: 1, -1: 1}) == pytest.approx(2 / 2**7)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_smaller_gaps_more_noise_and_stricter_tests_need_more_cases():
    needed = more_cases({1: 2, -1: 1, 0: 7}, 0.1)
    assert more_cases({1: 2, -1: 1, 0: 7}, 0.05) > 3.5 * needed
    assert more_cases({1: 3, -1: 2, 0: 5}, 0.1) > needed
    assert more_cases({1: 2, -1: 1, 0: 7}, 0.1, alpha=0.005) > needed


@pytest.mark.parametrize("level_so_far", [10, 70])
def test_cases_that_showed_no_gap_do_not_count_towards_finding_one(level_so_far):
    more = more_cases({0: level_so_far}, 0.05)
    # Six wins to none is the least that McNemar's test accepts.
    power = 1 - sum(comb(more, k) * 0.05**k * 0.95 ** (more - k) for k in range(6))
    assert 0.75 < power < 0.87
