"""Write docs/flags.md from the programs' own parsers. Run: python3 -m scripts.make_flags_page"""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path

from local_llm_bench.base.wording import listed
from local_llm_bench.cli.flags import ABOUT, parser_for
from modes import MODES

PAGE = Path(__file__).resolve().parent.parent / "docs" / "flags.md"
OPENING = """# Flags

`python3 -m scripts.make_flags_page` writes this page from the programs' `--help`.
"""


def flags_page() -> str:
    """Each flag once, under the programs that take it."""
    programs: dict[tuple[str, str], list[str]] = defaultdict(list)
    for program in ABOUT:
        for place, group in enumerate(parser_for(program, MODES)._action_groups):
            topic = f": {group.title}" if place > 1 else ""  # the first two are argparse's own
            for action in group._group_actions:
                if action.dest != "help":
                    programs[topic, _line(action)].append(f"{program}.py")
    sections: dict[str, list[str]] = defaultdict(list)
    for (topic, line), names in programs.items():
        takers = "Every program" if len(names) == len(ABOUT) else listed(names)
        sections[takers + topic].append(line)
    return OPENING + "".join(f"\n## {title}\n\n{''.join(each)}" for title, each in sections.items())


def _line(action: argparse.Action) -> str:
    value = str(action.metavar or ("|".join(action.choices or ()) or action.dest.upper()))
    if action.nargs == "?":
        value = f"[{value}]"
    values = [value] * (action.nargs if isinstance(action.nargs, int) else 1)
    meaning = ((action.help or "") % vars(action)).replace("<", "\\<")
    return f"- `{' '.join([*action.option_strings, *values])}`: {meaning}\n"


if __name__ == "__main__":
    PAGE.write_text(flags_page(), "utf-8")
