"""Every case against every setup, and the answers behind each cell."""

from __future__ import annotations

from dataclasses import replace
from os.path import commonprefix

from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.keys import key_text
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Case, Score
from local_llm_bench.scorecard.gallery import artifact_nodes
from local_llm_bench.scorecard.tables import best_first, setup_chip
from local_llm_bench.view.widgets import (
    Tone,
    badge,
    clamped,
    facts,
    fold,
    footnote,
    notice,
    prose,
    verbatim,
)

MOST_ROWS = 2000
_MOST_WIDE = 6  # setups, above which a cell has only its mark
_MOST_QUOTED = 2000  # characters of a prompt or a key
_GIST = 40  # characters
_REUSED = "°"
_LOOK: dict[str, tuple[str, Tone]] = {
    "pass": ("✓", "good"),
    "fail": ("✗", "bad"),
    "cut": ("cut", "warn"),
    "unscored": ("?", "muted"),
    "ungraded": ("answered", "muted"),
}

_RARE_FLAGS = ("unsure", "reviewed")  # each has a button only where some case has it

Cells = dict[tuple[str, str], list[Score]]  # by case and setup: a score for each repeat


def cells_of(result: Result) -> Cells:
    cells: Cells = {}
    for score in result.scores:
        cells.setdefault((score.case, score.setup), []).append(score)
    return cells


def case_grid(result: Result) -> list[Node]:
    cells, names = cells_of(result), _columns(result)
    counts = dict.fromkeys(("all", "wrong", "different", "cut", *_RARE_FLAGS), 0)
    corrected, is_compact = {key.case for key in result.user_keys}, len(names) > _MOST_WIDE
    answered = {case for case, _ in cells}
    cases = [case for case in result.cases if not result.race or case.id in answered]
    rows, shown = [], cases[:MOST_ROWS]
    for case, gist in zip(shown, _gists(shown)):
        by_setup = [cells.get((case.id, name), []) for name in names]
        flags = _flags(by_setup, case.id in corrected)
        for flag in flags:
            counts[flag] += 1
        # A spreadsheet's cases are only numbered.
        about = h("span.muted", f" {gist}") if case.id.isdigit() else None
        label = h(
            "th",
            case.id,
            "*" if case.id in corrected else None,
            about,
            scope="row",
            title=wording.excerpt(case.prompt, 300),
        )
        marks = (_cell(scores, is_compact) for scores in by_setup)
        rows.append(h("tr", label, *marks, data_flags=" ".join(flags)))
    titles = (h("span", name) if is_compact else name for name in names)  # turned on their side
    head = [h("th", "Case", scope="col"), *(h("th", title, scope="col") for title in titles)]
    grid = h("table.grid", h("thead", h("tr", *head)), h("tbody", *rows), data_compact=is_compact)
    nodes = [_filters(counts), h("div.scroll", grid)]
    if any(score.extracted for score in result.scores) and result.repeats == 1 and not is_compact:
        nodes.append(footnote("After a mark comes what the check read in the answer."))
    if counts["unsure"]:
        nodes.append(footnote("✓? and ✗? are unsure: the check had to guess."))
    if counts["reviewed"]:
        nodes.append(footnote("* marks a grade that the user gave, or a key that they corrected."))
    if any(score.reused for score in result.scores):
        nodes.append(footnote(f"{_REUSED} marks an answer that was reused from a saved result."))
    if len(cases) > MOST_ROWS:
        nodes.append(notice(f"These are the first {MOST_ROWS:,} cases. The CSV has them all."))
    return nodes


def _columns(result: Result) -> list[str]:
    """The setups, best first. While the result is running they keep their original order."""
    return [s.name for s in result.setups] if result.status == "running" else best_first(result)


def _gists(cases: list[Case]) -> list[str]:
    """What tells each case from the rest: its photos, and its prompt past a template's opening."""
    prompts = [case.prompt for case in cases]
    shared = commonprefix(prompts) if cases[1:] else ""  # noqa: RUF071 (these are no paths)
    skipped = max(shared.rfind(" "), shared.rfind("\n")) + 1 if len(shared) > _GIST / 2 else 0
    texts = (case.prompt[skipped:] if case.prompt != shared else "" for case in cases)
    return [
        wording.excerpt(" ".join([*case.images, text]).strip() or case.prompt, _GIST)
        for case, text in zip(cases, texts)
    ]


