"""A majority vote among answers, counted without looking at the expected answer."""

from __future__ import annotations

from dataclasses import dataclass

from local_llm_bench.checks.parts import grade_part
from local_llm_bench.checks.registry import has_settled_form, settled
from local_llm_bench.reading.question import topic
from local_llm_bench.records.case import Case

OPENING = 300  # characters, in which a free-text answer usually says what it is


@dataclass
class Count:
    winner: int  # its place among the answers
    how: str


def count_votes(case: Case, answers: list[str]) -> Count:
    """The answer that the others agree with most. A tie goes to the earlier one."""
    claims = [_claims(case, answer) for answer in answers]
    support = [sum(_agreement(own, other) for other in claims) for own in claims]
    winner = support.index(max(support))
    if not claims[winner]:
        return Count(winner, "No answer settled on anything.")
    tied = any(
        votes == support[winner] and not _agreement(own, claims[winner])
        for own, votes in zip(claims, support)
    )
    if has_settled_form(case.expect):
        how = f"{support[winner]:g} of {len(answers)} said {min(claims[winner])}"
    else:
        how = f"Answer {winner + 1} of {len(answers)} has the most in common with the others"
    return Count(winner, f"{how}{' (a tie, which goes to the earlier)' if tied else ''}.")


def _claims(case: Case, answer: str) -> set[str]:
    """The number or option, else each part's, else the words that the question did not supply."""
    question = case.question()
    if has_settled_form(case.expect):
        value = settled(case.expect, answer, question)
        return set() if value is None else {value}
    if parts := [part for part in case.parts if has_settled_form(part.expect)]:
        found = ((part.name, grade_part(part, case.parts, answer, question)) for part in parts)
        return {f"{name}: {read.extracted}" for name, read in found if read.extracted is not None}
    opening = topic(answer.strip()[:OPENING])
    return opening - topic(question) or opening


def _agreement(one: set[str], other: set[str]) -> float:
    """From 0 to 1. A short answer agrees fully with a long one that includes it."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0
