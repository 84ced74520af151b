"""Finding labelled values in a reply: lines, bullets, tables, sentences, and JSON, even broken."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from local_llm_bench.reading.form.values import Field, label_key, normalise

_BULLET = r"(?:[-*•+]|\d{1,2}[.)]) "
# What comes before a label, so that "total" is not found in "sub total" or "grand total".
_BEFORE = rf"""(?:^[\s>#|]{{0,16}}(?:{_BULLET})?|[,;{{|] ?|\. |: |\bthe |(?<=\d) )[*_`"']{{0,3}}"""
_AFTER = (
    r"""[*_`"']{0,3}(?: ?\([^()]{0,40}\))?[*_]{0,3}"""
    r"(?: {0,40}[:=|：]| [-–—](?= )|(?: (?:on|in|of) the \w+)? (?:is|are|was)\b:?| ?$"
    r"| {1,40}(?=[$€£¥]|(?:RM|USD|EUR|GBP|CHF)? ?\d{1,9}[.,/-]\d))[*_]{0,3}"  # as printed
)
_QUOTED = r'''"((?:[^"\\]|\\.)*)"'''


def read_fields(fields: Sequence[Field], reply: str, cut: bool = False) -> dict[str, str] | None:
    """The value of each field that the reply speaks of. None when it speaks of none.

    A reply that passes over a field has left it empty. But the field is unknown, and is left out,
    when the reply was `cut` before finishing it, or mostly gives its values without labels.
    A field that is given different values has them all, with " / " between.
    """
    text = reply[: reply.rfind("\n") + 1] if cut else reply
    said = list(_in_json(fields, text)) or list(_in_lines(fields, text))
    if not said and len(fields) == 1 and fields[0].kind not in ("text", "list"):
        said = [(fields[0], text.strip())] if normalise(fields[0], text) else []
    if not said:
        return None
    unlabelled = _digits(text) > sum(_digits(value) for _, value in said)
    partial = cut or (unlabelled and 2 * len(dict(said)) < len(fields))
    given: dict[str, dict[str, str]] = {} if partial else {field.name: {} for field in fields}
    for field, value in said:
        key, values = normalise(field, value), given.setdefault(field.name, {})
        if key != "":
            values.setdefault(key or value, value)
    return {name: " / ".join(values.values()) for name, values in given.items()}


def read_json(reply: str) -> Any:
    """The first object or list of objects in the reply, with numbers as written. None if broken."""
    start = re.search(r"(?:\[\s{0,40})?\{", reply)
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    try:
        return decoder.raw_decode(reply, start.start())[0] if start else None
    except (ValueError, RecursionError):
        return None


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _in_json(fields: Sequence[Field], reply: str) -> Iterator[tuple[Field, str]]:
    """Outermost first, so that an item's "total" does not hide the receipt's."""
    wanted = {label_key(field.name): field for field in fields}
    level = [read_json(reply)]
    while level:
        pairs = [pair for node in level if isinstance(node, dict) for pair in node.items()]
        found = {label_key(name) for name, _ in pairs}
        for name, value in pairs:
            if field := wanted.get(label_key(name)):
                yield field, _flat(value)
        level = [item for node in level if isinstance(node, list) for item in node]
        level += [value for name, value in pairs if label_key(name) not in wanted]
        wanted = {key: field for key, field in wanted.items() if key not in found}


def _flat(value: Any, depth: int = 4) -> str:
    if isinstance(value, (list, dict)):
        items, between = (value, "; ") if isinstance(value, list) else (value.values(), " ")
        return between.join(_flat(item, depth - 1) for item in items) if depth else ""
    return "" if value is None else " ".join(str(value).split())


def _in_lines(fields: Sequence[Field], reply: str) -> Iterator[tuple[Field, str]]:
    names = "|".join(
        "({})".format(r"[\W_]{0,3}".join(map(re.escape, re.findall(r"[^\W_]+", field.name))))
        for field in fields
    )
    label = re.compile(f"{_BEFORE}(?:{names}){_AFTER}", re.IGNORECASE)
    lines = list(_with_tables_turned(fields, reply.splitlines()))
    found = [list(label.finditer(line)) for line in lines]
    for number, (line, matches) in enumerate(zip(lines, found)):
        ends = [match.start() for match in matches[1:]] + [len(line)]
        for match, end in zip(matches, ends):
            group = match.lastindex or 1
            field, value = fields[group - 1], line[match.end() : end]
            if end == len(line) and value.strip() in ("", "["):
                last = number + 1
                while last < len(lines) and not found[last]:
                    last += 1
                value = _below(field, line, lines[number + 1 : last])
            if value or line[match.end(group) :].strip(" *_"):  # a bare word is not yet a label
                yield field, _tidy(value)


def _with_tables_turned(fields: Sequence[Field], lines: list[str]) -> Iterator[str]:
    """A table with fields for headings becomes a line for each cell."""
    wanted = {label_key(field.name) for field in fields}
    headings: list[str] = []
    for line in lines:
        cells = line.strip().removeprefix("|").split("|") if "|" in line else []
        if headings and cells:
            yield from (f"{name}: {cell}" for name, cell in zip(headings, cells))
        elif sum(label_key(cell) in wanted for cell in cells) > 1:
            headings = [cell.strip()[:200] for cell in cells]  # each is repeated for every row
        else:
            headings = []
            yield line.strip() if line.strip().startswith('"') else line


def _below(field: Field, label: str, lines: list[str]) -> str:
    """A value under its label, when it is plainly the value and not a closing remark."""
    items = []
    for line in lines:
        marked = re.match(rf'\s*{_BULLET}|\s+(?=\S)|(?=")', line)
        if field.kind == "list" and marked and line.strip()[0] not in "]}":
            items.append(_tidy(line[marked.end() :]))
        elif line.strip() or items:
            break
    if items or not lines or re.search(r"""[^\W\d][*"']{0,2}:(?!//)|```""", lines[0]):
        return "; ".join(items)
    value = re.sub(rf"^\s*{_BULLET}", "", lines[0])
    if field.kind not in ("text", "list"):
        return value if normalise(field, value) else ""
    return value if value != lines[0] or label.startswith(("#", "**")) else ""


def _tidy(value: str) -> str:
    value = value.strip()
    if quoted := re.match(rf"{_QUOTED}(?= ?(?:[,.}}\]]|$))", value):
        return quoted[1].replace('\\"', '"').strip()
    if value.startswith("[") and (items := re.findall(_QUOTED, value.partition("]")[0][:4000])):
        return "; ".join(items)
    return value.removesuffix(" and").lstrip(" \t*_`\"'[|").rstrip(" \t*_`\"'[]{}|,;.")
