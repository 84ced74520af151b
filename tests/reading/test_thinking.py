"""Thinking is told from the answer, in a whole text and in a stream however it is split."""

import io
import itertools
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.checks.registry import grade
from local_llm_bench.cli.live_text import LiveText
from local_llm_bench.engine.timing import Stopwatch
from local_llm_bench.reading.thinking import split_so_far, split_thinking
from local_llm_bench.record import Call, CallEnded, CallStarted, Run, Seat, TextArrived, Timing
from local_llm_bench.view.writers.terminal import plain
from local_llm_bench.workspace.work import Work
from tests.support.data import shared_data
from tests.support.fuzzing import assert_linear, soup

TAGS = ["<think>", "</think>", "<THINKING>", "</thinking>", "<", "</", "think", ">", *'`" \na7']
TAGS += ["<reasoning>", "</reasoning>", "</thought>", "[THINK]", "[/THINK]", "analysis", "<b>"]
ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final"
TAGGED = [
    "<think>{}</think>\n\n{}",
    "<think>{}</think><response>{}</response>",
    "[THINK]{}[/THINK]{}",
    "◁think▷{}◁/think▷{}",
    "<seed:think>{}</seed:think>{}",
    "<|channel>thought\n{}\n<channel|>{}",
    "<thought>\n{}\n</thought>\n\n{}",
    "\n<Reasoning>{}</Reasoning> {}",
    ANALYSIS + "{}" + FINAL + "<|message|>{}",
    "<|start|>assistant" + ANALYSIS + "{}" + FINAL + " <|constrain|>json<|message|>{}<|return|>",
    ANALYSIS + "{}<|end|><|channel|>final json<|message|>{}<|end|>",
]
UNTAGGED = [  # words, or a template has written the opener
    "analysis{}assistantfinal{}",
    "Here is my thought process:\n{}\n\nHere is my response:\n{}",
    "Here's my thought process: {} Here's my response: {}",
    "{}\n</thought>\n\n{}",
    "{} </think> {}",
    "{}[/THINK]{}",
    "{}◁/think▷{}",
    "{}" + FINAL + "<|message|>{}",
]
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


def by_character(text, slow=False):
    return printed(text, range(len(text)), slow)


@pytest.mark.parametrize("answer", ["391", '{"n": 391}', "<svg></svg>", "1 < 2, see `</think>`"])
@pytest.mark.parametrize("form", TAGGED + UNTAGGED)
def test_each_form_is_read_alike_whole_and_a_character_at_a_time(form, answer):
    text = form.format("Maybe 381.", answer)
    assert split_thinking(text) == ("Maybe 381.", answer)
    assert split_so_far(text, False) == split_so_far(text, True) == ("Maybe 381.", answer)
    assert by_character(text).rpartition("hinking.)\n")[2] == f"{answer}\n\n"
    assert by_character(text, slow=form in UNTAGGED) == f"(Thinking.)\n{answer}\n\n"


@pytest.mark.parametrize("form", [*TAGGED, *UNTAGGED[:3]])
def test_thinking_that_is_cut_short_is_no_answer(form):
    text = form.partition("{}")[0] + "Maybe 391"
    assert split_so_far(text, False) == ("Maybe 391", "")
    assert split_thinking(text) == (("Maybe 391", "") if form in TAGGED else ("", text))


@pytest.mark.parametrize(
    "text",
    [
        "Magistral thinks between [THINK] and [/THINK]. Strip both.",
        "Kimi ends with `◁/think▷`",
        "Cut at </thought> and keep the rest.",
        f"It sends {ANALYSIS}…{FINAL}<|message|>…",
        "Look for assistantfinal in the text.",
        "<reasoning> is the tag to use.",
        "<case><reasoning>Late.</reasoning><fine>20</fine></case>",
        '<log>\n<thought id="1">Late.</thought>\n</log>',
        "```xml\n<reasoning>Late.</reasoning>\n```",
        "Guilty.\n<reasoning>Late.</reasoning>",
        "Late.</reasoning> 20",
        "<reasoning>Late.</reasoning>\n<answer>20</answer>",
        "<reasoning>Late.\n<answer>20</answer>",
        "<thought>Late.</thought><action>fine</action>",
        "analysis",
        "analysis of the data shows assistantfinal twice",
        "analysisResult = run()",
        "Here is my thought process: 17 * 23 = 391.",
        "Thanks for asking. Here is my response: no.",
        "[1, 2]",
    ],
)
def test_an_answer_that_only_holds_a_marker_stays_whole(text):
    assert split_thinking(text) == ("", text)
    assert by_character(text).rpartition("hinking.)\n")[2] == f"{text}\n\n"


@pytest.mark.parametrize("text", ["a", "A", "analysis", "Here is"])
def test_a_word_that_is_cut_short_is_kept(text):
    assert split_so_far(text, False) == ("", text)


def test_a_format_that_was_asked_for_can_be_checked_and_so_can_its_answer():
    text = "<reasoning>The answer is 381, or so.</reasoning>\n<answer>391</answer>"
    form = {"regex": r"(?s)<reasoning>.+</reasoning>\s*<answer>.+</answer>"}
    assert grade({**form, "number": 391}, text, "17 * 23?").outcome == "pass"
    assert grade({"contains": "<reasoning>"}, text, "17 * 23?").outcome == "pass"
    assert grade({"contains": "391"}, text, "17 * 23?").outcome == "pass"
    for wrong in ({"number": 381}, {"contains": "381"}, {"any": [{"contains": "381"}]}):
        assert grade(wrong, text, "17 * 23?").outcome == "fail"


@pytest.mark.parametrize("form", TAGGED + UNTAGGED)
def test_a_marker_in_a_workspace_file_is_not_thinking(form):
    answer = Work("finished", {"log.txt": form.format("7", "8").partition("7")[2]}).as_answer()
    assert split_thinking(answer) == ("", answer)
    assert Work.from_answer(answer).as_answer() == answer


@pytest.mark.parametrize("form", TAGGED + UNTAGGED)
def test_the_first_answer_is_timed_from_the_end_of_thinking(form, monkeypatch):
    text, timing = form.format("Maybe 381.", "391"), Timing()
    watch = Stopwatch(timing)
    monkeypatch.setattr(watch, "elapsed", itertools.count().__next__)
    for character in text:
        watch.saw(character)
    watch.finish(None, False)
    assert (timing.first_token_s, timing.first_answer_s) == (0, text.index("391"))


def test_real_replies_lose_their_thinking_and_nothing_else():
    for line in shared_data("replies.jsonl").read_bytes().splitlines():
        text = json.loads(line)["answer"]
        _, marker, answer = text.partition("assistantfinal")
        assert split_thinking(text)[1] == (answer.lstrip() if marker else text)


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


@pytest.mark.parametrize(
    "unit", [" ", "<", "<think>", "</think", "`</think>", "<|end|>", "<|channel|>final"]
)
def test_time_is_linear(unit):
    assert_linear(lambda text: split_so_far(text, False), lambda size: unit * size, 10_000)
