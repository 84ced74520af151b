"""The table of every pair of setups."""

from __future__ import annotations

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.scorecard.tables import count_cell, setup_chip
from local_llm_bench.stats.recommendation import Recommendation
from local_llm_bench.stats.summary import Comparison
from local_llm_bench.view.widgets import footnote, number_cell, row, table

_OWN_TEST = (
    "† By the recommendation's test, which compares only with the best. The corrected p also "
    "guards every other pair, so it asks for more."
)


def comparisons_table(result: Result) -> Node | None:
    pairs = [pair for pair in result.comparisons if pair.cases]
    findings = [_finding(pair, result.recommendation) for pair in pairs]
    rows = [
        row(
            setup_chip(result, pair.a),
            setup_chip(result, pair.b),
            count_cell(pair.a_only),
            count_cell(pair.b_only),
            number_cell(_p(pair.p), pair.p),
            number_cell(_p(pair.p_corrected), pair.p_corrected),
            finding,
        )
        for pair, finding in zip(pairs, findings)
    ]
    headings = ["A", "B", "A better on", "B better on", "p", "Corrected", "Better"]
    note = footnote(_OWN_TEST) if any(text.endswith("†") for text in findings) else None
    return h("div", table(headings, rows), note) if rows else None


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _finding(pair: Comparison, found: Recommendation | None) -> str:
    if pair.winner:
        return pair.winner
    if found:
        best = found.use if found.shown else found.top
        if any({pair.a, pair.b} == {best, other} for other in found.ruled_out):
            return f"{best} †"
    return "hangs on cut or unscored" if pair.could_win else "can't tell"
