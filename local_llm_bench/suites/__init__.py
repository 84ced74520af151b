"""Suites: read from a file or an upload, checked in full, sampled and added to."""

from __future__ import annotations

from local_llm_bench.suites.loading import load_suite, parse_suite, shipped_suites
from local_llm_bench.suites.own_suite import add_case
from local_llm_bench.suites.selection import select
from local_llm_bench.suites.table.task import SheetChoices, sheet_choices

__all__ = [
    "SheetChoices",
    "add_case",
    "load_suite",
    "parse_suite",
    "select",
    "sheet_choices",
    "shipped_suites",
]
