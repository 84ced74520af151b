"""The job check: four scores, what earns nothing, and how facts and confidence are read."""

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.reading.facts import Statements, stated_confidence, stated_label
from tests.support.fuzzing import assert_linear

SOURCE = "Old: Tuesday, Cedar room, Marta chairs. New: Thursday, Birch room, Marta chairs."
FACTS = {
    "facts": [["Thursday", "Thu"], "Birch"],
    "false": ["Tuesday"],
    "omit": ["Marta"],
    "format": [{"count": {"lines": 1}}, {"regex": r"\.$"}],
    "max_words": 10,
}
CHUNKS = {"chunks": [[1, 3], [4, 5]], "format": [{"count": {"lines": 2}}], "max_words": 20}
SCHEMA = {"type": "object", "properties": {"n": {"type": ["integer", "null"]}}}
RECORD = {"record": {"n": 5, "who": ["Ana", "Bo"], "tel": None}, "schema": SCHEMA, "max_words": 20}
LABEL = {"label": "spam", "labels": ["spam", "ham"], "max_words": 10}


@pytest.mark.parametrize(
    ("key", "answer", "scores"),
    [
        (FACTS, "Now Thu, in Birch.", (1, 1, 1, 1, 1)),
        (FACTS, "Moved from Tuesday to Thursday, in Birch.", (1, 1, 1, 1, 1)),
        (FACTS, "It is on Thursday.", (1, 0.5, 1, 1, 0.875)),
        (FACTS, "On Tuesday, in Birch.", (0.5, 0.5, 1, 1, 0.675)),
        (FACTS, "Thursday, Birch, and Marta stays.", (2 / 3, 1, 1, 1, 0.866667)),
        (FACTS, "Thursday in Birch", (1, 1, 0.5, 1, 0.9)),
        (FACTS, "so " * 13 + "Thursday, Birch.", (1, 1, 1, 0.5, 0.925)),
        (FACTS, "so " * 30 + "Thursday, Birch.", (1, 1, 1, 0, 0.85)),
        (FACTS, "On Tuesday.", (0, 0, 1, 1, 0.35)),
        (FACTS, "Nothing to report.", (0, 0, 0, 0, 0)),
        (FACTS, "New: Thursday, Birch room, Marta chairs.", (0, 0, 0, 0, 0)),
        (FACTS, f"Sure! {SOURCE}", (0, 0, 0, 0, 0)),
        (CHUNKS, "Chunk 1: [1]–[3] Rent\nChunk 2: 4 to 5", (1, 1, 1, 1, 1)),
        (CHUNKS, "1. 1, 2, 3: Rent\n2. 4 and 5: Pets", (1, 1, 1, 1, 1)),
        (CHUNKS, "1-3: Rent\n4-6: Pets", (0.5, 0.5, 1, 1, 0.675)),
        (CHUNKS, "1-3\n4-5\n1-2\n3-5", (0.5, 1, 0, 1, 0.6)),
        (RECORD, '```json\n{"n": 5.0, "who": ["bo", "Ana"], "tel": null}\n```', (1, 1, 1, 1, 1)),
        (RECORD, '{"n": "5", "who": ["Ana", "Bo"]}', (1, 1, 0.5, 1, 0.9)),
        (RECORD, 'Here: {"n": 5, "who": ["Ana", "Bo"]}', (1, 1, 0.5, 1, 0.9)),
        (RECORD, '{"n": 5, "who": ["Ana", "Bo"], "tel": "1"}', (2 / 3, 1, 1, 1, 0.866667)),
        (RECORD, '{"n": null, "who": null, "tel": null}', (0, 0, 0, 0, 0)),
        (RECORD, '{"n": 5,', (0, 0, 0, 0, 0)),
        (RECORD, "[5]", (0, 0, 0, 0, 0)),
        (LABEL, "Label: spam\nConfidence: 80%", (1, 1, 1, 1, 1)),
        (LABEL, "Label: spam", (1, 1, 0, 1, 0.8)),
        (LABEL, "Label: ham\nConfidence: 80%", (0, 0, 1, 1, 0.35)),
        (LABEL, "Label: spam or ham\nConfidence: 80%", (0, 0, 0, 0, 0)),
    ],
)
def test_scores(key, answer, scores):
    validate({"job": key})
    graded = grade({"job": key}, answer, SOURCE)
    metrics = graded.checks[0].metrics
    assert list(metrics) == ["correctness", "completeness", "format", "conciseness", "composite"]
    assert tuple(metrics.values()) == pytest.approx(scores)
    assert graded.outcome == ("pass" if min(scores) == 1 else "fail")


def test_a_copy_that_is_wholly_right_passes():
    question = "It is now Thursday in Birch. Marta chairs."
    assert grade({"job": FACTS}, "It is now Thursday in Birch.", question).outcome == "pass"


