"""The flags that describe a run, which bench.py and harness.py share."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from local_llm_bench.mode import Mode, Setting
from local_llm_bench.record import DEFAULT_MAX_TOKENS
from local_llm_bench.tasks import Order, parse_chain, parse_pick


def add_order_flags(parser: argparse.ArgumentParser, modes: Sequence[Mode]) -> None:
    add = parser.add_argument
    add("--chain", metavar="A,B,C", help="seats in order; model@0.7 sets one temperature")
    add("--temperature", metavar="T", help="for every seat: 0 to 2, or 'default' (default: 0)")
    add("--rule", metavar="TEXT", help="an instruction for every seat")
    add(
        "--max-tokens", type=int, metavar="N", help=f"for each reply (default {DEFAULT_MAX_TOKENS})"
    )
    add("--think", action="store_true", help="let models that can think do so")
    add("--seed", type=int, metavar="N", help="what seats' seeds and shuffles follow from")
    add("--json", action="store_true", help="print the record alone; progress goes to stderr")
    add("--no-save", action="store_true", help="save nothing")

    add = parser.add_argument_group("modes").add_argument
    names = [(*mode.aliases, mode.name)[0] for mode in modes]
    add("--mode", metavar="M", help=", ".join(names))
    add("--orchestrator", dest="mode", action="store_const", const="orchestrator", help="that mode")
    add("--moderator", metavar="MODEL", help="the seat on top of the chain (default: its largest)")
    add("--image", action="append", default=[], metavar="FILE", help="a photo; repeatable")
    for name, users in _settings_by_name(modes).items():
        text = "; ".join(f"{mode.title}: {_describe(setting)}" for mode, setting in users)
        flag = f"--{name.replace('_', '-')}"
        add(flag, dest=f"setting_{name}", help=text.replace("%", "%%"), **_style(users[0][1]))


def order_from_flags(flags: argparse.Namespace) -> Order:
    """All but the prompt and the photos."""
    return Order(
        mode=flags.mode,
        chain=None if flags.chain is None else parse_chain(flags.chain),
        moderator=None if flags.moderator is None else parse_pick(flags.moderator),
        rule=flags.rule or "",
        settings={
            name.removeprefix("setting_"): value
            for name, value in vars(flags).items()
            if name.startswith("setting_") and value is not None
        },
        temperature=0 if flags.temperature is None else flags.temperature,
        max_tokens=flags.max_tokens,
        think=flags.think,
        seed=flags.seed,
    )


def _settings_by_name(modes: Sequence[Mode]) -> dict[str, list[tuple[Mode, Setting]]]:
    named: dict[str, list[tuple[Mode, Setting]]] = {}
    for mode in modes:
        for setting in mode.settings:
            named.setdefault(setting.name, []).append((mode, setting))
    return named


def _describe(setting: Setting) -> str:
    text = (setting.help or setting.label).rstrip(".")
    choices = f" ({', '.join(setting.choices)})" if setting.choices else ""
    default = f", default {setting.default}" if setting.kind in ("choice", "number") else ""
    return f"{text[:1].lower()}{text[1:]}{choices}{default}"


def _style(setting: Setting) -> dict[str, Any]:
    styles: dict[str, dict[str, Any]] = {
        "choice": {"metavar": "CHOICE"},
        "number": {"type": int, "metavar": "N"},
        "switch": {"action": "store_const", "const": True},
        "text": {"metavar": "TEXT"},
        "lines": {"action": "append", "metavar": "TEXT"},
        "pairs": {"action": "append", "metavar": "NAME:KIND"},
    }
    return styles[setting.kind]
