"""Checks of JSON and function calls."""

import json
from collections import Counter

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks import safe_regex
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.records.case import Score
from local_llm_bench.stats.summary import summarise
from local_llm_bench.suites import load_suite

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}, "to": {"type": "array"}}}
JSON = {"json": {"schema": SCHEMA, "value": {"n": 1, "to": ["Al", "Bo"]}}}
TOOLS = {"add": {**SCHEMA, "required": ["n"]}, "stop": {}}
CALL = {"call": {"tools": TOOLS, "name": "add", "arguments": {"n": 1}}}
NO_CALL = {"call": {"tools": TOOLS, "name": None}}


@pytest.mark.parametrize(
    ("expect", "answer", "valid", "right", "reason"),
    [
        (JSON, 'Here: {"to": ["al ", "BO"], "n": 1.0}', 1, 1, "valid and right"),
        (JSON, '{"n": 2, "to": ["Al", "Bo"]}', 1, 0, "valid but wrong: $.n is 2, not 1"),
        (JSON, '{"n": 1, "to": ["Bo", "Al"]}', 1, 0, '$.to[0] is "Bo", not "Al"'),
        (JSON, '{"n": 1, "to": ["Al"]}', 1, 0, '$.to is ["Al"]'),
        (JSON, '{"n": 1, "x": 1}', 1, 0, "$.to is missing; $.x is extra"),
        (JSON, '{"a": 1, "b": 1, "c": 1}', 1, 0, "and 2 more"),
        (JSON, '{"n": true, "to": ["Al", "Bo"]}', 0, 0, "not valid: $.n is true"),
        (JSON, '{"n": 2, "n": 1, "to": ["Al", "Bo"]}', 0, 0, "given twice"),
        (JSON, "n is 1", 0, 0, "has no JSON"),
        ({"json": {"schema": {"enum": ["a"]}, "value": "a"}}, '"A"', 0, 1, "not one of"),
        ({"json": {"schema": True, "value": None}}, "0", 1, 0, "not null"),
        (CALL, '{"name": "add", "arguments": {"n": 1}}', 1, 1, "valid and right"),
        (CALL, '{"name": "add", "arguments": {"n": 2}}', 1, 0, "$.arguments.n is 2"),
        (CALL, '{"name": "add", "arguments": {"n": 1, "to": []}}', 1, 0, "to is extra"),
        (CALL, '{"name": "stop"}', 1, 0, 'calls "stop", but should call add'),
        (CALL, '{"name": null}', 1, 0, "calls no tool"),
        (CALL, '{"name": "add"}', 0, 0, "$.arguments.n is missing"),
        (CALL, '{"name": "sum", "arguments": {"n": 1}}', 0, 0, "not one of"),
        (CALL, '{"name": ["add"], "arguments": []}', 0, 0, "not one of"),
        (CALL, '[{"name": "add", "arguments": {"n": 1}}]', 0, 0, "not of type object"),
        (CALL, '{"name": "add", "arguments": {"n": 1}} {"name": "stop"}', 0, 0, "several"),
        (NO_CALL, '{"name": null}', 1, 1, "valid and right"),
        (NO_CALL, '{"name": null, "arguments": null}', 1, 1, "valid and right"),
        (NO_CALL, '{"name": "stop", "arguments": {}}', 1, 0, "should call none"),
        (NO_CALL, '{"name": null, "arguments": {"n": 1}}', 0, 0, "not allowed"),
        (NO_CALL, "{}", 0, 0, "$.name is missing"),
        (NO_CALL, "I can't do that.", 0, 0, "has no JSON"),
    ],
)
def test_valid_is_scored_apart_from_right(expect, answer, valid, right, reason):
    validate(expect)
    result = grade(expect, answer, "")
    assert result.checks[0].metrics == {"valid": valid, "right": right}
    assert result.outcome == ("pass" if valid and right else "fail")
    assert reason in result.reason


def test_a_schema_alone_claims_nothing_about_being_right():
    expect = {"json": {"schema": SCHEMA, "alone": True}}
    assert grade(expect, "```json\n{}\n```", "").checks[0].metrics == {"valid": 1}
    assert grade(expect, "Here: {}", "").checks[0].metrics == {"valid": 0}


def test_an_empty_answer_counts_against_both_means():
    grades = [
        grade(NO_CALL, answer, "") for answer in ('{"name": null}', '{"name": "stop"}', "", "")
    ]
    scores = [Score("m", str(n), each.outcome, checks=each.checks) for n, each in enumerate(grades)]
    assert summarise(scores, ["m"])[0].metrics == {"valid": 0.5, "right": 0.25}


def test_a_runaway_pattern_is_unscored(monkeypatch):
    def runaway(*_):
        raise safe_regex.PatternError("too slow")

    monkeypatch.setattr(safe_regex, "find", runaway)
    result = grade({"json": {"schema": {"pattern": "a"}}}, '"a"', "")
    assert (result.outcome, result.reason, result.checks[0].metrics) == ("unscored", "too slow", {})
    with pytest.raises(InputError, match="In the check json, too slow"):
        validate({"json": {"schema": {"pattern": "a"}, "value": "a"}})


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"json": SCHEMA}, "needs"),
        ({"json": {"schema": SCHEMA, "alone": "yes"}}, "needs"),
        ({"json": {"schema": {"format": "date"}}}, "not supported"),
        ({"json": {"schema": SCHEMA, "value": {"n": "1"}}}, "does not fit its own schema"),
        ({"call": {"tools": TOOLS}}, "needs"),
        ({"call": {"tools": {"a": {"$ref": "#"}}, "name": None}}, "not supported"),
        ({"call": {"tools": TOOLS, "name": "sum"}}, "does not fit"),
        ({"call": {"tools": TOOLS, "name": "add"}}, "does not fit"),
        ({"call": {"tools": TOOLS, "name": "stop", "arguments": None}}, "needs"),
    ],
)
def test_bad_keys_are_refused(expect, message):
    with pytest.raises(InputError, match=message):
        validate(expect)


def test_the_suite_shows_the_model_every_schema_that_it_is_held_to():
    cases = load_suite("structured").cases
    assert Counter(case.tags[0] for case in cases) == {"json": 20, "call": 20}
    for case in cases:
        (key,) = case.expect.values()
        for schema in key["tools"].values() if "tools" in key else [key["schema"]]:
            assert json.dumps(schema) in case.prompt
