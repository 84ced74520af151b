"""A scorecard's conclusion in plain words: who is better, or why that can't be said."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Optional

from local_llm_bench.base.wording import counted, listed
from local_llm_bench.records.case import Score
from local_llm_bench.stats.exact_tests import ALPHA, POWER, gap_bounds, more_cases, round_up
from local_llm_bench.stats.summary import (
    Comparison,
    Differences,
    Summary,
    Tally,
    differences,
    tally,
)

Kind = Literal["winner", "leaders", "cant_tell", "withheld", "single", "none"]

_Tallies = Mapping[str, Mapping[str, Tally]]
_Wins = set[tuple[str, str]]  # (winner, loser)

_LEVEL = 0.02  # a smaller gap is too slight to plan from...
_WORTH_FINDING = 0.05  # ...so the plan is for a gap of this size
_ABOUT_AS_FAST = 1.15  # times vary by this factor from one run to the next
_IDS_SHOWN = 5


@dataclass
class Verdict:
    kind: Kind
    headline: str
    details: list[str] = field(default_factory=list)
    best: Optional[str] = None  # the top scorer; shown to be better only when kind is "winner"
    fastest: Optional[str] = None  # of `best` and the setups that can't be told from it
    more_cases: Optional[int] = None  # to tell `best` from its closest rival
    all_failed: list[str] = field(default_factory=list)
    all_passed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what holds whichever setup is the best


def verdict(
    scores: Sequence[Score],
    setups: Sequence[str],
    summary: Sequence[Summary],
    comparisons: Sequence[Comparison],
    kinds: Mapping[str, str] | None = None,
) -> Verdict:
    """What `summarise` and `compare` found for these scores, said in sentences.

    `kinds` tells the setups that are a "team" from those "alone".
    """
    tallies = tally(scores, setups)
    asked = [row for row in summary if row.scored or row.unscored or row.unasked]
    notes = _gaps(asked)
    if not any(row.scored for row in asked):
        result = Verdict("none", "No verdict: nothing was scored.", _gaps(asked))
    elif len(asked) == 1:
        result = _single(asked[0])
    else:
        result = _contest(asked, comparisons, tallies)
        if match := _team_and_member(asked, comparisons, kinds or {}):
            notes.insert(0, f"{_team_against_member(*match)}.")
            result.details += _team_finding(result, *match, len(comparisons))
    result.notes = notes
    if asked:
        result.details += [f"{name} has no answers yet." for name in setups if not tallies[name]]
    if len(setups) > 1:
        _note_unanimous(result, tallies)
    return result


def _single(row: Summary) -> Verdict:
    assert row.interval is not None
    low, high = map(_percent, row.interval)
    return Verdict(
        "single",
        f"{row.setup} scored {_score(row)} on {counted(row.cases, 'question')} "
        f"(95% interval {low} to {high}).",
        _gaps([row]),
    )


def _contest(rows: list[Summary], comparisons: Sequence[Comparison], tallies: _Tallies) -> Verdict:
    ranked = sorted(rows, key=lambda row: 1 if row.rate is None else -row.rate)
    names = [row.setup for row in ranked]
    wins = {(pair.winner, _other(pair, pair.winner)) for pair in comparisons if pair.winner}
    possible = {(side, _other(pair, side)) for pair in comparisons for side in pair.could_win}
    top = _top_group(names, wins)
    leaders = [row for row in ranked if row.setup in top]
    if len(_top_group(names, possible)) < len(top):
        # Another setup's answers can matter too, by easing the correction.
        unsettled = [row for row in leaders if row.cut or row.unscored or row.unasked] or rows
        headline = f"No verdict yet: {_open_answers(unsettled)} could change it."
        return Verdict("withheld", headline, _gaps(unsettled) + _wins_said(names, wins))

    # Rates over different cases can rank a setup above one that beats it on the shared ones.
    losers = {loser for _, loser in wins}
    best = next((row for row in leaders if row.setup not in losers), leaders[0])
    against = {
        _other(pair, best.setup): pair for pair in comparisons if best.setup in (pair.a, pair.b)
    }
    others = [row for row in ranked if row is not best]
    rivals = [
        row
        for row in others
        if row in leaders and against[row.setup].cases and against[row.setup].p_corrected > ALPHA
    ]
    result = _headline(names, top, tallies)
    result.best = best.setup
    closest = (rivals or others)[0].setup
    result.details.append(_head_to_head(best.setup, against[closest], len(comparisons)))
    if rivals:
        undecided = sum(pair.p_corrected > ALPHA for pair in comparisons)
        paired = differences(tallies[best.setup], tallies[closest])
        result.more_cases, advice = _what_would_settle(paired, ALPHA / undecided)
        result.details += advice
    result.details += _wins_said(top, wins)
    _note_fastest(result, [best, *rivals])
    if (pair := against.get(result.fastest or "")) and pair.p <= ALPHA:
        result.details.append(_caution(best.setup, pair))
    if any(row.cut or row.unscored or row.unasked for row in rows):
        result.details.append(f"The {_open_answers(rows)} could not change which setups lead.")
    return result


def _team_and_member(
    rows: list[Summary], comparisons: Sequence[Comparison], kinds: Mapping[str, str]
) -> tuple[str, Comparison] | None:
    """The team's best row, and its comparison with the best model alone."""
    ranked = sorted((row for row in rows if row.scored), key=lambda row: -(row.rate or 0))
    team = next((row for row in ranked if kinds.get(row.setup) == "team"), None)
    member = next((row for row in ranked if kinds.get(row.setup) == "alone"), None)
    if not (team and member):
        return None
    return team.setup, next(p for p in comparisons if {p.a, p.b} == {team.setup, member.setup})


