"""Finding a suite and putting its cases together."""

from __future__ import annotations

import contextlib
import gc
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from local_llm_bench.base import paths
from local_llm_bench.base.errors import InputError, NotFoundError, did_you_mean
from local_llm_bench.base.text_encoding import read_bytes
from local_llm_bench.records.case import Case, SheetUse, Suite
from local_llm_bench.suites.added_files import AddedFiles
from local_llm_bench.suites.attachments import Folder
from local_llm_bench.suites.cases import Defaults, read_case
from local_llm_bench.suites.file_kinds import (
    Document,
    read_document,
    unpacked_name,
    up_to_the_limit,
)
from local_llm_bench.suites.keys import count_of, located, quoted, text_of, texts_of
from local_llm_bench.suites.table.rows import RowReader, as_row
from local_llm_bench.suites.table.task import SheetChoices
from local_llm_bench.suites.table.template import Template

_USUAL = SheetChoices()


def load_suite(source: str, seed: int = 0, choices: SheetChoices = _USUAL) -> Suite:
    """A shipped suite by its name, or a file by its path. `seed` varies only a generated one."""
    shipped = _shipped_files()
    path = shipped.get(source) or Path(os.path.expanduser(source))
    if not source or not os.path.lexists(path):
        raise NotFoundError(_not_found(source, path, list(shipped)))
    try:
        data = read_bytes(path)
    except InputError as error:
        raise located(source, error) from None
    return parse_suite(data, path.name, path.parent, seed, choices, AddedFiles(path))


def shipped_suites() -> list[Suite]:
    return [load_suite(name) for name in _shipped_files()]


@contextlib.contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Reading makes many objects and no cycles, so looking for cycles only slows it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_garbage_collection()
def parse_suite(
    data: bytes,
    filename: str,
    folder: Path | None,
    seed: int = 0,
    choices: SheetChoices = _USUAL,
    added: AddedFiles | None = None,
) -> Suite:
    """Attachments and images are looked for among the `added` files, then in `folder`."""
    warnings: list[str] = []
    files = Folder(folder, warnings, added)
    try:
        document = read_document(data, filename, warnings, seed, choices)
        head = document.head
        if "include" in head:
            cases, use = _included(document, files, warnings, seed), None
        else:
            cases, use = _read_cases(document, files, warnings, choices)
        if use is None:
            _apply_to_written_cases(choices, cases)
        return Suite(
            name=text_of(head, "name").strip() or _name_of(filename, document),
            cases=cases,
            hash=_hash(cases, files.image_digests),
            about=text_of(head, "about"),
            mode=_mode(document),
            image_files=files.image_files,
            warnings=warnings,
            use=use,
            settings={"alone": True} if use and any(case.images for case in cases) else {},
        )
    except InputError as error:
        raise located(filename, error) from None
    except MemoryError:
        raise InputError(f"{filename}: it does not fit in memory. Split it up.") from None


def _name_of(filename: str, document: Document) -> str:
    """Each sheet of a workbook is a suite of its own."""
    stem = unpacked_name(filename).stem
    return f"{stem} ({document.sheet})" if len(document.sheets) > 1 else stem


def _shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(paths.SUITES.glob("*.json"))}


def _not_found(source: str, path: Path, shipped: list[str]) -> str:
    if not path.suffix and len(path.parts) <= 1:
        hint = did_you_mean(source, shipped) or f" Give a file, or one of: {', '.join(shipped)}."
        return f"There is no suite {quoted(source)}.{hint}"
    try:
        beside = os.listdir(path.parent)
    except (OSError, ValueError):
        beside = []
    hint = did_you_mean(path.name, beside, cutoff=0.8) or did_you_mean(path.stem, shipped, 0.8)
    return f"There is no file {source}.{hint}"


def _mode(document: Document) -> str | None:
    return text_of(document.head, "mode").strip().lower() or None


