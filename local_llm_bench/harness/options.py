"""The harness's own options. --help imports this, so keep it light.

Each is a flag, a key of `POST /api/harness`, a control on the page and a part of the reproducing
command. A result keeps it in the field of the same name, or else in `options`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.options import option
from local_llm_bench.engine.options import MAX_PROMPT, MAX_TOKENS

MOST_REPEATS = 100
MARGIN = 0.03

CallOrder = Literal["model", "case"]
JudgeBy = Literal["rubric", "reference"]


@dataclass
class HarnessOptions:
    template: Optional[str] = option(
        "text",
        None,
        "Template",
        "The prompt, with {column} for a row's cell.",
        most=MAX_PROMPT,
        shown="never",
    )
    expected: list[str] = option(
        "names",
        [],
        "Expected",
        "The column with the right answer. Several are fields to extract; none grades nothing.",
        shown="never",
    )
    sheet: Optional[str] = option("text", None, "Sheet", "The workbook's sheet.", shown="never")
    only: list[str] = option(
        "names", [], "Only", "Just these cases; with --show, print their answers.", shown="never"
    )
    limit: Optional[int] = option(
        "number",
        None,
        "Limit",
        "A sample, spread across the suite's tags.",
        least=1,
        blank="all",
        shown="usual",
    )
    repeats: int = option(
        "number", 1, "Repeats", "Times to ask each case.", least=1, most=MOST_REPEATS, shown="usual"
    )
    equal_cost: bool = option(
        "switch",
        False,
        "Equal cost",
        "Add the best member, asked as many times as the team made calls, then voted.",
        shown="team",
    )
    race: bool = option(
        "switch", False, "Race", "Stop asking setups that are out of the running.", shown="usual"
    )
    minutes: Optional[float] = option(
        "decimal",
        None,
        "Minutes",
        "End within this time, by racing.",
        most=10_000,
        blank="no limit",
        shown="usual",
    )
    good_enough: Optional[float] = option(
        "share", None, "Good enough", "Pick the fastest setup that scores this, such as 90%."
    )
    margin: float = option("share", MARGIN, "Margin", "A gap too small to matter.", blank="3%")
    baseline: Optional[str] = option(
        "text", None, "Baseline", "What is in use today: a setup's name, or a saved result."
    )
    vote: bool = option(
        "switch", False, "Majority vote", "Add the seats' majority as a row, with no further call."
    )
    order: CallOrder = option(
        "choice",
        "model",
        "Ask",
        "By model, for the fewest loads, or by case.",
        choices={
            "model": "Model by model: fewest loads",
            "case": "Case by case: scores come early",
        },
    )
    reuse: bool = option(
        "switch",
        False,
        "Reuse saved answers",
        "Take identical calls from saved results, and grade them afresh.",
        shown="usual",
        starts_on=True,
    )
    cold: bool = option("switch", False, "Unload before every case")
    parallel: int = option("number", 1, "Calls in flight", least=1, most=256, shown="never")
    judge: Optional[str] = option(
        "model",
        None,
        "Judge",
        "A model whose opinion is shown beside the checks. With no expected answers, it votes.",
    )
    judge_by: JudgeBy = option(
        "choice",
        "rubric",
        "Judge by",
        "What the judge goes by, where a case has both.",
        choices={"rubric": "The case's rubric", "reference": "Its reference answer"},
        needs="judge",
    )
    author: Optional[str] = option("text", None, "Author", "Saved with the result.", shown="never")
    reviewer: Optional[str] = option(
        "text", None, "Reviewer", "Saved with the result.", shown="never"
    )


def check_margin(margin: float) -> None:
    """A margin of 2 is read as 2 points, so whoever types 1 does not mean all of them."""
    if margin == 1:
        raise InputError("A margin of 1 is 100 points. For one point, write 1%.")


AIMS = ("good_enough", "margin", "baseline")  # they change what is concluded, not what is asked
CREDITS = ("author", "reviewer")  # not part of what is asked, so a command does not repeat them


@dataclass
class Protocol:
    """What the speed test is asked to do."""

    prompt_tokens: list[int] = option(
        "numbers",
        [256],
        "Prompt sizes",
        "In tokens, such as 256, 1024, 4096.",
        least=96,
        most=1 << 20,
        shown="usual",
    )
    output_tokens: int = option(
        "number", 128, "Output tokens", least=16, most=MAX_TOKENS, shown="usual"
    )
    warmups: int = option("number", 3, "Warm-ups", "Not measured.", most=100, shown="usual")
    samples: int = option("number", 5, "Samples", least=1, most=100, shown="usual")
