"""How well Orchestrator and Debate read real replies.

FOLDER holds replies.jsonl. Half of its rows are held out, by a hash of the id: --misses never shows
them, so that they stay a fair test of rules written from the rest.
"""

from __future__ import annotations

import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.agreement import rows, run
from local_llm_bench.reading.ballots import read_turn
from local_llm_bench.reading.position import read_position
from modes.orchestrator import MOST_SUBTASKS, read_subtasks


class Finding(NamedTuple):
    id: str
    right: bool
    detail: str

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.id.encode()) % 2 == 1


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def plan_findings(row: dict[str, Any]) -> Iterator[tuple[str, Finding]]:
    """Whole: a subtask for each labelled step, with its text and no other line's."""
    lines, edges = row["answer"].split("\n"), [*row["step_lines"], row["end_line"]]
    steps = [_letters("".join(lines[start:end])) for start, end in zip(edges, edges[1:])]
    subtasks = list(map(_letters, read_subtasks(row["answer"])))
    numbering = 12  # characters at most, as in "Subtask 1"
    found = [
        {own for own in subtasks if step.endswith(own) and len(step) - len(own) <= numbering}
        for step in steps
    ]
    whole = all(found) and set().union(*found) == set(subtasks)  # a repeated step is sent once
    detail = f"{len(subtasks)} subtasks for {len(steps)} steps"
    yield "plans read whole", Finding(row["id"], whole, detail)
    if len(steps) <= MOST_SUBTASKS:
        yield f"  of at most {MOST_SUBTASKS} steps", Finding(row["id"], whole, detail)


def turn_findings(row: dict[str, Any]) -> Iterator[tuple[str, Finding]]:
    """Only a right reply has a label for what it answered, which is the expected value."""
    answer = read_turn(f"{row['answer']}\n\nChanged my mind: no").answer
    shown, sure = read_position(answer, row["prompt"])
    expected = str(row["expected"]).rstrip("%")
    ungrouped = re.sub(r"(?<=\d)[, ](?=\d{3})", "", shown)
    has_it = rf"(?<![a-z\d.]){re.escape(expected)}(?:\.0+)?(?![a-z\d]|\.\d)"
    found = Finding(row["id"], bool(re.search(has_it, ungrouped, re.I)), f"{expected}: {shown}")
    yield "final answers shown", found
    yield f"  {row['kind']}", found
    yield f"  marked {'sure' if sure else 'unsure'}", found
    if not re.search(r"\\boxed|<answer>", row["answer"], re.I):
        yield "  with no box or tag", found


def measure(folder: Path) -> dict[str, list[Finding]]:
    groups = defaultdict(list)
    replies = rows(folder / "replies.jsonl")
    plans = (plan_findings(row) for row in replies if row["kind"] == "plan")
    turns = (turn_findings(row) for row in replies if row.get("pass"))
    for findings in (*plans, *turns):
        for name, finding in findings:
            groups[name].append(finding)
    return groups


def share(findings: list[Finding]) -> str:
    right = sum(finding.right for finding in findings)
    return f"{right}/{len(findings)} {right / len(findings):6.1%}" if findings else "-"


def main() -> None:
    groups, misses = run(measure, __doc__)
    print(f"{'':26}{'developed on':>16}{'held out':>16}")
    for name, findings in groups.items():
        halves = ([f for f in findings if f.held_out == held] for held in (False, True))
        print(f"{name:26}" + "".join(f"{share(half):>16}" for half in halves))
    for finding in sorted({f for group in groups.values() for f in group}) if misses else ():
        if not (finding.right or finding.held_out):
            print(f"{finding.id}: {finding.detail}")


if __name__ == "__main__":
    main()
