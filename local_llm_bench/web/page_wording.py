"""Messages are written for the terminal. Here their flags become the page's controls.

Only whole phrases are replaced, so a flag in a user's or a model's text stays as it is. A flag
that starts the server has no control, and is still named. `tests/web/test_page_wording.py` finds
any message that is missing here.
"""

from __future__ import annotations

import re

from local_llm_bench.base.nodes import Node
from local_llm_bench.base.paths import command

_SERVER, _HARNESS = command("server"), command("harness")
_PHRASES = {
    # Models
    f"Start Ollama, run “{_SERVER} --setup”, or name another with --host.": (
        "Start Ollama, or install it from ollama.com, and try again."
    ),
    f"Get two with “{_SERVER} --setup”, and any other with --pull MODEL.": (
        "Get one with Ollama, such as smollm2:360m, and press Refresh."
    ),
    "Add --read-as fields.": "Choose Custom fields under Read as.",
    # Sheets
    "Name it with --expected COLUMN, or give --expected none to grade nothing": (
        "Tick it under Expected, or tick Grade nothing"
    ),
    "Give one of those to --expected": "Tick one of those under Expected",
    "Name one with --expected": "Tick one under Expected",
    "Leave --expected out": "Press Reset",
    "Leave --sheet out": "Press Reset",
    "--sheet picks another": "Choose another under Sheet",
    "with --template": "in Template",
    "your own code through --check": "your own code: start the server with --check",
    # The Harness's form
    "Leave --mode out": "Choose another Mode",
    "Leave --judge out": "Clear Judge, under More options",
    "Leave --check out": "Untick your own check",
    "--equal-cost needs": "Equal cost needs",
    "Add --mode debate or orchestrator": "Choose a team's Mode",
    "with --equal-cost or --cold": "with Equal cost or “Unload before every case”",
    "case by case (--order case)": "case by case, under More options,",
    "--judge MODEL has a model rate them": "A Judge, under More options, would rate them",
    "so --reuse skips": "so “Reuse saved answers” skips",
    "Add --reuse to": "Tick “Reuse saved answers” to",
    # A result's buttons
    "Resume (--resume)": "Resume",
    "Rescore (--rescore)": "Rescore",
    "the new one (--rescore)": "the new one",
    "resume with more tokens (--max-tokens)": "press “Redo cut answers”",
    "resume with more tokens (--resume, --max-tokens)": "press “Redo cut answers”",
    "--max-tokens can be raised": "Max tokens can be raised",
    "Rescore it with --check": "Start the server with --check, and press Rescore",
    "pass --allow-code, which also works with --rescore": "start the server with --allow-code",
    # The boards
    f" {_HARNESS} --compare pairs two results, and can tell closer scores apart.": (
        " To tell closer scores apart, run those models together in the Harness."
    ),
    f"in the Harness, or with {_HARNESS}": "in the Harness.",
    f"on a suite: {_HARNESS} --chain A,B": "on a suite in the Harness.",
}
_ANY_PHRASE = re.compile("|".join(map(re.escape, _PHRASES)))
_NO_MESSAGES = frozenset({"pre", "code", "table", "svg", "math"})


def page_message(message: str) -> str:
    return _ANY_PHRASE.sub(lambda found: _PHRASES[found[0]], message)


def page_view(node: Node) -> Node:
    if isinstance(node, str):
        return page_message(node)
    tag, attributes, *children = node
    if tag in _NO_MESSAGES or attributes.get("class") == "prose":
        return node
    return [tag, attributes, *map(page_view, children)]
