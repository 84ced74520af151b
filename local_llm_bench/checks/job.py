"""A small job of work, given four scores. docs/shipped-suites.md states the rules."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.strict_json import tidy_number
from local_llm_bench.checks.check import Answer, as_list, brief, check, is_count, is_text, list_of
from local_llm_bench.checks.json_schema import check_schema, problems, refuse_unreachable, shown
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.reading import sentences
from local_llm_bench.reading.facts import Statements, stated_confidence, stated_label
from local_llm_bench.reading.json_value import NoJsonError, find_json
from local_llm_bench.reading.plain_text import plain, squeezed
from local_llm_bench.records.case import Checked

WEIGHTS = {"correctness": 0.40, "completeness": 0.25, "format": 0.20, "conciseness": 0.15}

_Key = dict[str, Any]
_RANGE = re.compile(
    r"(?<![\d.])(\d{1,3})\]?(?: ?(?:-|—|to|through) ?\[?(\d{1,3})"
    r"|(?:(?:,|,? and) ?\[?(\d{1,3})\]?)+)(?!\d)"
)
_FAULTS_SHOWN = 4
_COPIED_WORDS = 5  # fewer may match the prompt without being a copy


class _Work(NamedTuple):
    """What an answer holds, set against the key."""

    right: list[str]
    missing: list[str]
    wrong: list[str]
    rules: list[str]  # one for each rule of form that this kind has: how it was broken, or ""


def _facts(key: _Key, text: str) -> _Work:
    said = Statements(text)

    def found(name: str, test: Callable[[str], bool]) -> list[str | None]:
        return [next(filter(test, as_list(fact)), None) for fact in key.get(name, [])]

    given = found("facts", said.gives)
    missing = [as_list(fact)[0] for fact, words in zip(key["facts"], given) if not words]
    wrong = [f'says "{words}", which is false' for words in found("false", said.holds_to) if words]
    wrong += [f'should leave out "{words}"' for words in found("omit", said.mentions) if words]
    return _Work([*filter(None, given)], missing, wrong, [])


def _chunks(key: _Key, text: str) -> _Work:
    """A chunk is a line's first range or run of numbers: 1-3, 1 to 3, or 1, 2, 3."""
    wanted = [f"{first}-{last}" for first, last in key["chunks"]]
    ranges = filter(None, map(_RANGE.search, plain(text).splitlines()))
    given = dict.fromkeys(f"{int(found[1])}-{int(found[2] or found[3])}" for found in ranges)
    return _Work(
        right=[chunk for chunk in wanted if chunk in given],
        missing=[chunk for chunk in wanted if chunk not in given],
        wrong=[f"{chunk} is not a chunk" for chunk in given if chunk not in wanted],
        rules=[],
    )


def _record(key: _Key, text: str) -> _Work:
    """Compare JSON records. Nulls earn nothing, or a record of nulls would be partly complete."""
    wanted = {name: value for name, value in key["record"].items() if value is not None}
    try:
        value, alone = find_json(text)
    except NoJsonError as error:
        return _Work([], list(wanted), [], [str(error)])
    fields = value if isinstance(value, dict) else {}
    given = {name: fields[name] for name in key["record"] if fields.get(name) is not None}
    right = [name for name in wanted if _content(given.get(name)) == _content(wanted[name])]
    wrong = [
        f"{name} is {shown(given[name])}, not {shown(key['record'][name])}"
        for name in given
        if name not in right
    ]
    rules = [
        "".join(problems(key["schema"], value)[:1]),
        "" if alone else "text is around the JSON",
    ]
    return _Work(right, [name for name in wanted if name not in right], wrong, rules)


def _content(value: Any) -> Any:
    """A value normalised for type (which the schema checks), letter case and list order."""
    if isinstance(value, dict):
        return {name: _content(item) for name, item in value.items()}
    if isinstance(value, list):
        return sorted(map(_content, value), key=str)
    return None if value is None else " ".join(str(tidy_number(value)).casefold().split())


def _label(key: _Key, text: str) -> _Work:
    label = stated_label(key["labels"], text)
    rules = ["states no confidence" if stated_confidence(text) is None else ""]
    if label == key["label"]:
        return _Work([key["label"]], [], [], rules)
    return _Work([], [key["label"]], [f"picks {label}"] if label else [], rules)


class _Kind(NamedTuple):
    read: Callable[[_Key, str], _Work]
    needs: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()


_KINDS = {
    "facts": _Kind(_facts, needs=("format",), allows=("false", "omit")),
    "chunks": _Kind(_chunks, needs=("format",)),
    "record": _Kind(_record, needs=("schema",)),
    "label": _Kind(_label, needs=("labels",)),
}


