from collections import Counter

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.suites import select


def suite_of(tags):
    return Suite("mine", [Case(f"q{n}", "?", tags=each) for n, each in enumerate(tags)], "")


def ids(cases):
    return [case.id for case in cases]


def test_only_keeps_the_suites_order_and_suggests_the_nearest_id():
    suite = suite_of([[]] * 4)
    assert ids(select(suite, ["q3", "q1", "q3"], None)) == ["q1", "q3"]
    assert ids(select(suite, ["q3", "q1"], 1)) == ["q1"]
    with pytest.raises(InputError, match=r"no case 'q2x'\. Did you mean q2"):
        select(suite, ["q2x"], None)


def test_without_tags_a_limit_takes_the_first():
    suite = suite_of([[]] * 4)
    assert ids(select(suite, [], 2)) == ["q0", "q1"]
    assert select(suite, [], 9) == select(suite, [], None) == suite.cases
    with pytest.raises(InputError, match="1 or more"):
        select(suite, [], 0)


def test_a_limit_spreads_over_first_tags_then_second():
    suite = suite_of([[kind, level] for kind in "abc" for level in "x" * 9 + "y"] + [[]])
    chosen = select(suite, [], 7)
    assert Counter("".join(case.tags) for case in chosen) == Counter(
        ["ax", "ay", "bx", "by", "cx", "cy", ""]
    )
    assert chosen == [case for case in suite.cases if case in chosen]


def test_a_larger_limit_only_adds_cases():
    suite = suite_of([["a"]] * 10 + [["b"]] * 3)
    for limit in range(1, 13):
        assert set(ids(select(suite, [], limit))) < set(ids(select(suite, [], limit + 1)))


def test_the_sample_is_not_just_the_start_of_each_tag():
    suite = suite_of([["a"]] * 100)
    assert max(suite.cases.index(case) for case in select(suite, [], 10)) > 50