def answers(result: Result, cases: list[Case]) -> list[Node]:
    """Each case with what every setup answered, and why that passed or failed."""
    cells = cells_of(result)
    return [
        fold(
            case.id,
            verbatim(beginning(case.prompt)),
            facts([("Expected", expected(result, case))]),
            *(
                graded(result, score)
                for setup in result.setups
                for score in cells.get((case.id, setup.name), [])
            ),
            hint=wording.excerpt(case.prompt, 80),
        )
        for case in cases
    ]


def expected(result: Result, case: Case) -> Node | None:
    """A line for each check, and for each part of a task that splits."""
    keys = [*case.expect.items(), *((part.name, part.expect) for part in case.parts)]
    keys += [] if case.total is None else [("total", case.total)]
    lines = [wording.expectation(name, value) for name, value in keys]
    for key in result.user_keys:
        if key.case == case.id:
            was = key_text(replace(case, expect=key.expect))
            lines.append(f"Corrected by the user. The suite had: {was}")
    return verbatim(beginning("\n".join(lines))) if lines else None


def beginning(text: str) -> str:
    return text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"


def graded(result: Result, score: Score, with_answer: bool = True) -> Node:
    repeat = h("span.muted", f"repeat {score.repeat + 1}") if result.repeats > 1 else None
    reused = badge(_reused(score)) if score.reused else None
    of_team = any(setup.name == score.setup and setup.kind == "team" for setup in result.setups)
    stages = [
        h("li", f"{stage.name}: {'yes' if stage.found else 'no'}{_aside(stage.detail)}")
        for stage in (result.stages if of_team and not with_answer else [])
        if (stage.case, stage.repeat) == (score.case, score.repeat)
    ]
    return h(
        "article.card.wide",
        h("header", setup_chip(result, score.setup), *grade_badges(score), repeat, reused),
        clamped(prose(score.answer), score.answer) if with_answer and score.answer else None,
        facts([("Read as", score.extracted), ("Why", score.reason)]),
        *artifact_nodes(result, score),
        h("ul", *stages) if stages else None,
    )


def grade_badges(score: Score) -> list[Node]:
    outcome = badge(score.outcome, _LOOK[score.outcome][1])
    if score.by_user:
        return [outcome, " ", badge("graded by the user")]
    return [outcome] if score.sure else [outcome, " ", badge("unsure", "warn")]


def _reused(score: Score) -> str:
    return f"reused from {wording.day(score.reused)}" if score.reused else ""


def _aside(detail: str) -> str:
    return f" ({detail})" if detail else ""


def _flags(by_setup: list[list[Score]], corrected: bool) -> list[str]:
    outcomes = {score.outcome for scores in by_setup for score in scores}
    found = {
        "all": True,
        "wrong": "fail" in outcomes,
        "different": "pass" in outcomes and bool(outcomes & {"fail", "cut"}),
        "cut": "cut" in outcomes,
        "unsure": any(not score.sure for scores in by_setup for score in scores),
        "reviewed": corrected or any(score.by_user for scores in by_setup for score in scores),
    }
    return [flag for flag, holds in found.items() if holds]


def _cell(scores: list[Score], is_compact: bool) -> Node:
    if not scores:
        return h("td.muted", "·")
    looks = [_LOOK[score.outcome] for score in scores]
    tone = looks[0][1] if len(set(looks)) == 1 else "warn"
    labels = [next((c.label for c in score.checks if c.label), None) for score in scores]
    marks = " ".join(map(_mark, scores, labels))
    read = scores[0].extracted if len(scores) == 1 and not labels[0] else None
    # Long labels often differ only in their ends.
    room = 48 if any(found.check == "label" for found in scores[0].checks) else 18
    outcome = scores[0].outcome + _aside(_reused(scores[0]))
    return h(
        f"td.{tone}",
        f"{marks} {wording.excerpt(read, room)}" if read and not is_compact else marks,
        title=f"{outcome}: {wording.excerpt(scores[0].reason, 200)}",
        data_action="open",
        data_case=scores[0].case,
        data_setup=scores[0].setup,
        data_unsure=not all(score.sure for score in scores),
    )


def _mark(score: Score, label: str | None) -> str:
    mark = _LOOK[score.outcome][0]
    mark = f"{mark}*" if score.by_user else (label or mark) + ("" if score.sure else "?")
    return mark + _REUSED if score.reused else mark


def _filters(counts: dict[str, int]) -> Node:
    buttons = [
        h(
            "button",
            f"{flag.capitalize()} {count:,}",
            type="button",
            data_action="filter",
            data_flag=flag,
            aria_pressed=str(flag == "all").lower(),
        )
        for flag, count in counts.items()
        if count or flag not in _RARE_FLAGS
    ]
    return h("div.density", *buttons, role="group", aria_label="Which cases", data_only="page")
