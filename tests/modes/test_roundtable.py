import re

import pytest

from local_llm_bench.ballots import read_ballot
from local_llm_bench.nodes import text_of
from modes.roundtable import MODE, read_turn
from tests.fake_server import Reply
from tests.support import asked, play

THREE = "tiny:1b,mid:3b,big:8b"


@pytest.mark.parametrize(
    ("turn", "answer", "changed"),
    [
        ("It is 4.\nChanged my mind: no", "It is 4.", False),
        ("**Changed my mind:** Yes.\n\nIt is 5.", "It is 5.", True),
        ('It is 5. "Changed my mind: yes"', "It is 5.", True),
        ("Changed my mind: no", "", False),
        ("I've changed my mind. It is 5.", "I've changed my mind. It is 5.", True),
        ("I haven't changed my mind: 4.", "I haven't changed my mind: 4.", False),
        ("I stand by my previous answer.\nChanged my mind: no", "", False),
        ("I don't think I changed my mind.", "I don't think I changed my mind.", None),
        ("I did not change my answer.", "", False),
        ("Should I change my mind? 4.", "Should I change my mind? 4.", None),
        ("It is 4.\nChanged my mind: yes\nChanged my mind: no", "It is 4.", None),
        ("It is 4.", "It is 4.", None),
        # As SmolLM2 wrote them:
        ("I changed my mind: yes", "", True),
        ("Which has the symbol K?\n\nI changed my mind: yes.", "Which has the symbol K?", True),
        ('one: "Changed my mind: yes" or "Changed my mind: no".', "one:  or", None),
    ],
)
def test_a_turn_says_whether_it_changed_its_mind_or_is_left_unread(turn, answer, changed):
    assert read_turn(turn) == (answer, changed)


@pytest.mark.parametrize(
    ("ballot", "letter"),
    [
        ("VOTE: B", "B"),
        ("Sure!\n\n**Vote:** (a)", "A"),
        ("- VOTE: Answer B, as it is right", "B"),
        ("I vote for A because B is wrong.", "A"),
        ("I would not vote for A. VOTE: B", "B"),
        ("**B**", "B"),
        ("Answer A.", "A"),
        ("VOTE: A\nVOTE: A", "A"),
        ("VOTE: A or B", None),
        ("VOTE: A\nVOTE: B", None),
        ("VOTE: C", None),
        ("I refuse to vote for A.", None),
        ("I would not want to vote for A. B is right.", None),
        ("VOTE: A good answer is short", None),
        ("VOTE: I think so", None),
        ("VOTE:", None),
        # As SmolLM2 wrote them:
        ("Answer A:", "A"),
        ("A", "A"),
        ("Answer A: Bees produce wax and pollen to build their hives", None),
        ("Bees make wax and royal jelly, creating shiny items like bee propolis", None),
        ("Answer A is long and Answer B is short.", None),
    ],
)
def test_a_ballot_is_counted_or_spoiled_with_a_reason(ballot, letter):
    choice, spoiled = read_ballot(ballot, "AB")
    assert (choice, spoiled is None) == (letter, letter is not None)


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
