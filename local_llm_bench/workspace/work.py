"""What a model left behind. As JSON it is the run's answer, and all that the oracle is given."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from local_llm_bench.base.codec import decode
from local_llm_bench.base.errors import InputError
from local_llm_bench.workspace.scratch import Scratch

FINISHED = "finished"


@dataclass
class Work:
    ended: str  # FINISHED, or why it was stopped
    written: dict[str, Any] = field(default_factory=dict)  # every new or changed file, by path
    # By new file: the source files with the same content.
    copies: dict[str, list[str]] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)  # source files that are no longer as they were

    @staticmethod
    def left_in(scratch: Scratch, ended: str) -> Work:
        source = scratch.source
        written = {path: text for path, text in scratch.files.items() if source.get(path) != text}
        twins = {path: [s for s in source if source[s] == text] for path, text in written.items()}
        copies = {path: sources for path, sources in twins.items() if sources}
        return Work(ended, written, copies, [path for path in written if path in source])

    @staticmethod
    def from_answer(answer: str) -> Work | None:
        try:
            return decode(Work, json.loads(answer), "The answer")
        except (InputError, ValueError, RecursionError):
            return None

    def as_answer(self) -> str:
        # Escaped, so that a <think> tag in a file is not taken for the model's own thinking.
        text = json.dumps(vars(self), ensure_ascii=False, indent=1)
        return text.replace("<", "\\u003c").replace("◁", "\\u25c1").replace("[/", "[\\/")

    def texts(self) -> dict[str, str]:
        return {path: as_text(content) for path, content in self.written.items()}


def as_text(content: object) -> str:
    """Models and suites alike may give a JSON file's content as the value itself."""
    if isinstance(content, str):
        return content
    return json.dumps(content, ensure_ascii=False, indent=2) + "\n"
