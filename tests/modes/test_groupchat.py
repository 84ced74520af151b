"""Who hears what in a group chat, and which part of a reply is the speaker's own."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from local_llm_bench.base.codec import decode
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.mode import Reply
from local_llm_bench.record import Run, Seat
from local_llm_bench.records.store import to_json
from modes.groupchat import CHARACTERS, MODE, cast, own_words
from tests.support.fake_ollama import FakeModel
from tests.support.fuzzing import assert_linear, soup
from tests.support.scripted_chat import FAILED, go_on, having, play


def seats(*names, persona=""):
    return [
        Seat(f"m{n}", "m", "speaker", seed=n, name=name, persona=persona, voice=f"voice {n}")
        for n, name in enumerate(names)
    ]


def chat(replies, rounds=1):
    return play(MODE, "Tea or coffee?", replies, seats("Ann", "Bob"), rounds=rounds)


def shown(run):
    return text_of(h("div", *MODE.view(run)))


@pytest.mark.parametrize(
    ("text", "words", "left_out"),
    [
        ("Tea.", "Tea.", False),
        ("Ann: Tea.", "Tea.", False),
        ("**Ann:** Tea, **hot**.", "Tea, **hot**.", False),
        ("Ann: *sighs* Tea.", "*sighs* Tea.", False),
        ("Ann (smiling): Tea.", "Tea.", False),
        ("You: Tea.", "Tea.", False),
        ("Assistant: Tea.", "Tea.", False),
        ("Tea.\nBob: Coffee.\nAnn: Never!", "Tea.", True),
        ("Tea.\r\n\r\n**BOB**: Coffee.\r\nAnd cake.", "Tea.", True),
        ("Tea. Bob: Coffee.", "Tea.", True),
        ("Tea.\n\n**Bob**\nCoffee.", "Tea.", True),
        ("Tea.\n\n### Bob\nCoffee.", "Tea.", True),
        ("Tea.\n[User]: Why?", "Tea.", True),
        ("Tea.\nYou: Why?", "Tea.", True),
        ("Tea.\nSpeaker 2: Why?", "Tea.", True),
        ("Tea.\nRex: Rum.", "Tea.", True),
        ("Bob: Coffee.\nAnn: Tea.\nBob: No.", "Tea.", True),
        ("Here is the chat:\n\nBob: Coffee.\nAnn: Tea.", "Tea.", True),
        ("Bob: Coffee.", "", True),
        ("- **Ann:** Tea.\n- **Bob:** Coffee.", "Tea.", True),
        ("*   **Bob:** Coffee.\n*   **Ann:** Tea.", "Tea.", True),
        ("Bob, I agree with Bob: tea.", "Bob, I agree with Bob: tea.", False),
        ("Tea.\nNote: no milk.\nBobby: a cat.", "Tea.\nNote: no milk.\nBobby: a cat.", False),
    ],
)
def test_own_words(text, words, left_out):
    assert own_words(text, "Ann", ["Bob", "Captain Rex", "User"]) == (words, left_out, False)


@pytest.mark.parametrize(
    ("text", "unsure"),
    [
        ("- **Bob:** one city is not evidence.\n- **User:** what would it cost?", True),
        ("Two replies.\n\n*   **Bob:** one city is not evidence.", True),
        ("The costs:\n\n1. **Human:** retraining\n2. **Money:** signs", False),
        ("**Human:** retraining\n**Money:** signs", False),
        ("- Me: tea\n- You: coffee", False),
        ("> Bob: Coffee is best.\n\nIt is not.", False),
        ("```\nuser: ann\n```", False),
    ],
)
def test_a_label_in_a_list_a_quote_or_code_begins_no_turn(text, unsure):
    assert own_words(text, "Ann", ["Bob", "User"]) == (text, False, unsure)
    assert ("kept as its own answers" in shown(chat([text, "No."]))) == unsure


def test_a_made_up_turn_after_a_list_is_still_left_out():
    assert own_words("- Bob: no.\n\nBob: Yes.", "Ann", ["Bob"]) == ("- Bob: no.", True, True)


def test_real_replies():
    """How replies from smollm2:135m and :360m began."""
    unlabelled = (
        "I'm excited to share my thoughts on this issue with you. As an optimist, I believe that"
    )
    assert own_words(unlabelled, "Optimist", ["Skeptic"]) == (unlabelled, False, False)
    words = "I completely agree with Optimist's perspective. While it may be true that city centers"
    assert own_words(f"Skeptic: {words}", "Skeptic", ["Optimist", "Engineer"])[0] == words


def test_a_name_is_not_mistaken_for_one_that_it_begins():
    text = "Ann 2: Tea.\nAnn: Coffee."
    assert own_words(text, "Ann 2", ["Ann"]) == ("Tea.", True, False)
    assert own_words(text, "Ann", ["Ann 2"]) == ("Coffee.", True, False)


@pytest.mark.parametrize("piece", ["Ann: a\n", "Bob: a\n", "* ", "\n", ". (", "Ann: \nBob: \n"])
def test_time_is_linear(piece):
    assert_linear(lambda text: own_words(text, "Ann", ["Bob"]), lambda size: piece * size, 1000)


@given(soup(["Ann", "Bob", "User", "You", "Tea", "**", "### ", " (sadly)", *":. \n\n"], 20))
def test_what_is_kept_was_written_and_never_follows_anothers_label(text):
    words, left_out, _ = own_words(f"{text}.\n\nBob: secret", "Ann", ["Bob", "User"])
    written = iter(f"{text}.")
    assert left_out and all(char in written for char in "".join(words.split()))


def test_names_are_distinct_and_never_the_users():
    members = cast(seats("Ann", "ann", "User", "a:\nb", "", "Optimist", "Ann 2"))
    names = [member["name"] for member in members.values()]
    assert names == ["Ann", "ann 2", "User 2", "a b", "Skeptic", "Optimist", "Ann 2 2"]
    assert members["m4"]["persona"] == CHARACTERS["Skeptic"]
    assert len({member["name"] for member in cast(seats(*[""] * 32)).values()}) == 32
    assert cast(seats("", persona="Shy."))["m0"] == {"name": "Speaker 1", "persona": "Shy."}


@given(st.text(max_size=8), st.text(max_size=8))
def test_any_names_work(first, second):
    one, other = (member["name"] for member in cast(seats(first, second)).values())
    assert own_words(f"{one}: Tea\n{other}: Coffee", one, [other])[:2] == ("Tea", True)


def test_each_hears_the_chat_so_far_without_made_up_lines():
    run = chat(["Tea.\nBob: I give in.", "Coffee.", "Still tea.", "Fine."], rounds=2)
    messages = run.calls[-1].messages
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert "You are Bob" in messages[0]["content"]
    assert "Tea or coffee?" in messages[0]["content"]
    assert "Ann: Tea." in messages[1]["content"]
    assert messages[2]["content"] == "Coffee."
    assert messages[3]["content"].startswith("Ann: Still tea.")
    assert "give in" not in str(messages)
    assert "give in" in run.calls[0].text
    assert "left out of the chat" in shown(run)
    assert run.answers == {"m0": "Still tea.", "m1": "Fine."}


def test_a_failure_does_not_end_the_chat():
    run = chat([("half a", "failed"), "Coffee.", "Tea.", ("And so", "cut_off")], rounds=2)
    assert (run.status, run.endings) == ("done", {"m0": "answered", "m1": "cut_off"})
    assert "half a" not in str(run.calls[-1].messages)
    assert chat([FAILED, FAILED]).status == "failed"


def test_the_user_joins_a_reopened_chat():
    run = decode(Run, json.loads(to_json(chat(["Tea.", "Coffee."]))), "The run")
    go_on(run, MODE.reply(run, Reply("Cocoa?", rounds=2)), "abcd")
    go_on(run, MODE.reply(run, Reply()), "ef")
    assert [call.step for call in run.calls[::2]] == [f"round/{n}" for n in (1, 2, 3, 4)]
    assert run.calls[2].messages[-1]["content"].startswith("Bob: Coffee.\n\nUser: Cocoa?")
    assert str(run.calls[-1].messages).count("Cocoa?") == 1
    assert "YouCocoa?" in shown(run)


def test_a_message_that_is_sent_again_after_a_failure_is_in_the_chat_once():
    run = chat(["Tea.", "Coffee."])
    for replies in ([FAILED, FAILED], [FAILED, FAILED], "ab"):
        go_on(run, MODE.reply(run, Reply("Cocoa?")), replies)
    assert str(run.calls[-1].messages).count("Cocoa?") == shown(run).count("YouCocoa?") == 1
    go_on(run, MODE.reply(run, Reply("Cocoa?")), "cd")
    assert str(run.calls[-1].messages).count("Cocoa?") == 2


@pytest.mark.parametrize("rounds", [0, -1, 51])
def test_bad_rounds_are_refused_at_once(rounds):
    with pytest.raises(InputError, match="1 to 50"):
        MODE.reply(chat("ab"), Reply("Hi", rounds=rounds))


def test_only_a_finished_messages_own_words_are_read_aloud():
    run = chat(["**Tea.**\n- hot\n- strong\nBob: No.", "Coffee.\nAnn: Y"])
    run.calls[1].finish, run.status = None, "running"
    del run.notes["round/1/m1"]
    (spoken,) = having(MODE.view(run), "data-speak")
    assert (spoken["data-speak"], spoken["data-voice"]) == ("Tea.\nhot\nstrong", "voice 0")
    assert not having(MODE.view(run), "data-action")


def test_a_long_chat_is_trimmed_and_keeps_its_topic(fake, capsys):
    fake.models = [FakeModel("small:1b", context_length=512)]
    fake.reply = lambda body: f"{len(fake.requests)} " + "word " * 40
    flags = ["--mode", "groupchat", "--rounds", "8", "--max-tokens", "64", "--json"]
    assert bench.main(["--host", fake.url, *flags, "Tea or coffee?"]) == 0
    last = json.loads(capsys.readouterr().out)["calls"][-1]
    assert last["dropped"] > 0
    assert "Tea or coffee?" in last["messages"][0]["content"]
    assert last["messages"][1]["role"] == last["messages"][-1]["role"] == "user"


def test_the_terminal_names_each_speaker(fake, capsys):
    flags = ["--mode", "groupchat", "--rounds", "1", "--chain", "tiny:1b,mid:3b"]
    assert bench.main(["--host", fake.url, *flags, "Tea?"]) == 0
    assert "── Skeptic (mid:3b) · round 1\nHello" in capsys.readouterr().out
