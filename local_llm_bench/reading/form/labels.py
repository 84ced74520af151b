"""Finding labelled values in a reply: lines, bullets, tables, sentences, and JSON, even broken.

Where a field is given twice, a label outranks a sentence, and an outer line outranks a nested one.
A field that appears only inside another label, such as "Total incl. tax", is unknown.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from local_llm_bench.reading.form.values import Field, label_key, normalise

_BULLET = r"(?:[-*•+]|\d{1,2}[.)])[ \t]{1,8}"
_MARGIN = rf"^[\s>#|]{{0,16}}(?:[*_]{{0,2}}(?P<bullet>{_BULLET}))?"
_MARKS = r"""[*_`"']{0,3}"""
# What comes before a label, so that "total" is not found in "sub total".
_BEFORE = rf"(?:(?P<margin>{_MARGIN})|[,;{{|] ?|\. |: |\bthe |(?<=\d) ){_MARKS}"
_AFTER = (
    r"""[*_`"']{0,3}(?: ?\([^()]{0,40}\))?[*_]{0,3}"""
    r"(?: {0,40}[:=|：]| [-–—](?= )|(?P<verb>(?: (?:on|in|of) the \w+)? (?:is|are|was)\b:?)"
    r"| {0,2}$"
    r"| {1,40}(?=[$€£¥]|(?:RM|USD|EUR|GBP|CHF)? ?\d{1,9}[.,/-]\d))[*_]{0,3}"  # as printed
)
_QUOTED = r'''"((?:[^"\\]|\\.)*)"'''
_ANY_LABEL = re.compile(rf"{_MARGIN}{_MARKS}(?P<name>[^\W\d][^:：\n]{{0,40}})[:：](?!//|\d\d\b)")
_REMARK = re.compile(
    r"```|---|[\]}]|.*[!?]$|(?:\S+ ){4}.*\.$|(?:thank|let me|please|that is)", re.I
)

# Words before and after a field's name that leave its meaning alone: "Total amount", "Store name".
_AMOUNT = "grand|final|overall", "amount|due|paid|payable|price|cost|value"
_PADDING = {
    "money": _AMOUNT,
    "number": _AMOUNT,
    "date": ("transaction|purchase|receipt|invoice", r"of.(?:purchase|issue)|(?:and.)?time"),
    "text": ("full", "name"),
    "list": ("line|purchased|list.of", "list|purchased|bought|ordered"),
}


class _Rank(NamedTuple):
    """Where a field is given twice, the lower rank is its value."""

    in_sentence: bool  # "The total is inclusive of 6% GST"
    in_other_line: bool  # "Milk, total: 9.00"
    depth: int  # "- Total: 9.00" under an item
    padded: bool  # "Total paid"


def read_fields(fields: Sequence[Field], reply: str, cut: bool = False) -> dict[str, str] | None:
    """The value of each field that the reply speaks of. None when it speaks of none.

    A reply that passes over a field has left it empty. But the field is unknown, and is left out,
    when the reply was `cut` before finishing it, mostly gives its values without labels, or has a
    label that may or may not mean it, such as "Total incl. tax".
    A field that is given different values has them all, with " / " between.
    """
    text = reply[: reply.rfind("\n") + 1] if cut else reply
    said = list(_in_json(fields, text)) or _in_lines(fields, text)
    if not said and len(fields) == 1 and fields[0].kind not in ("text", "list"):
        said = [(fields[0], text.strip())] if normalise(fields[0], text) else []
    if not said:
        return None
    unlabelled = _digits(text) > sum(_digits(value) for _, value in said)
    partial = cut or (unlabelled and 2 * len(dict(said)) < len(fields))
    passed_over = [] if partial else set(fields) - _maybe_labelled(fields, text)
    given: dict[str, dict[str, str]] = {field.name: {} for field in fields if field in passed_over}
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


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label)


