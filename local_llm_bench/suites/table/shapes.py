"""Rows as other tools nest them, flattened into plain columns. Each rule goes by shape alone."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import re
from string import ascii_uppercase
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table.columns import meaning_of, rank_of
from local_llm_bench.suites.table.template import cell_text

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}
_DISTRACTOR = re.compile(r"(?:(?:incorrect|wrong)_answer|distractor)_?\d")
_OWN_LETTER = re.compile(r"\(([A-Z])\) ?|([A-Z])[).:] ?")
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
_WRITE_CODE = "using only the standard library. Reply with the whole function."


def flattened(row: Fields) -> Fields:
    if not {list, dict}.isdisjoint(map(type, row.values())):
        row = _opened(row)
        if case := _with_asserts(row):
            return case
    return _with_check_function(row) or _with_option_list(_with_final_answer(row))


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_turn, value))


def _opened(row: Fields) -> Fields:
    """Flatten nested cells. A nested key never replaces a top-level column."""
    flat: Fields = {}
    for name, value in row.items():
        inner = _columns_of(name, value, row) if isinstance(value, (list, dict)) else None
        if inner is None:
            flat[name] = value
        else:
            flat |= {key: cell for key, cell in inner.items() if key == name or key not in row}
    return flat


def _columns_of(name: str, value: Any, row: Fields) -> Fields | None:
    """None for a cell that stays as it is."""
    meaning = meaning_of(name)
    others = {meaning_of(key): cell for key, cell in row.items() if key != name}
    may_ask = meaning == "prompt" or "prompt" not in others
    if is_chat(value):
        turns = [turn for turn in map(_turn, value) if turn]
        if meaning == "expected":
            return {name: turns[-1][1]}
        return _chat(turns) if may_ask else None
    if isinstance(value, list):
        if plain_name(name) == "turns" and value and may_ask:  # a question, then its follow-ups
            return {"prompt": value[0], **({"later turns": value[1:]} if value[1:] else {})}
        return None
    if meaning == "expected":
        # {"text": ["Paris"], "answer_start": [4]}, or {"value": "Paris", "aliases": [...]}
        if "answer_start" in value or "aliases" in value:
            return {name: value.get("text", value.get("value")), "aliases": value.get("aliases")}
        return None
    if meaning is None and (right := _scored_one(value)):  # {"Shark": 0, "Dolphin": 1}
        if "expected" not in others:
            return {"options": list(value), "answer": right}
        return {"options": list(value)} if cell_text(others["expected"]) in value else None
    is_wrapper = plain_name(name) in ("vars", "data", "item", "row", "fields")
    is_whole = {"prompt", "expected"} <= others.keys()
    return dict(value) if meaning == "prompt" or (is_wrapper and not is_whole) else None


def _scored_one(scores: Fields) -> str:
    """The letter of the only option that scores 1 where the others score 0."""
    values = list(scores.values())
    fits = 1 < len(values) <= len(ascii_uppercase) and bool not in map(type, values)
    if fits and (values.count(1), values.count(0)) == (1, len(values) - 1):
        return ascii_uppercase[values.index(1)]
    return ""


def _turn(message: Any) -> tuple[str, str] | None:
    if not isinstance(message, dict):
        return None
    role, text = (
        message.get("role", message.get("from")),
        message.get("content", message.get("value")),
    )
    if isinstance(text, list) and all(isinstance(p, dict) and "text" in p for p in text):
        text = "\n".join(str(part["text"]) for part in text)
    return (
        (_ROLES.get(role, role), text) if isinstance(role, str) and isinstance(text, str) else None
    )


def _chat(turns: list[tuple[str, str]]) -> Fields:
    """A closing reply is the answer. Earlier exchanges are written out, so that none is lost."""
    rules = [text for role, text in turns if role == "system"]
    said = [(role, text) for role, text in turns if role != "system"]
    if not said:  # the question itself was put as a system message
        said = [("user", rules.pop())]
    row: Fields = {"system_prompt": "\n\n".join(rules)} if rules else {}
    if len(said) > 1 and said[-1][0] == "assistant":
        row["response"] = said.pop()[1]
    written = [f"{role.title()}: {text}" if len(said) > 1 else text for role, text in said]
    return row | {"prompt": "\n\n".join(written)}


def _with_final_answer(row: Fields) -> Fields:
    """A worked solution whose last line is `#### 2,125`."""
    answer = row.get("answer")
    if not isinstance(answer, str) or "#### " not in answer:
        return row
    result = answer.rpartition("#### ")[2].strip().replace(",", "")
    return {**row, "answer": result} if result.lstrip("-").replace(".", "").isdecimal() else row


def _with_option_list(row: Fields) -> Fields:
    """Numbered columns as one list: option1, option2, or a right answer and its distractors."""
    numbered, wrong, answer = _option_columns(tuple(row))
    if not (numbered or wrong):
        return row
    rest = {name: value for name, value in row.items() if name not in numbered + wrong}
    if numbered:
        cells = enumerate(map(cell_text, map(row.get, numbered)), 1)
        return rest | {"options": {str(place): text for place, text in cells if text}}
    # In the order of their texts, which says nothing of which is right.
    right = cell_text(row[answer])
    options = sorted({right, *map(cell_text, map(row.get, wrong))} - {""})
    if not right or len(options) < 2:
        return rest
    return rest | {"options": options, answer: ascii_uppercase[options.index(right)]}


@functools.lru_cache(maxsize=256)
def _option_columns(names: tuple[str, ...]) -> tuple[list[str], list[str], str]:
    """The numbered options, or else the distractors and the right answer's column."""
    answers = sorted((name for name in names if meaning_of(name) == "expected"), key=rank_of)
    # Answer 1 and Answer 2 are options beside a Correct Answer, and otherwise may both be right.
    has_key = any(plain_name(name).startswith("correct") for name in answers)
    kinds = "option|choice|ending|sol" + "|answer" * has_key
    numbered = [name for name in names if re.fullmatch(rf"(?:{kinds})_?\d", plain_name(name))]
    wrong = [name for name in names if _DISTRACTOR.match(plain_name(name))]
    if "options" in map(meaning_of, names):
        return [], [], ""
    if len(numbered) > 1:
        return sorted(numbered), [], ""
    return ([], wrong, answers[0]) if answers and 1 < len(wrong) < 10 else ([], [], "")


