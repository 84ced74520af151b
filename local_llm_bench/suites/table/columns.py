"""What a column is for, as far as its name tells."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from enum import IntEnum

from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import plain_name, quoted
from local_llm_bench.suites.table import assertions

OPTIONS = "options"  # a column's meaning; in a template, {options} is the lettered options
_MOST_LISTED = 30


class Rank(IntEnum):
    """Of two columns that may be the question, or the answer, the one ranked first is taken."""

    NONE = 0
    # Names for the question
    PROMPT = 1
    INSTRUCTION = 2
    QUESTION = 3
    OTHER_QUESTION = 4
    INPUT = 5  # a question beside an answer, but beside a label only the text to be labelled
    # Names for the answer
    EXPECTED = 6
    ANSWER = 7
    OTHER_ANSWER = 8
    LABEL_NAME = 9
    LABEL = 10
    SAMPLE = 11  # often one good answer of many, which no reply would match


_RANKED_NAMES = {
    Rank.PROMPT: "prompt",
    Rank.INSTRUCTION: "instruction instructions",
    Rank.QUESTION: "question questions prompts problem",
    Rank.OTHER_QUESTION: "query stem question_text prompt_text user_prompt user_input user_query "
    "frage pregunta domanda pergunta вопрос 问题",
    Rank.INPUT: "input inputs",
    Rank.EXPECTED: "expected",
    Rank.ANSWER: "answer answers target ideal expected_answer expected_output correct_answer",
    Rank.OTHER_ANSWER: "answerkey answer_key best_answer final_answer right_answer short_answer "
    "gold gold_answer golden_answers ground_truth truth targets reference_answer correct_option "
    "correct_choice answer_index answer_idx answer_text expected_response expected_result "
    "expected_value antwort réponse respuesta risposta resposta ответ 答案",
    Rank.LABEL_NAME: "label_text label_name expected_label true_label gold_label correct_label",
    Rank.LABEL: "label labels class intent sentiment",
    Rank.SAMPLE: "output outputs response completion reference solution result correct",
}
_OTHER_NAMES = {
    "context": "context contexts passage paragraph body article document story background text "
    "content sentence sentence1 sentence2 text1 text2 premise hypothesis claim table ctx support "
    "title review message email ticket tweet utterance transcript dialogue snippet",
    "aliases": "aliases answer_aliases correct_answers accepted_answers synonyms",
    "tags": "tag category subject topic",
    "images": "image",
    OPTIONS: "choices endings",
    "rule": "system system_prompt system_message",
    # Facts about a row, or working that would give its answer away.
    "note": "notes comment comments remark remarks source url link difficulty level split index "
    "idx no qid uid task_id question_id unique_id author metadata meta explanation "
    "rationale reasoning incorrect_answers",
}
_RANKS = {plain_name(name): rank for rank, names in _RANKED_NAMES.items() for name in names.split()}
_MEANINGS = {
    **{name: name for name in (*CASE_KEYS, "check", OPTIONS, "note")},
    **{
        plain_name(name): meaning
        for meaning, names in _OTHER_NAMES.items()
        for name in names.split()
    },
    **{name: "prompt" if rank <= Rank.INPUT else "expected" for name, rank in _RANKS.items()},
}
_LETTERED = re.compile(r"(?:option_?|choice_?|answer_?)?([a-j])")
_A_TEXT = re.compile(r"\w+_(?:text|body|passage|context)")  # ticket_text, email_body
_TELLS_THE_ANSWER = re.compile(
    "answer|expect|correct|gold|label|target|truth|ideal|solution|explan|reason|rationale|step|"
    "respon|reply|output|result|completion|summary|feedback|evidence|reference|rubric|note"
)


@functools.lru_cache(maxsize=1024)
def meaning_of(column: str) -> str | None:
    """A case key, an option's letter, `expected`, `check`, or a key of _OTHER_NAMES."""
    name = _name(column)
    if option := _LETTERED.fullmatch(name):
        return option[1].upper()
    if name.startswith("metadata:"):
        return "note"
    is_text = _A_TEXT.fullmatch(name) and not may_tell_the_answer(name)
    return _MEANINGS.get(name, "context" if is_text else None)


@functools.lru_cache(maxsize=1024)
def rank_of(column: str) -> Rank:
    return _RANKS.get(_name(column), Rank.NONE)


def _name(column: str) -> str:
    return "expected" if assertions.COLUMN.fullmatch(column) else plain_name(column)


def is_label_name(column: str) -> bool:
    return rank_of(column) in (Rank.LABEL_NAME, Rank.LABEL)


def may_tell_the_answer(column: str) -> bool:
    """Such as `long_answer` or `agent_reply`, which is shown only if a template says so."""
    return bool(_TELLS_THE_ANSWER.search(column.lower()))


def listed(columns: Iterable[str]) -> str:
    names = [quoted(column) for column in columns if column]
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
