"""The user's own suite, which grows by a case at a time."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from local_llm_bench.base.codec import loads
from local_llm_bench.base.errors import InputError, StorageError
from local_llm_bench.base.files import try_lock, write_atomic, writing_to
from local_llm_bench.base.text_encoding import read_bytes
from local_llm_bench.records.case import Case
from local_llm_bench.suites.file_kinds import VERSION
from local_llm_bench.suites.keys import Fields, located
from local_llm_bench.suites.loading import parse_suite
from local_llm_bench.suites.table.infer_check import infer_check
from local_llm_bench.suites.table.locale_numbers import NumberReader

_LOCK_WAIT_S = 10


def add_case(path: Path, prompt: str, expected: str, rule: str = "") -> Case:
    """Append a case to a JSON suite, creating it. Adding the same case again changes nothing."""
    try:
        if not prompt.strip():
            raise InputError("the prompt is empty.")
        expect, reference = infer_check(expected, prompt, NumberReader(list))
    except InputError as error:
        raise located("Cannot add the case", error) from None
    entry: Fields = {"prompt": prompt.strip(), "expect": expect, "reference": reference}
    with _locked(path):
        document, cases = _read(path)
        if rule or document.get("rule"):
            entry["rule"] = rule
        document["cases"].append({"id": _new_id(prompt, {case.id for case in cases}), **entry})
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        data = text.encode(errors="backslashreplace")
        added = parse_suite(data, path.name, path.parent).cases[-1]  # never save what won't load
        for case in cases:
            if _asked(case) == _asked(added):
                return case
        write_atomic(Path(os.path.realpath(path)), data)
    return added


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
