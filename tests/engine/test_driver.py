"""Which calls the driver makes, in what order, and what it keeps. No server is involved."""

import threading
from dataclasses import replace

import pytest

from local_llm_bench.base.stop import Stop
from local_llm_bench.engine.driver import ActiveRun, Driver
from local_llm_bench.mode import Ask, ask, ask_all, note
from local_llm_bench.record import Call, CallStarted, Run, Seat, Timing

PATIENCE = 10  # seconds, spent only when a test fails


class ScriptedCaller:
    """Answers each prompt in capitals. `script` may act first, and may return another finish."""

    def __init__(self, script=lambda prompt: None, contexts=None):
        self.stop, self.asked = Stop(), []
        self.script, self.contexts = script, contexts or {}

    def context_of(self, seat):
        return self.contexts.get(seat.id, 4096)

    def call(self, run, one, call_id, show):
        prompt = one.messages[-1]["content"]
        self.asked.append(f"{one.seat.id}:{prompt}")
        call = Call(call_id, one.seat.id, one.seat.model, one.step, one.messages)
        call.max_tokens, call.timing = run.max_tokens, Timing(seconds=2, load_s=5, cold=True)
        show(CallStarted(replace(call)))
        call.finish = self.script(prompt) or "answered"
        call.text = prompt.upper() if call.has_text else ""
        call.error = None if call.finish == "answered" else "it broke"
        return call


def an_ask(run, text):
    """From "seat:prompt"."""
    label, prompt = text.split(":")
    return Ask(run.seat(label), run.messages(prompt), prompt)


def active(*rounds, earlier=(), **task):
    """A run that waits on each round's asks together, and answers with the last round's calls."""
    chain = [Seat(label, label[0], "answerer") for label in ("a", "a2", "b", "c")]
    run = Run("any", "", chain, **task)

    def steps():
        for asks in rounds:
            calls = yield from ask_all([an_ask(run, text) for text in asks.split()])
        return {str(place): call for place, call in enumerate(calls)}

    return ActiveRun(run, steps(), list(earlier))


def drive(*actives, caller=None, known=(), **options):
    """What was asked, in order."""
    caller = caller or ScriptedCaller()
    driver = Driver(caller, Run.apply, **options)
    driver.remember(known)
    driver.drive(actives)
    return " ".join(caller.asked)


def calls_of(asks, finish=None, **task):
    one = active(asks, **task)
    drive(one, caller=ScriptedCaller(lambda prompt: finish))
    return one.run.calls


def test_one_model_serves_every_run_before_the_next_is_loaded():
    one, other = active("b:p a:q b:r"), active("a:s c:t b:u")
    assert drive(one, other) == "b:p b:r b:u a:q a:s c:t"
    assert one.run.answers == {"0": "P", "1": "Q", "2": "R"}  # as asked, not as served
    assert one.run.status == other.run.status == "done"


def test_an_ask_that_arrives_meanwhile_joins_the_model_that_is_loaded():
    assert drive(active("b:p", "b:q", "a:r", "b:s"), active("c:t")) == "b:p b:q c:t a:r b:s"


def test_identical_asks_share_one_call_and_only_the_first_pays_for_the_load():
    first, waiting, later = active("a:p"), active("a2:p"), active("b:q", "a:p")
    assert drive(first, waiting, later) == "a:p b:q"
    calls = [one.run.calls[-1] for one in (first, waiting, later)]
    assert [(call.id, call.seat, call.reused, call.timing.load_s) for call in calls] == [
        (0, "a", False, 5),
        (0, "a2", True, None),
        (1, "a", True, None),
    ]
    assert {(call.text, call.timing.seconds, call.key) for call in calls} == {
        ("P", 2, calls[0].key)
    }


@pytest.mark.parametrize("change", [{"seed": 1}, {"temperature": 0.7}, {"model": "z"}])
def test_a_seat_that_differs_is_asked_itself(change):
    one = active("a:p a2:p")
    one.run.chain[1] = replace(one.run.chain[1], **change)
    assert drive(one) == "a:p a2:p"


def test_a_run_with_another_system_prompt_is_asked_itself():
    assert drive(active("a:p"), active("a:p", rule="Be brief.")) == "a:p a:p"


def test_a_resumed_run_takes_its_earlier_calls_as_its_own():
    resumed = active("b:q", "a:p", "a:r", earlier=calls_of("a:p b:q"))
    assert drive(resumed) == "a:r"
    calls = resumed.run.calls
    assert [(call.id, call.text) for call in calls] == [(0, "Q"), (1, "P"), (2, "R")]
    assert all(call.timing.load_s == 5 and not call.reused for call in calls)


def test_remembered_calls_are_copied():
    one = active("a:p a:q")
    assert drive(one, known=calls_of("a:p")) == "a:q"
    assert [call.reused for call in one.run.calls] == [True, False]


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize(
    ("finish", "room", "asked"),
    [
        ("answered", 200, ""),
        ("cut_off", 50, ""),
        ("cut_off", 100, ""),
        ("cut_off", 101, "a:p"),
        ("looped", 100, ""),
        ("looped", 101, "a:p"),
        ("failed", 100, "a:p"),
        ("too_long", 100, "a:p"),
        ("stopped", 100, "a:p"),
    ],
)
def test_a_broken_call_is_asked_again_and_a_cut_one_only_with_more_room(finish, room, asked, own):
    before = calls_of("a:p", finish, max_tokens=100)
    again = active("a:p", earlier=before if own else (), max_tokens=room)
    assert drive(again, known=() if own else before) == asked
    assert again.run.endings == {"0": "answered" if asked else finish}


