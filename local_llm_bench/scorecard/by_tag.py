"""Scores broken down by the cases' tags."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import product
from typing import TypeVar

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Case, Outcome
from local_llm_bench.scorecard.tables import setup_chip
from local_llm_bench.view.widgets import Tone, footnote, number_cell, row, table

_FEWEST_CASES = 5  # for a tag to get a row
_MOST_ROWS = 40
_MOST_VALUES = 16  # along one side of a grid
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)(.*)")

_Group = TypeVar("_Group", bound=Hashable)


def by_tag(result: Result) -> list[tuple[str, Node]]:
    """Titled blocks: a grid of two `name:value` families, and a table of the other tags."""
    blocks = []
    axes = _axes(result.cases)
    if axes:
        blocks.append((" × ".join(axes).capitalize(), _grids(result, axes)))
    if others := _table(result, axes):
        blocks.append(("By tag", others))
    return blocks


def by_main_tag(result: Result, check: str, together: str) -> list[tuple[str, set[str]]]:
    """The ids of the cases with this check, by first tag. The last group holds them all."""
    groups: dict[str, set[str]] = defaultdict(set)
    for case in result.cases:
        if check in case.expect:
            groups[case.tags[0] if case.tags else "untagged"].add(case.id)
    everything = [(together, set().union(*groups.values()))] if len(groups) > 1 else []
    return [*groups.items(), *everything]


def _families(tags: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for tag in dict.fromkeys(tags):
        name, _, value = tag.partition(":")
        if name and value:
            found.setdefault(name, []).append(value)
    return found


def _axes(cases: list[Case]) -> dict[str, list[str]]:
    """The first two families that share a case and are small enough to lay out, or nothing."""
    families = _families(tag for case in cases for tag in case.tags)
    for case in cases:
        names = [name for name in _families(case.tags) if len(families[name]) <= _MOST_VALUES]
        if len(names) > 1:
            return {name: _in_order(families[name]) for name in names[:2]}
    return {}


def _in_order(values: list[str]) -> list[str]:
    """512, 2K, 16K. Words stay as they came."""
    sizes = {value: (m[2], float(m[1])) for value in values if (m := _QUANTITY.fullmatch(value))}
    return sorted(values, key=sizes.__getitem__) if len(sizes) == len(values) else values


def _outcomes(
    result: Result, groups: Mapping[str, Sequence[_Group]]
) -> dict[tuple[str, _Group], Counter[Outcome]]:
    """Answers counted by setup and group, given each case's groups."""
    counts: dict[tuple[str, _Group], Counter[Outcome]] = defaultdict(Counter)
    for score in result.scores:
        for group in groups.get(score.case, ()):
            counts[score.setup, group][score.outcome] += 1
    return counts


def _grids(result: Result, axes: dict[str, list[str]]) -> Node:
    (down, rows), (across, columns) = axes.items()
    squares = {}
    for case in result.cases:
        values = _families(case.tags)
        squares[case.id] = list(product(values.get(down, ()), values.get(across, ())))
    counts = _outcomes(result, squares)
    nodes = []
    for setup in result.setups:
        lines = []
        for value in rows:
            cells = (counts[setup.name, (value, column)] for column in columns)
            marks = (h(f"td.{_tone(cell)}", _score(cell)) for cell in cells)
            lines.append(row(h("th", value, scope="row"), *marks))
        grid = table([f"{down} \\ {across}", *columns], lines, kind="grid")
        nodes += [h("p", setup_chip(result, setup.name)), grid]
    return h("div", *nodes)


def _table(result: Result, axes: dict[str, list[str]]) -> Node | None:
    in_grid = {f"{name}:{value}" for name, values in axes.items() for value in values}
    tags = {
        case.id: [tag for tag in dict.fromkeys(case.tags) if tag not in in_grid]
        for case in result.cases
    }
    sizes = Counter(tag for own in tags.values() for tag in own)
    telling = [tag for tag, size in sizes.most_common() if _FEWEST_CASES <= size < len(tags)]
    shown = set(telling[:_MOST_ROWS])
    if len(shown) < 2:
        return None
    places: dict[str, int] = {}  # main tags come first, then second tags
    for own in tags.values():
        for place, tag in enumerate(own):
            if tag in shown:
                places.setdefault(tag, place)
    counts, names = _outcomes(result, tags), [setup.name for setup in result.setups]
    rows = [
        row(tag, *(number_cell(_score(counts[name, tag])) for name in names))
        for tag in sorted(places, key=places.__getitem__)
    ]
    note = "Passed/scored. A tag has few cases, so a gap here is a hint, not a finding."
    if smaller := sum(tag not in shown and size < len(tags) for tag, size in sizes.items()):
        note += f" Left out: {wording.counted(smaller, 'smaller tag')}."
    return h("div", table(["Tag", *names], rows), footnote(note))


def _score(count: Counter[Outcome]) -> str:
    scored = count["pass"] + count["fail"] + count["cut"]
    if not scored:
        return "unscored" if count else "·"
    apart = [f"{count[outcome]} {outcome}" for outcome in ("cut", "unscored") if count[outcome]]
    return f"{count['pass']}/{scored}" + (f" ({', '.join(apart)})" if apart else "")


def _tone(count: Counter[Outcome]) -> Tone:
    scored = count.keys() - {"unscored"}
    if not scored:
        return "muted"
    return "good" if scored == {"pass"} else "bad" if scored == {"fail"} else "warn"
