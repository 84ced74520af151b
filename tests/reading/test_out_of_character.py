"""tests/modes/test_persona.py has the examples."""

import pytest
from hypothesis import given

from local_llm_bench.reading.out_of_character import dropped_act
from local_llm_bench.reading.phrases import readable
from tests.support.fuzzing import assert_linear, soup

TEXTS = soup(["I am ", "as ", "an ", "AI", "language model", "not ", "Qwen", "yes", *" ,.\n*"], 12)


@given(TEXTS, TEXTS, TEXTS)
def test_only_the_replys_own_words_are_held_against_it(reply, persona, model):
    assert (dropped_act(reply, persona, model, "Are you an AI?") or "") in readable(reply)


@pytest.mark.parametrize("piece", ["if I am an AI, ", "I am a ", "I'm ", "you are ", "a", " "])
def test_time_is_linear(piece):
    assert_linear(lambda text: dropped_act(text, text, "m", text), lambda n: piece * n, size=200)
