import re

import pytest

from local_llm_bench.records.case import Score
from local_llm_bench.stats.contest import Aims, Contest
from local_llm_bench.stats.racing import drop_outs
from local_llm_bench.stats.recommendation import recommend
from local_llm_bench.stats.recommendation_text import recommendation_text
from local_llm_bench.stats.summary import summarise

OUTCOMES = {"+": "pass", "-": "fail", "c": "cut", "?": "unscored", "p": "pass", "f": "fail"}


def contest_of(**setups):
    """Each setup is its outcomes (p and f are unsure), and its seconds for one or for each."""
    scores = [
        Score(
            name,
            str(n),
            OUTCOMES[mark],
            sure=mark not in "pf",
            seconds=seconds[n] if isinstance(seconds, list) else seconds,
        )
        for name, (marks, seconds) in setups.items()
        for n, mark in enumerate(marks)
    ]
    return Contest(scores, summarise(scores, list(setups)))


def advice(good_enough=None, **setups):
    contest, aims = contest_of(**setups), Aims(0.03, good_enough)
    if found := recommend(contest, aims):
        found.text = recommendation_text(found, contest, aims, 0)
        assert len(re.findall(r"\.(?: |$)", found.text)) <= 3
    return found


def right(count, of):
    return "+" * count + "-" * (of - count)


def test_thin_evidence_still_gives_a_pick_and_never_the_fast_bad_one():
    found = advice(a=(right(9, 9), 9), b=(right(5, 9), 3), c=(right(4, 9), 1))
    assert (found.use, found.shown) == ("a", False)
    assert found.text.startswith("Use a: 100% (70–100%).")


def test_a_best_guess_says_what_would_firm_it_up():
    found = advice(a=("++++++++--", 1), b=("--+++++-++", 1))
    assert found.is_guess
    assert f"best guess, at most {round(100 * found.behind_at_most + 0.49)} points" in found.text
    assert f"about {found.more_cases} more questions" in found.text


def test_a_clearly_faster_setup_within_the_margin_is_picked():
    found = advice(big=(right(98, 100), 9), mid=(right(97, 100), 3), low=(right(60, 100), 1))
    assert (found.use, found.top, found.ruled_out) == ("mid", "big", ["low"])
    assert found.text == (
        "Use mid: 97% (92–99%), at a third of big's time. "
        "It is at most 5 points behind the best. low is ruled out."
    )


def test_one_stall_does_not_decide_who_is_fastest():
    marks = right(10, 10)
    assert advice(slow=(marks, 0.4), fast=(marks, [12] + [0.1] * 9)).use == "fast"


@pytest.mark.parametrize(
    ("target", "use", "words"),
    [
        (0.5, "low", "it reaches 50%, and so does its interval"),
        (0.65, "low", "it reaches 65%, though its interval does not"),
        (0.8, "big", "it reaches 80%"),
        (0.99, "big", "none reaches 99%"),
    ],
)
def test_good_enough_picks_the_fastest_that_reaches_it(target, use, words):
    found = advice(target, big=(right(95, 100), 9), low=(right(70, 100), 1))
    assert found.use == use
    assert words in found.text


def test_an_unrelated_bad_row_does_not_weaken_the_best():
    two = {"a": (right(20, 20), 1), "b": (right(14, 20), 1)}
    bad = {f"bad{n}": (right(n, 20), 1) for n in range(6)}
    assert advice(**two).shown and advice(**two, **bad).shown


@pytest.mark.parametrize(("mark", "kind"), [("c", "cut"), ("f", "unsure")])
def test_open_answers_are_named_only_when_they_could_change_the_pick(mark, kind):
    leader = (right(16, 20), 1)
    close = advice(a=leader, b=("+" * 14 + mark * 6, 1))
    assert f"6 {kind} answers could change the pick" in close.text
    assert not advice(a=leader, b=("+" * 4 + mark * 2 + "-" * 14, 1)).open_answers


def test_a_setup_with_no_score_leaves_the_pick_a_guess():
    found = advice(a=(right(18, 20), 1), b=("?" * 20, 1))
    assert (found.shown, found.behind_at_most, found.ruled_out) == (False, 1, [])
    assert "20 unscored answers could change the pick" in found.text


def test_nothing_graded_is_no_recommendation():
    assert advice(a=("??", 1), b=("??", 1)) is None


def test_a_race_keeps_the_faster_of_two_that_are_as_good():
    contest = contest_of(slow=(right(91, 100), 9), fast=(right(90, 100), 1))
    assert list(drop_outs(contest, ["slow", "fast"], Aims(0.03), left=0.2)) == ["slow"]
