"""How often the checks agree with labelled answers, by kind and by source.

FOLDER holds the files named below. Some rows of each are held out, by a hash of the id: --misses
never shows them, so that they stay a fair test of rules written from the rest.
"""

from __future__ import annotations

import csv
import hashlib
import io
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.agreement import rows, run
from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.checks.registry import grade
from local_llm_bench.records.case import Grade
from local_llm_bench.suites.loading import parse_suite

Row = dict[str, Any]
_REPLY_KINDS = ("label", "number", "number-other-language")


class Verdict(NamedTuple):
    id: str
    held_out: bool
    label: bool
    passed: bool
    sure: bool
    reason: str


def _verdict(row: Row, held_out: bool, result: Grade) -> Verdict:
    passed = result.outcome == "pass"
    return Verdict(row["id"], held_out, row["pass"], passed, result.sure, result.reason)


def by_named_check(row: Row, public: bool) -> Verdict:
    """For a row that names its check. A third of the public ones is held out."""
    check = "contains" if row["kind"] == "phrase" else row["kind"]
    held_out = public and int(hashlib.sha256(row["id"].encode()).hexdigest(), 16) % 3 == 0
    return _verdict(row, held_out, grade({check: row["expected"]}, row["answer"], row["prompt"]))


def as_a_sheet(row: Row) -> Verdict:
    """For a row with a cell, which is loaded as a user's sheet is. Half are held out."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([("prompt", "expected"), (row["prompt"], row["expected"])])
    held_out = _in_held_out_half(row)
    try:
        (case,) = parse_suite(sheet.getvalue().encode(), "sheet.csv", None).cases
    except InputError as error:  # a sheet that fails to load counts as a sure disagreement
        return Verdict(row["id"], held_out, row["pass"], not row["pass"], True, str(error))
    return _verdict(row, held_out, grade_case(case, row["answer"]))


def as_labels(replies: list[Row]) -> Iterator[Verdict]:
    """By the `label` check. A task's labels are the values that its rows expect."""
    tasks = defaultdict(list)
    for row in replies:
        repository, _, file = row["source"].partition("@")
        tasks[Path(file).name if "reasoning-gym" in repository else repository].append(row)
    for task in tasks.values():
        labels = sorted({row["expected"] for row in task})
        for row in task:
            expect = {"label": {"right": row["expected"], "labels": labels}}
            yield _verdict(row, _in_held_out_half(row), grade(expect, row["answer"], row["prompt"]))


def _in_held_out_half(row: Row) -> bool:
    return hashlib.sha256(row["id"].encode()).digest()[0] % 2 == 1


def _verdicts(folder: Path) -> Iterator[tuple[Verdict, list[str]]]:
    """Each one, with the headings that it counts under."""
    for row in rows(folder / "answers-public.jsonl"):
        source = row["id"].split("-")[0]
        yield by_named_check(row, public=True), [row["kind"], f"{row['kind']}: {source}"]
    for row in rows(folder / "answers-tricky.jsonl"):
        yield by_named_check(row, public=False), ["tricky"]
    for name in ("short-answers", "sheet-answers"):
        yield from ((as_a_sheet(row), [name]) for row in rows(folder / f"{name}.jsonl"))
    for row in rows(folder / "replies.jsonl"):
        if row["kind"] in _REPLY_KINDS:
            yield as_a_sheet(row), [f"replies: {row['kind']}"]
    labelled = [row for row in rows(folder / "replies.jsonl") if row["kind"] == "label"]
    yield from ((verdict, ["replies: label, with its set"]) for verdict in as_labels(labelled))


def measure(folder: Path) -> dict[str, list[Verdict]]:
    groups = defaultdict(list)
    for verdict, headings in _verdicts(folder):
        for heading in headings:
            groups[heading].append(verdict)
    return dict(sorted(groups.items()))


def _share(count: int, total: int) -> str:
    return f"{count}/{total} {count / total:6.1%}" if total else "-"


def _agreement(verdicts: list[Verdict]) -> str:
    return _share(sum(verdict.label == verdict.passed for verdict in verdicts), len(verdicts))


def main() -> None:
    groups, misses = run(measure, __doc__)
    titles = ("developed on", "held out", "of those: sure", "unsure", "false passes")
    print(" " * 30 + "".join(f"{title:>16}" for title in titles))
    for name, verdicts in groups.items():
        seen, unseen = ([v for v in verdicts if v.held_out == held] for held in (False, True))
        sure = [verdict for verdict in unseen if verdict.sure]
        cells = [*map(_agreement, (seen, unseen, sure))]
        cells.append(_share(len(unseen) - len(sure), len(unseen)))
        cells.append(str(sum(verdict.passed and not verdict.label for verdict in unseen)))
        print(f"{name:30}" + "".join(f"{cell:>16}" for cell in cells))
    for verdict in sorted({v for group in groups.values() for v in group}) if misses else ():
        if verdict.label != verdict.passed and not verdict.held_out:
            print(f"{verdict.id} should {'pass' if verdict.label else 'fail'}: {verdict.reason}")


if __name__ == "__main__":
    main()
