"""Score models, alone or in teams, against known answers."""

from __future__ import annotations

import sys
from collections.abc import Sequence

if __name__ == "__main__":  # before the imports below, so that --help is quick
    from local_llm_bench.cli.flags import answer_help

    answer_help("harness", sys.argv[1:])

from bench import connect
from local_llm_bench.backends.catalog import Catalog
from local_llm_bench.base.paths import runs_folder
from local_llm_bench.cli.flags import parser_for
from local_llm_bench.cli.harness_commands import Commands
from local_llm_bench.cli.program import run_program
from local_llm_bench.harness.named_check import NamedCheck
from local_llm_bench.harness.service import Harness
from modes import MODES, find_mode


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(_score, argv)


def _score(argv: Sequence[str] | None) -> int:
    parser = parser_for("harness", MODES)
    flags = parser.parse_args(argv)

    backends = connect(flags.host, flags.server)
    check = None if flags.check is None else NamedCheck(flags.check, flags.check_sha256)
    harness = Harness(
        runs_folder(flags.runs), find_mode, lambda: Catalog(backends), flags.allow_code, check
    )
    return Commands(harness, flags).run(parser.given(flags))


if __name__ == "__main__":
    sys.exit(main())
