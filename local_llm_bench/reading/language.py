"""The readers know English. This is the little that they can tell about other languages."""

from __future__ import annotations

import re
import unicodedata

from local_llm_bench.reading.plain_text import abridged
from local_llm_bench.reading.sentences import word_set

NOT_ENGLISH = "the rules know little of its language"
CJK = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # with Thai and Lao

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = word_set("the is are was of and to it that for with has have by this what which answer")
# Common words of other languages in Latin letters, none of them common in English.
_OTHER = word_set(
    "der das ist und nicht ein eine sind gibt es für von mit wie antwort"
    " le les est une des du et pas il sont donc pour que qui réponse"
    " el los las una por para con cuál respuesta la de del en un"
    " è di che sono non não são é uma um em het een niet zijn är och inte det"
    " jest się nie oraz wynosi je jsou bir ve için bu değil"
    " adalah yang dan dari jadi tidak là của và có không số"
)
_SCRIPT_CHANGE = re.compile(rf"(?<=[{CJK}])(?=[-$]?[A-Za-z\d])|(?<=[A-Za-z\d%])(?=[{CJK}])")
# "Die Antwort ist B", "答案是 42"
_ANSWER_LABEL = re.compile(
    r"(?:\b(?:antwort|respuesta|r[ée]ponse|risposta|resposta|antwoord|odpowiedź|jawaban(?:nya)?"
    r"|cevap|đáp án|ответ|відповідь)(?: (?:correct[ae]|corret+a|finale?))?"
    r"(?: ?:| (?:ist|lautet|es|est|è|é|is|to|adalah|là|-|—)(?!\w):?)"
    r"|(?:答案|答え|正解|答|정답)(?: ?:|[是为為は은]:?))",
    re.I,
)
_NEGATION = re.compile(
    r"\b(?:nicht|kein\w*|pas|no|non|não|nao|niet|nie|inte|ikke|tidak|bukan|không|değil|не|нет)\b"
    r"|不是|并非|ではな|ではあり|じゃな|아니|아닙",
    re.I,
)


def is_english(text: str) -> bool:
    """True also of a text with too few words to tell, such as a name or a number."""
    words = _WORD.findall(abridged(text, 500, 500).lower())
    other = sum(word in _OTHER or word[0] >= "\u0400" for word in words)
    return other <= sum(word in _ENGLISH for word in words)


def spaced(text: str) -> str:
    """With a space where digits or Latin letters touch a script that has none: 还剩 7 个."""
    return text if text.isascii() else _SCRIPT_CHANGE.sub(" ", text)


def with_english_labels(text: str) -> str:
    """With "Answer:" wherever another language says "the answer is"."""
    return _ANSWER_LABEL.sub(" Answer: ", text).replace("  ", " ")


def has_negation(text: str) -> bool:
    """Whether it has another language's word for "not"."""
    return bool(_NEGATION.search(unicodedata.normalize("NFC", text)))
