"""What differs in how the kinds of result are shown. `view.py` picks one and supplies the rest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from local_llm_bench.base.nodes import Node
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.progress import Progress
from local_llm_bench.harness.result import Result
from local_llm_bench.stats.verdict import Verdict


@dataclass(frozen=True)
class Presentation:
    """None of these functions may change the result that it is given."""

    title: Callable[[Result], str]
    extent: Callable[[Result], str]  # how much was asked, such as "20 cases × 3 repeats"
    progress: Callable[[Result, HarnessModes], Progress]
    blocks: Callable[[Result], list[Node]]  # on the page and in reports
    terminal_blocks: Callable[[Result], list[Node]]
    csv: Callable[[Result], str]
    report_blocks: Callable[[Result], list[Node]] = lambda result: []  # added in reports only
    verdict: Callable[[Result], Verdict | None] = lambda result: None
    is_resumable: Callable[[Result], bool] = lambda result: False
