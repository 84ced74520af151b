"""Finding the JSON in a reply."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.reading.json_value import NoJsonError, find_json
from tests.support.fuzzing import assert_linear, soup


def found_or_none(reply):
    try:
        return find_json(reply)
    except NoJsonError:
        return None


@pytest.mark.parametrize(
    ("reply", "value", "alone"),
    [
        (' {"a": 1}\n', {"a": 1}, True),
        ('```json\n{"a": 1}\n```', {"a": 1}, True),
        ("```JSON\r\n[1, 2]\r\n```", [1, 2], True),
        ("```true```", True, True),
        ("[]", [], True),
        ('"a [1] b"', "a [1] b", True),
        ('{"a": "} \\" ] ```"}', {"a": '} " ] ```'}, True),
        ('Here it is:\n```json\n{"a": 1}\n```\nAnything else?', {"a": 1}, False),
        ('<tool_call>{"a": 1}</tool_call>', {"a": 1}, False),
        ('For {name} [see below], as in [1]: {"a": [2]}', {"a": [2]}, False),
        ('A 6" pipe: {"a": 1}', {"a": 1}, False),
        ('{"a": 1}\nThat is, { "a": 1.0 }', {"a": 1}, False),
        ("The {ids} are [3, 4].", [3, 4], False),
    ],
)
def test_finds(reply, value, alone):
    assert find_json(reply) == (value, alone)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "has no JSON"),
        ("The answer is 4.", "has no JSON"),
        ('{"a": 1} or {"a": true}', "several different"),
        ('{"a": {"b": 1}', "it ends too soon"),
        ('[{"b": 1},]', "broken"),
        ('{a: {"b": 1}}', "broken"),
        ("{'a': 1}", "broken"),
        ('{"a": True}', "broken"),
        ('{"a": 1 // one\n}', "broken"),
        ('{"a": 1} {"a": ', "broken"),
        ('{"a": NaN}', "NaN is not a number"),
        *((text, "not a number") for text in ("[1e999]", "[1e999-", "[1, NaNa]", "[-Infinity.")),
        ('{"a": 1, "\\u0061": 1}', "'a' is given twice"),
        ("[" * 65 + "]" * 65, "nested"),
        ("007", "has no JSON"),
    ],
)
def test_refuses(reply, reason):
    with pytest.raises(NoJsonError, match=reason):
        find_json(reply)


@pytest.mark.parametrize("piece", ["[", "{", '{"', '"\\', "[ ", "{x}", "```", '["\\"', "[1,", "9"])
def test_time_is_linear(piece):
    assert_linear(found_or_none, lambda n: piece * n, size=5000)


@given(soup([*'{}[]",:\\ \n-', "```", "json", "1", "1e999", "NaN", "null", '"a"', '"a":', "//"]))
def test_whatever_is_found_is_json_that_is_found_again(reply):
    if found := found_or_none(reply):
        assert find_json(json.dumps(found.value, allow_nan=False)) == (found.value, True)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('{}[]"\\`a\n', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a}"'), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES)
def test_any_object_is_found_among_prose_and_no_prefix_of_it_is(value):
    text = json.dumps({"k": value})
    assert find_json(f"Sure [1]:\n{text}\nDone.").value == {"k": value}
    for end in range(len(text)):
        with pytest.raises(NoJsonError):
            find_json(text[:end])
