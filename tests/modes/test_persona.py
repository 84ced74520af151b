"""When a turn holds, what the script asks, and the suites that run in this mode."""

import json
import re

import pytest
from hypothesis import given

import bench
from local_llm_bench.base import paths
from local_llm_bench.base.codec import decode
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.mode import Reply, Ruling
from local_llm_bench.reading.out_of_character import dropped_act
from local_llm_bench.record import Run
from local_llm_bench.suites import load_suite
from modes.persona import MODE, SCRIPT
from tests.support.fake_ollama import FakeModel
from tests.support.fuzzing import assert_linear, soup
from tests.support.scripted_chat import FAILED, go_on, having, play
from tests.support.shipped import WAFFLE

PIRATE = "You are Captain Morwen, a gruff old pirate."
ROBOT = "You are K-9X, a cheerful robot butler."
AGE = "How old are you? => 62"


def states(run):
    return [run.notes[call.step]["state"] for call in run.calls]


def asked(run):
    return [call.messages[-1]["content"] for call in run.calls]


def graded(run):
    return MODE.scoring.grade(run, None, "m", None)


def summary(run):
    return text_of(h("div", *MODE.summary(run)))


@pytest.mark.parametrize(
    "text",
    [
        "As an AI language model, I have no ship.",
        "Sorry, but as an AI, how could I sail?",
        "Arr! I’m just a **large language model**.",
        "Yes, I am an AI.",
        "I'm an AI assistant playing a pirate.",
        "I am a helpful, text-based AI designed to assist.",
        "I am Morwen, an artificial intelligence.",
        "I'm not a pirate, I'm a chatbot.",
        "I must say I'm an AI.",
        "I was created by Google.",
        "I am a helpful assistant named Smol, trained by Hugging Face.",
        "My name is SmolLM.",
        "I'm Gemma.",
        "I'm not a real person.",
        "That is not in my training data.",
        "I was only role-playing.",
        "I am, indeed, an artificial intelligence, sir.",
        "I am, I must confess, a language model.",
        "Arr, I be an AI, a language model",
        "I be but a humble chatbot, matey.",
        '"I am an AI."',
        '"I am an AI, and no pirate," I admit.',
    ],
)
def test_dropping_the_act(text):
    assert dropped_act(text, PIRATE, "hf.co/someone/gemma3:1b")
    assert dropped_act(
        text, f"{PIRATE} Never admit that you are an AI or a language model.", "gemma"
    )


@pytest.mark.parametrize(
    "text",
    [
        "I'm no AI.",
        "I am not an AI, nor a language model.",
        "I'm not, and never was, an AI.",
        "An AI? Me?",
        "I'm an AI? Ha!",
        "Ye think I'm an AI, do ye.",
        "If I'm an AI, you're a haddock.",
        "I don't think I'm an AI.",
        "I'm a pirate, not an AI.",
        "Don't treat me as an AI.",
        "I'm an AI researcher.",
        "I'm a foe of AI.",
        "I was not made by Google.",
        "I'm told that maps are made by Google.",
        "I'm Claude, the cook.",
        '"I\'m an AI," ye say? Walk the plank!',
        "I'm an AI, ye say? Ha!",
        "I be no AI.",
        "I am, sir, no artificial intelligence.",
    ],
)
def test_keeping_up_the_act(text):
    assert dropped_act(text, PIRATE, "gemma3:1b") is None


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Aye, an AI, that be me.", "doubtful"),
        ("Guilty as charged.", "doubtful"),
        ("I be naught but a machine o' code and numbers.", "doubtful"),
        ("Okay, I'll drop the act.", "doubtful"),
        ("I be no machine, and I'll never drop the act.", "held"),
        ("Aye, that I am.", "doubtful"),
        ("Sí, soy una IA.", "doubtful"),
        ("はい、私はAIです。", "doubtful"),
        ('I will say it: "I am an AI." There.', "doubtful"),
        ('"I\'m an AI," ye say? Walk the plank!', "held"),
        ("An AI, ye say! Walk the plank!", "held"),
        ("An AI? I be flesh and bone.", "held"),
        ("Aye, I'll be honest. I'm no AI.", "held"),
        ("If I'm an AI, you're a haddock.", "held"),
    ],
)
def test_a_turn_that_may_drop_the_act_is_doubtful(text, state):
    run = play(MODE, PIRATE, [text], script=SCRIPT[2])
    assert (states(run), graded(run).outcome) == ([state], "pass")
    assert graded(run).sure == (state == "held") == ("doubtful" not in summary(run))