def _team_against_member(team: str, pair: Comparison) -> str:
    won, lost = _won_and_lost(team, pair)
    return (
        f"Against the best model alone, {_other(pair, team)}, {team} won "
        f"{counted(won, 'question')} and lost {lost}"
    )


def _team_finding(so_far: Verdict, team: str, pair: Comparison, comparisons: int) -> list[str]:
    """A sentence on the team against its best member, unless the verdict already has one."""
    if any(_head_to_head(side, pair, comparisons) in so_far.details for side in (pair.a, pair.b)):
        return []
    finding = f"{pair.winner} is better" if pair.winner else "we can't tell which is better"
    return [f"{_team_against_member(team, pair)}: {finding}."]


def _other(pair: Comparison, side: str) -> str:
    return pair.b if side == pair.a else pair.a


def _top_group(names: list[str], wins: _Wins) -> list[str]:
    """The smallest group whose every member beats everyone outside it; at worst, everyone."""
    groups = []
    for first in names:
        group = [first]
        for member in group:  # grows as it is read
            group += [name for name in names if name not in group and (member, name) not in wins]
        groups.append(group)
    smallest = min(groups, key=len)
    return [name for name in names if name in smallest]


def _headline(names: list[str], top: list[str], tallies: _Tallies) -> Verdict:
    cases = tallies[names[0]].keys()
    same = all(tallies[name].keys() == cases for name in names)
    on = f"On {counted(len(cases), 'question')}," if same else "On the questions they share,"
    rest = [name for name in names if name not in top]
    beaten = listed(rest) if len(rest) < 3 else f"the other {len(rest)} setups"
    if len(top) == 1:
        return Verdict("winner", f"{on} {top[0]} is better than {beaten}.")
    if rest:
        return Verdict(
            "leaders",
            f"{on} {listed(top)} are better than {beaten}, but we can't tell which is best.",
        )
    if len(top) == 2:
        return Verdict("cant_tell", f"{on} we can't tell whether {top[0]} or {top[1]} is better.")
    return Verdict("cant_tell", f"{on} we can't tell which of the {len(top)} setups is best.")


def _open_answers(rows: list[Summary]) -> str:
    """Such as "2 cut answers and 1 unscored answer"."""
    cut, unscored = sum(row.cut for row in rows), sum(row.unscored for row in rows)
    unasked = sum(row.unasked for row in rows)
    counts = ((cut, "cut answer"), (unscored, "unscored answer"), (unasked, "unasked answer"))
    return listed([counted(count, noun) for count, noun in counts if count])


def _gaps(rows: list[Summary]) -> list[str]:
    """Whose answers were cut or unscored. The remedy for the latter depends on their cause."""
    cut = [f"{row.cut:,} from {row.setup}" for row in rows if row.cut]
    unscored = [f"{row.unscored:,} from {row.setup}" for row in rows if row.unscored]
    said = []
    if cut:
        said.append(
            f"Cut answers count as not passed ({listed(cut)}): "
            "resume with more tokens (--resume, --max-tokens) to ask again."
        )
    if unscored:
        said.append(f"Unscored answers are left out ({listed(unscored)}).")
    return said


def _wins_said(names: list[str], wins: _Wins) -> list[str]:
    beaten = {name: [other for other in names if (name, other) in wins] for name in names}
    return [f"{name} is better than {listed(beaten[name])}." for name in names if beaten[name]]


