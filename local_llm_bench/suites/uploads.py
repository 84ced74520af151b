"""The folder of the user's own suites: their files, what was chosen for each, and older copies."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Optional

from local_llm_bench.base.codec import decode, dumps, loads
from local_llm_bench.base.errors import NotFoundError
from local_llm_bench.base.files import allowed_name, write_atomic, writing_to
from local_llm_bench.base.text_encoding import read_bytes
from local_llm_bench.suites.table.task import SheetChoices, sheet_choices

ENDINGS = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".xlsx", ".gz")
OWN_CASES = "mine.json"
LONGEST_NAME = 60  # characters of up to 4 bytes, where a file's name may have 255
_REPLACED = "replaced"


@dataclass
class SavedChoices:
    template: Optional[str] = None
    expected: list[str] = field(default_factory=list)
    sheet: Optional[str] = None


def file_name(given: str) -> str:
    last = given.replace("\\", "/").rpartition("/")[2]
    name = re.sub(r"[^\w .()+-]", "_", last)[-LONGEST_NAME:].lstrip(". ")
    return allowed_name(name) or "suite.json"


def uploaded(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("[!.]*"))
    return [path for path in paths if path.is_file() and path.suffix.lower() in ENDINGS]


def place_for(folder: Path, name: str, data: bytes, replaces: bool) -> Path:
    """Where an upload goes. Unless it `replaces`, a name in use for other content gets a number."""
    path, (stem, dot, ending), copy = folder / name, name.partition("."), 1
    while path.name.lower() == OWN_CASES or (not replaces and _differs(path, data)):
        copy += 1
        path = folder / f"{stem} ({copy}){dot}{ending}"
    # Some systems ignore case, and the file is then listed as it was first spelled.
    return next((old for old in uploaded(folder) if path.exists() and old.samefile(path)), path)


def replace_suite(path: Path, data: bytes | None) -> str | None:
    """Write a suite, or remove it. Returns where its old content is kept, within its folder."""
    kept = None
    if _differs(path, data):
        moment = datetime.now(timezone.utc).strftime("%Y%m%d-%H%M%S-%f")
        kept = f"{_REPLACED}/{moment}/{path.name}"
        write_atomic(path.parent / kept, read_bytes(path))
    if data is None:
        with writing_to(path.parent):
            path.unlink()
    else:
        write_atomic(path.resolve(), data)
    return kept


def restore(folder: Path, kept: str) -> tuple[Path, str | None]:
    """Undo `replace_suite`. What is there now is kept in its turn."""
    for old in folder.glob(f"{_REPLACED}/*/*"):
        if old.relative_to(folder).as_posix() == kept:
            return folder / old.name, replace_suite(folder / old.name, read_bytes(old))
    raise NotFoundError("That older copy is no longer in the runs folder.")


def choices_for(path: Path) -> SheetChoices:
    file = _choices_file(path)
    if not file.exists():
        return SheetChoices()
    name = f"choices/{file.name}"
    return sheet_choices(vars(decode(SavedChoices, loads(read_bytes(file), name), name)))


def remember_choices(path: Path, choices: SavedChoices) -> None:
    write_atomic(_choices_file(path), dumps(choices).encode())


def _choices_file(path: Path) -> Path:
    return path.parent / "choices" / f"{path.name}.json"


def _differs(path: Path, data: bytes | None) -> bool:
    return path.exists() and path.read_bytes() != data
