"""How a suite with no expected answers is shown: its answers side by side, and then a pick."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import quote

from local_llm_bench.arena.contestants import fingerprint
from local_llm_bench.arena.masking import masked
from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Case, Score
from local_llm_bench.records.voting import Pick
from local_llm_bench.scorecard import grid, tables
from local_llm_bench.scorecard.suite import MOST_IN_TERMINAL, SCORES
from local_llm_bench.stats.verdict import Verdict
from local_llm_bench.view.cards import side_by_side
from local_llm_bench.view.widgets import (
    badge,
    clamped,
    facts,
    footnote,
    notice,
    number_cell,
    photo_figures,
    prose,
    row,
    section,
    table,
    verbatim,
)

MOST_PROMPTS = 200  # on the page
_BLIND = (
    "Where a vote is still to come, names are hidden and the order is shuffled, "
    "so that the vote stays blind."
)


def _verdict(result: Result) -> Verdict:
    voting = result.voting
    if voting and voting.picks:
        first, *others = voting.picks
        details = [*first.details, *(_second_opinion(pick) for pick in others)]
        return Verdict("winner" if first.firm else "cant_tell", first.headline, details, first.use)
    lead = "No answers were expected, so nothing is graded."
    if voting is None:
        return Verdict("cant_tell", lead)
    if voting.pairs:
        pairs = wording.counted(voting.pairs, "pair")
        return Verdict("cant_tell", f"{lead} For a pick, vote blind on {pairs}, or ask a judge.")
    why = "A pair is two setups' whole answers to one prompt, where they differ."
    cut = any(line.cut for line in result.summary)
    fix = ["Some answers were cut off: resume with more tokens (--max-tokens)."] if cut else []
    return Verdict("none", f"{lead} There is no pair to vote on.", [why, *fix])


def _second_opinion(pick: Pick) -> str:
    if all(line.wins == line.losses for line in pick.counts):
        return f"The judge {pick.judge} leaves them level."
    return f"The judge {pick.judge} picks {pick.use}, {'firmly' if pick.firm else 'as a guess'}."


def _blocks(result: Result) -> list[Node]:
    answers = _answers(result, MOST_PROMPTS, "The report and the CSV have the rest.")
    on_page = h("section.block", h("h2", "Answers"), *answers, data_key="Answers", data_only="page")
    return [*_ways_to_vote(result), *_votes(result), section("Setups", *_times(result)), on_page]


def _terminal_blocks(result: Result) -> list[Node]:
    answers = _answers(result, MOST_IN_TERMINAL, "--csv exports them all.")
    return [*answers, *_times(result), *_votes(result)]


def _ways_to_vote(result: Result) -> list[Node]:
    if not (result.voting and result.voting.pairs):
        return []
    left, address = result.voting.left_to_vote, f"#/arena/{quote(result.id, errors='replace')}"
    vote = h("a.button.primary", f"Vote on {wording.counted(left, 'pair')}", href=address)
    judge = h("button", "Ask a judge", type="button", data_action="judge")
    return [h("div.actions.decide", vote if left else None, judge, data_only="page")]


def _votes(result: Result) -> list[Node]:
    blocks = []
    for pick in result.voting.picks if result.voting else []:
        rows = [
            row(
                tables.setup_chip(result, line.setup),
                *_counts(line.wins, line.losses, line.ties, line.both_bad),
            )
            for line in pick.counts
        ]
        title = "Your votes" if pick.judge is None else f"Votes of {pick.judge}"
        blocks.append(section(title, table(["Setup", "Won", "Lost", "Tied", "Both bad"], rows)))
    return blocks


def _counts(*values: float | None) -> list[Node]:
    return [number_cell(wording.number(value), value) for value in values]


def _times(result: Result) -> list[Node]:
    rows = [
        row(
            tables.setup_chip(result, line.setup),
            *_counts(line.ungraded, line.cut, line.unscored),
            number_cell(wording.seconds(line.seconds_per_task), line.seconds_per_task),
            *_counts(line.tokens_per_task),
            data_key=line.setup,
        )
        for line in result.summary
    ]
    headings = ["Setup", "Answered", "Cut", "Unscored", "Time/task", "Tokens/task"]
    return [table(headings, rows, sortable=True), *tables.notes(result)]


def _answers(result: Result, most: int, where_the_rest_are: str) -> list[Node]:
    cells = grid.cells_of(result)
    voting, live = result.voting, result.status == "running"
    unnamed = {case.id for case in result.cases} if live else set(voting.unnamed if voting else ())
    nodes = []
    for case in result.cases[:most]:
        scores = [
            score for setup in result.setups for score in cells.get((case.id, setup.name), [])
        ]
        # While running, wait for all of a case's answers: the first to appear would reveal its
        # model.
        if len(scores) >= (len(result.setups) * result.repeats if live else 1):
            nodes.append(_prompt(result, case, scores, named=case.id not in unnamed))
    if not nodes:
        return [h("p.muted", "A prompt shows here once every setup has answered it.")]
    if len(result.cases) > most:
        nodes.append(notice(f"These are the first {most:,} prompts. {where_the_rest_are}"))
    return [footnote(_BLIND), *nodes] if unnamed else nodes


def _prompt(result: Result, case: Case, scores: list[Score], named: bool) -> Node:
    if not named:
        scores = sorted(scores, key=lambda score: fingerprint(case.id, score.answer, score.setup))
    labels = [f"Answer {number}" for number in range(1, len(scores) + 1)]
    cards = [
        _card(result, case, score, None if named else label) for score, label in zip(scores, labels)
    ]
    key = facts((label, tables.setup_chip(result, s.setup)) for label, s in zip(labels, scores))
    reveal = h("details.fold.aside", h("summary", "Show the names"), key, data_only="html")
    photos = [result.photos[name] for name in case.images if name in result.photos]
    return h(
        "div.answers",
        h("h3", f"Prompt {case.id}"),
        clamped(verbatim(grid.beginning(case.prompt)), case.prompt),
        photo_figures(photos) if photos else None,
        side_by_side(*cards),
        None if named else reveal,
        data_key=case.id,
        data_flags=" ".join(sorted({score.outcome for score in scores})),
    )


def _card(result: Result, case: Case, score: Score, label: str | None) -> Node:
    text, reason = score.answer or "", score.reason
    if label:
        text = masked(text, [seat.model for seat in result.chain], case.prompt)
        reason = "" if text else "There is no answer."  # the real reason may name a seat
    return h(
        "article.card",
        h(
            "header",
            h("strong", label) if label else tables.setup_chip(result, score.setup),
            None if score.outcome == "ungraded" else badge(score.outcome, "warn"),
        ),
        prose(text) if text else None,
        h("p.muted", reason) if reason else None,
    )


def _named_answers(result: Result) -> list[Node]:
    """The answers with their names, for reports, in which nobody votes."""
    named = replace(result, voting=None, status="done")
    answers = _answers(named, grid.MOST_ROWS, "The CSV has them all.")
    return [h("section.block", h("h2", "Answers"), *answers, data_only="export")]


UNGRADED = replace(
    SCORES,
    title=lambda result: f"Answers: {result.suite.name}",
    blocks=_blocks,
    terminal_blocks=_terminal_blocks,
    report_blocks=_named_answers,
    verdict=_verdict,
)
