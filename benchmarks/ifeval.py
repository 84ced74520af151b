"""How often the checks agree with IFEval's own checker, by kind of instruction.

FOLDER holds IFEval's prompts and GPT-4's responses (Zhou et al. 2023, CC BY 4.0), and
reference-verdicts.jsonl, a run of IFEval's checker on them. Its strict verdicts are the ones used.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.agreement import rows, run
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.records.case import Expect


def _amount(given: dict[str, Any], name: str) -> list[int | None]:
    return [given[name], None] if given["relation"] == "at least" else [0, given[name] - 1]


# The kinds that mean the same as a check here, each with how its arguments become that check.
KINDS: dict[str, Callable[[dict[str, Any]], Expect]] = {
    "english_capital": lambda _: {"letter_case": "upper"},
    "english_lowercase": lambda _: {"letter_case": "lower"},
    "end_checker": lambda given: {"ends_with": given["end_phrase"]},
    "existence": lambda given: {"times": {word: [1, None] for word in given["keywords"]}},
    "forbidden_words": lambda given: {"not_contains": given["forbidden_words"]},
    "frequency": lambda given: {"times": {given["keyword"].strip(): _amount(given, "frequency")}},
    "json_format": lambda _: {"json": {"schema": True, "alone": True}},
    "no_comma": lambda _: {"times": {",": 0}},
    "nth_paragraph_first_word": lambda given: {
        "count": {"paragraphs": given["num_paragraphs"]},
        "within": {f"paragraph {given['nth_paragraph']}": {"starts_with": given["first_word"]}},
    },
    "number_bullet_lists": lambda given: {"count": {"bullets": given["num_bullets"]}},
    "number_placeholders": lambda given: {
        "count": {"placeholders": [given["num_placeholders"], None]}
    },
    "number_sentences": lambda given: {"count": {"sentences": _amount(given, "num_sentences")}},
    "number_words": lambda given: {"count": {"words": _amount(given, "num_words")}},
}


class Verdict(NamedTuple):
    key: int
    theirs: bool
    ours: bool
    reason: str


def measure(folder: Path) -> dict[str, list[Verdict]]:
    tasks = {row["key"]: row for row in rows(folder / "input_data.jsonl")}
    responses = {
        row["prompt"]: row["response"]
        for row in rows(folder / "input_response_data_gpt4_20231107_145030.jsonl")
    }
    groups = defaultdict(list)
    for row in rows(folder / "reference-verdicts.jsonl"):
        task = tasks[row["key"]]
        for name, given, theirs in zip(task["instruction_id_list"], task["kwargs"], row["strict"]):
            kind = name.partition(":")[2]
            if kind in KINDS:
                expect = KINDS[kind](given)
                validate(expect)
                ours = grade(expect, responses[task["prompt"]], task["prompt"])
                groups[kind].append(
                    Verdict(row["key"], theirs, ours.outcome == "pass", ours.reason)
                )
    return dict(sorted(groups.items()))


def main() -> None:
    groups, misses = run(measure, __doc__)
    everything = [verdict for verdicts in groups.values() for verdict in verdicts]
    print(f"{'':26}{'agree':>9}{'both fail':>11}{'only we pass':>14}{'only IFEval passes':>20}")
    for kind, verdicts in {**groups, "all": everything}.items():
        pairs = [(verdict.ours, verdict.theirs) for verdict in verdicts]
        agreed = f"{sum(ours == theirs for ours, theirs in pairs)}/{len(pairs)}"
        neither, we, they = map(pairs.count, [(False, False), (True, False), (False, True)])
        print(f"{kind:26}{agreed:>9}{neither:11}{we:14}{they:20}")
    for kind, verdicts in groups.items() if misses else ():
        for key, theirs, ours, reason in verdicts:
            if ours != theirs:
                print(f"{kind} {key}: we {'pass' if ours else 'fail'} it ({reason})")


if __name__ == "__main__":
    main()
