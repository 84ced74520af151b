"""Finding a suite, telling its format, and putting its cases together."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path, PurePath
from typing import Any

from local_llm_bench import paths
from local_llm_bench.errors import InputError, NotFoundError
from local_llm_bench.scoring.case import Case, Suite
from local_llm_bench.scoring.suites.cases import Defaults, read_case
from local_llm_bench.scoring.suites.decoding import decode_text, read_bytes, unpack
from local_llm_bench.scoring.suites.fields import (
    Fields,
    count_of,
    known_fields,
    located,
    nearest_or_all,
    quoted,
    text_of,
)
from local_llm_bench.scoring.suites.folder import Folder
from local_llm_bench.scoring.suites.json_text import json_values

_SUITE_KEYS = frozenset(
    {"version", "name", "about", "mode", "author", "rule", "max_tokens", "cases"}
)


def load_suite(source: str) -> Suite:
    """A shipped suite by its name, or a file by its path."""
    shipped = {path.stem: path for path in paths.SUITES.glob("*.json")}
    path = shipped.get(source) or Path(source).expanduser()
    if not path.exists():
        raise NotFoundError(f"There is no suite {source}.{nearest_or_all(source, shipped)}")
    return parse_suite(read_bytes(path), path.name, path.parent)


def shipped_suites() -> list[Suite]:
    return [load_suite(path.stem) for path in sorted(paths.SUITES.glob("*.json"))]


def parse_suite(data: bytes, filename: str, folder: Path | None) -> Suite:
    warnings: list[str] = []
    files = Folder(folder, warnings)
    head = known_fields(
        next(json_values(decode_text(unpack(data), warnings)))[1], _SUITE_KEYS, "a suite"
    )
    defaults = Defaults(
        text_of(head, "mode") or None, text_of(head, "rule"), count_of(head, "max_tokens")
    )
    cases = [read_case(value, n, defaults, files) for n, value in enumerate(head["cases"], 1)]
    digest = hashlib.sha256(json.dumps(cases, default=vars).encode()).hexdigest()
    return Suite(
        text_of(head, "name") or PurePath(filename).stem,
        cases,
        digest,
        text_of(head, "about"),
        defaults.mode,
        files.image_files,
        warnings,
    )
