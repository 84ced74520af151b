"""Score models, alone or in teams, against known answers."""

from __future__ import annotations

import sys
from collections.abc import Sequence

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.flags import answer_help

    answer_help("harness", sys.argv[1:])

from bench import connect
from local_llm_bench.catalog import Catalog
from local_llm_bench.flags import parser_for
from local_llm_bench.paths import runs_folder
from local_llm_bench.scoring.office import Office
from local_llm_bench.terminal.cli import run_program
from local_llm_bench.terminal.harness_commands import Commands
from modes import MODES, find_mode


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_score, argv)


def _score(argv: Sequence[str] | None) -> int:
    parser = parser_for("harness", MODES)
    flags = parser.parse_args(argv)

    backends = connect(flags.host, flags.server)
    office = Office(runs_folder(flags.runs), find_mode, lambda: Catalog(backends), flags.allow_code)
    return Commands(office, flags).run(parser.given(flags))


if __name__ == "__main__":
    sys.exit(main())
