"""How often equal setups get a winner, and how often `more_cases` settles a real gap.

Run from the checkout: python3 -m benchmarks.false_winners [TRIALS]
"""

from __future__ import annotations

import argparse
from collections import Counter
from random import Random

from local_llm_bench.records.case import Score
from local_llm_bench.stats.exact_tests import ALPHA, sign_flip
from local_llm_bench.stats.summary import compare, summarise
from local_llm_bench.stats.verdict import verdict

# Setups, cases, repeats, and whether each setup has strengths of its own.
EQUAL_SETUPS = [
    (2, 10, 1, False),
    (2, 50, 1, False),
    (2, 300, 1, False),
    (2, 50, 3, False),
    (2, 50, 5, True),
    (5, 50, 1, False),
    (5, 30, 3, False),
    (5, 30, 3, True),
]

# Repeats, and how many cases of a first run had each difference in passes.
FIRST_RUNS = [
    (1, {1: 1, 0: 9}),
    (1, {1: 2, -1: 1, 0: 7}),
    (1, {1: 4, 0: 6}),
    (1, {1: 6, -1: 2, 0: 14}),
    (1, {1: 15, -1: 10, 0: 75}),
    (3, {3: 1, 2: 2, 1: 4, 0: 9, -1: 3, -2: 1}),
]


def false_winner_rate(setups: int, cases: int, repeats: int, distinct: bool, trials: int) -> float:
    """The share of runs in which any pair of equally good setups got a winner.

    Cases vary in difficulty. `distinct` setups each find different cases hard, so that their
    repeats agree with each other: the trap for a test that counts repeats as new cases.
    """
    random = Random(0)
    names = [f"model {n}" for n in range(setups)]
    false = 0
    for _ in range(trials):
        scores = []
        for case in map(str, range(cases)):
            shared = random.betavariate(1.2, 0.8)
            for name in names:
                chance = random.betavariate(0.3, 0.2) if distinct else shared
                scores += [
                    Score(name, case, "pass" if random.random() < chance else "fail", repeat=n)
                    for n in range(repeats)
                ]
        false += any(pair.winner for pair in compare(scores, names))
    return false / trials


def advised_power(repeats: int, first_run: dict[int, int], trials: int) -> tuple[int, float]:
    """`more_cases` after a first run, and how often that many more cases like them find the gap."""
    gaps = list(Counter(first_run).elements())
    scores = [
        Score(name, str(case), "pass" if n < sign * gap else "fail", repeat=n)
        for case, gap in enumerate(gaps)
        for name, sign in (("a", 1), ("b", -1))
        for n in range(repeats)
    ]
    names = ["a", "b"]
    more = verdict(scores, names, summarise(scores, names), compare(scores, names)).more_cases
    assert more is not None
    random = Random(0)
    runs = (gaps + random.choices(gaps, k=more) for _ in range(trials))
    return more, sum(sum(run) > 0 and sign_flip(Counter(run)) <= ALPHA for run in runs) / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="?", type=int, default=2000)
    trials = parser.parse_args().trials
    if trials < 1:
        parser.error("trials must be at least 1")
    print("setups  cases  repeats  own strengths  false winners")
    for setups, cases, repeats, distinct in EQUAL_SETUPS:
        rate = false_winner_rate(setups, cases, repeats, distinct, trials)
        print(
            f"{setups:6}  {cases:5}  {repeats:7}  {'yes' if distinct else 'no':>13}  {rate:13.1%}"
        )
    print("\nrepeats  more cases  power  first run (difference: cases)")
    for repeats, first_run in FIRST_RUNS:
        more, power = advised_power(repeats, first_run, trials)
        print(f"{repeats:7}  {more:10}  {power:5.0%}  {first_run}")


if __name__ == "__main__":
    main()
