"""The four programs' flags. It imports next to nothing, so that --help is quick."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from local_llm_bench import __version__
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.options import Setting, declared, flag_of, from_text
from local_llm_bench.base.paths import command
from local_llm_bench.base.wording import read_share
from local_llm_bench.engine.options import SEAT_OPTIONS, RunOptions
from local_llm_bench.harness.options import HarnessOptions, Protocol

if TYPE_CHECKING:
    from local_llm_bench.mode import Mode

ABOUT = {
    "server": "Open the page at http://localhost:8765.",
    "bench": "Ask once and compare, in the terminal.",
    "harness": "Score models, alone or in teams, against known answers.",
    "report": "Write a saved run or result as a standalone HTML page and a Markdown file.",
}
SETTING = "setting_"  # prefix of the argparse name of a flag that is a mode's setting
_PLACEHOLDERS = {
    "choice": "CHOICE",
    "number": "N",
    "decimal": "X",
    "share": "X",
    "text": "TEXT",
    "model": "MODEL",
    "lines": "TEXT",
    "pairs": "NAME:KIND",
    "names": "A,B",
    "numbers": "N,N",
}
_CHECK = "grade with this file's check(answer, row), which returns a bool or (bool, reason)"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")

    def given(self, flags: argparse.Namespace) -> set[str]:
        """The names of the flags that differ from their defaults."""
        return {name for name, value in vars(flags).items() if value != self.get_default(name)}


def parser_for(program: str, modes: Sequence[Mode] = ()) -> Parser:
    # Abbreviations would stop working whenever a similar flag is added.
    parser = Parser(command(program), description=ABOUT[program], allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"Local LLM Bench {__version__}")
    parser.add_argument("--runs", metavar="DIR", help="the runs folder (or $LLM_BENCH_RUNS)")
    if program == "report":
        parser.add_argument("file", type=Path, metavar="FILE", help="such as runs/<id>.json")
    elif program == "server":
        _add_servers(parser)
        _add_serving(parser)
    else:
        _add_servers(parser)
        _add_request(parser, modes)
        (_add_harness if program == "harness" else _add_prompt)(parser)
    return parser


def answer_help(program: str, arguments: Sequence[str]) -> None:
    """Print the help and exit if that is what was asked for, and it needs no mode to be loaded."""
    if {"-h", "--help"} & set(arguments) and not any("--mode" in word for word in arguments):
        with contextlib.suppress(InputError):
            parser_for(program).parse_known_args(arguments)


def _add_servers(parser: Parser) -> None:
    add = parser.add_argument
    add("--host", metavar="URL", help="Ollama (or $OLLAMA_HOST; default 127.0.0.1:11434)")
    more = "one more server, Ollama or OpenAI-compatible, whose models are NAME::model"
    add("--server", action="append", default=[], metavar="NAME=URL", help=more)


def _add_serving(parser: Parser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=8765, help="the page's port (default: %(default)s)")
    setup = "first get Ollama and two small models, where they are missing"
    add("--setup", nargs="?", const="library", choices=("library", "huggingface"), help=setup)
    pull = "get this model too, unless it is there; it implies --setup, and is repeatable"
    add("--pull", action="append", default=[], metavar="MODEL", help=pull)
    add("--allow-code", action="store_true", help="consent to run code that a model wrote")
    add("--check", metavar="FILE.py", help=_CHECK)


def _add_prompt(parser: Parser) -> None:
    parser.usage = "%(prog)s [flags] PROMPT"
    parser.add_argument("prompt", nargs="?", default="", help="'-' reads it from standard input")


def _add_request(parser: Parser, modes: Sequence[Mode]) -> None:
    add = parser.add_argument
    keys = ", ".join(setting.name for setting in SEAT_OPTIONS)
    seats = f"all, or seats in order, each MODEL[@TEMPERATURE][@KEY=VALUE]...; the keys are {keys}"
    add("--chain", metavar="A,B,C", help=seats)
    add("--temperature", metavar="T", help="for every seat: 0 to 2, or 'default' (default: 0)")
    _add_options(add, RunOptions)
    add("--json", action="store_true", help="print the record alone; progress goes to stderr")
    add("--no-save", action="store_true", help="save nothing")

    hint = "`--mode M --help` lists all the modes and their settings, such as --rounds."
    add = parser.add_argument_group("modes", None if modes else hint).add_argument
    names = ", ".join(mode.typed_name for mode in modes)
    add("--mode", metavar="M", help=names or "such as blind (the default), orchestrator or debate")
    short = "short for --mode orchestrator"
    add("--orchestrator", dest="mode", action="store_const", const="orchestrator", help=short)
    add("--moderator", metavar="MODEL", help="the seat on top of the chain (default: its largest)")
    add("--image", action="append", default=[], metavar="FILE", help="a photo; repeatable")
    for name, users in _settings_by_name(modes).items():
        text = "; ".join(f"{mode.title}: {_describe(setting)}" for mode, setting in users)
        add(flag_of(name), dest=SETTING + name, help=text, **_style(users[0][1]))


def _add_harness(parser: Parser) -> None:
    parser.usage = "%(prog)s [SUITE] [flags]"
    parser.add_argument(
        "suite", nargs="?", help="a shipped suite (default basics), a file or speed"
    )

    add = parser.add_argument_group("what is asked").add_argument
    _add_options(add, HarnessOptions)
    variant = "run each seat with this system prompt or template; repeatable"
    add("--variant", action="append", default=[], metavar="NAME=FILE", help=variant)
    add("--allow-code", action="store_true", help="consent to run code that a model wrote")
    add("--check", metavar="FILE.py", help=_CHECK)
    add("--check-sha256", metavar="HASH", help="refuse the file unless its hash starts with this")

    add = parser.add_argument_group("what comes out").add_argument
    add("--min-score", type=_share, metavar="X", help="exit with 1 below this, as 0.8 or 80%%")
    add("--csv", nargs="?", const="-", metavar="FILE", help="export a row for each answer")
    add("--junit", metavar="FILE", help="write the outcomes as JUnit XML")
    add("--use-this", action="store_true", help="print the pick as a request and a Modelfile")
    add("--names", action="store_true", help="name ungraded answers before they are voted on")

    _add_options(parser.add_argument_group("speed").add_argument, Protocol)

    instead = parser.add_argument_group("instead of a new run")
    add = instead.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="list the shipped suites")
    add("--show", type=Path, metavar="FILE", help="print a saved result")
    add("--resume", type=Path, metavar="FILE", help="ask only what is missing or unscored")
    add("--rescore", type=Path, metavar="FILE", help="grade saved answers again, as a new revision")
    add("--compare", type=Path, nargs=2, metavar="FILE", help="pair two results, case by case")
    pick = "vote blind on a result with no expected answers, or have --judge vote"
    add("--pick", type=Path, metavar="FILE", help=pick)
    add("--arena", action="store_true", help="the arena's ratings; with --judge, it votes first")
    add("--leaderboard", action="store_true", help="rank all saved results, or one suite's")

    instead.add_argument(
        "--full", action="store_true", help="with --resume: end a race, and ask all"
    )

    add = parser.add_argument_group("with --leaderboard").add_argument
    add("--tier", help="one size only: micro, small, medium, large, xl, flagship or unknown")
    add("--price-per-hour", metavar="X", help="show the cost of a million tokens, and sort by it")
    add("--score-floor", metavar="X", help="set apart the rows below this, as 0.8 or 80%%")
    add("--hosted-price", metavar="X", help="estimate what the calls would cost at this price each")


def _settings_by_name(modes: Sequence[Mode]) -> dict[str, list[tuple[Mode, Setting]]]:
    named: dict[str, list[tuple[Mode, Setting]]] = {}
    for mode in modes:
        for setting in mode.settings:
            named.setdefault(setting.name, []).append((mode, setting))
    return named


def _add_options(add: Callable[..., object], holder: type) -> None:
    for setting in declared(holder):
        # A help text follows its label, so add that unless the flag's name already says it.
        needs_label = setting.help and setting.label.lower() != setting.name.replace("_", " ")
        label = f"{setting.label.lower()}: " if needs_label else ""
        add(setting.flag, help=label + _describe(setting), **_style(setting))


def _describe(setting: Setting) -> str:
    text = (setting.help or setting.label).rstrip(".")
    choices = f" ({', '.join(setting.choices)})" if setting.choices else ""
    usual = setting.blank or (setting.default if setting.kind in ("choice", "number") else None)
    default = "" if usual is None else f", default {usual}"
    return f"{text[:1].lower()}{text[1:]}{choices}{default}".replace("%", "%%")


def _style(setting: Setting) -> dict[str, Any]:
    if setting.kind == "switch":
        return {"action": "store_const", "const": True}
    if setting.kind in ("lines", "pairs"):
        return {"action": "append", "metavar": _PLACEHOLDERS[setting.kind]}
    return {"type": partial(from_text, setting), "metavar": _PLACEHOLDERS[setting.kind]}


def _share(text: str) -> float:
    if (share := read_share(text)) is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a score such as 0.8 or 80%")
    return share