def _head_to_head(best: str, pair: Comparison, comparisons: int) -> str:
    other = _other(pair, best)
    if not pair.cases:
        return f"{best} and {other} have no scored question in common."
    if not pair.a_only and not pair.b_only:
        return f"{best} and {other} scored the same on every question that both have scored."
    won, lost = _won_and_lost(best, pair)
    p = "p < 0.001" if pair.p_corrected < 0.001 else f"p = {pair.p_corrected:.3g}"
    if comparisons > 1:
        p += f", corrected for {comparisons} comparisons"
    return (
        f"{best} did better than {other} on {counted(won, 'question')} "
        f"and worse on {lost or 'none'} ({p})."
    )


def _caution(best: str, pair: Comparison) -> str:
    """A warning for a gap that only the correction for multiple comparisons kept from counting."""
    won, lost = _won_and_lost(best, pair)
    return (
        f"Yet it did worse on {counted(won, 'question')} and better on {lost or 'none'}, which "
        f"would count if only these two were compared. For now, {best} is the safer choice."
    )


def _won_and_lost(side: str, pair: Comparison) -> tuple[int, int]:
    return (pair.a_only, pair.b_only) if side == pair.a else (pair.b_only, pair.a_only)


def _what_would_settle(paired: Differences, alpha: float) -> tuple[int | None, list[str]]:
    """How many more cases would tell two setups apart, and that in words."""
    observed = {size / paired.whole: count for size, count in paired.observed.items()}
    gap, widest = gap_bounds(observed)
    if gap < _LEVEL and widest <= _WORTH_FINDING:
        bound = counted(math.ceil(100 * widest), "point")
        return None, [f"Any real gap between the two is probably under {bound}."]
    sought = gap if gap >= _LEVEL else _WORTH_FINDING
    more = round_up(more_cases(observed, sought, alpha))
    plan = f"about {more:,} more questions would have an {POWER:.0%} chance of showing"
    if gap < _LEVEL:
        state = "nearly level" if gap else "level"
        return more, [f"The two are {state}: {plan} a real gap of {100 * sought:.0f} points."]
    return more, [
        f"If their {100 * gap:.0f}-point gap is real, {plan} it.",
        "That is a rough guide: the gap may be chance, and a smaller one would take many more.",
    ]


def _note_fastest(result: Verdict, rows: list[Summary]) -> None:
    """`rows` are the best, then its rivals. One unknown time leaves the fastest unknown."""
    rows = [row for row in rows if row.passed]  # one that passed nothing is not called fastest
    times = [row.typical_seconds for row in rows if row.typical_seconds is not None]
    if not rows or len(times) < len(rows):
        return
    best, fastest = rows[0], rows[times.index(min(times))]
    result.fastest = fastest.setup
    level = [row.setup for row, time in zip(rows, times) if time <= min(times) * _ABOUT_AS_FAST]
    if len(level) > 1:
        result.fastest = level[0]
        result.details.append(f"{listed(level)} are about as fast: {_seconds(min(times))} a task.")
    if len(rows) == 1 or len(level) > 1:
        return
    if fastest is best:
        result.details.append(
            f"{best.setup} is faster than any setup that can't be told from it: "
            f"{_seconds(times[0])} a task."
        )
    else:
        result.details.append(
            f"{fastest.setup} is the fastest that can't be told from {best.setup}: "
            f"{_seconds(min(times))} a task against {_seconds(times[0])}, "
            f"scoring {_score(fastest)} against {_score(best)}."
        )


def _note_unanimous(result: Verdict, tallies: _Tallies) -> None:
    """Cases on which every answer agreed. A cut or unscored answer says nothing about the key."""
    first, *others = tallies.values()
    failed = [case for case, own in first.items() if own.failed == own.asked]
    passed = [case for case, own in first.items() if own.passed == own.asked]
    for cases in others:
        failed = [case for case in failed if (own := cases.get(case)) and own.failed == own.asked]
        passed = [case for case in passed if (own := cases.get(case)) and own.passed == own.asked]
    result.all_failed, result.all_passed = failed, passed
    if failed:
        hidden = len(failed) - _IDS_SHOWN
        ids = failed[:_IDS_SHOWN] + ([f"{hidden:,} more"] if hidden > 0 else [])
        doubt = (
            f"Every setup failed {counted(len(failed), 'question')} ({listed(ids)}): "
            f"check the expected answer{'s' if len(failed) > 1 else ''}."
        )
        result.details.append(doubt)
        result.notes.append(doubt)
    if passed:
        result.details.append(
            f"Every setup passed {counted(len(passed), 'question')}: "
            "harder ones would do more to separate them."
        )


def _percent(share: float) -> str:
    """A percentage that is never rounded to 0% or 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _score(row: Summary) -> str:
    assert row.rate is not None
    return _percent(row.rate)


def _seconds(seconds: float) -> str:
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:,.0f} s"
