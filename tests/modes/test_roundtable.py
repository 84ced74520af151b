import itertools
import re

from local_llm_bench.base.nodes import text_of
from local_llm_bench.record import Seat
from modes.roundtable import MODE
from tests.support import scripted_chat
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, play

THREE = "tiny:1b,mid:3b,big:8b"


def debate(fake, vote=None, chain=THREE, seed=1, **settings):
    """Each model answers with its own word, and by default votes for "big" if it can."""

    def reply(body):
        word, text = body["model"].partition(":")[0], asked(body)
        if "VOTE:" not in text:
            return f"{word} as Speaker 1 said.\nChanged my mind: yes" if "turn" in text else word
        best = re.search(r"Answer (\w):\nbig", text)
        return vote(word) if vote else f"VOTE: {best[1] if best else 'A'}"

    fake.reply = reply
    return play(fake, chain, "Which?", "debate", settings=settings, seed=seed)


def test_round_0_is_alone_and_each_later_turn_sees_all_that_was_said(fake):
    run = debate(fake)
    assert [asked(chat) for chat in fake.chats[:3]] == ["Which?"] * 3
    heard = [len(re.findall(r"^Speaker \d", asked(chat), re.M)) for chat in fake.chats[3:9]]
    assert heard == [3, 4, 5, 6, 7, 8]
    assert (run.mode, run.seats("moderator")[0].id) == ("roundtable", "big:8b #2")
    assert (run.notes["winners"], set(run.answers)) == (["big:8b"], {"vote", "verdict"})


def test_ballots_are_anonymous_shuffled_and_without_the_voters_own_answer(fake):
    runs = [debate(fake, rounds=1, ending="vote", seed=seed) for seed in range(6)]
    for call in runs[0].calls_at("vote"):
        own = call.model.partition(":")[0]
        assert not re.search(rf"{own}|Speaker|:\db|Changed", call.messages[-1]["content"])
    orders = {tuple(b["order"]) for run in runs for b in run.notes["ballots"]}
    assert len(orders) == 6
    assert debate(fake, ending="vote", self_vote=True).notes["tally"]["big:8b"] == 3


def test_spoiled_ballots_and_ties_show_as_such(fake):
    spoiled = debate(fake, lambda voter: "They are all fine.", ending="vote", rounds=0)
    assert "every ballot was spoiled" in text_of(MODE.summary(spoiled)[-1])
    tied = debate(fake, lambda voter: "VOTE: A", "tiny:1b,mid:3b", ending="vote", rounds=0)
    assert "A tie between tiny:1b and mid:3b" in text_of(MODE.summary(tied)[-1])
    assert (spoiled.answers, tied.answers, tied.status) == ({}, {}, "done")


def test_a_seat_that_fails_is_left_out_and_the_rest_go_on(fake):
    fake.reply = lambda body: Reply(status=500) if body["model"] == "tiny:1b" else "VOTE: A"
    run = play(fake, THREE, "Which?", "debate")
    assert (run.status, list(run.notes["tally"])) == ("done", ["mid:3b", "big:8b"])


def test_a_cut_answer_is_marked_for_the_others_and_for_the_reader(fake):
    fake.reply = lambda body: Reply("The total is 1", ending="length")
    run = play(fake, THREE, "Which?", "debate", settings={"rounds": 1})
    assert all("is 1 (cut off here)" in asked(chat) for chat in fake.chats[3:])
    assert text_of(MODE.summary(run)[0]).count("cut off") == 3


def test_a_ballot_that_the_server_lost_is_not_called_spoiled(fake):
    run = debate(fake, lambda voter: Reply(status=500), ending="vote", rounds=0)
    assert text_of(MODE.summary(run)[-1]) == "No winner. 3 of 3 ballots lost to errors."


def test_a_gist_keeps_a_number_that_begins_it(fake):
    fake.reply = lambda body: "## 42. That is **all**." if body["model"] == "big:8b" else "7. Yes"
    positions = text_of(MODE.summary(play(fake, THREE, "?", "debate", settings={"rounds": 0}))[0])
    assert "42. That is all." in positions and "7. Yes" in positions and "#" not in positions


def talk(*replies, seats=3, ending="vote"):
    chain = [Seat(f"m{n}", f"m{n}", "debater") for n in range(1, seats + 1)]
    chain += [Seat("judge", "m", "moderator")] * (ending != "vote")
    replies = itertools.chain(replies, itertools.repeat("VOTE: A"))
    return scripted_chat.play(MODE, "What is 6 times 7?", replies, chain, rounds=1, ending=ending)


def test_a_turn_that_points_to_an_answer_stands_for_it():
    turns = ["My answer remains the same.", "I agree with Speaker 1.", "Speaker 3, round 1:"]
    run = talk("It is 42.", "It is 41.", "It is 40.", *turns)
    assert run.notes["finals"] == {"m1": "It is 42.", "m2": "It is 42.", "m3": "It is 40."}
    assert not re.search("agree|same|round", str([call.messages for call in run.calls_at("vote")]))
    positions = text_of(MODE.summary(run)[0])
    assert "Speaker 2 · m2It is 41.It is 42. (agrees with Speaker 1)" in positions
    assert "unsure" not in positions


def test_a_turn_that_points_to_no_one_answer_keeps_its_own_and_is_unsure():
    turns = ["I agree with the others.", "I agree with Speaker 9.", "Changed my mind: yes"]
    run = talk("42", "41", "40", *turns)
    assert list(run.notes["finals"].values()) == ["42", "41", "40"]
    assert text_of(MODE.summary(run)[0]).count("unsure") == 3


def test_a_remark_without_a_number_keeps_the_answer_that_it_says_is_unchanged():
    same, other = "\nChanged my mind: no", "\nChanged my mind: yes"
    turns = [f"Ich bleibe dabei.{same}", f"It is forty-two.{same}", f"Nobody can know.{other}"]
    run = talk("42", "41", "40", *turns)
    assert list(run.notes["finals"].values()) == ["42", "It is forty-two.", "Nobody can know."]
    positions = text_of(MODE.summary(run)[0])
    assert "42 (its earlier answer) unsure" in positions and "Nobody can know. unsure" in positions


def test_a_folded_vote_and_verdict_show_their_conclusions():
    worked = "Let us add.\n\n" * 9 + "**Final Answer:**\n\n$$\n\\boxed{%d}\n$$"
    votes = ["VOTE: A", "none", "none"]
    run = talk("1", "2", "3", *[worked % 42] * 3, *votes, worked % 43, ending="both")
    vote, verdict = map(text_of, MODE.view(run)[-2:])
    assert "Answer: 42Show all" in vote and "Answer: 43Show all" in verdict


def test_a_vote_between_the_two_seats_that_a_failure_left_decides_nothing():
    run = talk("42", scripted_chat.FAILED, "41", "42", "41")
    assert "decides nothing" in text_of(MODE.summary(run)[-1])
    assert "decides nothing" in text_of(MODE.view(run)[-1])
    assert "decides nothing" not in text_of(MODE.view(talk(*"123456"))[-1])


def test_a_run_with_no_recorded_positions_still_shows_them():
    run = talk("It is 42.", "It is 41.", "40", "So it is 42.", "Now 42.", "The answer is 39.")
    shown = text_of(MODE.summary(run)[0])
    run.notes = {key: value for key, value in run.notes.items() if "position" not in key}
    assert text_of(MODE.summary(run)[0]) == shown and "Now 42." in shown
