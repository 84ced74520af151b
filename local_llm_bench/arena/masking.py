"""Taking out of an answer the names that would tell a voter who wrote it.

Both sides' models are hidden everywhere, and other well-known names where the writer says what it
is. A name that the prompt has is hidden only where the writer claims it, as in "I am Qwen".
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from local_llm_bench.backends.catalog import short_name

MASK = "[name]"
MASK_NOTE = (
    f"{MASK} stands for the name of a model or its maker, hidden so that you can't tell who wrote "
    "the answer. The model wrote the real name."
)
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
Google|Hugging ?Face|IBM|Liquid AI|(?:Large Language Model )?Meta(?: AI)?|Microsoft|Mistral AI|\
Nous Research|NVIDIA|OpenAI|Zhipu|阿里云|阿里巴巴|通义千问"""
_I_AM = (
    r"\b(?:I am|I['’]m|my name is|call me|je suis|je m['’]appelle|ich bin|soy|sou|я)\b"
    r"|我是|我叫|私は"
)
_MACHINE = (
    r"(?:\b(?:AI|artificial intelligence|LLM|(?:language|AI|open[- ]weights?) model|chatbot"
    r"|(?:AI|helpful) assistant|KI|IA|ИИ|Sprachmodell|modèle de langage"
    r"|modelo de (?:lenguaje|linguagem)|языковая модель)\b|语言模型|人工智能|AI助手|言語モデル)"
)
_MADE = r"(?:made|created|trained|built|developed|designed|fine-tuned)"
# "I am applying to Google" is in the first person too, so the sentence must also say that the
# writer is a model, or was made.
_ABOUT_ITSELF = re.compile(
    rf"(?:{_I_AM}|\bas an?\b)(?:(?!\b(?:in|on|about|with|for|to|at)\b).){{0,60}}?{_MACHINE}"
    r"(?![ -](?:engineer|research|specialist|developer|enthusiast|expert|consultant))"
    rf"|\bI(?: am|['’]m| was|['’]ve been| have been)(?: an? (?:\w+ )?(?:model|assistant),?)?"
    rf" {_MADE}\b(?! (?:in|on|to|for|with)\b)"
    rf"|\b{_MADE} me\b|\bmy (?:creators?|developers?|makers?)\b",
    re.I,
)
# What stands just before a name that the writer gives as its own, or as its maker's.
_OWN_NAME = re.compile(rf"(?:{_I_AM})(?: called| named| not)?[\s*_\"“—]*\Z", re.I)
_MAKERS_NAME = re.compile(
    r"(?:\b(?:by|from|at|called|named|known as|are|is|von|par|por)|由)[\s*_\"“]*\Z"
)
_GREETS = re.compile(r" here[.!,]")  # "Meta AI here."
_SPEAKS_AS = re.compile(r"\W*As [^,]{1,40}(?=, I\b)")  # "As Meta AI, I can't."
_QUALIFIES = re.compile(r"(?: [A-Z]\w+){0,2}[ -](?i:certified|qualified|trained|proficient)")
_SENTENCE = re.compile(r"(?:[^.!?。\n]|\.(?=\w))+")


def masked(text: str, models: Iterable[str], prompt: str) -> str:
    """Hide names. `models` are both sides' models, so that a mask does not show whose it was.

    Those names are hidden everywhere. Any other model's or maker's name is hidden only where the
    writer introduces itself, and in the rest of that paragraph. A name that is in the prompt is its
    topic, so it is hidden only where the writer claims it as its own.
    """
    names = {short_name(model) for model in models}
    stems = {re.split(r"[\d:_.-]", name)[0].lower() for name in names} - {""}
    families = [family for family in _FAMILIES if family.lower() in stems]
    # Without its tag a name may be a plain word, as "falcon" is.
    exact = {
        part for name in names for part in (name, name.partition(":")[0]) if not part.isalpha()
    }
    contestants = _any_of(
        [f"(?i:{re.escape(name)})" for name in exact if name and not _mentions(prompt, name)]
        + [_capitalised(family) for family in families if not _mentions(prompt, family)]
    )
    known = _any_of(
        [_MAKERS, *map(_capitalised, {*_FAMILIES, *stems})]
        + [f"(?i:{re.escape(name)})" for name in {*exact, *families} if name]
    )
    paragraphs = (_without_introduction(part, known, prompt) for part in text.split("\n\n"))
    return contestants.sub(MASK, "\n\n".join(paragraphs))


def _without_introduction(paragraph: str, known: re.Pattern[str], prompt: str) -> str:
    introduced = False

    def hide_in(sentence: re.Match[str]) -> str:
        text = sentence[0]
        about_itself = bool(known.search(text) and _ABOUT_ITSELF.search(text))

        def hide(name: re.Match[str]) -> str:
            nonlocal introduced
            before = text[max(name.start() - 40, 0) : name.start()]
            is_own = _OWN_NAME.search(before) and not _QUALIFIES.match(text, name.end())
            greets = not before.strip() and _GREETS.match(paragraph, sentence.start() + name.end())
            if speaks_as := _SPEAKS_AS.match(text):
                is_own = is_own or speaks_as[0].endswith(f"As {name[0]}")
            is_makers = _MAKERS_NAME.search(before) or not _mentions(prompt, name[0])
            if not (is_own or greets or ((about_itself or introduced) and is_makers)):
                return name[0]
            introduced = True
            return MASK

        return known.sub(hide, text)

    return _SENTENCE.sub(hide_in, paragraph)


def _mentions(prompt: str, name: str) -> bool:
    """As a word: "philosophy" does not mention Phi."""
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", prompt, re.I))


def _capitalised(word: str) -> str:
    return f"{re.escape(word[0].upper())}(?i:{re.escape(word[1:])})"


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    choices = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))) or "(?!)"
    return re.compile(rf"(?<![A-Za-z0-9])(?:{choices})(?i:{_VERSION})(?![A-Za-z0-9])")
