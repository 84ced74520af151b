"""How well the recommendation and the race do, on what 17 real models answered to MMLU-Pro.

A contest draws a subject, some models, and questions with replacement, so each model's score on the
whole subject is the truth. The rules were tuned on half of the subjects; this uses the other half.

Run from the checkout: python3 -m benchmarks.deciding REPLAY.json [CONTESTS]
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from local_llm_bench.harness.looks import after_look
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.records.case import Case, Score
from local_llm_bench.records.race import Race
from local_llm_bench.stats.racing import next_look
from local_llm_bench.stats.recommendation import Recommendation

Marks = dict[str, list[bool]]  # by model: whether it got each question right


class Played(NamedTuple):
    found: Recommendation
    calls: int
    loads: int  # where memory holds one model at a time


def read_subjects(file: Path) -> list[Marks]:
    subjects = json.loads(file.read_bytes())
    return [
        {
            model: [pick == key for pick, key in zip(picks, subject["key"])]
            for model, picks in subject["picks"].items()
        }
        for _, subject in sorted(subjects.items())
    ]


def draw(subject: Marks, models: int, questions: int, random: Random) -> Marks:
    names = random.sample(sorted(subject), models)
    places = random.choices(range(len(subject[names[0]])), k=questions)
    return {name: [subject[name][place] for place in places] for name in names}


def made_equal(marks: Marks, random: Random) -> Marks:
    """Each question's answers are dealt out to the models at random."""
    dealt = [random.sample(question, len(question)) for question in zip(*marks.values())]
    return {name: [question[place] for question in dealt] for place, name in enumerate(marks)}


def play(marks: Marks, races: bool) -> Played:
    total = len(next(iter(marks.values())))
    result = Result(
        SuiteInfo("replay", "", total), "blind", [], [Row(m, "alone", []) for m in marks]
    )
    result.cases = [Case(str(number), "") for number in range(total)]
    race, loads, loaded = Race(), 0, None
    while not race.ended:
        end = next_look(race.asked, total) if races else total
        still_in = [name for name in marks if not race.drop_of(name)]
        for name in sorted(still_in, key=lambda each: each != loaded):
            loads, loaded = loads + (name != loaded), name
            result.scores += [
                Score(name, str(number), "pass" if marks[name][number] else "fail")
                for number in range(race.asked, end)
            ]
        race = after_look(result, race, end)
    result.race = race if races else None
    result.add_up()
    assert result.recommendation
    return Played(result.recommendation, len(result.scores), loads)


def bound_holds(found: Recommendation, subject: Marks, models: Iterable[str]) -> bool:
    truth = {name: fmean(subject[name]) for name in models}
    return max(truth.values()) - truth[found.use] <= found.behind_at_most


def bounds(subjects: list[Marks], contests: int, models: int, questions: int) -> dict[str, float]:
    random, held, sizes, wrongly_out = Random(0), [], [], []
    for _ in range(contests):
        subject = random.choice(subjects)
        marks = draw(subject, models, questions, random)
        found = play(marks, races=False).found
        held.append(bound_holds(found, subject, marks))
        sizes.append(found.behind_at_most)
        wrongly_out.append(max(marks, key=lambda name: sum(subject[name])) in found.ruled_out)
    return {
        "bound holds": fmean(held),
        "median bound": median(sizes),
        "best ruled out": fmean(wrongly_out),
    }


def equal_models(
    subjects: list[Marks], contests: int, models: int, questions: int, races: bool = False
) -> dict[str, float]:
    random = Random(0)
    drawn = (draw(random.choice(subjects), models, questions, random) for _ in range(contests))
    return {"shown": fmean(play(made_equal(marks, random), races).found.shown for marks in drawn)}


def equal_race(
    subjects: list[Marks], contests: int, models: int, questions: int
) -> dict[str, float]:
    return equal_models(subjects, contests, models, questions, races=True)


def race(subjects: list[Marks], contests: int, models: int, questions: int) -> dict[str, float]:
    random, played, near, held = Random(0), [], [], []
    for _ in range(contests):
        subject = random.choice(subjects)
        marks = draw(subject, models, questions, random)
        played.append(each := play(marks, races=True))
        full = {name: fmean(own) for name, own in marks.items()}
        near.append(max(full.values()) - full[each.found.top] <= 0.03 + 1e-9)
        held.append(bound_holds(each.found, subject, marks))
    return {
        "calls": fmean(each.calls for each in played) / (models * questions),
        "loads": fmean(each.loads for each in played),
        "top within 3 points": fmean(near),
        "bound holds": fmean(held),
        "median bound": median(each.found.behind_at_most for each in played),
    }


Measure = Callable[[list[Marks], int, int, int], dict[str, float]]
CONTESTS: list[tuple[Measure, int, int]] = [
    (bounds, 6, 100),
    (bounds, 12, 30),
    (equal_models, 2, 100),
    (equal_models, 6, 100),
    (equal_race, 2, 300),
    (equal_race, 6, 300),
    (race, 8, 500),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=Path)
    parser.add_argument("contests", nargs="?", type=int, default=1000)
    parser.add_argument("--tuning", action="store_true", help="use the subjects that were tuned on")
    flags = parser.parse_args()
    subjects = read_subjects(flags.replay)[0 if flags.tuning else 1 :: 2]
    for measure, models, questions in CONTESTS:
        figures = measure(subjects, flags.contests, models, questions).items()
        said = (f"{k} {v:.1f}" if k == "loads" else f"{k} {v:.1%}" for k, v in figures)
        print(f"{measure.__name__}, {models} models, {questions} questions: {', '.join(said)}")


if __name__ == "__main__":
    main()
