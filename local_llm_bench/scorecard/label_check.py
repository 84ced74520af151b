"""For cases graded by the `label` check: recall by label, and which labels get mixed up."""

from __future__ import annotations

from collections import Counter, defaultdict

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.scorecard.tables import best_first, setup_chip
from local_llm_bench.stats.confusion import NO_LABEL, Confusion, right_labels
from local_llm_bench.stats.summary import mean_over_cases
from local_llm_bench.view.widgets import fold, footnote, notice, number_cell, row, table

MOST_COLUMNS = 7  # labels, above which a matrix is too wide to read and mostly zeros
_MOST_UNFOLDED = 4  # matrices
_NONE = "(no label)"


def label_tables(result: Result) -> list[tuple[str, Node]]:
    right = right_labels(result.cases)
    by_setup = {line.setup: line.confusion for line in result.summary}
    matrices = {name: by_setup[name] for name in best_first(result) if by_setup.get(name)}
    if not matrices:
        return []
    picked = {label for matrix in matrices.values() for picks in matrix.values() for label in picks}
    labels = sorted({*right.values(), *picked} - {NO_LABEL}, key=_in_order)
    if len(labels) <= MOST_COLUMNS:
        mixed = [_matrix(result, setup, matrix, labels) for setup, matrix in matrices.items()]
        note = "A row for each expected label, and a column for each label picked."
    else:
        mixed = [_mistakes(matrices, labels)]
        note = "What each setup picked in place of the expected label."
    note += " An answer that names several labels or none, or is cut off, has no label."
    shown = h("div.matrices", *mixed[:_MOST_UNFOLDED])
    others = mixed[_MOST_UNFOLDED:]
    folded = fold("The other setups", h("div.matrices", *others)) if others else None
    folded = folded and h("div", folded, data_only="html")
    return [
        ("Recall by label", h("div.labels", _commonest(result, right), *_recall(result, right))),
        ("Confusion matrix", h("div.labels", shown, folded, footnote(note))),
    ]


def no_better_than_guessing(result: Result) -> list[str]:
    """The setups that score at most what always giving the commonest label would."""
    right = right_labels(result.cases)
    if not right:
        return []
    share = max(Counter(right.values()).values()) / len(right)
    # Only a score over the very same cases can be compared with it.
    whole = [line for line in result.summary if line.cases == len(right) == len(result.cases)]
    return [line.setup for line in whole if (line.rate or 0) <= share + 1e-9]


def _in_order(label: str) -> tuple[int, str]:
    """So that 10 comes after 9."""
    return len(label) if label.isdigit() else 0, label.casefold()


def _commonest(result: Result, right: dict[str, str]) -> Node:
    """A note on what always guessing the commonest label would score."""
    ((label, count),) = Counter(right.values()).most_common(1)
    share = count / len(right)
    text = (
        f'Always guessing the commonest label, "{label}", would score {wording.percent(share)} '
        f"({count:,} of {wording.counted(len(right), 'case')} with a label)."
    )
    if behind := no_better_than_guessing(result):
        return notice(f"{text} No better than that: {', '.join(behind)}.", "warn")
    return notice(text)


def _recall(result: Result, right: dict[str, str]) -> list[Node]:
    """From the grades rather than the picks, so that one that the user overruled counts."""
    passes: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for score in result.scores:
        if score.case in right and score.outcome != "unscored":
            passes[right[score.case], score.setup].append((score.case, score.outcome == "pass"))
    names, counts = best_first(result), Counter(right.values())
    rows = []
    for label in sorted(counts, key=_in_order):
        shares = (mean_over_cases(passes[label, name]) for name in names)
        cells = (number_cell(wording.percent(share), share) for share in shares)
        rows.append(row(label, number_cell(f"{counts[label]:,}", counts[label]), *cells))
    return [
        table(["Label", "Cases", *names], rows, sortable=True),
        footnote("Of the cases that expect each label, the share that were answered rightly."),
    ]


def _matrix(result: Result, setup: str, matrix: Confusion, labels: list[str]) -> Node:
    rows = [
        row(label, *(_count(matrix[label], pick, label) for pick in [*labels, NO_LABEL]))
        for label in labels
        if label in matrix
    ]
    grid = table(["Expected", *labels, _NONE], rows)
    return h("div", h("p", setup_chip(result, setup), " picked:"), grid)


def _count(picks: dict[str, int], picked: str, expected: str) -> Node:
    count = picks.get(picked, 0)
    tone = "muted" if not count else "good" if picked == expected else "bad"
    return h("td.num", h(f"span.count.{tone}", f"{count:,}"), data_value=count)


def _mistakes(matrices: dict[str, Confusion], labels: list[str]) -> Node:
    def instead(label: str, matrix: Confusion) -> str:
        wrong = (pair for pair in Counter(matrix.get(label, {})).most_common() if pair[0] != label)
        return ", ".join(f"{picked or _NONE} ×{count:,}" for picked, count in wrong)

    found = {label: [instead(label, matrix) for matrix in matrices.values()] for label in labels}
    rows = [
        row(label, *(cell or "·" for cell in cells)) for label, cells in found.items() if any(cells)
    ]
    return table(["Expected", *matrices], rows) if rows else notice("No label was mistaken.")
