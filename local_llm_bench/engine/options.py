"""The options of a run in any mode, and of one seat. --help imports this, so keep it light."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from local_llm_bench.base.options import Setting, option

MAX_TOKENS = 131_072
MAX_PROMPT = 2_000_000  # characters
THINKING_ROOM = 4096  # tokens


@dataclass
class RunOptions:
    rule: str = option(
        "text",
        "",
        "System prompt",
        "For every seat, such as “Answer in one sentence.”",
        most=MAX_PROMPT,
    )
    max_tokens: Optional[int] = option(
        "number", None, "Max tokens", "For one answer.", least=1, most=MAX_TOKENS, blank="1024"
    )
    think: bool = option(
        "switch", False, "Let models think first", "For models that can. It is slower."
    )
    seed: Optional[int] = option(
        "number", None, "Seed", "Sampling, shuffles and generated cases follow it.", shown="never"
    )


# An option that is sent to the server also needs a line in each client's table of options.
SEAT_OPTIONS = (
    Setting("rule", "System prompt", "text", None, "For this seat alone.", most=MAX_PROMPT),
    Setting("think", "Thinking", "choice", None, "On, off, or a level that the model lists."),
    Setting(
        "think_tokens",
        "Room to think",
        "number",
        None,
        "Tokens, on top of the answer's.",
        most=MAX_TOKENS,
        blank=str(THINKING_ROOM),
    ),
    Setting(
        "format",
        "Output",
        "choice",
        None,
        "Force JSON, or the schema that follows from the case.",
        choices={"json": "Any JSON", "schema": "The case's schema"},
    ),
    Setting("num_ctx", "Context", "number", None, "In tokens.", least=128, blank="as needed"),
    Setting("top_p", "Top p", "decimal", None, most=1),
    Setting("top_k", "Top k", "number", None, most=1_000_000),
    Setting("min_p", "Min p", "decimal", None, most=1),
    Setting("repeat_penalty", "Repeat penalty", "decimal", None, most=10),
    Setting("presence_penalty", "Presence penalty", "decimal", None, least=-2, most=2),
)