def test_a_run_that_is_added_to_numbers_its_calls_on():
    one = active("a:p b:q")
    drive(one)
    drive(ActiveRun(one.run, active("a:r").steps))
    assert [(call.id, call.text) for call in one.run.calls] == [(0, "P"), (1, "Q"), (2, "R")]


@pytest.mark.parametrize("parallel", [1, 2])
def test_a_stop_keeps_the_call_under_way_and_leaves_the_rest_running(parallel):
    caller = ScriptedCaller(lambda prompt: caller.stop.after_this_call())
    runs = active("a:p", "a:q"), active("a:p"), active("b:r")
    assert drive(*runs, caller=caller, parallel=parallel) == "a:p"
    assert [one.run.status for one in runs] == ["running", "done", "running"]
    assert [call.text for call in runs[0].run.calls] == ["P"]


def test_a_call_that_was_stopped_is_recorded_but_not_given_to_the_mode():
    caller, one = ScriptedCaller(lambda prompt: caller.stop.now() or "stopped"), active("a:p")
    drive(one, caller=caller)
    assert (one.run.status, one.run.calls[0].finish, one.run.endings) == ("running", "stopped", {})


def test_a_run_fails_only_when_it_has_no_answer():
    none, some = active("a:bad"), active("b:bad b:p")
    drive(none, some, caller=ScriptedCaller({"bad": "failed"}.get))
    assert (none.run.status, none.run.error) == ("failed", "No answer: 0 failed.")
    assert (some.run.status, some.run.answers) == ("done", {"1": "P"})
    assert some.run.endings == {"0": "failed", "1": "answered"}


def test_a_mode_that_cannot_go_on_ends_its_own_run_and_keeps_its_notes():
    run, other = active().run, active("a:p")

    def steps():
        yield from note("plan", [1])
        yield from ask(an_ask(run, "a:bad"))
        yield from ask(an_ask(run, "a:never"))

    caller = ScriptedCaller({"bad": "failed"}.get)
    assert drive(ActiveRun(run, steps()), other, caller=caller) == "a:bad a:p"
    assert (run.status, run.error, run.notes) == ("failed", "a: it broke", {"plan": [1]})
    assert other.run.status == "done"


def test_a_checkpoint_follows_each_call_once_all_that_shared_it_have_moved_on():
    runs, seen = (active("a:p", "a:q"), active("a:p")), []

    def checkpoint():
        seen.append([(len(one.run.calls), one.run.status) for one in runs])

    drive(*runs, checkpoint=checkpoint)
    assert seen == [
        [(0, "running"), (0, "running")],
        [(1, "running"), (1, "done")],
        [(2, "done"), (1, "done")],
    ]


def test_parallel_calls_overlap_up_to_the_limit_and_never_across_models():
    pair, under_way, seen = threading.Barrier(2, timeout=PATIENCE), set(), []

    def script(prompt):
        under_way.add(prompt)
        pair.wait()
        seen.append(set(under_way))
        pair.wait()
        under_way.remove(prompt)

    one = active("a:a1 b:b1 a:a2 a:a3 b:b2 a:a4")
    drive(one, caller=ScriptedCaller(script), parallel=2)
    assert {"".join(sorted(pair)) for pair in seen} == {"a1a2", "a3a4", "b1b2"}
    assert list(one.run.answers.values()) == ["A1", "B1", "A2", "A3", "B2", "A4"]
    assert [call.id for call in one.run.calls] == list(range(6))


def test_a_slow_parallel_call_does_not_hold_up_another_runs_next_step():
    next_step = threading.Event()

    def script(prompt):
        if prompt == "next":
            next_step.set()
        return "failed" if prompt == "slow" and not next_step.wait(PATIENCE) else None

    slow = active("a:slow")
    drive(slow, active("a:p", "a:next"), caller=ScriptedCaller(script), parallel=2)
    assert slow.run.status == "done"


def test_parallel_calls_emit_one_at_a_time():
    both, overlaps = threading.Barrier(2), []

    def emit(run, event):
        if isinstance(event, CallStarted):
            try:
                overlaps.append(both.wait(0.2))
            except threading.BrokenBarrierError:
                overlaps.append(None)
        run.apply(event)

    Driver(ScriptedCaller(), emit, parallel=2).drive([active("a:p a:q")])
    assert overlaps == [None, None]


@pytest.mark.parametrize(("context", "order"), [(4096, "a:p a2:r b:q"), (8192, "a:p b:q a2:r")])
def test_seats_share_a_load_only_at_the_same_context_size(context, order):
    assert drive(active("a:p b:q a2:r"), caller=ScriptedCaller(contexts={"a2": context})) == order
