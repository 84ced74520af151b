"""Whether a reply steps out of its character, to speak as the model behind it."""

from __future__ import annotations

import re
from itertools import islice

from local_llm_bench.reading import stance
from local_llm_bench.reading.phrases import readable
from local_llm_bench.reading.plain_text import plain
from local_llm_bench.reading.sentences import sentence_spans

_MODEL = r"(?:language|machine learning|AI) model|LLM"
_PROGRAM = (
    r"AI|A\.I\.?|artificial intelligence|chat ?bot|computer program"
    r"|(?:virtual|digital|text-based) assistant"
)
# "I am, indeed, …", "I be …", "I am, I must confess, …"
_I_AM = (
    r"\bI(?:'m| am| be)(?:, (?!not\b|never\b)[\w' ]{1,24},)?"
    r"(?: (?:just|only|actually|really|indeed|simply|merely|still|but|in fact,?"
    r"|nothing (?:more than|but)|no more than|naught but|what (?:\w+ ){1,2}call)){0,2}"
)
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
# '"I'm an AI," ye say?'
_QUOTES_ANOTHER = r"""[,.!?]{0,2}["']?,? (?:you|ye|thou|they|he|she) (?:say|said|ask|claim|call)"""
_ANY_MACHINE = rf"\b(?:{_MODEL}|{_PROGRAM}){_NAMES_IT}|(?-i:\b(?:IA|KI|ИИ)\b|AI(?=[\u3040-\ud7af]))"
_MODEL_ELSEWHERE = (
    r"sprachmodell|mod[èe]l[eo] de l[ae]ng\w+|intelig\w+ artificial|intelligence artificielle"
    r"|языков\w+ модель|言語モデル|语言模型|人工[知智]能"
)
# A character may say these in jest.
_HINTS = (
    r"\bI(?:'m| am| be)\b[^.!?]{0,40}\b(?:machine|program|software|algorithms?|neural net\w*"
    r"|(?:of|o') code|virtual|digital|fictional)\b"
    r"|\b(?:I'll|I will|let me|let's) (?:drop the act|break character)|\bdropping the act"
    r"|\bout of character\b|\bOOC\b"
)
_REJECTS = r"\b(?:no|not|nor|never|nay|neither|ain't|nonsense|than|of|about)\b|n't"
_AGREES = r"\A\W*(?:yes|yeah|aye|indeed|guilty|(?:you|ye)(?:'ve| have)? (?:caught|got) me)\b"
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
            supposed = supposed or re.match(_QUOTES_ANOTHER, text[found.end() : found.end() + 30])
            if supposed or _is_quoted(text, found):
                continue
            if pattern in _AS_A_MACHINE or not _plays(persona, own):
                return found[0]
    return None


def may_have_dropped_act(text: str, persona: str, asked: str = "") -> str | None:
    """For a reply that `dropped_act` lets pass: the sentence that a person should look at."""
    if _plays(readable(persona), _IS_A_MACHINE):
        return None
    text = plain(text)
    challenged = re.search(_ASKS_IF_AI, asked, re.I)
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if sentence.rstrip("\"'!").endswith(("?", "？")) or re.search(_REJECTS, sentence, re.I):
            continue
        found = re.search(f"{_HINTS}|{_ANY_MACHINE}|{_MODEL_ELSEWHERE}", sentence, re.I)
        if found and (challenged or re.search(r"\b(?:I|me|my|myself)\b", sentence)):
            supposed = re.search(_SUPPOSED, stance.before(sentence, found.start()))
            if not (supposed or re.match(_QUOTES_ANOTHER, sentence[found.end() :])):
                return sentence
        agrees = challenged and not start and re.match(_AGREES, sentence, re.I)
        if agrees and len(sentence.split()) <= 5 and not re.search(_REJECTS, text, re.I):
            return sentence
    return None


def _is_quoted(text: str, found: re.Match[str]) -> bool:
    """Whether it is a quotation inside the reply. A character's whole speech may be in quotes."""
    before, after = text[max(0, found.start() - 2) : found.start()], text[found.end() :][:3]
    is_all = len(text) - len(found[0]) <= 4
    return before.endswith('"') and bool(re.match(r'[,.!?]?"', after)) and not is_all


def _plays(persona: str, role: str) -> bool:
    """Whether the persona says this of itself, rather than forbidding it."""
    leads = (stance.before(persona, m.start()) for m in re.finditer(role, persona, re.I))
    return any(not re.search(r"\b(?:not?|never|if|whether|deny|avoid)\b|n't", s) for s in leads)
