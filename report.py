"""Write a saved run as a standalone HTML page and a Markdown file."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from local_llm_bench.cli import Parser, run_program
from local_llm_bench.files import write_atomic
from local_llm_bench.paths import runs_folder
from local_llm_bench.photos import Album
from local_llm_bench.record import Run
from local_llm_bench.store import read_record
from local_llm_bench.view.formats import excerpt
from local_llm_bench.view.run import run_view
from local_llm_bench.writers.document import Report
from modes import find_mode


def run_report(run: Run) -> Report:
    mode = find_mode(run.mode)
    return Report(f"{mode.title}: {excerpt(run.prompt, 60)}".rstrip(": "), run_view(mode, run))


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_write_reports, argv)


def _write_reports(argv: Sequence[str] | None) -> int:
    parser = Parser("report", __doc__)
    parser.add_argument("file", type=Path, metavar="FILE", help="a run, such as runs/<id>.json")
    flags = parser.parse_args(argv)
    runs = runs_folder(flags.runs)
    report = run_report(read_record(Run, flags.file))
    beside = (
        folder for folder in list(flags.file.resolve().parents)[:2] if (folder / "images").is_dir()
    )
    album = Album(next(beside, runs))
    for ending, text in (("html", report.html(album)), ("md", report.markdown())):
        path = runs / "reports" / f"{flags.file.stem}.{ending}"
        write_atomic(path, text.encode(errors="replace"))
        print(path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
