"""The JSON Schema subset."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.json_schema import check_schema, problems
from tests.support.fuzzing import assert_linear

INTEGER, POSITIVE = {"type": "integer"}, {"exclusiveMinimum": 0}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (INTEGER, [1, 1.0, 10**400], [True, 1.5, "1", None, float("inf")]),
        ({"type": "number"}, [1, 0.5], [False, float("nan")]),
        ({"type": ["boolean", "null"]}, [True, None], [0, 1, "true"]),
        ({"enum": [1, [0], {"a": 1}]}, [1.0, [0], {"a": 1.0}], [True, [False], {"a": True}]),
        ({"const": None}, [None], [0, False, "", [], {}]),
        ({"minimum": 2, "maximum": 3}, [2, 3, "9", True], [1.9, 4]),
        ({"exclusiveMinimum": 1, "exclusiveMaximum": 3}, [2], [1, 3]),
        ({"multipleOf": 0.01}, [19.99, 3, 1e300], [0.005]),
        ({"minLength": 1, "maxLength": 2}, ["😀😀", []], ["", "abc"]),
        ({"pattern": "b+"}, ["abc", 1], ["ac"]),
        ({"minItems": 1, "maxItems": 2, "items": INTEGER}, [[1], ""], [[], [1, 2, 3], ["1"]]),
        ({"uniqueItems": True}, [[1, True], [[], {}], "aa"], [[1, 1.0], [{"a": 1}, {"a": 1}]]),
        ({"uniqueItems": False}, [[1, 1]], []),
        ({"required": ["a"]}, [{"a": None}, []], [{}]),
        ({"properties": {"a": True}, "additionalProperties": False}, [{}, {"a": 1}], [{"b": 1}]),
        ({"additionalProperties": INTEGER}, [{"a": 1}], [{"a": "1"}]),
        ({"properties": {"format": INTEGER}, "default": {"$ref": 1}}, [{}], [{"format": ""}]),
        ({"allOf": [INTEGER, POSITIVE]}, [1], [0, 0.5]),
        ({"anyOf": [INTEGER, POSITIVE]}, [1, 0, 0.5], [-0.5]),
        ({"oneOf": [INTEGER, POSITIVE]}, [0, 0.5], [1, -0.5]),
        ({"not": INTEGER}, ["1"], [1]),
    ],
)
def test_keywords(schema, good, bad):
    check_schema(schema)
    assert [value for value in good if problems(schema, value)] == []
    assert [value for value in bad if not problems(schema, value)] == []


def test_every_problem_says_where_it_is_in_text_that_can_be_saved():
    schema = {"required": ["id"], "additionalProperties": {"items": INTEGER}}
    assert problems(schema, {"a": [1, "x"], "\ud800": [True]}) == [
        "$.id is missing",
        '$.a[1] is "x", not of type integer',
        '$["\\ud800"][0] is true, not of type integer',
    ]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"properties": {"a": {"format": "date"}}}, 'schema.properties.a has "format", which is'),
        ({"anyOf": [True, {"not": {"$ref": "#"}}]}, 'schema.anyOf.1.not has "$ref"'),
        ({"additionalProperties": {"minlength": 1}}, "Did you mean minLength?"),
        ({"items": [INTEGER]}, "schema.items must be an object"),
        ({"type": "int"}, "schema.type must be one or a list of"),
        ({"type": [{}]}, "schema.type must be"),
        ({"required": True}, "a list of names"),
        ({"exclusiveMinimum": True}, "must be a number"),
        ({"maxItems": -1}, "0 or more"),
        ({"multipleOf": 0}, "above 0"),
        ({"enum": []}, "a list of values"),
        ({"pattern": "("}, "not a valid regex"),
        ("object", "must be an object"),
    ],
)
def test_what_cannot_be_enforced_is_refused(schema, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_schema(schema)


def test_a_very_deep_schema_is_refused():
    schema = {}
    for _ in range(5000):
        schema = {"items": schema}
    with pytest.raises(InputError, match="nested"):
        check_schema(schema)


VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 1.0, 2.5, -1, 10**30, "", "a", "ab", "integer"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=1), inner),
    max_leaves=5,
)
SIMPLE = ["type", "enum", "const", "required", "uniqueItems", "pattern", "multipleOf", "minimum"]
SCHEMAS = st.recursive(
    st.booleans() | st.dictionaries(st.sampled_from([*SIMPLE, "maxItems"]), VALUES, max_size=1),
    lambda inner: st.one_of(
        st.dictionaries(st.sampled_from(["items", "not", "additionalProperties"]), inner),
        st.dictionaries(st.sampled_from(["anyOf", "oneOf"]), st.lists(inner, max_size=2)),
        st.fixed_dictionaries({"properties": st.fixed_dictionaries({"a": inner})}),
    ),
    max_leaves=3,
)


@given(SCHEMAS, VALUES)
def test_a_value_fits_either_a_schema_or_its_negation(schema, value):
    try:
        check_schema(schema)
    except InputError:
        return
    assert bool(problems(schema, value)) != bool(problems({"not": schema}, value))
    assert problems({"allOf": [schema, {"const": value}]}, value) == problems(schema, value)


def test_time_is_linear():
    schema = {"uniqueItems": True, "items": {"additionalProperties": {"enum": [0]}}}
    assert_linear(
        lambda value: problems(schema, value), lambda n: [{"a": i} for i in range(n)], 300
    )