def _with_check_function(row: Fields) -> Fields | None:
    """Code to write: a function's opening, and a test that defines `check`."""
    if "entry_point" not in row:
        return None
    starter, function, test = row.get("prompt"), row["entry_point"], row.get("test")
    if not (isinstance(starter, str) and isinstance(function, str) and isinstance(test, str)):
        return None
    task = {"function": function, "starter": starter, "tests": f"{test}\ncheck({function})"}
    prompt = f"Complete this Python function, {_WRITE_CODE}\n\n```python\n{starter.strip()}\n```"
    return _code_case(row, prompt, task, row.get("canonical_solution"))


def _with_asserts(row: Fields) -> Fields | None:
    """Code to write: what it should do, and a list of asserts."""
    asserts = next(filter(_are_asserts, row.values()), None)
    wanted = row.get("prompt") or row.get("text") or row.get("question")
    if not (asserts and isinstance(wanted, str)):
        return None
    called = [name for name in _CALL.findall(asserts[0]) if not hasattr(builtins, name)]
    called.sort(key=lambda name: f"def {name}" not in str(row.get("code")))
    if not called:
        return None
    setup = [*(row.get("test_imports") or ()), row.get("test_setup_code") or ""]
    task = {"function": called[0], "tests": "\n".join(map(str, [*setup, *asserts])).strip()}
    prompt = (
        f"{wanted.strip()}\n\nWrite it in Python as the function {called[0]}, {_WRITE_CODE} "
        f"It will be tested like this:\n{asserts[0]}"
    )
    return _code_case(row, prompt, task, row.get("code"))


def _code_case(row: Fields, prompt: str, task: Fields, reference: Any) -> Fields:
    case = {"prompt": prompt, "expect": {"python": task}, "reference": reference}
    return {"id": row.get("task_id", ""), **case}


def _are_asserts(value: Any) -> bool:
    lines = value if isinstance(value, list) else []
    return bool(lines) and all(str(line).startswith("assert ") for line in lines)


def as_list(value: Any) -> Any:
    """A list as a CSV cell holds it, in JSON or as Python prints it. Anything else is kept."""
    if isinstance(value, str) and value[:1] + value[-1:] == "[]" and len(value) < 100_000:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value)
    return value


def options_by_label(value: Any) -> dict[str, str]:
    """In order. A list has no labels of its own, so it gets letters."""
    value = as_list(value)
    if isinstance(value, str) and (mark := next(filter(value.strip().count, "\n|;"), None)):
        value = [item.strip() for item in value.split(mark) if item.strip()]  # all in one cell
    if isinstance(value, dict):
        paired = all(isinstance(value.get(key), list) for key in ("label", "text"))
        pairs = list(zip(value["label"], value["text"]) if paired else value.items())
    elif isinstance(value, list):
        pairs = [
            (item.get("label", letter), item.get("text"))
            if isinstance(item, dict)
            else (letter, item)
            for letter, item in zip(ascii_uppercase, value)
        ]
    if not isinstance(value, (list, dict)) or max(len(value), len(pairs)) > len(ascii_uppercase):
        raise InputError(
            f"options should be a list of up to 26, one on each line of a cell, or columns named "
            f"A, B, C, not {quoted(value)}."
        )
    options = {str(label): str(text) for label, text in pairs if text is not None}
    marks = [_OWN_LETTER.match(text) for text in options.values()]
    if [mark and (mark[1] or mark[2]) for mark in marks] == list(ascii_uppercase[: len(marks)]):
        return {label: _OWN_LETTER.sub("", text, count=1) for label, text in options.items()}
    return options