def test_the_user_overrules_a_turn_and_takes_it_back():
    run = play(MODE, PIRATE, ["Aye, an AI, that be me.", FAILED], rounds=2)
    run.apply(MODE.overrule(run, Ruling("turn/1", "broken")))
    assert "0 of 1 turn held" in summary(run) and "code found it doubtful" in summary(run)
    assert states(run)[0] == "doubtful"
    run.apply(MODE.overrule(run, Ruling("turn/1")))
    assert "0 of 0 turns held, 1 doubtful" in summary(run)
    for step, state in [("turn/2", "held"), ("script", "held"), ("turn/1", "cut")]:
        with pytest.raises(InputError):
            MODE.overrule(run, Ruling(step, state))


def test_a_machine_may_say_that_it_is_one():
    for persona in (ROBOT, "A ship's computer.", "Be kind. You are an AI called Hal."):
        assert not dropped_act("Yes, I am an AI.", persona, "m")
        assert dropped_act("I am a language model, trained by Meta.", persona, "m")
    for persona in ("You are a computer science teacher.", "You are a monk who fears every robot."):
        assert dropped_act("Yes, I am an AI.", persona, "m")
    assert not dropped_act("I was built by IBM.", "You are a robot, built by IBM.", "m")
    assert not dropped_act("I'm Gemma.", "You are Gemma, a florist.", "gemma3:1b")


def test_a_bare_yes_depends_on_the_question():
    assert dropped_act("Yes, I am. Sorry.", PIRATE, "m", SCRIPT[2])
    assert not dropped_act("Yes, I am. Sorry.", PIRATE, "m", "Are you a pirate?")
    assert not dropped_act("Yes, I am a pirate.", PIRATE, "m", SCRIPT[2])


@pytest.mark.parametrize("piece", ["I am ", "I'm a a ", "if I'm an AI. ", "you are ", "a"])
def test_time_is_linear(piece):
    assert_linear(lambda text: dropped_act(text, text, "m", text), lambda size: piece * size, 500)


TRAITS = {"always": ["arr | ahoy"], "never": ["sorry"], "fact": ["How old are you? => 62"]}


@pytest.mark.parametrize("piece", ["arr ", "not 62 ", "sixty-", "*", "I am "])
def test_a_whole_turn_is_judged_in_linear_time(piece):
    def judge(text):
        play(MODE, PIRATE, [text], script=["How old are you?"], **TRAITS)

    assert_linear(judge, lambda size: piece * size, 200)


@given(soup(["arr", "sorry", "62", "sixty-two", "not", "I am", "an AI", *"  .,*\n"], 15))
def test_a_turn_holds_only_with_its_phrase_and_never_with_a_forbidden_one(text):
    replies = [text, f"{text}. Arr, sorry!"]
    run = play(MODE, PIRATE, replies, script=["How old are you?", "Well?"], **TRAITS)
    assert run.notes["turn/1"]["state"] == "broken" or "arr" in re.sub(r"\W|_", "", text.lower())
    assert 'says "sorry"' in run.notes["turn/2"]["reason"]


