"""A suite as the page gets it: how it was read, or what the user still has to supply."""

from __future__ import annotations

import contextlib
from collections import Counter
from pathlib import Path
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.wording import excerpt, expectation
from local_llm_bench.checks.sandbox_warning import code_checks_of
from local_llm_bench.records.case import Case, Suite
from local_llm_bench.suites import SheetChoices, parse_suite
from local_llm_bench.suites.added_files import AddedFiles
from local_llm_bench.suites.file_kinds import read_document
from local_llm_bench.suites.table.answer_columns import NO_ANSWERS, NoExpectedColumnError
from local_llm_bench.suites.table.rows import as_row
from local_llm_bench.suites.table.template import cell_text
from local_llm_bench.suites.table.xlsx import read_workbook
from local_llm_bench.web.page_wording import page_message

Entry = dict[str, Any]

PREVIEWED = 20  # cases
SHOWN_IN_FULL = 3
LONGEST_SHOWN = 20_000  # characters of a prompt
_SHOWN_BY_CONTROLS = ("Each prompt is built as ", "The right answers are taken from ")


def describe(suite: Suite) -> Entry:
    return {
        "name": suite.name,
        "about": suite.about,
        "cases": len(suite.cases),
        "mode": suite.mode,
        "settings": suite.settings,
        "photos": any(case.images for case in suite.cases),
        "folders": any(case.files for case in suite.cases),
        "ungraded": not any(case.expect or case.parts for case in suite.cases),
        "warnings": suite.warnings,
        "checks": dict(Counter(check for case in suite.cases for check in case.expect)),
        "code_checks": code_checks_of(suite.cases),
        "preview": [_previewed(case) for case in suite.cases[:PREVIEWED]],
    }


def describe_upload(path: Path, data: bytes, choices: SheetChoices) -> Entry:
    """A suite that can't be run yet gets an `error`, with its columns or its missing files."""
    added = AddedFiles(path, lists_missing=True)
    entry: Entry = {"name": path.name, "choices": choices._asdict()}
    try:
        suite = parse_suite(data, path.name, path.parent, choices=choices, added=added)
    except InputError as error:
        if isinstance(error, NoExpectedColumnError):
            ungraded = describe_upload(path, data, choices._replace(expected=(NO_ANSWERS,)))
            entry["with_own_check"] = ungraded | {"choices": entry["choices"]}
        return entry | _outline(data, path.name, choices) | {"error": page_message(str(error))}
    entry |= describe(suite) | {
        "warnings": [
            page_message(text) for text in suite.warnings if not text.startswith(_SHOWN_BY_CONTROLS)
        ],
        "prompts": [_in_full(case) for case in suite.cases[:SHOWN_IN_FULL]],
        "missing": list(added.missing),
        "unused_files": added.unused(),
    }
    if use := suite.use:
        first = _first_values([case.row for case in suite.cases[:PREVIEWED]])
        entry["columns"] = [
            {"name": name, "first": first.get(name, ""), "use": what}
            for name, what in use.columns.items()
        ]
        entry |= {key: value for key, value in vars(use).items() if key != "columns"}
    if added.missing:
        entry["error"] = f"{path.name} names files that have not been added."
    return entry


def check_of(case: Case, length: int = 120) -> str:
    checks = {**case.expect, **{part.name: part.expect for part in case.parts}}
    return excerpt(", ".join(expectation(name, value) for name, value in checks.items()), length)


def _outline(data: bytes, name: str, choices: SheetChoices) -> Entry:
    """The columns and sheets of a file that was refused, as far as it can be read."""
    with contextlib.suppress(InputError):
        document = read_document(data, name, [], 0, choices)
        rows = [row for _, entry in document.entries if (row := as_row(entry))]
        columns = [{"name": n, "first": first} for n, first in _first_values(rows).items()]
        return {"columns": columns, "sheet": document.sheet, "sheets": document.sheets}
    with contextlib.suppress(InputError):
        book = read_workbook(data, None, [])
        return {"sheet": choices.sheet or book.sheet, "sheets": book.sheets}
    return {}


def _first_values(rows: list[dict[str, Any]]) -> dict[str, str]:
    first: dict[str, str] = {}
    for row in rows:
        for name, cell in row.items():
            first[name] = first.get(name) or excerpt(cell_text(cell), 60)
    return first


def _previewed(case: Case) -> dict[str, str]:
    return {"id": excerpt(case.id), "prompt": excerpt(case.prompt), "check": check_of(case)}


def _in_full(case: Case) -> Entry:
    question = case.question()
    return {
        "id": excerpt(case.id),
        "system": case.rule,
        "prompt": question[:LONGEST_SHOWN],
        "not_shown": len(question[LONGEST_SHOWN:]),
        "photos": case.images,
        "check": check_of(case, 1000),
    }
