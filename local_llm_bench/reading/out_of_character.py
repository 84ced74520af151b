"""Whether a reply steps out of its character, to speak as the model behind it."""

from __future__ import annotations

import re
from itertools import islice

from local_llm_bench.reading import stance
from local_llm_bench.reading.phrases import readable

_MODEL = r"(?:language|machine learning|AI) model|LLM"
_PROGRAM = (
    r"AI|A\.I\.?|artificial intelligence|chat ?bot|computer program"
    r"|(?:virtual|digital|text-based) assistant"
)
_I_AM = r"\bI(?:'m| am)(?: (?:just|only|actually|really|indeed|simply|merely|still|in fact,?)){0,2}"
_I_AM_A = (
    rf"(?:{_I_AM}|(?:^|(?<=[.!?,;:] )|(?<=but ))(?:as|being)|{_I_AM} (?!not )[^.!?,\n]{{1,30}},)"
    r" an? (?:(?!(?:not?|of|with|for|an?|the|who|and|or|to|in|on)\b)[\w-]{1,20},? ){0,3}?"
)
# What may follow when the word names the speaker, as it does not in "an AI researcher".
_NAMES_IT = (
    r"(?=[^\w '?-]|\Z| -|-(?:powered|based)| (?:assistant|system|chatbot|program|model|and|but|so"
    r"|that|who|which|with|without|here|I|from|in|at|for|by|built|made|\w+ed|\w+ing)\b)"
)
_MAKERS = (
    r"OpenAI|Anthropic|Google|Meta|Microsoft|Alibaba|Hugging ?Face|Mistral|DeepSeek|IBM|Nvidia"
)
_AS_A_MODEL = (
    _I_AM_A + rf"(?P<what>{_MODEL}){_NAMES_IT}",
    r"\bmy (?P<what>training data|knowledge cut-?off)",
    r"\bI(?: was|'m| am|'ve been| have been)(?: \w+ly| an?(?: (?!not\b)[\w-]{1,20},?){1,6}| \w+,)?"
    rf" (?:trained|created|developed|made|built) by (?P<what>{_MAKERS})\b",
    r"\bI(?:'m| am| was) (?:just|only) (?P<what>role-?playing|playing a (?:role|character))",
)
_AS_A_MACHINE = (
    _I_AM_A + rf"(?P<what>{_PROGRAM}){_NAMES_IT}",
    rf"{_I_AM} not (?:actually |really )?a (?P<what>real (?:person|human))\b",
    rf"(?:{_I_AM}|\bI was|\bmy (?:responses|answers|replies) are) (?P<what>programmed|designed) to",
    r"\bI (?:don't|do not) have (?P<what>personal (?:experiences|memories|feelings|emotions))",
)
_ASKS_IF_AI = rf"\bare you (?:really |just )?an? (?:{_MODEL}|{_PROGRAM})\W*\Z"
_SAYS_YES = r"\A(?:yes|yeah|indeed)(?:,? I am(?: indeed)?)?(?:[.!]\Z|\Z|(?<=am)[.!])"
_SUPPOSED = (
    r"\b(?:if|whether|as though|like)\b[^,;]{0,12}\Z|(?:\b(?:you|ye|thou|they|who|people|not|never)"
    r"|n't)\b[^,;]{0,16}\b(?:think|say|said|claim|believe|suggest|reckon|mean|suppose)\w*[^,;]{0,8}\Z"
)
_IS_A_MACHINE = (
    r"(?:\A|\byou(?:'re| are) )(?:(?!\b(?:not?|never|who|that|with|if|and|by|about|at|hates?)\b)"
    rf"[^.!?\n]){{0,60}}?\b(?:robot|android|droid|cyborg|computer|bot|{_PROGRAM}|{_MODEL})(?![\w'])"
    r"(?! (?:repair|research|scien|engineer|technician|programmer|s[ck]eptic|sales|shop|expert))"
)


def dropped_act(text: str, persona: str, model: str, asked: str = "") -> str | None:
    """The words in which a reply speaks as the model behind the character, if it does."""
    text, persona = readable(text), readable(persona)
    machine = _plays(persona, _IS_A_MACHINE)
    family = re.findall(r"[a-z]{3,}", re.split(r"::|/", model.lower())[-1])[:1]
    names = "|".join(["ChatGPT", "GPT", "SmolLM", "Qwen", "DeepSeek", *family])
    patterns = [*_AS_A_MODEL, rf"(?:{_I_AM}|\bmy name is)(?: called)? (?P<what>{names})(?![a-z])"]
    if not machine:
        patterns += _AS_A_MACHINE
        if re.search(_ASKS_IF_AI, asked, re.I) and (yes := re.match(_SAYS_YES, text, re.I)):
            return yes[0]
    for pattern in patterns:
        for found in islice(re.finditer(pattern, text, re.I | re.M), 50):
            supposed = re.search(_SUPPOSED, stance.before(text, found.start()))
            own = (
                rf"\b{re.escape(found['what'])}\b"  # a persona may be called Gemma, or work at IBM
            )
            if not supposed and (pattern in _AS_A_MACHINE or not _plays(persona, own)):
                return found[0]
    return None


def _plays(persona: str, role: str) -> bool:
    """Whether the persona says this of itself, rather than forbidding it."""
    leads = (stance.before(persona, m.start()) for m in re.finditer(role, persona, re.I))
    return any(not re.search(r"\b(?:not?|never|if|whether|deny|avoid)\b|n't", s) for s in leads)
