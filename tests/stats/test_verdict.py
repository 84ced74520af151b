import json
from dataclasses import asdict, replace
from itertools import product
from random import Random

import pytest

from benchmarks.false_winners import FIRST_RUNS, advised_power
from local_llm_bench.stats.summary import compare, summarise
from local_llm_bench.stats.verdict import verdict
from tests.support.samples import scored


def judged(scores, setups):
    return verdict(scores, setups, summarise(scores, setups), compare(scores, setups))


def said(seconds=None, **setups):
    scores, names = scored(**setups)
    return judged([replace(s, seconds=(seconds or {}).get(s.setup)) for s in scores], names)


def test_seven_against_eight_of_ten_cant_tell():
    result = said(a="pppppppfff", b="ppppppppff")
    assert result.headline == "On 10 questions, we can't tell whether b or a is better."
    assert (result.kind, result.best, result.more_cases) == ("cant_tell", "b", 80)
    assert result.details[:2] == [
        "b did better than a on 1 question and worse on none (p = 1).",
        "If their 10-point gap is real, about 80 more questions would have an 80% chance of "
        "showing it.",
    ]


def test_a_winner_beats_everyone():
    result = said(a="f" * 10, b="p" * 10, c="pfffffffff")
    assert result.headline == "On 10 questions, b is better than c and a."
    assert (result.kind, result.best, result.more_cases) == ("winner", "b", None)


def test_leaders_beat_the_rest_and_the_fastest_is_one_of_them():
    result = said({"a": 9, "b": 2, "c": 1}, a="p" * 10, b="p" * 9 + "f", c="f" * 10)
    assert result.headline == (
        "On 10 questions, a and b are better than c, but we can't tell which is best."
    )
    assert (result.kind, result.best, result.fastest) == ("leaders", "a", "b")
    assert (
        "b is the fastest that can't be told from a: 2 s a task against 9 s, "
        "scoring 90% against 100%."
    ) in result.details


def test_a_setup_in_between_leaves_only_the_wins_that_were_shown():
    result = said({"a": 9, "b": 5, "c": 1}, a="p" * 10, b="pppppfffff", c="f" * 10)
    assert (result.kind, result.fastest) == ("cant_tell", "b")
    assert "a is better than c." in result.details


def test_a_fast_setup_that_only_the_correction_saves_is_not_recommended():
    result = said(
        {"a": 9, "b": 9, "c": 1, "d": 9}, **dict.fromkeys("abd", "p" * 10), c="ppp" + "f" * 7
    )
    assert result.fastest == "c"
    assert any(
        "worse on 7 questions" in line and "a is the safer" in line for line in result.details
    )
    assert "safer" not in str(said({"a": 9, "c": 1}, a="p" * 10, c="p" * 7 + "fff").details)


def test_an_unknown_time_leaves_the_fastest_unknown():
    assert said({"a": 1}, a="pp", b="pf").fastest is None


@pytest.mark.parametrize(
    ("a", "b", "fix"),
    [
        ("p" * 10, "fffffccccc", "--resume, --max-tokens"),
        ("ppppcccccc", "f" * 10, "--resume, --max-tokens"),
        ("p" * 10, "u" * 10, "Unscored answers are left out (10 from b)."),
    ],
)
def test_withheld_when_missing_answers_could_change_it(a, b, fix):
    result = said(a=a, b=b)
    assert (result.kind, result.best, result.more_cases) == ("withheld", None, None)
    assert fix in result.details[0]


def test_not_withheld_over_answers_that_change_nothing():
    assert said(a="pppppppffc", b="ppppppppfu").kind == "cant_tell"
    # The cut answers could decide second place, but not first.
    result = said(a="p" * 30, b="c" * 12 + "f" * 18, c="f" * 30)
    assert result.kind == "winner"
    assert "The 12 cut answers could not change which setups lead." in result.details


@pytest.mark.parametrize("setups", [2, 3])
def test_withholding_agrees_with_trying_every_outcome(setups):
    random = Random(setups)
    kinds = set()
    for _ in range(80):
        chances = {name: random.choice([0.1, 0.5, 0.95]) for name in "abc"[:setups]}
        rows = {
            name: "".join(random.choices("pf", [chance, 1 - chance], k=14))
            for name, chance in chances.items()
        }
        scores, names = scored(**rows)
        unknown = random.sample(scores, 3)
        for score in unknown:
            score.outcome = random.choice(["cut", "unscored"])
        result = judged(scores, names)
        kinds.add(result.kind)
        endings = set()
        for outcomes in product(["pass", "fail"], repeat=3):
            for score, outcome in zip(unknown, outcomes):
                score.outcome = outcome
            ending = judged(scores, names)
            endings.add((ending.kind, ending.best if ending.kind == "winner" else None))
        if result.kind != "withheld":
            assert endings == {(result.kind, result.best if result.kind == "winner" else None)}
        elif setups == 2:
            assert len(endings) > 1
    assert kinds >= {"winner", "cant_tell", "withheld"}


def test_one_setup_gets_its_interval_and_no_remarks_on_the_key():
    result = said(a="p" * 17 + "f" * 5)
    assert result.headline == "a scored 77% on 22 questions (95% interval 57% to 90%)."
    assert (result.kind, result.details) == ("single", [])
    assert result.all_failed == result.all_passed == []


def test_only_a_perfect_score_is_100_percent():
    assert "scored over 99%" in said(a="p" * 999 + "f").headline


def test_nothing_scored():
    assert said().kind == said(a="", b="").kind == said(a="uu", b="u").kind == "none"


def test_an_unfinished_run_is_judged_on_what_is_shared():
    result = said(a="p" * 30, b="f" * 10, c="")
    assert result.headline == "On the questions they share, a is better than b."
    assert "c has no answers yet." in result.details


def test_cases_that_everyone_fails_or_passes():
    result = said(a="ff pp fc pf fu", b="ff pp ff pp ff")
    assert (result.all_failed, result.all_passed) == (["q0"], ["q1"])
    assert "Every setup failed 1 question (q0): check the expected answer." in result.details
    assert "(q0, q1, q2, q3, q4 and 3 more)" in said(a="f" * 8, b="f" * 8).details[-1]


def test_level_setups_are_told_what_a_gap_worth_finding_would_take():
    assert said(a="pf" * 5, b="pf" * 5).more_cases == 200
    assert said(a="pf" * 5, b="fp" * 5).more_cases == 4000
    result = said(a="pf" * 450, b="pf" * 450)
    assert result.more_cases is None
    assert "Any real gap between the two is probably under 1 point." in result.details


@pytest.mark.parametrize(("repeats", "first_run"), FIRST_RUNS)
def test_more_cases_gives_about_the_stated_power(repeats, first_run):
    assert 0.76 <= advised_power(repeats, first_run, trials=500)[1] <= 0.93


def test_any_ragged_result_gets_whole_sentences_and_plain_json():
    random = Random(0)
    for _ in range(400):
        rows = {}
        for name in "abcd"[: random.randint(1, 4)]:
            weights = [random.random() ** power for power in (2, 2, 8, 8)]
            words = (
                "".join(random.choices("pfcu", weights, k=random.randint(1, 3)))
                for _ in range(random.choice([0, 1, 12, 20]))
            )
            rows[name] = " ".join(words) + " "
        result = said({"a": 1, "b": 2, "c": 0}, **rows)
        json.dumps(asdict(result), allow_nan=False)
        for sentence in [result.headline, *result.details]:
            assert sentence.endswith(".") and "  " not in sentence and "None" not in sentence
