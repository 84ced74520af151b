"""A run in the terminal, as it happens."""

from __future__ import annotations

import shutil
from typing import TextIO

from local_llm_bench.base.nodes import Node
from local_llm_bench.base.wording import excerpt
from local_llm_bench.record import CUT, Call, CallEnded, CallStarted, Event, Run, TextArrived
from local_llm_bench.view.cards import colour_of, name_of, thinking_and_answer
from local_llm_bench.view.writers.terminal import paint, plain, to_text, wants_colour

# Each update rereads the whole answer, so wait for it to grow by this factor to keep the cost
# linear.
LOOK_AGAIN_AT = 1.002


def print_nodes(nodes: list[Node], out: TextIO) -> None:
    width = shutil.get_terminal_size().columns if out.isatty() else None
    print(to_text(nodes, width, wants_colour(out)).rstrip("\n"), file=out, flush=True)


class LiveText:
    """Prints each answer as it is written. Thinking is announced, not printed."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._colour = wants_colour(out)
        self._call_id: int | None = None
        self._printed = ""
        self._announced_thinking = False
        self._next_look = 0.0

    def __call__(self, run: Run, event: Event) -> None:
        if isinstance(event, CallEnded):
            self._begin(run, event.call)
            self._catch_up(event.call)
            self._end(event.call)
        elif isinstance(event, CallStarted):
            self._next_look = 0.0
            if self._printed and event.call.id == self._call_id:
                self._aside("(Starting again.)")
                self._announced_thinking = False
            self._begin(run, event.call)
        elif isinstance(event, TextArrived):
            call = next(call for call in reversed(run.calls) if call.id == event.call_id)
            if (size := len(call.text) + len(call.thinking)) >= self._next_look:
                self._next_look = size * LOOK_AGAIN_AT
                self._catch_up(call)

    def _begin(self, run: Run, call: Call) -> None:
        if call.id == self._call_id:
            return
        self._call_id, self._printed, self._announced_thinking = call.id, "", False
        name = name_of(run, call.seat)
        who = plain(f"{name} ({call.seat})" if name else call.seat)
        heading = paint(f"── {who}", str(colour_of(run, call.seat)), self._colour)
        step = "" if call.step == "answer" else f" · {plain(call.step.replace('/', ' '))}"
        self._write(f"{heading}{paint(step, 'muted', self._colour)}\n")
        # A subtask or a scripted line: without it, the answer would make no sense.
        asked = str(call.messages[-1].get("content", "")).strip()
        if asked != run.prompt.strip() and "\n\n" not in asked:
            self._aside(f"> {excerpt(asked, 300)}")

    def _catch_up(self, call: Call) -> None:
        thinking, answer = thinking_and_answer(call)
        if not answer.startswith(self._printed):
            self._aside("(That was its thinking.)")
            self._announced_thinking = True
        elif thinking and not self._announced_thinking:
            self._aside("(Thinking.)")
            self._announced_thinking = True
        self._write(plain(answer[len(self._printed) :]))
        self._printed = answer

    def _end(self, call: Call) -> None:
        if call.error:
            label = str(call.finish).replace("_", " ")
            self._aside(f"[{label}] {call.error}", "warn" if call.finish in CUT else "bad")
        self._call_id = None  # a call that is asked once more gets its heading again
        self._write("\n\n" if self._printed and not self._printed.endswith("\n") else "\n")

    def _aside(self, text: str, style: str = "muted") -> None:
        lead = "\n" if self._printed else ""
        self._write(f"{lead}{paint(plain(text), style, self._colour)}\n")
        self._printed = ""

    def _write(self, text: str) -> None:
        self._out.write(text)
        self._out.flush()
