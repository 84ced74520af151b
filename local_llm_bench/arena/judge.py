"""A judge model's votes. It sees each pair in both orders, and a win needs the same pick twice."""

from __future__ import annotations

import base64
import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from local_llm_bench.arena.contestants import alone
from local_llm_bench.arena.pairs import Pair, Pairs, in_turn, saved_pairs
from local_llm_bench.arena.votes import Choice, Vote, VoteStore
from local_llm_bench.backends.catalog import Catalog, unusable
from local_llm_bench.backends.interface import Message, ModelInfo
from local_llm_bench.base.errors import BenchError, InputError
from local_llm_bench.base.stop import Stop
from local_llm_bench.base.wording import counted
from local_llm_bench.engine.calls import Caller
from local_llm_bench.engine.context_size import IMAGE_TOKENS, estimate_tokens
from local_llm_bench.engine.driver import ActiveRun, Driver
from local_llm_bench.engine.request import provenance
from local_llm_bench.engine.server_lock import sole_use
from local_llm_bench.harness.judge import COMPARE, JUDGE, ROOM
from local_llm_bench.mode import Answers, Ask, Mode, Steps, ask_all
from local_llm_bench.reading.ballots import read_ballot
from local_llm_bench.record import BROKEN, Run, Seat
from local_llm_bench.records.photos import PhotoStore

# What each letter means, by the order in which the pair was shown.
_MEANINGS: dict[str, dict[str, Choice]] = {
    "as given": {"A": "left", "B": "right", "C": "tie"},
    "swapped": {"A": "right", "B": "left", "C": "tie"},
}


class _NoVoteError(Exception):
    def __init__(self, reason: str | None, failed: bool) -> None:
        super().__init__(reason)
        self.failed = failed  # the call or a file failed, rather than the judge's reply


def judge_arena(
    runs: Path,
    catalog: Catalog,
    judge_name: str,
    solo: Mode,
    stop: Stop,
    limit: int | None,
    say: Callable[[str], None],
    only: Pairs | None = None,
    store: VoteStore | None = None,
) -> None:
    """Try up to `limit` pairs that this judge has no vote on. A failed call raises at the end."""
    source, store = only or saved_pairs(runs, solo.name), store or VoteStore(runs)
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    model = catalog.find(judge_name)
    if reason := unusable(model):
        raise InputError(f"{model.name} cannot judge: {reason}. Choose another model.")
    seat = Seat(JUDGE, model.name, solo.role_at("rest").name)
    judge = alone(seat, provenance([seat], catalog))
    votes = [vote for vote in source.among(store.read()[0]) if vote.voter == judge.key]
    pairs = _pairs_to_judge(source, votes, model, limit, say)
    if not (pairs or votes) and only and (barred := next(in_turn(only.left_after([]), []), None)):
        reason = _why_not(barred, model)
        raise InputError(f"{model.name} can judge none of these pairs: {reason}. Choose another.")
    if not pairs:
        say(f"There is no pair left for {model.name} to judge.")
        return

    photo_store = PhotoStore(runs)
    caller = Caller(catalog, photo_store, stop)
    caller.retries.on_wait = say
    # Room for the longest pair from the start, since a larger context later would be a reload.
    longest = Run(solo.name, COMPARE, [seat], max_tokens=ROOM + max(map(_tokens, pairs)))
    caller.contexts.reserve_for(longest, 0, {model.name: model})
    tally: Counter[str] = Counter()
    why_not = ""
    with sole_use([catalog.backends[model.server].address], stop, say):
        for number, pair in enumerate(pairs, 1):
            if stop.asked or caller.outage:
                break
            try:
                vote = _ask_judge(
                    pair, Run(solo.name, "", [seat], max_tokens=ROOM), caller, photo_store
                )
            except _NoVoteError as error:
                tally["failed" if error.failed and not stop.asked else "unread"] += 1
                why_not = str(error)
                say(f"{number}/{len(pairs)} no vote: {error}")
                continue
            store.add(replace(vote, judge=judge))
            tally.update(saved=1, flipped=int(vote.flipped))
            say(f"{number}/{len(pairs)} {_describe(vote)}")
    say(
        f"{model.name} cast {counted(tally['saved'], 'vote')}, and its pick changed with the order "
        f"in {tally['flipped']}. {counted(tally['unread'] + tally['failed'], 'pair')} got no vote."
    )
    if caller.outage:
        raise caller.outage
    if tally["failed"]:
        raise BenchError(f"{counted(tally['failed'], 'pair')} could not be judged. Last: {why_not}")
    if only and not (votes or tally["saved"] or stop.asked):
        raise BenchError(f"{model.name} cast no vote, so it has no pick. Last: {why_not}")


