"""A race's looks, the comparisons after each block: who drops out, and whether that still holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from local_llm_bench.harness.result import Result
from local_llm_bench.records.race import Drop, Race
from local_llm_bench.stats.racing import drop_outs, next_look


def after_look(result: Result, race: Race, asked: int, staying: Collection[str] = ()) -> Race:
    """The race once every setup that is still in has been compared on so many cases."""
    race = replace(race, looks=[*race.looks, asked])
    if asked == len(result.cases):
        return replace(race, ended="all_asked")
    rows = [row for row in result.setups if not race.drop_of(row.name)]
    racing = [row.name for row in rows if row.kind != "vote"]
    contest = replace(result, race=race, runs={}).contest()
    out = drop_outs(contest, racing, result.aims(), 1 - asked / len(result.cases))
    out = {name: why for name, why in out.items() if name not in staying}
    # A vote costs nothing only while all its members are asked anyway.
    out |= {r.name: "one of its members dropped out" for r in rows if out and r.kind == "vote"}
    race.dropped = [*race.dropped, *(Drop(name, asked, why) for name, why in out.items())]
    # A setup that never had a rival has won nothing, so the race goes on.
    race.ended = "one_left" if race.dropped and len(set(racing) - out.keys()) < 2 else None
    return race


def look_again(result: Result) -> None:
    """Redo a race's looks, after its grades or its aims have changed.

    A setup that would not have dropped out is back in. The race then stands at the last look
    that it has the answers for, and can be resumed from there.
    """
    if (old := result.race) is None or not old.looks:
        return
    place = {case.id: number for number, case in enumerate(result.cases)}
    race = Race(old.minutes)
    while not race.ended:
        later = (look for look in old.looks if look > race.asked)
        end = next(later, next_look(race.asked, len(result.cases)))
        so_far = [score for score in result.scores if place[score.case] < end]
        answers = Counter(score.setup for score in so_far)
        still_in = (row.name for row in result.setups if not race.drop_of(row.name))
        if any(answers[name] < end * result.repeats for name in still_in):
            break
        asked_on = {score.setup for score in result.scores if place[score.case] >= end}
        race = after_look(replace(result, scores=so_far), race, end, asked_on)
    if old.ended == "out_of_time" and race.asked >= old.asked:
        race.ended = race.ended or old.ended
    result.race = race
    if bool(race.ended) != bool(old.ended) and result.status in ("done", "interrupted"):
        result.status = "done" if race.ended else "interrupted"
