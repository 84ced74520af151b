"""The user's own suite, which is added to and corrected a case at a time."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from local_llm_bench.base.codec import loads
from local_llm_bench.base.errors import InputError, NotFoundError, StorageError
from local_llm_bench.base.files import try_lock, write_atomic, writing_to
from local_llm_bench.base.text_encoding import read_bytes
from local_llm_bench.records.case import Case
from local_llm_bench.suites.file_kinds import VERSION
from local_llm_bench.suites.keys import Fields, located, quoted
from local_llm_bench.suites.loading import parse_suite
from local_llm_bench.suites.table.expected_values import ValueColumn
from local_llm_bench.suites.uploads import replace_suite

_LOCK_WAIT_S = 10


def add_case(path: Path, prompt: str, expected: str, rule: str = "") -> Case:
    """Append a case to a JSON suite, creating it. Adding the same case again changes nothing."""
    entry = _entry(prompt, expected, "Cannot add the case")
    with _locked(path):
        document, cases = _read(path)
        if rule or document.get("rule"):
            entry["rule"] = rule
        document["cases"].append({"id": _new_id(prompt, {case.id for case in cases}), **entry})
        data, (*_, added) = _checked(document, path)
        for case in cases:
            if _asked(case) == _asked(added):
                return case
        write_atomic(Path(os.path.realpath(path)), data)
    return added


def edit_case(path: Path, case_id: str, prompt: str, expected: str | None, rule: str) -> Case:
    """The case keeps its id and its other keys, and its checks unless `expected` is given."""
    changes = _entry(prompt, expected, "Cannot save the case")
    with _locked(path):
        document, cases = _read(path)
        place = _place(cases, case_id)
        entry = document["cases"][place]
        if not (isinstance(entry, dict) and {"prompt", "expect"} <= entry.keys()):
            raise InputError(f"That case was not added on the page. Edit it in {path.name}.")
        entry.update(changes if rule == cases[place].rule else {**changes, "rule": rule})
        data, cases = _checked(document, path)
        replace_suite(path, data)
    return cases[place]


def remove_case(path: Path, case_id: str) -> str | None:
    """Returns the path of the suite's old copy. Removing the last case removes the file."""
    with _locked(path):
        document, cases = _read(path)
        del document["cases"][_place(cases, case_id)]
        return replace_suite(path, _checked(document, path)[0] if document["cases"] else None)


def cases_in(path: Path) -> list[Case]:
    return _read(path)[1]


def warnings_about(expected: str, prompt: str) -> list[str]:
    """The warnings that an uploaded sheet would get for this right answer."""
    column = ValueColumn([expected], ",")
    column.check(expected, prompt)
    return column.warnings()


def _entry(prompt: str, expected: str | None, refusal: str) -> Fields:
    entry: Fields = {"prompt": prompt.strip()}
    try:
        if not entry["prompt"]:
            raise InputError("the prompt is empty.")
        if expected is not None:
            column = ValueColumn([expected], ",")
            entry["expect"], entry["reference"] = column.check(expected, prompt)
    except InputError as error:
        raise located(refusal, error) from None
    return entry


def _checked(document: Fields, path: Path) -> tuple[bytes, list[Case]]:
    """The file's content and its cases, so that what won't load is never saved."""
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    data = text.encode(errors="backslashreplace")
    return data, parse_suite(data, path.name, path.parent).cases


def _place(cases: list[Case], case_id: str) -> int:
    for place, case in enumerate(cases):
        if case.id == case_id:
            return place
    raise NotFoundError(f"Your suite has no case {quoted(case_id)}.")


def _asked(case: Case) -> tuple[object, ...]:
    return case.question(), case.expect, case.rule


def _read(path: Path) -> tuple[Fields, list[Case]]:
    if not path.exists():
        return {"version": VERSION, "name": path.stem, "cases": []}, []
    try:
        data = read_bytes(path)
    except InputError as error:
        raise located(path.name, error) from None
    document = loads(data, path.name)
    if not isinstance(document, dict) or not isinstance(document.get("cases"), list):
        raise InputError(f'{path.name} is not a suite of the form {{"cases": [...]}}.')
    if document["cases"]:
        return document, parse_suite(data, path.name, path.parent).cases
    return document, []


def _new_id(prompt: str, taken: set[str]) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", prompt[:200].lower())[:5])[:40].rstrip("-")
    if not stem or stem.isdecimal():  # cases without an id go by their number
        stem = f"case-{stem}".rstrip("-")
    name, copy = stem, 1
    while name in taken:
        copy += 1
        name = f"{stem}-{copy}"
    return name


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Two tabs that add at once must not each save without the other's case."""
    with writing_to(path.parent), path.with_name(f".{path.name}.lock").open("ab") as lock:
        deadline = time.monotonic() + _LOCK_WAIT_S
        while not try_lock(lock.fileno()):
            if time.monotonic() > deadline:
                raise StorageError(f"Another program is writing to {path}. Try again.")
            time.sleep(0.01)
        yield