def test_the_reason_names_each_fault():
    assert grade({"job": FACTS}, "Tuesday in Birch\nwith Marta.", SOURCE).reason == (
        'says "Tuesday", which is false; should leave out "Marta"; lacks Thursday; '
        "format: lines: 2, not 1"
    )


def test_a_rule_that_cannot_run_leaves_the_answer_unscored(monkeypatch):
    def runaway(*_):
        raise safe_regex.PatternError("too slow")

    monkeypatch.setattr(safe_regex, "find", runaway)
    graded = grade({"job": FACTS}, "Thursday, Birch.", SOURCE)
    assert (graded.outcome, graded.checks[0].metrics) == ("unscored", {})


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("summary", "needs an object"),
        ({"max_words": 5}, "one of facts, chunks, record, label"),
        ({**FACTS, "fact": ["a"]}, "Did you mean facts"),
        ({**FACTS, "facts": [[]]}, "facts must be a list of phrases"),
        ({**FACTS, "format": [{"lnes": 1}]}, "no check called"),
        ({**FACTS, "format": [{}]}, "format must be a list of checks"),
        ({"facts": ["a"]}, "also needs format and max_words"),
        ({**CHUNKS, "chunks": [[3, 1]]}, "a list of ranges"),
        ({**CHUNKS, "omit": ["a"]}, "cannot have omit"),
        ({**LABEL, "label": "eggs"}, "one of its labels"),
        ({**RECORD, "record": {"n": None}}, "not null"),
        ({**RECORD, "record": {"n": "five"}}, "does not fit its own schema"),
        ({**RECORD, "schema": {"$ref": "#"}}, r"\$ref"),
    ],
)
def test_a_bad_key_is_refused(key, message):
    with pytest.raises(InputError, match=message):
        validate({"job": key})


@pytest.mark.parametrize(
    ("fact", "text", "given"),
    [
        ("41,500", "It pays £41500.00.", True),
        ("14 March", "On March 14th, 2025", True),
        ("21 September", "the 21st of Sept.", True),
        ("3 pm", "from 3:00 P.M.", True),
        ("850", "850mg", True),
        ("22", "twenty-two hours", True),
        ("5 days", "five days", True),
        ("peanut", "no **peanuts**", True),
        ("undone", "It cannot be undone.", True),
        ("10,000", "$100,000", False),
        ("500", "£5,500", False),
        ("12", "gate B12", False),
        ("6 May", "16 May", False),
        ("vegetarian", "Is not a vegetarian", False),
    ],
)
def test_a_fact_in_other_spellings(fact, text, given):
    assert Statements(text).gives(fact) is given


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("It costs $12.", True),
        ("It went from $17 to $12.", True),
        ("It was raised to $12.", True),
        ("It was previously $17, but is now $12.", True),
        ("$17 was replaced by $12.", True),
        ("It costs $12 [1] or $17 [2].", True),
        ("Price: $17 → $12", True),
        ("It went from $12 to $17.", False),
        ("It is $17 (was $12).", False),
        ("Price: $12 a seat -> $17", False),
        ("It is $17, not $12.", False),
        ("An older page says $12.", False),
        ("The $12 price is outdated.", False),
    ],
)
def test_a_stale_fact_counts_unless_it_is_set_aside(text, held):
    assert Statements(text).holds_to("12") is held


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("**Label:** Spam\nIt is no ham.", "spam"),
        ('{"label": "ham"}', "ham"),
        ("ham\nIt only looks like spam.", "ham"),
        ("It is ham, not spam.", "ham"),
        ("Label: spam report", "spam report"),
        ("Label: junk\nIt looks like spam.", None),
        ("spam, ham", None),
    ],
)
def test_the_label(text, label):
    assert stated_label(["spam", "ham", "spam report"], text) == label


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        ("**Confidence:** 85%", 0.85),
        ("Confidence: 85.", 0.85),
        ('{"confidence": 0.85}', 0.85),
        ("My confidence is about 8/10", 0.8),
        ("Confidence: 1%", 0.01),
        ("Confidence: 1.0", 1),
        ("Confidence: 0", 0),
        ("I am 70% sure", 0.7),
        ("spam\n70%", 0.7),
        ("Confidence: 1", None),
        ("Confidence: high", None),
        ("Confidence: 80-90%", None),
        ("Confidence: 80%-90%", None),
        ("Confidence: 150%", None),
        ("Confidence: 3/0", None),
        ("It offers 50% off", None),
    ],
)
def test_the_confidence(text, confidence):
    assert stated_confidence(text) == confidence


@pytest.mark.parametrize("piece", ["1, ", "from Tuesday ", "label: ", "confidence ", "9"])
def test_time_is_linear(piece):
    expect = {"all": [{"job": key} for key in (FACTS, CHUNKS, RECORD, LABEL)]}
    assert_linear(lambda answer: grade(expect, answer, SOURCE), lambda n: piece * n, size=500)