def _is_range(value: Any) -> bool:
    return list_of(is_count)(value) and len(value) == 2 and value[0] <= value[1] < 1000


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and any(item is not None for item in value.values())


_FACTS = (
    'a list of phrases, or of their spellings, such as ["Oslo", ["bike", "bicycle"]]',
    list_of(lambda fact: list_of(is_text)(as_list(fact))),
)
_VALUES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    **dict.fromkeys(("facts", "false", "omit"), _FACTS),
    "chunks": ("a list of ranges, such as [[1, 3], [4, 5]]", list_of(_is_range)),
    "record": ("an object with a value that is not null", _is_record),
    "schema": ("a JSON Schema", lambda value: isinstance(value, dict)),
    "label": ("text", is_text),
    "labels": ("a list of labels", list_of(is_text)),
    "format": (
        'a list of checks, such as [{"sentences": 1}]',
        list_of(lambda rule: isinstance(rule, dict) and bool(rule)),
    ),
    "max_words": ("a whole number above 0", is_count),
}


def _is_key(key: object) -> bool:
    if not isinstance(key, dict):
        return False
    for name, value in key.items():
        if name not in _VALUES:
            raise InputError(f"A job has no key {brief(name)!r}.{did_you_mean(name, _VALUES)}")
        if not _VALUES[name][1](value):
            raise InputError(f"A job's {name} must be {_VALUES[name][0]}, not {shown(value)}.")
    kind = next((name for name in _KINDS if name in key), None)
    if kind is None:
        return False
    needed = {kind, "max_words", *_KINDS[kind].needs}
    if lacking := needed - set(key):
        raise InputError(f"A job with {kind} also needs {' and '.join(sorted(lacking))}.")
    if extra := set(key) - needed - {"format", *_KINDS[kind].allows}:
        raise InputError(f"A job with {kind} cannot have {' or '.join(sorted(extra))}.")
    for rule in key.get("format", []):
        validate(rule)
    _refuse_unpassable(key)
    return True


def _refuse_unpassable(key: _Key) -> None:
    if "label" in key and key["label"] not in key["labels"]:
        raise InputError(f"A job's label, {shown(key['label'])}, must be one of its labels.")
    if "schema" in key:
        check_schema(key["schema"])
        refuse_unreachable(problems(key["schema"], key["record"]))


@check(f"an object with max_words and one of {', '.join(_KINDS)}", _is_key)
def job(key: _Key, reply: Answer) -> Checked:
    work = next(kind.read(key, reply.text) for name, kind in _KINDS.items() if name in key)
    words, budget = len(sentences.words(reply.text)), key["max_words"]
    if reason := _why_no_work(work, reply, words, budget):
        return Checked("job", False, None, reason, dict.fromkeys([*WEIGHTS, "composite"], 0.0))
    graded = [grade(rule, *reply) for rule in key.get("format", [])]
    if unrun := next((found for found in graded if found.outcome == "unscored"), None):
        return Checked("job", None, None, unrun.reason)
    rules = work.rules + ["" if found.outcome == "pass" else found.reason for found in graded]
    scores = {
        "correctness": len(work.right) / (len(work.right) + len(work.wrong)),
        "completeness": len(work.right) / (len(work.right) + len(work.missing)),
        "format": rules.count("") / len(rules),
        "conciseness": min(1.0, max(0.0, 2 - words / budget)),
    }
    scores["composite"] = round(sum(scores[name] * WEIGHTS[name] for name in WEIGHTS), 6)
    faults = [
        *work.wrong[:_FAULTS_SHOWN],
        f"lacks {_listed(work.missing)}" if work.missing else "",
        *(f"format: {rule}" for rule in rules if rule),
        f"{words} words, with a budget of {budget}" if words > budget else "",
    ]
    reason = "; ".join(filter(None, faults))
    extracted = _listed(work.right) or None
    return Checked("job", not reason, extracted, reason or "all four scores are full", scores)


def _why_no_work(work: _Work, reply: Answer, words: int, budget: int) -> str | None:
    """Why the answer earns nothing, if so. An empty answer or a copy would otherwise score well."""
    if not (work.right or work.wrong):
        return "; ".join([f"gives nothing of {_listed(work.missing)}", *filter(None, work.rules)])
    if (work.missing or work.wrong or words > budget) and words >= _COPIED_WORDS:
        said, asked = squeezed(reply.text), squeezed(reply.question)
        if said in asked or (asked and asked in said):
            return "only copies from the prompt"
    return None


def _listed(items: list[str]) -> str:
    return brief(", ".join(items))