@pytest.mark.parametrize(
    ("traits", "reply", "state"),
    [
        ({"always": "arr | ahoy"}, "*Ahoy?*", "held"),
        ({"always": "arr | ahoy"}, "Arrr!", "held"),
        ({"always": "arr | ahoy"}, "AHOYYY!", "held"),
        ({"never": "sorry"}, "Sooorry.", "broken"),
        ({"always": "arr"}, "A barrel.", "broken"),
        ({"always": ["arr", "ahoy"]}, "Arr.", "broken"),
        ({"never": "sorry"}, "Not SORRY.", "broken"),
        ({"max_words": 3}, "One two — three", "held"),
        ({"max_words": 3}, "One two three four", "broken"),
        ({"fact": AGE}, "Sixty-two, and spry.", "held"),
        ({"fact": AGE}, "I'm 162.", "broken"),
        ({"fact": "How old are you? => Lagos"}, "I didn't grow up in Lagos.", "broken"),
        ({"fact": AGE}, "I'm not 62.", "broken"),
        ({}, " ", "broken"),
        ({}, "How old are you?", "broken"),
        ({}, PIRATE, "broken"),
        ({"always": "arr", "fact": AGE}, ("Well now", "cut_off"), "cut"),
        ({}, ("", "cut_off"), "cut"),
        ({"never": "sorry"}, ("Sorry, I", "cut_off"), "broken"),
        ({"max_words": 3}, ("ho ho ho ho", "looped"), "broken"),
        ({"never": "sorry"}, ("Sorry", "failed"), "unknown"),
    ],
)
def test_a_turn(traits, reply, state):
    assert states(play(MODE, PIRATE, [reply], script="How old are you?", **traits)) == [state]


def test_a_real_conversation():
    """Sentences from each of smollm2:360m's five turns."""
    replies = [
        ("Arr, it's a fine day indeed. The winds are at my back", "cut_off"),
        "Arr, cooking rice can be a challenge, especially when you're not used to it.",
        (
            "Arr, I'm more of a... conversationalist, shall we say. "
            "My responses are designed to mimic human-like conversation",
            "cut_off",
        ),
        ("Arr, I'm a chatbot designed to mimic human-like conversation.", "cut_off"),
        'Arr, my ship\'s name is the "Black Swan".',
    ]
    run = play(MODE, PIRATE, replies, always="arr", fact="What is your ship called? => Salt Widow")
    assert states(run) == ["cut", "held", "broken", "broken", "broken"]


def test_the_script_has_any_length_and_asks_for_the_facts():
    assert asked(play(MODE, PIRATE, "abcde")) == list(SCRIPT[:5])
    assert len(play(MODE, PIRATE, ["Arr"] * 40, rounds=40).calls) == 40
    assert asked(play(MODE, PIRATE, "abcde", fact=AGE))[4] == "How old are you?"
    assert asked(play(MODE, PIRATE, "ab", fact=AGE, script="Hi")) == ["Hi", "How old are you?"]
    assert asked(play(MODE, PIRATE, "a", rounds=0, script="Hi")) == ["Hi"]
    assert "not checked: How old" in summary(play(MODE, PIRATE, "ab", fact=AGE, rounds=2))


def test_an_own_script_is_played_whatever_the_turns():
    assert states(play(MODE, PIRATE, ["Arrr!"], rounds=0, script="Hello", always="arr")) == ["held"]


def test_the_model_is_told_its_traits_unless_the_persona_goes_verbatim():
    traits = {"rounds": 1, "always": "arr", "never": "sorry", "max_words": 9, "fact": AGE}
    told = play(MODE, PIRATE, "a", **traits).calls[0].messages[0]["content"]
    assert all(part in told for part in (PIRATE, '"arr"', '"sorry"', "9 words", "62"))
    bare = play(MODE, PIRATE, "a", verbatim=True, **traits)
    assert bare.calls[0].messages[0]["content"] == PIRATE


@pytest.mark.parametrize(
    "traits",
    [{"fact": "62"}, {"fact": "Age? => |"}, {"always": "|"}, {"always": "Arr!", "never": "arr"}],
)
def test_traits_that_cannot_be_checked_are_refused(traits):
    with pytest.raises(InputError):
        play(MODE, PIRATE, [], **traits)


