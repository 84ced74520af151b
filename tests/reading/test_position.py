"""The line that stands for a debater's turn."""

import pytest
from hypothesis import given

from local_llm_bench.reading.position import LONGEST, read_position
from tests.support.fuzzing import assert_linear, soup

BALL = "A bat and a ball cost $1.10, and the bat costs $1 more. How much is the ball?"
CITY = "What is the capital of Australia?"
PADDING = "There is much to say about this, and I have thought it over with some care. " * 2


@pytest.mark.parametrize(
    ("question", "turn", "shown"),
    [
        (BALL, "**Final Answer:**\n\n$$\n\\boxed{0.05}\n$$", "0.05"),
        (
            BALL,
            "Let's solve it.\n\n2x = 0.10\n\nThe ball costs **$0.05**.",
            "The ball costs $0.05.",
        ),
        (BALL, "The ball is $0.05.\n\nSpeaker 2's answer is $0.10.", "The ball is $0.05."),
        (BALL, "\\boxed{0.05}\n\nSpeaker 2 gave \\boxed{0.10}, which is wrong.", "0.05"),
        (BALL, "Speaker 2 says the answer is 0.10, but I get 0.05.", "I get 0.05."),
        (BALL, "My answer is 0.05. My previous answer was 0.10.", "0.05."),
        (BALL, "I agree with Speaker 1 that the answer is 0.05.", "0.05."),
        (BALL, "\\boxed{0.10}\n\nWait, no. The answer is 0.05.", "0.05."),
        (CITY, f"{PADDING}\n\n### Final Answer\n\nCanberra\n\nI hope that helps.", "Canberra"),
        (BALL, "The ball is $0.05.\n\nMy answer is the same as in round 0.", "The ball is $0.05."),
        (BALL, "It is $0.05. Speaker 1's sum is correct.", "It is $0.05."),
        (BALL, "It is $0.05. Speaker 2 errs. Their answer is $0.10.", "It is $0.05."),
        (BALL, "Okay, here's my response as Speaker 3:\n\nIt is $0.05.", "It is $0.05."),
        (BALL, "It is $0.05. I initially said $0.10.", "It is $0.05."),
        (BALL, "My answer is still $0.05.", "$0.05."),
        (CITY, "The answer is Canberra. I checked, and that answer is correct.", "Canberra."),
        (BALL, "### My answer\n\n5 cents\n\nI hope that helps.", "5 cents"),
        (BALL, "2x = 0.10\nx = 0.05\n\nCheck: 1.05 + 0.05 = 1.10", "x = 0.05"),
        ("Tea or gin?", f"{PADDING}\n### Verdict\n**Drink tea.**\n### Shops\n- Al's", "Drink tea."),
        (CITY, f"{PADDING}\n\n<answer>Canberra</answer>", "Canberra"),
        (CITY, f"{PADDING}Therefore, it is Canberra.", "Therefore, it is Canberra."),
        (CITY, "It is Canberra. Speaker 1's answer: Sydney.", "It is Canberra."),
        (CITY, f"{PADDING}\n\nОтвет: Канберра", "Канберра"),
        ("Is 91 prime?", f"{PADDING}7 × 13 = 91. So, it is not.", "So, it is not."),
        (f"{CITY}\nA) Sydney\nB) Canberra", f"{PADDING}I pick B.", "B) Canberra"),
    ],
)
def test_the_final_answer_is_shown(question, turn, shown):
    assert read_position(turn, question) == (shown, True)


@pytest.mark.parametrize(
    ("turn", "shown"),
    [
        (f"Okay, let's see. The capital is Canberra. {PADDING}", "The capital is Canberra."),
        ("Speaker 1 says Sydney.", "Speaker 1 says Sydney."),
    ],
)
def test_a_guess_says_that_it_is_one(turn, shown):
    assert read_position(turn, CITY) == (shown, False)


def test_a_long_sentence_keeps_its_number():
    turn = f"So, {'after a good deal of thought, ' * 9}the ball costs $0.05."
    assert read_position(turn, BALL).text.endswith("the ball costs $0.05.")


@given(soup(["Speaker 1", "answer is", "\\boxed{", "}", "but", "5", "wait, no", *" \n.,:*"]))
def test_any_turn_gives_one_short_line(turn):
    text = read_position(turn, BALL).text
    assert len(text) <= LONGEST and "\n" not in text


@pytest.mark.parametrize("unit", ["Speaker 1 ", "answer: ", "5. ", "\\boxed{"])
def test_time_is_linear(unit):
    assert_linear(lambda text: read_position(text, BALL), lambda size: unit * size, 200)
