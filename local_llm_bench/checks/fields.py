"""Labelled fields, graded one by one."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import (
    Answer,
    Schema,
    as_list,
    brief,
    check,
    doubted,
    object_schema,
)
from local_llm_bench.reading.dates import days_meant
from local_llm_bench.reading.form.labels import read_fields
from local_llm_bench.reading.form.values import (
    KINDS,
    Field,
    check_names,
    is_among,
    list_items,
    normalise,
)
from local_llm_bench.reading.words import forms_of
from local_llm_bench.records.case import Checked

# In anything else an ending or an article may matter: "Adams", "vitamin a pills".
_COMMON_WORDS = re.compile(r"[a-z]{2,}(?:;? [a-z]{2,})*")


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
    """Any field may be null, or the schema would reveal which fields are filled."""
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
    # A reply that only repeats the text holds every value, and has extracted none.
    is_echo = len(wanted) > 1 and reply.text.strip('" \n') in reply.question
    own_words = "" if is_echo else reply.text
    found = {
        field.name: _compared(field, expected, (given or {}).get(field.name), own_words)
        for field, expected in wanted.items()
    }
    metrics = {name: float(not each.fault) for name, each in found.items()}
    wrong = [each for each in found.values() if each.fault]
    if given is None:
        checked = Checked("fields", False, None, "no fields could be read in the answer", metrics)
    else:
        said = "; ".join(f"{name}: {brief(text) or '(empty)'}" for name, text in given.items())
        count = f"{len(wanted) - len(wrong)} of {len(wanted)} fields right"
        reason = "; ".join([count, *(each.fault for each in wrong)])
        checked = Checked("fields", not wrong, said, reason, metrics)
    if not all(each.doubt for each in wrong):  # one sure fault makes a sure fail
        return checked
    return doubted(checked, "; ".join(each.doubt for each in wrong or found.values() if each.doubt))


class _Finding(NamedTuple):
    fault: str = ""
    doubt: str = ""


def _compared(field: Field, expected: Any, said: str | None, reply: str) -> _Finding:
    accepted = _accepted(field, expected)
    keys = [normalise(field, text) or "" for text in accepted]
    if said is None:
        is_there = any(is_among(field, key, reply) if key else reply for key in keys)
        doubt = f"{field.name} may be given without its name" if is_there else ""
        return _Finding(f"no {field.name} could be read", doubt)
    own = normalise(field, said)
    if own in keys:
        return _Finding()
    if own and (same := [text for text in accepted if _is_respelled(field, text, said)]):
        is_sure = _COMMON_WORDS.fullmatch(same[0])
        return _Finding(doubt="" if is_sure else f"{field.name} is spelled another way")
    fault = f"{field.name} is {_quoted(said)}, not {_quoted(accepted[0])}"
    if field.kind == "date" and own and any(days_meant(own) & days_meant(key) for key in keys):
        # A key that is in digits itself shows the order that a copied date would have.
        is_swapped = any("/" in key for key in keys) and ("/" in own or len(keys) > 1)
        return _Finding(fault if is_swapped else "", "day and month could be either way round")
    has_more = any(key and is_among(field, key, said) for key in keys)
    has_less = field.kind == "text" and own and any(own in key for key in keys)
    return _Finding(fault, f"{field.name} is nearly right" if has_more or has_less else "")


def _is_respelled(field: Field, expected: str, said: str) -> bool:
    """Whether only plurals, articles or British spelling set them apart."""
    if field.kind == "list":
        return _item_forms(expected) == _item_forms(said)
    return field.kind == "text" and forms_of(expected) == forms_of(said)


def _item_forms(value: str) -> list[list[str]]:
    return sorted(filter(None, map(forms_of, list_items(value))))


def _quoted(value: str) -> str:
    return repr(brief(value)) if value else "empty"