def _pairs_to_judge(
    pairs: Pairs,
    votes: list[Vote],
    judge: ModelInfo,
    limit: int | None,
    say: Callable[[str], None],
) -> list[Pair]:
    barred: Counter[str] = Counter()

    def admitted(pair: Pair) -> bool:
        if reason := _why_not(pair, judge):
            barred[reason] += 1
        return not reason

    fit = {key: list(filter(admitted, own)) for key, own in pairs.left_after(votes).items()}
    for reason, count in barred.items():
        say(f"Leaving out {counted(count, 'pair')}: {reason}.")
    return list(itertools.islice(in_turn(fit, votes), limit))


def _why_not(pair: Pair, judge: ModelInfo) -> str | None:
    if any(entry.contestant.includes(judge) for entry in pair):
        return "a model never judges itself"
    if "svg" in _pictures(pair):
        return "a model cannot be shown an SVG picture"
    # A model that is not known to see might be sent pictures, drop them, and vote all the same.
    if "vision" not in judge.capabilities and (_pictures(pair) or pair.left.question.photos):
        return "pictures need a judge with vision"
    return None


def _pictures(pair: Pair) -> list[str]:
    kinds: list[str] = [entry.picture.kind for entry in pair if entry.picture]
    return kinds if len(kinds) == len(pair) else []


def _tokens(pair: Pair) -> int:
    question = pair.left.question
    # A screenshot that may show a name is replaced by its text.
    shown = pair.blinded() if _pictures(pair) else pair
    answers = [] if _pictures(shown) else [entry.text for entry in pair]
    images = len(question.photos) + len(_pictures(shown))
    words = "".join([question.prompt, question.rule, *answers])
    return estimate_tokens(words) + IMAGE_TOKENS * images


def _ask_judge(pair: Pair, run: Run, caller: Caller, photo_store: PhotoStore) -> Vote:
    shown = pair.blinded()
    try:
        messages = [_message(order, photo_store) for order in (shown, shown.swapped())]
    except (InputError, ValueError) as error:
        raise _NoVoteError(f"a picture cannot be read ({error})", failed=True) from None
    asks = [Ask(run.chain[0], [message], step) for step, message in zip(_MEANINGS, messages)]
    Driver(caller, Run.apply).drive([ActiveRun(run, _ask(asks))])
    picks = []
    for step, meanings in _MEANINGS.items():
        call = run.call_at(step)
        if call is None:
            raise _NoVoteError("it was stopped", failed=False)
        if call.finish != "answered":
            raise _NoVoteError(call.error, failed=call.finish in BROKEN)
        letter, why_not = read_ballot(call.text, "".join(meanings))
        if letter is None:
            raise _NoVoteError(why_not, failed=False)
        picks.append(meanings[letter])
    return replace(pair.vote(picks[0] if picks[0] == picks[1] else "tie"), picks=picks)


def _ask(asks: list[Ask]) -> Steps[Answers]:
    yield from ask_all(asks)
    return {}


def _message(pair: Pair, photo_store: PhotoStore) -> Message:
    question = pair.left.question
    images = [
        photo_store.add(photo_store.read(photo.id), photo.name).id for photo in question.photos
    ]
    answers = []
    for entry in pair:
        if entry.picture:
            images.append(
                photo_store.add(base64.b64decode(entry.picture.content), "A screenshot").id
            )
        answers.append(
            f"Image {len(images)} is a screenshot of it." if entry.picture else entry.text
        )
    asked = "\n\n".join(filter(None, (question.rule, question.prompt)))
    content = COMPARE.format(question=asked, first=answers[0], second=answers[1])
    return {"role": "user", "content": content, **({"images": images} if images else {})}


def _describe(vote: Vote) -> str:
    left, right = vote.left.contestant.name, vote.right.contestant.name
    if vote.choice == "tie":
        return f"{left} ties with {right}" + " (the pick changed with the order)" * vote.flipped
    return f"{left} over {right}" if vote.choice == "left" else f"{right} over {left}"
