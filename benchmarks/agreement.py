"""The command line and file reading of the benchmarks that compare against labelled data."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

_Found = TypeVar("_Found")


def rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def run(measure: Callable[[Path], _Found], about: str) -> tuple[_Found, bool]:
    """What `measure` finds in the folder that the user names, and whether to list the misses."""
    parser = argparse.ArgumentParser(
        description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--misses", action="store_true", help="list disagreements too")
    args = parser.parse_args()
    try:
        return measure(args.folder), args.misses
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}")
