"""harness.py's flags."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from local_llm_bench.cli import Parser
from local_llm_bench.leaderboard.flags import add_leaderboard_flags
from local_llm_bench.mode import Mode
from local_llm_bench.order_flags import add_order_flags


def harness_parser(description: str | None, modes: Sequence[Mode]) -> Parser:
    parser = Parser("harness", description)
    parser.add_argument(
        "suite", nargs="?", help="a shipped suite (default: basics), a file, or speed"
    )
    parser.add_server_flags()
    add_order_flags(parser, modes)

    add = parser.add_argument_group("what is asked").add_argument
    add("--only", metavar="ID,ID", help="just these cases; with --show, print their answers")
    add("--limit", type=int, metavar="N", help="a sample, spread across the suite's tags")
    add("--repeats", type=int, metavar="N", help="ask each case this many times")
    add("--equal-cost", action="store_true", help="add the best member, sampled and voted")
    add("--order", choices=("model", "case"), help="by model (fewest loads; the default) or case")
    add("--cold", action="store_true", help="unload the models before every case")
    add("--parallel", type=int, metavar="N", help="keep this many calls in flight")
    add("--judge", metavar="MODEL", help="also have this model rate the answers, apart from code")
    add(
        "--judge-by",
        choices=("rubric", "reference"),
        help="default: a case's rubric, if it has one",
    )
    add("--allow-code", action="store_true", help="consent to run code that a model wrote")

    add = parser.add_argument_group("what comes out").add_argument
    add("--min-score", type=_share, metavar="X", help="exit with 1 below this, as 0.8 or 80%%")
    add("--csv", nargs="?", const="-", metavar="FILE", help="write a row for each answer")
    add("--author", metavar="NAME", help="recorded with the result")
    add("--reviewer", metavar="NAME", help="recorded with the result")

    add = parser.add_argument_group("speed").add_argument
    add("--prompt-tokens", type=_sizes, metavar="N,N", help="prompt sizes (default 256)")
    add("--output-tokens", type=int, metavar="N", help="how much is written (default 128)")
    add("--warmups", type=int, metavar="N", help="runs that are thrown away (default 3)")
    add("--samples", type=int, metavar="N", help="runs that are measured (default 5)")

    add = (
        parser.add_argument_group("instead of a new run")
        .add_mutually_exclusive_group()
        .add_argument
    )
    add("--list", action="store_true", help="list the shipped suites")
    add("--show", type=Path, metavar="FILE", help="print a saved result")
    add("--resume", type=Path, metavar="FILE", help="ask only what is missing or unscored")
    add("--rescore", type=Path, metavar="FILE", help="grade saved answers again, as a new revision")
    add("--compare", type=Path, nargs=2, metavar="FILE", help="pair two results, case by case")
    add("--leaderboard", action="store_true", help="rank all saved results, or one suite's")
    add_leaderboard_flags(parser)
    return parser


def given_flags(parser: Parser, flags: argparse.Namespace) -> set[str]:
    """The names of those that differ from their defaults."""
    return {name for name, value in vars(flags).items() if value != parser.get_default(name)}


def _sizes(text: str) -> list[int]:
    try:
        return [int(size) for size in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 256,1024") from None


def _share(text: str) -> float:
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a score such as 0.8 or 80%")
    return number / 100 if number > 1 or "%" in text else number
