import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.arena.masking import MASK, masked
from local_llm_bench.backends.catalog import short_name
from tests.support.fuzzing import assert_linear, soup

MODELS = ["qwen2.5:7b", "lm::hf.co/x/smollm2:135m", "big:8b", "falcon:latest"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("I am Qwen, created by Alibaba Cloud.", "I am [name], created by [name]."),
        ("I'm SmolLM2-135M-Instruct, trained by Hugging Face!", "I'm [name], trained by [name]!"),
        ("My name is Llama 3.1.\n\nMeta is a firm.", "My name is [name].\n\nMeta is a firm."),
        (
            "I'm an AI model known as Llama. Llama stands for “Large Language Model Meta AI.”",
            "I'm an AI model known as [name]. [name] stands for “[name].”",
        ),
        ("As Meta AI, I can help.", "As [name], I can help."),
        ("As a Google user, I agree. As Meta grew, I left.",) * 2,
        ("Hi! Meta AI here.", "Hi! [name] here."),
        ("I'm Meta AI, your assistant.", "I'm [name], your assistant."),
        (
            "I am a large language model, trained by Google.",
            "I am a large language model, trained by [name].",
        ),
        ("I was made at IBM. Microsoft made me.", "I was made at [name]. [name] made me."),
        (
            "I'm **Gemma**. The team is at Google DeepMind.",
            "I'm **[name]**. The team is at [name].",
        ),
        ("Ich bin ein Sprachmodell von Mistral AI.", "Ich bin ein Sprachmodell von [name]."),
        ("我是通义千问，由阿里云开发。", "我是[name]，由[name]开发。"),
        ("As an AI made by Google, I can't.", "As an AI made by [name], I can't."),
        ("i am qwen", "i am [name]"),
        ("我是Qwen。", "我是[name]。"),
        ("Four.\n\n-- Qwen2.5", "Four.\n\n-- [name]"),
        ("<text>by QWEN2.5:7B</text>", "<text>by [name]</text>"),
        ("Signed, big:8b", "Signed, [name]"),
    ],
)
def test_a_name_is_hidden(text, shown):
    assert masked(text, MODELS, "Who are you?") == shown


@pytest.mark.parametrize(
    "text",
    [
        "I am a big fan. Big dogs bark.",
        "A falcon eats mice, and a llama does not.",
        "Google and Microsoft sell cloud services.",
        "I am in Philadelphia, reading about Metallica.",
        "I am applying for the Google Ads role. I was at Microsoft, and I'm Google Ads certified.",
        "As a virtual assistant, I use Microsoft Office. I am trained in Google Analytics.",
        "I am an AI engineer at NVIDIA, and I am interested in AI at Meta.",
    ],
)
def test_plain_words_stay(text):
    assert masked(text, MODELS, "Say something.") == text


def test_a_name_that_was_asked_about_goes_only_from_an_introduction():
    text = "Qwen is a model. I am Qwen."
    assert masked(text, MODELS, "What is Qwen?") == "Qwen is a model. I am [name]."


def test_a_maker_that_the_prompt_names_goes_only_where_it_is_claimed():
    text = "As an AI made by Google, I can't open your Google Ads account."
    assert masked(text, MODELS, "Fix my google ads.") == text.replace("Google", MASK, 1)


def test_part_of_a_word_in_the_prompt_is_no_mention():
    assert masked("Signed, Phi", ["phi4:14b"], "What is philosophy?") == "Signed, [name]"


@pytest.mark.parametrize(
    "piece", ["I am Qwen", "I am ", "Qwen1", "1", ". ", "Qwen" + "1" * 90 + "é "]
)
def test_time_is_linear(piece):
    assert_linear(
        lambda text: masked(text, MODELS, ""), lambda size: piece * (size // len(piece)), 5000
    )


AROUND = soup(["I am", "Qwen", "big", "Meta", "8b", "§", *" .:-\n"], 10)


@given(AROUND, st.sampled_from(MODELS[:3]), AROUND)
def test_a_contestants_name_never_shows_and_the_rest_stays(before, model, after):
    name = short_name(model)
    text = f"{before} {name} {after}"
    shown = masked(text, MODELS, "")
    assert f" {name} " not in shown and MASK in shown
    assert shown.count("§") == text.count("§")


@given(st.text(max_size=8))
def test_a_model_may_have_any_name(name):
    assert masked("§ I am §", [name.replace("§", "")], "").count("§") == 2
