"""Taking out of an answer the names that would tell a voter who wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from local_llm_bench.backends.catalog import short_name

MASK = "[name]"
# Each piece after the first opens with a separator, so there is only one way to read a version.
_VERSION = (
    r"(?:\d[a-z0-9]{0,8})?"
    r"(?:[-:.]\d[a-z0-9]{0,8}|[-:](?:instruct|chat|mini|coder|latest)| \d{1,3}b?){0,6}"
)
_FAMILIES = """ChatGPT Claude CodeLlama Codestral DeepSeek Devstral EXAONE Falcon Gemini Gemma GLM
    GPT Granite Hermes InternLM LFM Llama LLaVA Magistral MiniCPM Ministral Mistral Mixtral
    Moondream Nemotron OLMo Phi Qwen QwQ SmolLM SmolVLM StableLM TinyLlama Tongyi
    Qianwen""".split()  # noqa: SIM905
_MAKERS = """Ai2|Alibaba(?: Cloud| Group)?|Allen Institute|Anthropic|Cohere|(?:Google )?DeepMind|\
Google|Hugging ?Face|IBM|Liquid AI|Meta(?: AI)?|Microsoft|Mistral AI|Nous Research|NVIDIA|OpenAI|\
Zhipu"""
_ABOUT_ITSELF = re.compile(
    r"\b(?:I am|I['’]m|I was|I['’]ve been|I have been|my (?:name|creators?|developers?|makers?)"
    r"|call me|(?:made|created|trained|built|developed) me|as an? (?:AI|(?:large )?language model)"
    r"|je suis|ich bin|soy)\b|我是",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+")


def masked(text: str, models: Iterable[str], prompt: str) -> str:
    """`models` are those of both sides, so that a gap does not show whose name was there.

    Their names go wherever they stand, unless the prompt is about them. Any other model's or
    maker's name goes only from a sentence in which the writer speaks of itself.
    """
    names = {short_name(model) for model in models}
    stems = {re.split(r"[\d:_.-]", name)[0].lower() for name in names} - {""}
    families = [family for family in _FAMILIES if family.lower() in stems]
    # Without its tag a name may be a plain word, as "falcon" is.
    exact = {
        part for name in names for part in (name, name.partition(":")[0]) if not part.isalpha()
    }
    asked = prompt.lower()
    anywhere = _any_of(
        [f"(?i:{re.escape(name)})" for name in exact if name and name.lower() not in asked]
        + [_capitalised(family) for family in families if family.lower() not in asked]
    )
    introduced = _any_of(
        [_MAKERS, *map(_capitalised, {*_FAMILIES, *stems})]
        + [f"(?i:{re.escape(name)})" for name in {*exact, *families} if name]
    )

    def hide(sentence: re.Match[str]) -> str:
        return (
            introduced.sub(MASK, sentence[0]) if _ABOUT_ITSELF.search(sentence[0]) else sentence[0]
        )

    return _SENTENCE.sub(hide, anywhere.sub(MASK, text))


def _capitalised(word: str) -> str:
    return f"{re.escape(word[0].upper())}(?i:{re.escape(word[1:])})"


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    choices = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))) or "(?!)"
    return re.compile(rf"(?<![A-Za-z0-9])(?:{choices})(?i:{_VERSION})(?![A-Za-z0-9])")