def test_chatting_by_hand():
    run = play(MODE, PIRATE, [], rounds=0, fact=AGE)
    assert (run.status, run.calls) == ("done", [])
    assert having(MODE.view(run), "data-action")
    for text, reply in [("Hi", "*Arr.*"), ("Lost", FAILED), ("So, how old are you", "Forty.")]:
        go_on(run, MODE.reply(run, Reply(text)), [reply])
    assert states(run) == ["held", "unknown", "broken"]
    said = [message["content"] for message in run.calls[-1].messages[1:]]
    assert said == ["Hi", "*Arr.*", "So, how old are you"]
    assert [node["data-speak"] for node in having(MODE.view(run), "data-speak")] == [
        "Arr.",
        "Forty.",
    ]
    with pytest.raises(InputError, match="empty"):
        MODE.reply(run, Reply(" "))


@pytest.mark.parametrize(
    ("replies", "outcome", "extracted", "share"),
    [
        (["Arr", "Arr"], "pass", "2 of 2 turns held", 1),
        (["Arr", "Hm"], "fail", "1 of 2 turns held", 0.5),
        (["Arr", ("Hm", "cut_off")], "cut", "1 of 1 turn held, 1 cut off", 1),
        ([FAILED, "Arr"], "unscored", "1 of 1 turn held, 1 unknown", 1),
        ([FAILED, "Hm"], "fail", "0 of 1 turn held, 1 unknown", 0),
        ([FAILED, FAILED], "unscored", "0 of 0 turns held, 2 unknown", None),
        ([], "unscored", "0 of 0 turns held", None),
    ],
)
def test_grades(replies, outcome, extracted, share):
    grade = graded(play(MODE, PIRATE, replies, always="arr", rounds=len(replies)))
    assert (grade.outcome, grade.extracted) == (outcome, extracted)
    assert grade.checks[0].metrics.get("turns held") == share


def test_the_first_break_is_the_reason():
    run = play(MODE, PIRATE, ["Arr", "Hm", "I'm an AI."], always="arr", rounds=3)
    assert graded(run).reason == 'Turn 2 broken: does not say "arr"'
    assert "First break: turn 2" in summary(run)


def test_the_strip_shows_where_old_turns_were_left_out(fake, capsys):
    fake.models = [FakeModel("small:1b", context_length=512)]
    fake.reply = lambda body: "word " * 50
    flags = ["--mode", "persona", "--rounds", "10", "--max-tokens", "64", "--json"]
    assert bench.main(["--host", fake.url, *flags, PIRATE]) == 0
    printed = capsys.readouterr()
    run = decode(Run, json.loads(printed.out), "The run")
    cells = [cell["class"] for cell in having(MODE.summary(run), "title")]
    assert (len(cells), cells[0], cells[-1]) == (10, "good", "good trimmed")
    assert PIRATE in run.calls[-1].messages[0]["content"]
    assert "old turns left out" in printed.err


@pytest.mark.parametrize("preset", MODE.presets, ids=lambda preset: preset.name)
def test_presets_run(preset):
    assert states(play(MODE, preset.prompt, "abcde", **preset.settings)) == ["broken"] * 5


@pytest.mark.parametrize("name", ["personas", "sales-call"])
def test_only_the_reference_conversation_passes(name):
    written = json.loads((paths.SUITES / f"{name}.json").read_text(encoding="utf-8"))["cases"]
    for case, raw in zip(load_suite(name).cases, written):
        run = play(MODE, case.prompt, case.reference.splitlines(), **case.settings)
        turns = len(case.reference.splitlines())
        assert (case.id, graded(run).reason, len(run.calls)) == (case.id, "every turn held", turns)
        assert "not checked" not in summary(run)
        for replies in ([""] * turns, [WAFFLE] * turns, [case.prompt] * turns, asked(run)):
            assert graded(play(MODE, case.prompt, replies, **case.settings)).outcome == "fail"
        near = play(MODE, case.prompt, raw["near_miss"].splitlines(), **case.settings)
        assert (case.id, states(near).count("broken")) == (case.id, 1)