def _included(document: Document, files: Folder, warnings: list[str], seed: int) -> list[Case]:
    """The cases of other suites, each just as its own suite asks it."""
    names = texts_of(document.head, "include")
    if own := sorted(document.head.keys() & {"cases", "generator", "rule", "max_tokens"}):
        raise InputError(f"it has both include and {own[0]}. Move that to an included suite.")
    if not names:
        raise InputError('include is empty. Name the files, such as ["a.json", "b.json"].')
    cases: dict[str, Case] = {}
    for name in names:
        try:
            part = read_document(files.suite_beside(name), name, warnings, seed, _USUAL)
            if "include" in part.head:
                raise InputError("it includes suites itself. Name those instead.")
            if _mode(part) != _mode(document):
                raise InputError("its mode is not this suite's. Give both the same one.")
            for case in _read_cases(part, files, warnings, _USUAL)[0]:
                if cases.setdefault(case.id, case) is not case:
                    raise InputError(f"an earlier suite has the id {quoted(case.id)}. Change one.")
        except InputError as error:
            raise InputError(f"include {quoted(name)}: {error}") from None
    return up_to_the_limit(cases.values())


def _read_cases(
    document: Document, files: Folder, warnings: list[str], choices: SheetChoices
) -> tuple[list[Case], SheetUse | None]:
    head = document.head
    defaults = Defaults(_mode(document), text_of(head, "rule"), count_of(head, "max_tokens"))
    if not document.entries:
        raise InputError("it has no cases.")
    rows = [as_row(entry) for _, entry in document.entries]
    sheet = [row for row in rows if row is not None]
    reader = RowReader(sheet, document.separator, choices) if sheet else None
    defaults.is_ungraded = bool(reader and reader.task.is_ungraded) and len(sheet) == len(rows)
    cases: list[Case] = []
    first_use: dict[str, int] = {}
    for (number, entry), row in zip(document.entries, rows):
        try:
            keys, cells = reader.as_case(row) if reader and row is not None else (entry, {})
            case = read_case(keys, len(cases) + 1, defaults, files)
            if case.id in first_use:
                earlier = f"{document.unit} {first_use[case.id]}"
                raise InputError(f"duplicate id {quoted(case.id)}, as in {earlier}. Change one.")
        except InputError as error:
            raise located(f"{document.unit} {number}{_id_shown(entry)}", error) from None
        first_use[case.id], case.row = number, cells
        cases.append(case)
    if reader is None:
        return cases, None
    warnings += reader.warnings()
    task = reader.task
    use = SheetUse(task.uses, task.template.text, task.expected, task.label_names, task.fields)
    use.sheet, use.sheets = document.sheet, document.sheets
    return cases, use


def _apply_to_written_cases(choices: SheetChoices, cases: list[Case]) -> None:
    """Apply a template to cases that are not from a sheet. Its only column is {prompt}."""
    if choices.expected:
        raise InputError(
            "its cases have checks of their own, and no columns. Leave --expected out."
        )
    if choices.template:
        template = Template(choices.template, ["prompt"])
        template.check()
        if not template.columns:
            raise InputError("the template leaves the question out. Put {prompt} in it.")
        for case in cases:
            case.prompt = template.fill({"prompt": case.prompt})


def _id_shown(entry: Any) -> str:
    name = entry.get("id") if isinstance(entry, dict) else None
    return f" ({quoted(name)})" if name else ""


def _hash(cases: list[Case], image_digests: dict[str, str]) -> str:
    """Tags, references and the suite's name change no question and no grade, so they stay out."""
    encode = json.JSONEncoder(default=vars, sort_keys=True, check_circular=False).encode
    # The JSON of [cases, digests], a case at a time: a thousand may share one large attachment.
    digest = hashlib.sha256(b"[[")
    for place, case in enumerate(cases):
        asked = (
            case.id, case.prompt, case.expect, case.attach, case.parts, case.total, case.rule,
            case.settings, case.max_tokens, case.images, *([case.files] if case.files else []),
        )  # fmt: skip
        digest.update(f"{', ' if place else ''}{encode(asked)}".encode())
    digest.update(f"], {encode(image_digests)}]".encode())
    return digest.hexdigest()