def _name_pattern(field: Field) -> str:
    """Its one group is the name without padding."""
    before, after = _PADDING[field.kind]
    name = r"[\W_]{0,3}".join(map(re.escape, _words(field.name)))
    return rf"(?:(?:{before})[ _]?)?({name})(?:[ _/&]{{0,3}}(?:{after})){{0,2}}"


def _maybe_labelled(fields: Sequence[Field], reply: str) -> set[Field]:
    """The fields whose names are part of some other label that has a value."""
    known = {label_key(field.name) for field in fields}
    labels = [
        f" {' '.join(_words(label['name']))} ".casefold()
        for line in reply.splitlines()
        if (label := _ANY_LABEL.match(line)) and _words(line[label.end() :])
        if label_key(label["name"]) not in known
    ]
    names = {field: f" {' '.join(_words(field.name))} ".casefold() for field in fields}
    return {field for field, name in names.items() if any(name in label for label in labels)}


def _in_json(fields: Sequence[Field], reply: str) -> Iterator[tuple[Field, str]]:
    """Outermost first, so that an item's "total" does not hide the receipt's."""
    wanted = {label_key(field.name): field for field in fields}
    names, level = set(wanted), [read_json(reply)]
    while level:
        pairs = [pair for node in level if isinstance(node, dict) for pair in node.items()]
        found = {label_key(name) for name, _ in pairs}
        for name, value in pairs:
            if field := wanted.get(label_key(name)):
                yield field, _flat(value)
        others = [(name, value) for name, value in pairs if label_key(name) not in names]
        for key, field in wanted.items():
            padded = [v for name, v in others if re.fullmatch(_name_pattern(field), name, re.I)]
            if padded and key not in found:
                found.add(key)
                yield from ((field, _flat(value)) for value in padded)
        level = [item for node in level if isinstance(node, list) for item in node]
        level += [value for name, value in pairs if label_key(name) not in wanted]
        wanted = {key: field for key, field in wanted.items() if key not in found}


def _flat(value: Any, depth: int = 4) -> str:
    if isinstance(value, (list, dict)):
        items, between = (value, "; ") if isinstance(value, list) else (value.values(), " ")
        return between.join(_flat(item, depth - 1) for item in items) if depth else ""
    return "" if value is None else " ".join(str(value).split())


def _in_lines(fields: Sequence[Field], reply: str) -> list[tuple[Field, str]]:
    """Each field's best-ranked values. A label left blank gives way to any that is filled in."""
    ranked = [
        ((rank.in_sentence, not value, rank), field, value)
        for rank, field, value in _labelled(fields, reply)
    ]
    best = {field: rank for rank, field, _ in sorted(ranked, reverse=True)}
    return [(field, value) for rank, field, value in ranked if rank == best[field]]


def _labelled(fields: Sequence[Field], reply: str) -> Iterator[tuple[_Rank, Field, str]]:
    # Longest first, so that "Total paid" goes to a field of that name before it goes to "total".
    fields = sorted(fields, key=lambda field: -len(field.name))
    names = "|".join(f"(?P<f{n}>{_name_pattern(field)})" for n, field in enumerate(fields))
    label = re.compile(f"{_BEFORE}(?:{names}){_AFTER}", re.IGNORECASE)
    lines = list(_with_tables_turned(fields, reply.splitlines()))
    found = [list(label.finditer(line)) for line in lines]
    number = 0
    while number < len(lines):
        line, matches = lines[number], found[number]
        number += 1
        ends = [match.start() for match in matches[1:]] + [len(line)]
        for match, end in zip(matches, ends):
            field, group = next((f, f"f{n}") for n, f in enumerate(fields) if match[f"f{n}"])
            value = line[match.end() : end]
            if end == len(line) and value.strip() in ("", "["):
                last = _next_label(field, lines, found, number)
                value = _below(field, line, lines[number:last])
                number = last
            if value or line[match.end(group) :].strip(" *_"):  # a bare word is not yet a label
                padded = label_key(match[group]) != label_key(field.name)
                rank = _Rank(
                    bool(match["verb"]), matches[0]["margin"] is None, _depth(line), padded
                )
                yield rank, field, _tidy(value)


