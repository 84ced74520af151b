"""Reading a vote, and a change of mind."""

import re
import unicodedata

import pytest
from hypothesis import given

from local_llm_bench.reading.ballots import read_ballot, read_turn
from tests.support.fuzzing import assert_linear, soup

BALLOT = ["VOTE:", "I vote for", "Answer", "not", "or", "because", *"ABCIab", *" \n*(.,'"]
TURN = [
    *("Changed my mind", "I changed my mind", "I haven't changed my mind", "I stand by my answer"),
    *(": yes", ": no", "if ", "42", *' \n*."'),
]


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
        ("No, I changed my mind: yes", "No,", True),
        # As SmolLM2 wrote them:
        ("I changed my mind: yes", "", True),
        ("It has 8 left.\n\nNo, I changed my mind: no", "It has 8 left.", False),
        ("Which has the symbol K?\n\nI changed my mind: yes.", "Which has the symbol K?", True),
        ('one: "Changed my mind: yes" or "Changed my mind: no".', "one:  or", None),
    ],
)
def test_a_turn_says_whether_it_changed_its_mind_or_is_left_unread(turn, answer, changed):
    assert read_turn(turn) == (answer, changed, None)


@pytest.mark.parametrize(
    ("turn", "agrees_with"),
    [
        ("My answer remains the same.", None),
        ("After reading Speaker 2, **my answer remains the same** as in round 0.", None),
        ("**Final Answer:** My answer is unchanged.\n\n**Changed my mind: no**", None),
        ("Speaker 3, round 1:", None),
        ("**Speaker 3, Round 1:**\n\nChanged my mind: no", None),
        ("I disagree with Speaker 2.", None),
        ("I agree with Speaker 1", 1),
        ("Speaker 3: I now agree with **Speaker 2**. Their reasoning is sound.", 2),
        ("I agree with Speakers 1 and 2.", 1),
        ("Speaker 2's answer is correct.\nChanged my mind: yes", 2),
        ("I agree with the other speakers.", 0),
        ("I initially said $0.10, but Speaker 1 is right.", 1),
        ("Speaker 1 is correct. My answer of $0.10 was wrong.", 1),
        ("I agree with Speaker 1 and Speaker 3. Speaker 2 forgot the $1.", 1),
        ("My answer is the same as Speaker 1's.", 1),
        ("Same as Speaker 2.", 2),
        ("I'll adopt Speaker 1's answer.", 1),
        ("Speaker 1 has convinced me.", 1),
        ("No change.", None),
        ("No change from before.", None),
        ("I still believe my original answer is correct.", None),
        ("I have nothing to add.", None),
        ("After reviewing the discussion, I see no reason to change my answer.", None),
        ("We all agree. My answer doesn't change.", None),
        ("I agree with the previous speakers.", 0),
        ("I agree with the consensus.", 0),
        ("I concede; the others are right.", 0),
        ("Speaker 1's calculation convinced me.", 1),
        ("Speakers 1 and 3 have it right; I divided wrongly.", 1),
        ("I'm in agreement with Speaker 2.", 2),
        ("Both Speaker 1 and Speaker 2 are correct.", 1),
        ("I stand by my original answer. Speaker 2 slipped in step 2.", None),
        ("I agree with Speaker 2 that it is tricky, but I keep my answer.", None),
    ],
)
def test_a_turn_may_only_point_to_an_answer(turn, agrees_with):
    assert read_turn(turn)[::2] == ("", agrees_with)


@pytest.mark.parametrize(
    "turn",
    [
        "I agree with Speaker 1 that it is 42.",
        "I agree with Speaker 1 on the history, but the capital is Canberra.",
        "I agree with Speaker 1. The answer is Canberra.",
        "My answer remains the same: Canberra.",
        "I stand by my answer. Speaker 2 says 10, but it is 5.",
        "No change is due from the shop.",
        "I don't think the others are right. Canberra.",
        "I don't think my answer was correct. It is Canberra.",
        "I thought my answer was correct. It is Canberra.",
        "I doubt whether Speaker 1 is right. Canberra.",
        "Speaker 1: Sydney\nSpeaker 2: Perth\nBoth are wrong.",
    ],
)
def test_a_turn_that_says_more_is_an_answer(turn):
    assert read_turn(turn) == (turn, None, None)


@pytest.mark.parametrize(
    ("ballot", "letter"),
    [
        ("VOTE: B", "B"),
        ("Sure!\n\n**Vote:** (a)", "A"),
        ("- VOTE: Answer B, as it is right", "B"),
        ("I vote for A because B is wrong.", "A"),
        ("I would not vote for A. VOTE: B", "B"),
        ("**B**", "B"),
        (r"VOTE: $\boxed{A}$", "A"),
        ("**VOTE:**\n\n$$\n\\boxed{\\text{B}}\n$$", "B"),
        (r"\boxed{B}", "B"),
        ("VOTE: A provides the correct working.", "A"),
        ("VOTE: A clearly shows it", "A"),
        ("VOTE: A gave the right answer", "A"),
        ("VOTE: A, B is wrong", "A"),
        ("VOTE: A clearly written one", None),
        ("Answer A.", "A"),
        ("VOTE: A\nVOTE: A", "A"),
        ("VOTE: A or B", None),
        ("VOTE: A (or B)", None),
        ("VOTE: A (and B is wrong)", "A"),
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


@given(soup(BALLOT, 12))
def test_a_vote_is_for_a_letter_that_was_both_offered_and_written(text):
    letter, spoiled = read_ballot(text, "AB")
    assert (letter is None) == bool(spoiled)
    written = unicodedata.normalize("NFKC", text).upper()  # a full-width letter counts
    assert letter is None or (letter in ("A", "B") and letter in written)


@given(soup(BALLOT, 12))
def test_a_plain_vote_is_never_counted_for_another(before):
    assert read_ballot(f"{before}.\n\nVOTE: B", "AB")[0] in ("B", None)


@given(soup(TURN, 12))
def test_a_turn_keeps_its_figures_and_is_never_read_against_its_statement(text):
    answer, changed, _ = read_turn(f"{text}\nChanged my mind: no")
    assert changed in (False, None)
    assert re.findall("42", answer) == re.findall("42", text) or "my 42" in text


@pytest.mark.parametrize("read", [read_turn, lambda text: read_ballot(text, "AB")])
@pytest.mark.parametrize("unit", ["VOTE: A ", "not vote ", "I changed my mind ", "*", " ", "my a"])
def test_time_is_linear(read, unit):
    assert_linear(read, lambda size: unit * size, 500)
