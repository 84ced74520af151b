"""One case, from its keys, checked in full."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.strict_json import tidy_number
from local_llm_bench.checks.registry import validate
from local_llm_bench.checks.safe_regex import is_pattern
from local_llm_bench.records.case import Case, Expect, Part
from local_llm_bench.suites.attachments import Folder
from local_llm_bench.suites.keys import (
    Fields,
    count_of,
    known_fields,
    located,
    quoted,
    text_of,
    texts_of,
    with_plain_names,
)

_COMMON_KEYS = frozenset({"id", "prompt", "expect", "tags", "reference", "near_miss"})
_RARER_KEYS = {"attach", "images", "parts", "total", "rule", "settings", "max_tokens", "rubric"}
CASE_KEYS = _COMMON_KEYS | _RARER_KEYS | {"folder"}
_PART_KEYS = frozenset({"name", "key", "expect"})


@dataclass
class Defaults:
    """What a suite says for all its cases."""

    mode: str | None
    rule: str
    max_tokens: int | None
    is_ungraded: bool = False


def read_case(value: Any, position: int, defaults: Defaults, folder: Folder) -> Case:
    fields = known_fields(value, CASE_KEYS, "a case")
    case = Case(_id(fields) or str(position), text_of(fields, "prompt").strip(), _expect(fields))
    if not case.prompt:
        raise InputError("the prompt is missing or empty.")
    case.rule, case.max_tokens = defaults.rule, defaults.max_tokens
    if "tags" in fields:
        case.tags = [*filter(None, map(str.strip, texts_of(fields, "tags")))]
    if isinstance(fields.get("reference"), dict):
        case.reference = json.dumps(fields["reference"], indent=1)
    elif "reference" in fields:
        case.reference = text_of(fields, "reference") or None
    if not _COMMON_KEYS.issuperset(fields):
        _read_rarer_keys(case, fields, folder)
    if not (case.expect or case.parts or defaults.is_ungraded or (defaults.mode and case.settings)):
        raise InputError('there is nothing to check. Add one, such as "expect": {"number": 391}.')
    return case


def _read_rarer_keys(case: Case, fields: Fields, folder: Folder) -> None:
    case.attach = [folder.attachment(name) for name in texts_of(fields, "attach")]
    case.images = [folder.image(name) for name in texts_of(fields, "images")]
    if name := text_of(fields, "folder"):
        case.files, images = folder.tree(name)
        case.images += images
    case.parts = _parts(fields.get("parts") or [])
    case.total = _total(fields.get("total"), case.parts)
    case.max_tokens = count_of(fields, "max_tokens") or case.max_tokens
    if fields.get("rule") is not None:
        case.rule = text_of(fields, "rule")
    if fields.get("settings") is not None:
        case.settings = with_plain_names(fields["settings"], "settings")
    if fields.get("rubric") is not None:
        rubric = with_plain_names(fields["rubric"], "rubric")
        case.rubric = {dimension: text_of(rubric, dimension) for dimension in rubric}


def _id(fields: Fields) -> str:
    value = fields.get("id", "")
    if type(value) is str and value.isprintable():
        return value.strip()
    value = tidy_number(value)
    name = str(value) if type(value) is int else " ".join(text_of(fields, "id").split())
    if not name.isprintable():
        raise InputError(f"the id {quoted(name)} holds a control character.")
    return name


def _expect(fields: Fields) -> Expect:
    given = fields.get("expect")
    if given is None:
        return {}
    expect = with_plain_names(given, "expect")
    for name, value in expect.items():
        if type(value) is float:
            expect[name] = tidy_number(value)
    validate(expect)
    return expect


def _parts(values: Any) -> list[Part]:
    if not isinstance(values, list):
        raise InputError(f"parts should be a list, not {quoted(values)}.")
    parts: dict[str, Part] = {}
    for position, value in enumerate(values, 1):
        try:
            part = _part(known_fields(value, _PART_KEYS, "a part"))
            if parts.setdefault(part.name, part) is not part:
                raise InputError(f"the name {quoted(part.name)} is used twice.")
        except InputError as error:
            raise located(f"part {position}", error) from None
    return list(parts.values())


def _part(fields: Fields) -> Part:
    part = Part(text_of(fields, "name").strip(), text_of(fields, "key"), _expect(fields))
    if not (part.name and is_pattern(part.key) and part.expect):
        raise InputError("a part needs a name, a key and an expect.")
    return part


def _total(value: Any, parts: list[Part]) -> float | None:
    if value is None:
        return None
    if type(value) not in (int, float):
        raise InputError(f"total should be a number, not {quoted(value)}.")
    if not parts:
        raise InputError("a total needs parts. For a single number, use the number check.")
    total: float = tidy_number(value)
    validate({"number": total})
    return total
