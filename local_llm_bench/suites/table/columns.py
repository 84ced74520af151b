"""What a column is for, as far as its name tells."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from local_llm_bench.suites.cases import CASE_KEYS
from local_llm_bench.suites.keys import plain_name, quoted

# Columns that may hold the question, the surest first.
ASKING = (
    "prompt",
    "instruction instructions",
    "question questions prompts problem query stem frage pregunta domanda pergunta вопрос 问题",
    "input inputs",
)
# Columns that may hold the right answer, the surest first. Two in one line are too close to call.
ANSWERING = (
    "expected __expected",
    "answer answers target ideal expected_answer expected_output correct_answer",
    "answerkey answer_key best_answer final_answer right_answer short_answer gold gold_answer "
    "golden_answers ground_truth truth targets reference_answer correct_option correct_choice "
    "answer_index answer_idx expected_response expected_result expected_value "
    "antwort réponse respuesta risposta resposta ответ 答案",
    "label_text label_name expected_label true_label gold_label correct_label",
    "label labels class intent sentiment",
    "output outputs response completion reference solution result correct",
)
LABEL_RANKS = (3, 4)
LOOSE_RANK = 5  # these often hold a sample answer, which no reply would match

_OTHER_NAMES = {
    "context": "context contexts passage paragraph body article document story background text "
    "content sentence sentence1 sentence2 text1 text2 premise hypothesis claim table ctx support "
    "title review message email ticket tweet utterance comment_text transcript dialogue snippet",
    "aliases": "aliases answer_aliases correct_answers accepted_answers alternatives synonyms "
    "possible_answers",
    "tags": "tag category subject topic",
    "images": "image",
    "options": "choices endings",
    "rule": "system system_prompt system_message",
    # Facts about a row, or working that would give its answer away.
    "note": "notes comment comments source url link difficulty level split index idx no qid uid "
    "task_id question_id unique_id author metadata meta explanation rationale reasoning "
    "incorrect_answers __description",
}
_MEANINGS = {
    **{name: name for name in (*CASE_KEYS, "check", "options", "note")},
    **{other: meaning for meaning, names in _OTHER_NAMES.items() for other in names.split()},
}
_RANKS = {
    name: (meaning, rank)
    for meaning, lines in (("prompt", ASKING), ("expected", ANSWERING))
    for rank, line in enumerate(lines)
    for name in map(plain_name, line.split())
}
_LETTERED = re.compile(r"(?:option_?|choice_?|answer_)?([a-j])")


@functools.lru_cache(maxsize=1024)
def meaning_of(column: str) -> str | None:
    """A case key, an option's letter, `expected`, `check`, `options`, or a key of _OTHER_NAMES."""
    name = plain_name(column)
    if option := _LETTERED.fullmatch(name):
        return option[1].upper()
    return _RANKS[name][0] if name in _RANKS else _MEANINGS.get(name)


def rank_of(column: str) -> int:
    """Its line in ASKING or ANSWERING; 0 for a name that is in neither."""
    return _RANKS.get(plain_name(column), ("", 0))[1]


def listed(columns: Iterable[str]) -> str:
    names = [quoted(column) for column in columns if column]
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
