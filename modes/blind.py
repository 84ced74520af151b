"""Blind: each seat gets the prompt word for word and answers alone."""

from __future__ import annotations

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.mode import Answers, Ask, Mode, Reply, Role, Scoring, Steps, ask_all
from local_llm_bench.record import Call, Run, Seat, Task
from local_llm_bench.view.cards import call_body, card, side_by_side, user_message
from local_llm_bench.view.timings import done_table
from local_llm_bench.view.widgets import reply_box, section


def run(task: Task) -> Steps[Answers]:
    messages = task.messages(task.prompt)
    calls = yield from ask_all([Ask(seat, messages, "answer") for seat in task.chain])
    return {call.seat: call for call in calls}


def reply(run: Run, reply: Reply) -> Steps[Answers]:
    """Go on with one seat, from the prompt and its answer."""
    seat = run.seat(reply.seat or run.chain[0].id)
    answer = run.call_at("answer", seat.id)
    if answer is None or not answer.has_text:
        raise InputError(f"{seat.id} gave no answer to reply to. Run the prompt again.")
    if not reply.text.strip():
        raise InputError("The reply is empty. Type one and try again.")
    thread = _thread(run, seat)
    messages = run.opening()
    pinned = len(messages)
    for call in [answer, *thread]:
        if call.has_text:
            messages += [call.messages[-1], {"role": "assistant", "content": call.text}]
    messages.append({"role": "user", "content": reply.text})
    return _follow_up(Ask(seat, messages, f"reply/{len(thread) + 1}", pinned))


def _follow_up(question: Ask) -> Steps[Answers]:
    yield from ask_all([question])
    return {}


def _thread(run: Run, seat: Seat) -> list[Call]:
    return [call for call in run.calls_at("reply") if call.seat == seat.id]


def view(run: Run) -> list[Node]:
    def answer(seat: Seat) -> list[Node]:
        call = run.call_at("answer", seat.id)
        return call_body(call) if call else []

    return [
        section("Done", done_table(run, answer)),
        section("Answers", side_by_side(*(_card(run, seat) for seat in run.chain))),
    ]


def _card(run: Run, seat: Seat) -> Node:
    call = run.call_at("answer", seat.id)
    thread = [
        message
        for later in _thread(run, seat)
        for message in (
            user_message(later.messages[-1]["content"]),
            card(run, seat, later, kind="said"),
        )
    ]
    can_reply = run.status != "running" and call is not None and call.has_text
    return card(
        run,
        seat,
        call,
        h("div.chat", *thread) if thread else None,
        reply_box(f"Reply to {seat.id}", seat.id) if can_reply else None,
        folded=True,
    )


MODE = Mode(
    name="blind",
    title="Blind",
    about="Each model gets the prompt word for word and answers alone.",
    roles=(Role("answerer", "Answers"),),
    run=run,
    view=view,
    reply=reply,
    shows_timings=True,
    scoring=Scoring(),
)
