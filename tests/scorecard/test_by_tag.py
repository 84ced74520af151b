"""Scores by tag: the grid of two families, and the table of the rest."""

from local_llm_bench.base.nodes import text_of
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.records.case import Case, Score
from local_llm_bench.scorecard.by_tag import by_tag
from tests.support.fuzzing import assert_linear
from tests.support.markup import lines, within


def result_of(*rows, setups=("a",)):
    """A row is a case's tags, then each setup's outcomes, a word a repeat."""
    return Result(
        SuiteInfo("any", "", len(rows)),
        "blind",
        [],
        [Row(name, "alone", [name]) for name in setups],
        cases=[Case(str(n), "?", tags=row[0].split()) for n, row in enumerate(rows)],
        scores=[
            Score(setup, str(n), outcome, repeat=repeat)
            for n, row in enumerate(rows)
            for setup, outcomes in zip(setups, row[1:])
            for repeat, outcome in enumerate(outcomes.split())
        ],
    )


def test_two_families_make_a_grid_for_each_setup():
    ((title, block),) = by_tag(
        result_of(
            ("length:16K depth:100%", "unscored", "pass"),
            ("length:2K depth:25%", "pass", "pass fail"),
            ("depth:100% length:2K", "fail", "cut"),
            ("length:512 depth:25%", "pass unscored", ""),
            setups=("a", "b"),
        )
    )
    first, second = within(block, "table")
    assert title == "Length × depth"
    assert [text_of(name) for name in within(block, "p")] == ["a", "b"]
    assert lines(first) == [
        ["length \\ depth", "25%", "100%"],
        ["512", "1/1 (1 unscored)", "·"],
        ["2K", "1/1", "0/1"],
        ["16K", "·", "unscored"],
    ]
    assert lines(second)[1:] == [
        ["512", "·", "·"],
        ["2K", "1/2", "0/1 (1 cut)"],
        ["16K", "·", "1/1"],
    ]
    assert [" ".join(td[1]["class"] for td in within(t, "td")) for t in (first, second)] == [
        "good muted good bad muted muted",
        "muted muted warn warn muted good",
    ]


def test_plain_tags_make_one_table_with_main_tags_first():
    rows = [("sums easy all", "pass", "unscored")] * 5 + [("dates easy all", "fail", "pass")] * 5
    rows.append(("rare rare all", "pass", "pass"))
    ((title, block),) = by_tag(result_of(*rows, setups=("a", "b")))
    assert title == "By tag"
    assert lines(block) == [
        ["Tag", "a", "b"],
        ["sums", "5/5", "unscored"],
        ["dates", "0/5", "5/5"],
        ["easy", "5/10", "5/5 (5 unscored)"],
    ]
    assert "Left out: 1 smaller tag." in text_of(block)


def test_nothing_is_shown_where_tags_tell_nothing():
    assert by_tag(result_of()) == []
    assert by_tag(result_of(*[("", "pass")] * 9)) == []
    assert by_tag(result_of(*[("one", "pass")] * 9, ("", "fail"))) == []
    assert by_tag(result_of(*[("x", "pass"), ("y", "fail")] * 4)) == []


def test_families_that_share_no_case_are_plain_tags():
    ((title, block),) = by_tag(result_of(*[("x:1", "pass"), ("y:1", "fail")] * 5))
    assert (title, lines(block)[1:]) == ("By tag", [["x:1", "5/5"], ["y:1", "0/5"]])


def test_tags_beside_the_grid_get_the_table():
    grid, rest = by_tag(result_of(*[("x:b y:1 red", "pass"), ("x:a y:1 blue", "fail")] * 5))
    assert lines(grid[1])[1:] == [["b", "5/5"], ["a", "0/5"]]
    assert lines(rest[1])[1:] == [["red", "5/5"], ["blue", "0/5"]]


def test_many_cases_with_a_family_for_each_stay_small_and_quick():
    def tagged(cases):
        return result_of(*((f"id:{n} row:{n} group{n % 100}", "pass") for n in range(cases)))

    assert_linear(by_tag, tagged, 500)
    ((_, block),) = by_tag(tagged(1000))
    assert len(lines(block)) == 1 + 40
