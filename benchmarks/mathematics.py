"""How many real replies with LaTeX are shown with none of it left as source.

FOLDER holds replies.jsonl and answers-public.jsonl. Half of the rows are held out: --misses never
shows them, so that they stay a fair test of rules written from the rest.
"""

from __future__ import annotations

import hashlib
import re
import sys
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.agreement import rows, run
from local_llm_bench.base.nodes import Node, text_of
from local_llm_bench.view.markdown import parse

FILES = ("replies", "answers-public")
# LaTeX source, matched independently of the parser: a command, a delimiter, a braced script, or a
# short $…$.
SOURCE = re.compile(
    r"\\[A-Za-z]{2,}|\\[()\[\]]|\$\$|[\^_]\{"
    r"|(?<![\w$])\$(?:[A-Za-z(-][^$\n]{0,60}|[0-9][^$\s]{0,20})(?<![\s=*+/-])\$(?![\w<])"
)
CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)


class Shown(NamedTuple):
    id: str
    held_out: bool
    left: str  # the first source that shows, with the text around it


def prose(node: Node) -> str:
    if isinstance(node, str) or node[0] == "math":
        return text_of(node)
    if node[0] == "code":
        return " "
    return "".join(map(prose, node[2:])) + ("" if node[0] in ("strong", "em") else "\n")


def show(name: str, reply: str) -> Shown:
    text = "".join(map(prose, parse(reply)))
    found = SOURCE.search(text)
    left = text[max(found.start() - 30, 0) : found.end() + 90] if found else ""
    return Shown(name, hashlib.sha256(name.encode()).digest()[0] % 2 == 0, left)


def measure(folder: Path) -> dict[str, list[Shown]]:
    return {
        name: [
            show(row["id"], row["answer"])
            for row in rows(folder / f"{name}.jsonl")
            if SOURCE.search(CODE.sub("", row["answer"]))
        ]
        for name in FILES
    }


def share(replies: list[Shown]) -> str:
    clean = sum(not reply.left for reply in replies)
    return f"{clean}/{len(replies)} {clean / len(replies):6.1%}" if replies else "-"


def main() -> None:
    groups, misses = run(measure, __doc__)
    groups["all"] = [reply for name in FILES for reply in groups[name]]
    print(f"{'':16}{'developed on':>18}{'held out':>18}")
    for name, replies in groups.items():
        seen, unseen = ([r for r in replies if r.held_out == held] for held in (False, True))
        print(f"{name:16}{share(seen):>18}{share(unseen):>18}")
    for reply in groups["all"] if misses else []:
        if reply.left and not reply.held_out:
            print(f"{reply.id}: {reply.left!r}")


if __name__ == "__main__":
    main()
