"""Write a saved run or harness result as a standalone HTML page and a Markdown file."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.cli.flags import answer_help

    answer_help("report", sys.argv[1:])

from local_llm_bench.arena.pick import with_voting
from local_llm_bench.arena.votes import VoteStore
from local_llm_bench.base.errors import reading_saved
from local_llm_bench.base.files import write_atomic
from local_llm_bench.base.paths import runs_folder
from local_llm_bench.base.wording import excerpt
from local_llm_bench.cli.flags import parser_for
from local_llm_bench.cli.program import run_program
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Run
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import keys_of, read_record
from local_llm_bench.scorecard.view import result_report
from local_llm_bench.view.run import run_view
from local_llm_bench.view.writers.report import Report
from modes import find_mode


def run_report(run: Run) -> Report:
    mode = find_mode(run.mode)
    with reading_saved(f"The run {run.id}"):
        return Report(f"{mode.title}: {excerpt(run.prompt, 60)}".rstrip(": "), run_view(mode, run))


def file_report(file: Path, runs: Path | None = None) -> Report:
    if "setups" in keys_of(file):
        result = read_record(Result, file)
        result = with_voting(result, find_mode(None).name, VoteStore(runs or runs_folder(None)))
        return result_report(result, HarnessModes(find_mode(result.mode), find_mode(None)))
    return run_report(read_record(Run, file))


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_write_reports, argv)


def _write_reports(argv: Sequence[str] | None) -> int:
    flags = parser_for("report").parse_args(argv)
    runs = runs_folder(flags.runs)
    report = file_report(flags.file, runs)
    near = list(flags.file.resolve().parents)[:2]  # a file from elsewhere has its photos there
    photo_store = PhotoStore(
        next((folder for folder in near if (folder / "images").is_dir()), runs)
    )
    name = "".join(char if char.isprintable() else "_" for char in flags.file.stem)
    for ending, text in (("html", report.html(photo_store)), ("md", report.markdown())):
        path = runs / "reports" / f"{name}.{ending}"
        write_atomic(path, text.encode(errors="replace"))
        print(path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
