"""The `local-llm-bench` command, which starts one of the top-level programs."""

from __future__ import annotations

import sys
from importlib import import_module

from local_llm_bench import __version__
from local_llm_bench.base.errors import did_you_mean
from local_llm_bench.base.paths import APP
from local_llm_bench.cli.flags import ABOUT, answer_help

PROGRAMS = {"serve": "server", "ask": "bench", "harness": "harness", "report": "report"}


def main() -> int:
    verb, *arguments = sys.argv[1:] or [""]
    if verb in PROGRAMS:
        answer_help(PROGRAMS[verb], arguments)
        sys.path.insert(0, str(APP))
        return int(import_module(PROGRAMS[verb]).main(arguments))
    if verb == "--version":
        print(f"Local LLM Bench {__version__}")
        return 0
    lines = [f"  {name:<9}{ABOUT[program]}" for name, program in PROGRAMS.items()]
    usage = "\n".join(["usage: local-llm-bench COMMAND [--help]", "", *lines])
    if verb in ("-h", "--help"):
        print(usage)
        return 0
    hint = did_you_mean(verb, PROGRAMS, cutoff=0)
    print(f"Error: There is no command {verb!r}.{hint}" if verb else usage, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
