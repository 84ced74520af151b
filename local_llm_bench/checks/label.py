"""The `label` check: which one of a closed set of labels the answer picks."""

from __future__ import annotations

from typing import Any

from local_llm_bench.checks.check import (
    Answer,
    OneValue,
    Schema,
    brief,
    check,
    is_text,
    list_of,
    object_schema,
)
from local_llm_bench.reading.label import picked_label
from local_llm_bench.records.case import Checked


class OneLabel(OneValue):
    def __call__(self, value: Any) -> Schema:
        # Sorted, since the sheet's order may put the right one first.
        return object_schema({"answer": {"type": self.type, "enum": sorted(value["labels"])}})


def _is_label_set(value: Any) -> bool:
    if not isinstance(value, dict) or set(value) != {"right", "labels"}:
        return False
    labels = value["labels"]
    are_texts = list_of(is_text)(labels)
    return are_texts and len(set(labels)) == len(labels) > 1 and value["right"] in labels


def _settle(value: dict[str, Any], reply: Answer) -> str | None:
    return picked_label(value["labels"], reply.text, reply.question).label


@check(
    'the right label and all of them, such as {"right": "spam", "labels": ["ham", "spam"]}',
    _is_label_set,
    _settle,
    schema=OneLabel("string"),
)
def label(value: dict[str, Any], reply: Answer) -> Checked:
    right, pick = value["right"], picked_label(value["labels"], reply.text, reply.question)
    if pick.label:
        reason = f"picks {pick.label}" + ("" if pick.label == right else f", not {right}")
    elif pick.several:
        reason = f"names several labels ({brief(', '.join(pick.several))}); expected {right}"
    else:
        reason = f"picks no label; expected {right}"
    reason += f" (unsure: {pick.doubt})" if pick.doubt else ""
    return Checked("label", pick.label == right, pick.label, reason, sure=not pick.doubt)
