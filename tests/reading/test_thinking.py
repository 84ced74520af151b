"""Thinking is told from the answer, in a whole text and in a stream however it is split."""

import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.cli.live_text import LiveText
from local_llm_bench.reading.thinking import split_so_far, split_thinking
from local_llm_bench.record import Call, CallEnded, CallStarted, Run, Seat, TextArrived
from local_llm_bench.view.writers.terminal import plain
from tests.support.fuzzing import assert_linear, soup

TAGS = ["<think>", "</think>", "<THINKING>", "</thinking>", "<", "</", "think", ">", *'`" \na7']
cuts = st.sets(st.integers(0, 80))


def printed(text, places, slow=False):
    """What the terminal shows when the text arrives cut at these places."""
    out, run = io.StringIO(), Run("blind", "Hi", [Seat("m", "m", "answerer")])
    show = LiveText(out)
    call = Call(0, "m", "m", "answer", run.messages("Hi"), slow=slow)
    thinking, answer = split_thinking(text)
    ends = sorted({0, *places, len(text)})
    for event in (
        CallStarted(replace(call)),
        *(TextArrived(0, text[start:end], "") for start, end in zip(ends, ends[1:])),
        CallEnded(replace(call, text=answer, thinking=thinking, finish="answered")),
    ):
        run.apply(event)
        show(run, event)
    return out.getvalue().partition("\n")[2]


@given(soup(TAGS, 12))
def test_the_answer_ends_the_text_and_no_figure_is_lost(text):
    for thinking, answer in (split_thinking(text), *(split_so_far(text, e) for e in (False, True))):
        assert text.endswith(answer) and thinking in text
        assert (thinking + answer).count("7") == text.count("7")


@given(soup(TAGS, 12), cuts, st.booleans())
def test_however_it_is_split_the_terminal_ends_on_the_answer_once(text, places, slow):
    shown = printed(text, places, slow).rpartition("hinking.)\n")[2]
    assert shown.strip() == plain(split_thinking(text)[1]).strip()


@given(soup(["secret", "<", "<think>", " "], 6), cuts, st.sampled_from(["<think>", "\n<THINKING>"]))
def test_however_it_is_split_opened_thinking_is_never_printed(thought, places, opener):
    assert printed(f"{opener}{thought}.</think>\n42", places) == "(Thinking.)\n42\n\n"


@pytest.mark.parametrize("unit", [" ", "<", "<think>", "</think", "`</think>"])
def test_time_is_linear(unit):
    assert_linear(lambda text: split_so_far(text, False), lambda size: unit * size, 10_000)
