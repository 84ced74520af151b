"""The scorecard's tables for cases graded by the job check."""

from local_llm_bench.base.nodes import text_of
from local_llm_bench.checks.registry import grade
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.records.case import Case, Score
from local_llm_bench.scorecard.check_tables import check_tables
from local_llm_bench.view.writers.terminal import to_text
from tests.support.markup import lines

NOTES = {"job": {"facts": ["Oslo", "May"], "format": [{"sentences": 1}], "max_words": 9}}
LABEL = {"job": {"label": "spam", "labels": ["spam", "ham"], "max_words": 9}}


def result_of(*rows, setup="a"):
    """A row is a case's tag and checks, then an answer for each repeat, or "cut" or "unscored"."""
    result = Result(SuiteInfo("any", "", len(rows)), "blind", [], [Row(setup, "alone", [setup])])
    for number, (tag, expect, *answers) in enumerate(rows):
        result.cases.append(Case(str(number), "?", expect, tag.split()))
        for answer in answers:
            score = Score(setup, str(number), answer, answer=answer)
            if answer not in ("cut", "unscored"):
                graded = grade(expect, answer, "?")
                score.outcome, score.checks = graded.outcome, graded.checks
            result.scores.append(score)
    return result


def rows_of(result, title="Jobs"):
    return lines(dict(check_tables(result))[title])


def test_other_suites_get_no_tables():
    assert check_tables(result_of(("notes", {"number": 4}, "4"))) == []


def test_empty_and_cut_answers_count_as_zero_and_unscored_ones_are_left_out():
    answers = ["Oslo in May.", "Oslo.", "", "cut", "unscored"]
    assert rows_of(result_of(*(("notes", NOTES, answer) for answer in answers))) == [
        ["Job", "Setup", "Correct", "Complete", "Format", "Concise", "Composite", "Cases"],
        ["notes", "a", "0.50", "0.38", "0.50", "0.50", "0.47", "4 (provisional)"],
    ]


def test_nothing_scored_is_unknown_not_zero():
    assert rows_of(result_of(("", NOTES, "unscored")))[1] == ["untagged", "a", *"–––––", "0"]


def test_twenty_cases_are_enough_but_twenty_repeats_are_not():
    good = "Oslo in May."
    rows = rows_of(result_of(*[("many", NOTES, good)] * 20, ("one", NOTES, *[""] * 20)))
    assert [(row[0], *row[-2:]) for row in rows[1:]] == [
        ("many", "1.00", "20"),
        ("one", "0.00", "1 (provisional)"),
        ("All jobs", "0.95", "21"),
    ]


def test_confidence_is_set_against_being_right():
    answers = [
        "<think>Confidence: 5%</think>spam, 100% sure",
        "Label: ham\nConfidence: 80%",
        "Label: spam\nConfidence: 80%",
        "Label: ham\nConfidence: 20%",
        "Label: spam",
        "Label: eggs\nConfidence: 99%",
        "cut",
        "unscored",
    ]
    rows = rows_of(result_of(*(("sort", LABEL, answer) for answer in answers)), "Confidence")
    assert rows[1] == ["a", "4 of 7", "70%", "50%", "0.180", "4 (provisional)"]
    assert rows[3] == ["a", "0/1", "·", "1/2", "1/1"]


def test_says_when_no_confidence_could_be_read():
    block = dict(check_tables(result_of(("sort", LABEL, "spam"))))["Confidence"]
    assert text_of(block) == "a: no label with a confidence could be read in 1 scored answer."


def test_a_row_is_one_line_in_a_terminal():
    result = result_of(("classification", LABEL, "spam, 90% sure"), setup="qwen2.5-coder:1.5b")
    text = to_text([node for _, node in check_tables(result)], 100, colour=False).splitlines()
    assert max(map(len, text)) <= 100
    assert text[2].split() == [
        "classification", "qwen2.5-coder:1.5b", *["1.00"] * 5, "1", "(provisional)",
    ]  # fmt: skip
