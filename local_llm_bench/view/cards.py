"""One call as it is shown: who spoke, what they said, how it ended and what they were sent."""

from __future__ import annotations

import json
from typing import Any

from local_llm_bench.backends.interface import Message
from local_llm_bench.base import wording
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.reading.thinking import split_so_far
from local_llm_bench.record import CUT, Call, Run, Seat
from local_llm_bench.view.widgets import badge, clamped, facts, fold, notice, prose, verbatim

COLOURS = 8
SLOW = "It thought although it was not asked to."


def colour_of(run: Run, label: str) -> int:
    return next((n for n, seat in enumerate(run.chain) if seat.id == label), 0) % COLOURS


def chip(run: Run, label: str, text: str | None = None) -> Node:
    """A seat's label, or another name for it, in its colour."""
    return h("span.seat", text or label, data_colour=colour_of(run, label))


def name_of(run: Run, label: str) -> str:
    """What a seat is called, if anything. A mode that names its seats notes them as its cast."""
    return str(run.notes.get("cast", {}).get(label, {}).get("name") or run.seat(label).name)


def thinking_and_answer(call: Call) -> tuple[str, str]:
    """The call's thinking and its answer, separated even while it is under way."""
    if call.finish is not None or call.thinking:
        return call.thinking, call.text
    return split_so_far(call.text, call.slow)


def went_well(call: Call) -> bool:
    return call.finish == "answered" and not call.is_empty


def finish_badge(run: Run, call: Call | None) -> Node:
    if call is None:
        return badge("waiting" if run.status == "running" else "not asked")
    if call.finish is None:
        thinking, answer = thinking_and_answer(call)
        doing = "writing" if answer else "thinking" if thinking else "getting ready"
        return h("span.badge.live", doing)
    if call.finish == "answered":
        return badge("empty", "warn") if call.is_empty else badge("answered", "good")
    return badge(call.finish.replace("_", " "), "warn" if call.finish in CUT else "bad", call.error)


def call_body(call: Call, content: Node | None = None, folded: bool = False) -> list[Node]:
    """The thinking, the answer (or `content` in its place) and anything that went wrong."""
    thinking, answer = thinking_and_answer(call)
    body = [fold("Thinking", verbatim(thinking), kind="aside")] if thinking else []
    if content is None and answer.strip():
        content = prose(answer)
    if content is not None:
        body.append(clamped(content, answer if call.finish else "") if folded else content)
    elif call.is_empty:
        body.append(notice("The reply was empty.", "warn"))
    if call.error:
        body.append(notice(call.error, "warn" if call.finish in CUT else "bad"))
    if call.dropped:
        left_out = wording.counted(call.dropped, "earlier message")
        body.append(notice(f"{left_out} had to be left out to fit the context.", "warn"))
    return body


def card(
    run: Run,
    seat: Seat,
    call: Call | None,
    *extra: Node | None,
    title: str = "",
    asked: Node | None = None,
    content: Node | None = None,
    folded: bool = False,
    kind: str = "wide",
) -> Node:
    """`kind` is "wide", "final" (the run's answer) or "said" (a message in a chat)."""
    header = h(
        "header",
        h("strong", title) if title else None,
        chip(run, seat.id),
        None if call and went_well(call) else finish_badge(run, call),
        badge("slow", "warn", SLOW) if call and call.slow and call.thinking else None,
        h("span.muted", _speed(call)) if call and call.timing.seconds is not None else None,
    )
    return h(
        f"article.card.{kind}",
        header,
        asked,
        *(call_body(call, content, folded) if call else []),
        what_was_sent(call) if call else None,
        *extra,
        data_colour=colour_of(run, seat.id),
        data_key=call.id if call and kind == "said" else f"{title}/{seat.id}",
    )


def spoken(
    run: Run, call: Call, words: str, *extra: Node | None, content: Node | None = None
) -> Node:
    """A character's message in a chat. Once it has ended, the page can read `words` aloud."""
    from local_llm_bench.reading.plain_text import plain

    seat, name = run.seat(call.seat), name_of(run, call.seat)
    message = list[Any](card(run, seat, call, *extra, title=name, content=content, kind="said"))
    if call.has_text and (aloud := plain(words)):
        message[1] |= {"data-speak": aloud, "data-voice": seat.voice}
    return message


def turn(
    run: Run,
    call: Call,
    answer: str,
    *badges: Node | None,
    name: str = "",
    line: Node | None = None,
) -> Node:
    """A message that shows only `line`, or else the gist of `answer`, until it is opened."""
    summary = h(
        "summary",
        chip(run, call.seat, f"{name} · {call.seat}" if name else None),
        None if went_well(call) else finish_badge(run, call),
        *badges,
        h("span.gist", line or gist(answer), data_only="html") if call.finish else None,
    )
    return h(
        "details.card.said.turn",
        summary,
        *call_body(call),
        what_was_sent(call),
        open=call.finish is None,
        data_level=2,
        data_colour=colour_of(run, call.seat),
        data_key=call.id,
    )


def gist(text: str) -> str:
    """A text's conclusion, in one line. For display only."""
    from local_llm_bench.reading.position import read_position

    return read_position(text, "").text


def side_by_side(*cards: Node) -> Node:
    return h("div.cards", *cards)


def user_message(text: str, name: str = "You") -> Node:
    return h("article.card.said.user", h("header", h("strong", name)), verbatim(text))


def what_was_sent(call: Call) -> Node:
    options = ", ".join(f"{name} {json.dumps(value)}" for name, value in call.options.items())
    sent = [(message.get("role", ""), _message(message)) for message in call.messages]
    tools = verbatim(json.dumps(call.tools, indent=1)) if call.tools else None
    received = verbatim(call.text) if call.finish and call.text else None
    exact = facts([*sent, ("tools", tools), ("options", options), ("reply", received)])
    summary = h("summary", h("span", "What was sent"))
    return h("details.fold.aside", summary, exact, data_only="html", data_key="sent")


def _message(message: Message) -> Node:
    images = len(message.get("images") or ())
    calls = message.get("tool_calls")
    return h(
        "div",
        verbatim(str(message.get("content", ""))),
        h("span.muted", f"with {wording.counted(images, 'photo')}") if images else None,
        verbatim(json.dumps(calls, ensure_ascii=False)) if calls else None,
    )


def _speed(call: Call) -> str:
    rate = call.timing.tokens_per_s
    return wording.seconds(call.timing.seconds) + (f" · {rate:.1f} tok/s" if rate else "")
