"""Labelled fields, graded one by one."""

from __future__ import annotations

from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import Answer, Schema, as_list, brief, check, object_schema
from local_llm_bench.reading.form.labels import read_fields
from local_llm_bench.reading.form.values import KINDS, Field, check_names, normalise
from local_llm_bench.records.case import Checked


def _field(label: str) -> Field:
    return Field(*(part.strip() for part in label.rsplit(":", 1)))


def _accepted(field: Field, expected: Any) -> list[str]:
    """A list is a list field's items. For any other field, each entry of one will do."""
    texts = ["" if entry is None else str(entry) for entry in as_list(expected)]
    return ["; ".join(texts)] if field.kind == "list" else texts


def _are_fields(value: object) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    check_names([_field(label) for label in value])
    for label, expected in value.items():
        field = _field(label)
        if field.kind not in KINDS:
            raise InputError(f"The type in {label!r} must be one of {', '.join(KINDS)}.")
        plain = all(
            entry is None or type(entry) in (str, int, float) for entry in as_list(expected)
        )
        keys = [normalise(field, text) for text in _accepted(field, expected)]
        if not plain or not keys or None in keys:
            raise InputError(
                f"The field {field.name} needs a value of type {field.kind}, or null, "
                f"not {brief(repr(expected))}."
            )
    return True


def _schema(value: dict[str, Any]) -> Schema:
    """Any field may be null, or the schema would tell which are there."""
    number: Schema = {"type": ["number", "null"]}
    kinds = {"number": number, "money": number}
    kinds["list"] = {"type": "array", "items": {"type": "string"}}
    text = {"type": ["string", "null"]}
    return object_schema({name: kinds.get(kind, text) for name, kind in map(_field, value)})


@check(
    'names with types and values, such as {"total:money": 26.19, "tip": null}',
    _are_fields,
    schema=_schema,
)
def fields(value: dict[str, Any], reply: Answer) -> Checked:
    wanted = {_field(label): expected for label, expected in value.items()}
    given = read_fields(list(wanted), reply.text)
    if given is None:
        nothing = {field.name: 0.0 for field in wanted}
        return Checked("fields", False, None, "no fields could be read in the answer", nothing)
    metrics, faults = {}, []
    for field, expected in wanted.items():
        accepted, said = _accepted(field, expected), given.get(field.name)
        keys = [normalise(field, text) for text in accepted]
        right = said is not None and normalise(field, said) in keys
        metrics[field.name] = float(right)
        if said is None:
            faults.append(f"no {field.name} could be read")
        elif not right:
            faults.append(f"{field.name} is {_quoted(said)}, not {_quoted(accepted[0])}")
    extracted = "; ".join(f"{name}: {brief(said) or '(empty)'}" for name, said in given.items())
    reason = f"{len(wanted) - len(faults)} of {len(wanted)} fields right"
    return Checked("fields", not faults, extracted, "; ".join([reason, *faults]), metrics)


def _quoted(value: str) -> str:
    return repr(brief(value)) if value else "empty"
