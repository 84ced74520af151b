"""How often the checks agree with labelled answers, by kind and by source.

FOLDER holds answers-public.jsonl and answers-tricky.jsonl. A third of the public rows is held out:
--misses never shows them, so that they stay a fair test of rules written from the rest.
"""

from __future__ import annotations

import hashlib
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.agreement import rows, run
from local_llm_bench.checks.registry import grade


class Verdict(NamedTuple):
    id: str
    held_out: bool
    label: bool
    passed: bool
    reason: str


def judge(row: dict[str, Any], public: bool) -> Verdict:
    check = "contains" if row["kind"] == "phrase" else row["kind"]
    result = grade({check: row["expected"]}, row["answer"], row["prompt"])
    held_out = public and int(hashlib.sha256(row["id"].encode()).hexdigest(), 16) % 3 == 0
    return Verdict(row["id"], held_out, row["pass"], result.outcome == "pass", result.reason)


def measure(folder: Path) -> dict[str, list[Verdict]]:
    """The verdicts under each heading. A row counts under its kind, and again under its source."""
    groups = defaultdict(list)
    for name in ("public", "tricky"):
        for row in rows(folder / f"answers-{name}.jsonl"):
            verdict = judge(row, public=name == "public")
            if name == "public":
                groups[row["kind"]].append(verdict)
                groups[f"{row['kind']}: {row['id'].split('-')[0]}"].append(verdict)
            else:
                groups["tricky"].append(verdict)
                groups[f"tricky: {row['kind']}"].append(verdict)
    return dict(sorted(groups.items()))


def agreement(verdicts: list[Verdict]) -> str:
    agreed = sum(verdict.label == verdict.passed for verdict in verdicts)
    return f"{agreed}/{len(verdicts)} {agreed / len(verdicts):6.1%}" if verdicts else "-"


def main() -> None:
    groups, misses = run(measure, __doc__)
    print(f"{'':20}{'developed on':>16}{'held out':>16}{'all':>16}{'false passes':>14}")
    for name, verdicts in groups.items():
        seen, unseen = ([v for v in verdicts if v.held_out == held] for held in (False, True))
        cells = "".join(f"{agreement(some):>16}" for some in (seen, unseen, verdicts))
        print(f"{name:20}{cells}{sum(v.passed and not v.label for v in verdicts):14}")
    for verdict in sorted({v for group in groups.values() for v in group}) if misses else ():
        if verdict.label != verdict.passed and not verdict.held_out:
            print(f"{verdict.id} should {'pass' if verdict.label else 'fail'}: {verdict.reason}")


if __name__ == "__main__":
    main()