def _depth(line: str) -> int:
    """By indentation, which nests YAML and broken JSON as well as Markdown lists."""
    indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
    return indent // 2 * 2 + bool(re.match(_BULLET, line.lstrip()))


def _next_label(field: Field, lines: list[str], found: list[list[re.Match[str]]], at: int) -> int:
    """The next line with a label. One that is nested under a list's item belongs to that item."""
    first = next((n for n in range(at, len(lines)) if lines[n].strip()), None)
    in_list = field.kind == "list" and first is not None and not found[first]
    item_depth = _depth(lines[first or 0])
    in_list = in_list and item_depth > _depth(lines[at - 1])
    while at < len(lines) and not (found[at] and not (in_list and _depth(lines[at]) > item_depth)):
        in_list = in_list and (not lines[at].strip() or _depth(lines[at]) >= item_depth)
        at += 1
    return at


def _with_tables_turned(fields: Sequence[Field], lines: list[str]) -> Iterator[str]:
    """A table with fields for headings becomes a line for each cell, and a list's table a list."""
    wanted = {label_key(field.name) for field in fields}
    lists = "|".join(_name_pattern(field) for field in fields if field.kind == "list") or "(?!)"
    headings: list[str] = []
    rows_of_list = None  # how many have been seen, under a list's bare label
    for line in lines:
        cells = line.strip().removeprefix("|").split("|") if "|" in line else []
        if line.strip() and not cells:
            rows_of_list = 0 if re.fullmatch(lists, line.strip(" \t#*_:-"), re.I) else None
        if cells and rows_of_list is not None:
            rows_of_list += 1
            name = next((cell.strip() for cell in cells if any(map(str.isalpha, cell))), "")
            if rows_of_list > 1 and name:  # a last row may be the receipt's total
                yield line if label_key(name) in wanted else f"    - {name}"
        elif headings and cells:
            yield from (f"{name}: {cell}" for name, cell in zip(headings, cells))
        elif sum(label_key(cell) in wanted for cell in cells) > 1:
            headings = [cell.strip()[:200] for cell in cells]  # each is repeated for every row
        else:
            headings = []
            yield line.strip() if line.strip().startswith('"') else line


def _below(field: Field, label: str, lines: list[str]) -> str:
    """A value under its label, when it is plainly the value and not a closing remark."""
    titled = label.lstrip().startswith(("#", "**"))
    values: list[str] = []
    depth, after_gap = None, False
    for line in lines:
        if not line.strip():
            after_gap = True
            continue
        marked = re.match(rf'\s*{_BULLET}|\s+(?=[^\s\]}}])|(?=")', line)
        depth = _depth(line) if depth is None else depth
        if _depth(line) > depth:
            continue  # an item's details
        is_label = _ANY_LABEL.match(line) and not (marked and field.kind == "list")
        is_apart = after_gap and (values or not (titled or field.kind == "list"))
        if _depth(line) < depth or is_label or line.startswith("#"):
            break
        if not marked and (is_apart or _REMARK.match(line.strip())):
            break
        values.append(_tidy(line[marked.end() if marked else 0 :]))
        after_gap = False
    if field.kind == "list":
        return "; ".join(values)
    if field.kind == "text":
        return values[0] if values else ""
    return values[0] if values and normalise(field, values[0]) else ""


def _tidy(value: str) -> str:
    value = re.sub(r"(?i) ?<br ?/?>(?: ?[-•*] )? ?", "; ", value.strip()).replace("\\$", "$")
    if quoted := re.match(rf"{_QUOTED}(?= ?(?:[,.}}\]]|$))", value):
        return quoted[1].replace('\\"', '"').strip()
    if value.startswith("[") and (items := re.findall(_QUOTED, value.partition("]")[0][:4000])):
        return "; ".join(items)
    return value.removesuffix(" and").lstrip(" \t*_`\"'[|").rstrip(" \t*_`\"'[]{}|,;.")
