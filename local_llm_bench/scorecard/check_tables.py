"""The tables that a check adds to the scorecard of any result that uses it."""

from __future__ import annotations

from collections.abc import Callable

from local_llm_bench.base.nodes import Node
from local_llm_bench.harness.result import Result
from local_llm_bench.scorecard.job_check import job_tables
from local_llm_bench.scorecard.label_check import label_tables
from local_llm_bench.scorecard.oracle_check import practical_tables

Titled = list[tuple[str, Node]]

# By the check's name, in the order shown.
TABLES: dict[str, Callable[[Result], Titled]] = {
    "label": label_tables,
    "job": job_tables,
    "oracle": practical_tables,
}


def check_tables(result: Result) -> Titled:
    used = {name for case in result.cases for name in case.expect if not result.check}
    return [block for name, tables in TABLES.items() if name in used for block in tables(result)]
