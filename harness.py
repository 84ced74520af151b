"""Score models, alone or in teams, against known answers."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from bench import connect
from local_llm_bench.catalog import Catalog
from local_llm_bench.cli import run_program
from local_llm_bench.paths import runs_folder
from local_llm_bench.scoring.flags import given_flags, harness_parser
from modes import MODES, find_mode


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_score, argv)


def _score(argv: Sequence[str] | None) -> int:
    parser = harness_parser(__doc__, MODES)
    flags = parser.parse_args(argv)

    # Imported only now, so that --help is quick.
    from local_llm_bench.scoring.commands import Commands
    from local_llm_bench.scoring.office import Office

    backends = connect(flags.host, flags.server)
    office = Office(runs_folder(flags.runs), find_mode, lambda: Catalog(backends), flags.allow_code)
    return Commands(office, flags).run(given_flags(parser, flags))


if __name__ == "__main__":
    sys.exit(main())
