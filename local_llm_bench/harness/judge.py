"""An optional judge model: what it is asked, and how its replies are read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from local_llm_bench.backends.catalog import Catalog, same_model, unusable
from local_llm_bench.base.errors import InputError
from local_llm_bench.engine.request import provenance
from local_llm_bench.harness.options import JudgeBy
from local_llm_bench.harness.result import Judgement, Preference, Result
from local_llm_bench.mode import Mode
from local_llm_bench.reading.ballots import read_ballot
from local_llm_bench.record import Run, Seat, Trial
from local_llm_bench.records.case import Case, Score

JUDGE = "judge"
ROOM = 200  # tokens for a judge's reply

RATE = """Here is a question and an answer to it.

Question:
{question}

Answer:
{answer}

Rate the answer from 1 (worst) to 5 (best) on one thing only, {dimension}: {meaning}

Reply with one line only: "SCORE:" followed by the number."""

COMPARE = """Here is a question and two answers to it.

Question:
{question}

Answer A:
{first}

Answer B:
{second}

Vote for the better answer (A or B), or C if they are equally good. Being right matters most, \
and length does not. Reply with one line only: "VOTE:" followed by the letter."""

_SCALE = re.compile(r"\(?\b1 ?(?:\(worst\) )?(?:to|[-–]) ?5\b(?: \(best\))?\)?")
_RATING = re.compile(
    r"(?:\A\W{0,4}(?=\d(?:/5)?\W{0,4}(?:\n|\Z))"
    r"|\b(?:score|rating|rate (?:it|this(?: answer)?|the answer))"
    r"(?: is| of| as| an?){0,2}[\s:=*_\"'(]{1,8})(\d+(?:\.\d+)?)(?: ?(?:/|out of) ?(\d+))?"
    r"( ?(?:or|to|[-–]) ?\d)?",
    re.IGNORECASE,
)


def read_rating(text: str) -> int | None:
    """The one whole number from 1 to 5 that the reply gives as its score."""
    found = _RATING.findall(_SCALE.sub("", text).strip())
    given = {float(number) if top in ("", "5") and not other else 0 for number, top, other in found}
    return int(min(given)) if len(given) == 1 and given <= {1, 2, 3, 4, 5} else None


def appoint_judge(result: Result, name: str, by: JudgeBy, catalog: Catalog) -> None:
    model = catalog.find(name)
    if reason := unusable(model):
        raise InputError(f"{model.name} cannot judge: {reason}. Choose another model.")
    result.judge, result.judge_by = Seat(JUDGE, model.name, JUDGE), by
    result.setup = provenance(result.seats(), catalog)
    if len(own_setups(result)) == len(result.setups):
        raise InputError(f"A model never judges itself. Choose a judge other than {model.name}.")
    if result.ungraded:  # it votes on pairs, once they are all answered
        if len(result.setups) - len(own_setups(result)) < 2:
            raise InputError(
                "With no expected answers a judge compares two setups, and never itself. "
                "Add a model to the chain, or choose a judge that is not in it."
            )
    elif not any(_prompts(result, case, "") for case in result.cases):
        wanted = "a rubric or a reference" if by == "rubric" else "a reference"
        raise InputError(f"No case has {wanted} for a judge to go by. Leave --judge out.")


def own_setups(result: Result) -> list[str]:
    """The rows that the judge had a part in, under its own name or another."""
    if not (result.judge and result.setup):
        return []
    models = result.setup.models
    judge = models[result.judge.model]
    own = {seat.id for seat in result.chain if same_model(models[seat.model], judge)}
    return [setup.name for setup in result.setups if own.intersection(setup.seats)]


def judge_runs(result: Result, solo: Mode) -> list[Run]:
    if result.judge is None:
        return []
    chain = [Seat(JUDGE, result.judge.model, solo.role_at("rest").name)]
    return [
        Run(
            solo.name,
            prompt,
            chain,
            max_tokens=ROOM,
            id=run_id,
            created=result.created,
            kind="judge",
            trial=trial,
        )
        for _, trial, asks in _to_judge(result)
        for run_id, prompt in asks.items()
    ]


def read_judgements(result: Result) -> list[Judgement]:
    judgements = []
    for score, trial, asks in _to_judge(result):
        case = result.cases[trial.number]
        runs = [result.runs.get(run_id) for run_id in asks]
        current = [run for run in runs if run and run.prompt == asks[run.id]]
        if len(current) < len(asks) or any(run.status != "done" for run in current):
            continue
        replies = [run.answers[JUDGE] for run in current]
        judgement = Judgement(score.setup, score.case, score.repeat, list(asks))
        if _by_rubric(result, case):
            judgement.ratings = dict(zip(case.rubric, map(read_rating, replies)))
        else:
            judgement.picks = [_preference(*pair) for pair in zip(replies, "AB")]
        judgements.append(judgement)
    return judgements


def awaiting_judgement(result: Result) -> int:
    return sum(1 for _ in _to_judge(result)) - len(result.judgements)


def key_of(graded: Score | Judgement) -> tuple[str, str, int]:
    return graded.setup, graded.case, graded.repeat


def _to_judge(result: Result) -> Iterator[tuple[Score, Trial, dict[str, str]]]:
    """Each whole answer that the judge may see, with its prompts by the ids of their runs."""
    if result.judge is None:
        return
    rows = {setup.name: place for place, setup in enumerate(result.setups)}
    numbers = {case.id: number for number, case in enumerate(result.cases)}
    own = own_setups(result)
    for score in result.scores:
        if score.setup not in own and score.outcome in ("pass", "fail") and score.answer:
            trial = Trial(numbers[score.case], score.repeat)
            stem = trial.run_id(f"{JUDGE}{rows[score.setup]}")
            if prompts := _prompts(result, result.cases[trial.number], score.answer):
                yield score, trial, {f"{stem}.{n}": prompt for n, prompt in enumerate(prompts)}


def _prompts(result: Result, case: Case, answer: str) -> list[str]:
    question = "\n\n".join(filter(None, (case.rule, result.rule, case.question())))
    # It would be rating an answer to photos, a folder or a conversation that it has not seen.
    if case.images or case.files or not (case.expect or case.parts):
        return []
    if _by_rubric(result, case):
        return [
            RATE.format(question=question, answer=answer, dimension=dimension, meaning=meaning)
            for dimension, meaning in case.rubric.items()
        ]
    orders = [(answer, case.reference), (case.reference, answer)] if case.reference else []
    return [COMPARE.format(question=question, first=a, second=b) for a, b in orders]


def _by_rubric(result: Result, case: Case) -> bool:
    return result.judge_by == "rubric" and bool(case.rubric)


def _preference(reply: str, answers_letter: str) -> Preference | None:
    letter, _ = read_ballot(reply, "ABC")
    if letter is None:
        return None
    return "tie" if letter == "C" else "answer" if letter == answers_letter else "reference"
